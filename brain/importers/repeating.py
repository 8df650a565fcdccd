"""A file that is imported again: what has changed around it, and what its note should lose."""

import posixpath
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from brain.document import links, without_attachment_link
from brain.formats.text import Unreadable
from brain.importers import properties
from brain.importers.linking import Linker, Linking, id_of, stem_of
from brain.importers.planning import Planned
from brain.importers.records import Record, relation_name
from brain.kinds import IMPORTED_FILE, IMPORTED_PATH
from brain.policy.core.namesakes import namesakes
from brain.policy.core.titles import clean_title
from brain.store import Note, View


def has_new_files(view: View, planned: Planned, linker: Linker) -> bool:
    """Whether a file that an unchanged note links to has been edited, moved or added since."""
    file = planned.record.file
    if not (planned.earlier and planned.earlier.origin == planned.mark.origin and planned.path == file):
        return False
    note = view.require(planned.note_id)
    labels = note.values(IMPORTED_FILE)
    held = [each.partition(" ")[2] for each in labels]
    paths = {linker.file(f"/{each}", file) or linker.file(posixpath.basename(each), file) for each in held}
    named = [link.target for _, link in properties.links_in([*properties.current(note).values()])]
    places = (each.partition("#")[0] for each in links.places(note.content))
    for name in (*named, *(each for each in places if each in planned.record.body)):
        if name and not linker.notes.find(name, file):
            paths.add(linker.file(name, file))
    for path in filter(None, paths):
        with suppress(Unreadable):  # as the first import reported
            if linker.label_of(path) not in labels:
                return True
    return False


def without_old_files(note: Note, record: Record, linking: Linking) -> Note:
    """Less the attachments that the file no longer names, or that it has from another place now."""
    said = unquote(" ".join([record.body, *record.properties])).casefold()
    new = {posixpath.basename(each) for each in linking.attachments}
    for label in note.values(IMPORTED_FILE):
        path = label.partition(" ")[2]
        if (name := posixpath.basename(path)) in new or name.casefold() not in said or record.checksum:
            old = id_of(note, path)
            note = replace(note, labels=tuple(each for each in note.labels if each.value != label))
            if path not in linking.attachments:
                kept = tuple(each for each in note.attachments if each.id != old)
                note = replace(note, attachments=kept, content=without_attachment_link(note.content, old))
    return note


def without_old_links(note: Note, record: Record, linking: Linking) -> Note:
    """Less the relations of properties that have changed."""
    old = [each.typed for each in properties.kept_by(note) if each.typed not in record.properties]
    for key, link in properties.links_in(old):
        note = note.without_relation(relation_name(key), linking.note(link.target) or "")
    return note


def without_old_topics(note: Note, before: Note, record: Record) -> Note:
    """Less those of a folder that it has left, or of a hashtag that has gone."""
    old = properties.implied_topics(before) - properties.implied_topics(note)
    old -= set(map(properties.topic_of, record.topics))
    return replace(
        note, labels=tuple(each for each in note.labels if each.name != "topic" or each.value not in old)
    )


def retitled(view: View, note: Note, record: Record) -> Note:
    """It follows its file's title, unless it has been given another or that one is taken."""
    typed = (properties.pair(each.typed)[1] for each in properties.kept_by(note) if each.label == "title")
    stem = stem_of(note.label(IMPORTED_PATH) or "")
    named = posixpath.splitext(stem)[0] if record.checksum else stem
    if note.title == record.title or note.title != next(typed, named):
        return note
    title = clean_title(record.title)
    is_taken = any(each.id != note.id for each in namesakes(view, record.kind, title, record.domain))
    return note if is_taken else replace(note, title=title)
