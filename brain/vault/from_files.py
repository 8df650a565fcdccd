"""Files as a note: its sidecar's exact form, with whatever a person has since changed in the Markdown."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from brain.clock import is_day
from brain.document import (
    apply_markdown,
    as_typed,
    attachment_link,
    keep_attachment_links,
    linked_attachments,
    links,
)
from brain.document.wikilinks import WIKILINK, Wikilink
from brain.formats import frontmatter
from brain.formats.dates import moment_in
from brain.formats.sources import Problem
from brain.formats.text import Unreadable, as_list, as_text, is_true
from brain.importers import properties
from brain.importers.linking import TOO_LARGE, Linker, Linking, stem_of
from brain.importers.records import foreign_label, relation_name
from brain.kinds import IMPORTED_FILE, IMPORTED_PATH, KINDS, RELATIONS, STATUSES
from brain.policy.core import domains, layout, markup
from brain.policy.core.bodies import Intake
from brain.policy.core.icons import usual_icon
from brain.policy.core.titles import clean_title
from brain.policy.upkeep.lite import kind_for
from brain.policy.write import labels, lifecycle
from brain.policy.write.attachments import MAX_BYTES
from brain.store import Attachment, Label, Note, Relation, Transaction, Where
from brain.store.keys import blob_digest
from brain.vault import imported, naming, to_files
from brain.vault.imported import is_typed
from brain.vault.sidecar import Front, Sidecar, digest_of
from brain.vault.tree import OWN_ID, Tree

_LABELS = {key: name for name, key in to_files.KEYS.items()}
_FREE_KINDS = ("user", "information", "thought")
_FENCED = re.compile(r"\s*(`{3,})[^\n]*\n(.*)\n\1\s*", re.DOTALL)
# Markup that would go with all that it says. Of other tags, the text stays.
_EMBEDS = ("<audio>", "<embed>", "<iframe>", "<object>", "<script>", "<style>", "<svg>", "<video>")
_ELSEWHERE = "Move what you wrote to another note."
_PROTECTED = f"This note is encrypted in Trilium, and can only be changed there. {_ELSEWHERE}"


class Reader:
    def __init__(
        self, tx: Transaction, tree: Tree, problems: list[Problem], renumbered: dict[str, str], *, live: bool
    ) -> None:
        self._live = live  # a file that is taken in is then written afresh
        self._tx = tx
        self._tree = tree
        self._problems = problems
        self._renumbered = renumbered  # the files' fixed notes, to ours
        self._linker: Linker | None = None
        self.renamed_folders: dict[str, str] = {}  # their notes, by the new path

    def exact(self, note: Note) -> Note:
        """As it was written, but under this brain's fixed notes."""
        return replace(
            note,
            parents=tuple(self._ours(each) for each in note.parents),
            relations=tuple(each._replace(target=self._ours(each.target)) for each in note.relations),
        )

    def note(self, sidecar: Sidecar, note: Note, path: str) -> Note:
        text = self._tree.files.text(path)
        files = filter(None, (self._attachment(each, sidecar) for each in note.attachments))
        note = replace(self.exact(note), attachments=tuple(files))
        is_titled = any(each.label == properties.TITLE for each in properties.kept_by(note))
        if stem_of(path) != stem_of(sidecar.path) and not is_titled:
            note = replace(note, title=clean_title(as_text(stem_of(path))))
        if note.has(IMPORTED_PATH) and path != sidecar.path:
            domain, own = self._in_domain(path)
            note = note.with_labels(**{IMPORTED_PATH: own})
            note = (
                replace(note, parents=tuple(dict.fromkeys((domain, *note.parents[1:])))) if domain else note
            )
        if (
            not note.has(IMPORTED_PATH)
            and posixpath.dirname(path) != posixpath.dirname(sidecar.path)
            and not layout.place_of(self._tx, note.id)
        ):
            folder = self._folder(posixpath.dirname(path))
            note = (
                note
                if folder == note.id
                else replace(note, parents=tuple(dict.fromkeys((folder, *note.parents[1:]))))
            )
        if sidecar.path and naming.is_in_archive(path) != naming.is_in_archive(sidecar.path):
            note = self._moved_across_archive(note, inward=naming.is_in_archive(path))
        # An empty file is an editor at work, or a write that a power cut lost.
        is_edited = text.strip() and digest_of(text) != sidecar.digest
        return self._edited(note, sidecar, path, text) if is_edited else note

    def new_note(self, note_id: str, path: str) -> Note | None:
        """None until it has some text."""
        if not (text := self._tree.files.text(path)).strip():
            return None
        domain, own = self._in_domain(path)
        is_among_own = domain and self._tx.count(Where(archived=None, parent=domain, has_label=IMPORTED_PATH))
        parent = domain if domain and is_among_own else self._folder(posixpath.dirname(path))
        holder = self._tx.entry(parent)
        usual = "information" if holder and holder.domain else "user"
        kind = found if (found := kind_for(self._tx, parent)) in _FREE_KINDS else usual
        given = [("noteType", kind), ("created", self._tx.today), ("iconClass", usual_icon(kind))]
        given += [("domain", holder.domain)] if holder and holder.domain else []
        given += [(IMPORTED_PATH, own)] if own and is_among_own else []
        title = clean_title(as_text(stem_of(path)))
        note = Note(
            note_id,
            title,
            markup.header(kind, self._tx.today),
            (parent,),
            labels=tuple(Label(*each) for each in given),
        )
        return self._edited(note, Sidecar(), path, text)

    def _in_domain(self, path: str) -> tuple[str, str] | tuple[None, None]:
        """The domain in whose folder a file lies, and its path from there."""
        parts = path.removeprefix(f"{naming.ARCHIVE}/").split("/")
        for depth in range(1, len(parts)):
            folder = "/".join(parts[:depth])
            ids = (self._tree.ids.get(f"{each}{folder}.md", "") for each in ("", f"{naming.ARCHIVE}/"))
            entry = self._tx.entry(self.renamed_folders.get(folder) or next(filter(None, ids), ""))
            if entry and entry.kind == "domain":
                return entry.id, as_text("/".join(parts[depth:]))
        return None, None

    def _ours(self, note_id: str) -> str:
        return self._renumbered.get(note_id, note_id)

    def _moved_across_archive(self, note: Note, *, inward: bool) -> Note:
        if note.archived == inward or layout.place_of(self._tx, note.id):
            return note
        if inward:
            return lifecycle.archived(note, self._tx.today)
        reopened = {"status": "active"} if note.label("status") in ("resolved", "superseded") else {}
        return note.with_labels(archived=None, closed=None, **reopened)

    def _attachment(self, attachment: Attachment, sidecar: Sidecar) -> Attachment | None:
        path = sidecar.files.get(attachment.id, "")
        if path in self._tree.paths:
            data = self._tree.files.read(path)
            if len(data) <= MAX_BYTES or blob_digest(data) == attachment.digest:
                return attachment._replace(size=len(data), digest=self._tx.put_blob(data))
            self._problems.append(Problem(path, None, TOO_LARGE))
        if self._tx.has_blob(attachment.digest):
            return attachment
        self._problems.append(Problem(path or sidecar.path, None, "This attachment's file is missing."))
        return None

    def _folder(self, folder: str) -> str:
        """The note that a folder stands for. One that a person made gets a note."""
        if folder in self.renamed_folders:
            return self.renamed_folders[folder]
        for path in (f"{folder}.md", f"{folder.removeprefix(f'{naming.ARCHIVE}/')}.md"):
            if (note_id := self._tree.ids.get(path)) and (
                self._tree.has_sidecar(note_id) or self._tx.entry(note_id)
            ):
                return self._ours(note_id)
        if folder in ("", naming.ARCHIVE):
            return layout.place(self._tx, "root")
        above, name = posixpath.split(folder)
        parent, title = self._folder(above), clean_title(as_text(name))
        if layout.place_of(self._tx, parent) == "domains":
            return domains.ensure_domain(self._tx, title, self._tx.today)[0].id
        made = self._tx.first(Where(archived=None, parent=parent, title=title))
        return (made or self._tx.create(parent, title, "", type="book")).id

    def _linking(self, note: Note, sidecar: Sidecar, path: str) -> Linking:
        if self._linker is None:
            self._linker = Linker(self._tree.files, self._problems)
            for note_id, place in self._tree.places.items():
                self._linker.notes.add(self._ours(note_id), place)
        kept, top = links.places(note.content), imported.top_of(note, path) if is_typed(note) else None
        held = {sidecar.files[each.id]: each for each in note.attachments if each.id in sidecar.files}
        if top is not None:
            held |= {top + place: each for place, each in imported.kept_files(note).items()}

        def stays(link: Wikilink) -> bool:
            return top is not None or link.place in kept

        return Linking(self._linker, self._tx, note.id, path, stays, top, held if top else {})

    def _edited(self, note: Note, sidecar: Sidecar, path: str, text: str) -> Note:
        fields, body = frontmatter.split(Intake(allow_secrets=True).text(text))
        linking = self._linking(note, sidecar, path)
        if is_typed(note):
            return self._retyped(note, sidecar, text, linking)
        was, note = note, self._with_fields(note, sidecar.front, fields, linking) if fields else note
        if note.protected or note.type in ("file", "image"):
            if note.protected and (body.strip() or (sidecar.front and note != was)):
                raise Unreadable(_PROTECTED)
            if body.strip() not in ("", to_files.fenced(note)):
                raise Unreadable(f"This note is a file, and holds no text. {_ELSEWHERE}")
            return was if note.protected else note
        if not note.is_html:
            same = body.strip() == to_files.fenced(note)
            return (
                note
                if same
                else note.with_content(found[2] if (found := _FENCED.fullmatch(body)) else body.strip("\n"))
            )
        stored = markup.split_header(note.content)[1]
        return self._with_body(note, sidecar, linking, stored, lambda html: self._applied(body, html, path))

    def _retyped(self, note: Note, sidecar: Sidecar, text: str, linking: Linking) -> Note:
        """A note that keeps the form of its file, which it now takes from this text."""
        (fields, body), was = frontmatter.split(text), properties.current(sidecar.note or note)
        in_place = [key for key, path in sidecar.files.items() if not naming.owner_of(path)]
        stored = imported.body_of(note, was.values(), in_place)
        if fields:
            ours = {
                key: value
                for key, value in fields.items()
                if (
                    self._is_ours(as_text(value))
                    if key in ("type", "id", OWN_ID) and key not in was
                    else key in sidecar.front
                )
            }
            now = {
                key: each
                for each in frontmatter.entries(text)
                if (key := properties.pair(each)[0]) not in ours
            }
            for key in ("type", "id", OWN_ID):
                ours.pop(key, None)
            note = self._with_fields(
                note,
                {key: value for key, value in sidecar.front.items() if key not in ("type", "id", OWN_ID)},
                ours,
                linking,
            )
            for key in dict.fromkeys((*was, *now)):
                if was.get(key) != now.get(key):
                    note = self._with_property(note, key, was.get(key, ""), now.get(key, ""), linking)
            note = properties.keeping(note, list(now.values()))
        note, body = imported.without_form(note, body)
        convert = partial(self._applied, path=linking.path)
        note = self._with_body(note, sidecar, linking, stored, partial(as_typed.read, body, convert))
        return note.with_values(IMPORTED_FILE, [*linking.own_files().values()])

    def _applied(self, body: str, written: str, path: str) -> str:
        converted = apply_markdown(written, body)
        if lost := [tag for tag in _EMBEDS if any(tag in each for each in converted.sanitized)]:
            if self._live:
                raise Unreadable(f"A note cannot hold {lost[0]}. Make it a link, or put it in a code block.")
            self._problems.append(Problem(path, None, f"Left out: {', '.join(lost)}.", is_loss=False))
        return converted.html

    def _with_body(
        self, note: Note, sidecar: Sidecar, linking: Linking, stored: str, edit: Callable[[str], str]
    ) -> Note:
        """`edit` gets the HTML that the file was written from."""
        written = links.retargeted(stored, lambda _, address: sidecar.links.get(address))
        if (edited := edit(written)) == written and not linking.attachments:
            return note
        as_stored = {new: old for old, new in sidecar.links.items()}
        edited = linking.linked(links.retargeted(edited, lambda _, address: as_stored.get(address)))
        added = [
            each for each in linking.attachments.values() if each.id not in {a.id for a in note.attachments}
        ]
        shown = linked_attachments(edited)
        unshown = (attachment_link(note.id, each.id, each.title) for each in added if each.id not in shown)
        content = markup.joined(markup.split_header(note.content)[0], edited.lstrip("\n"), *unshown)
        return replace(
            note,
            content=keep_attachment_links(note.content, content),
            attachments=(*note.attachments, *added),
        )

    def _with_property(self, note: Note, key: str, old: str, new: str, linking: Linking) -> Note:
        name = properties.label_for(key)
        before, values = (properties.values_in(*properties.pair(each)) for each in (old, new))
        if name == properties.TITLE:
            return replace(note, title=clean_title(values[0] if values else as_text(stem_of(linking.path))))
        for _, link in properties.links_in([old]):
            note = note.without_relation(relation_name(key), linking.note(link.target) or "")
        for _, link in properties.links_in([new]):
            if (target := linking.note(link.target)) is None:
                linking.attach(link.target)
            elif target != note.id:
                note = note.with_relation(relation_name(key), target)
        if name in (*properties.FLAGS, *properties.DAYS):
            return (
                self._with_label(note, name, values, is_known=True) if values or name != "created" else note
            )
        if name == "topic":
            before, values = ([properties.topic_of(each) for each in tags] for tags in (before, values))
        kept = [each for each in note.values(name) if name in ("topic", "alias") and each not in before]
        return note.with_labels(**{name: None}).with_values(name, [*kept, *values])

    def _with_fields(self, note: Note, was: Front, now: dict[str, Any], linking: Linking) -> Note:
        for key in dict.fromkeys((*was, *now)):
            old, new = _values(was.get(key), key), _values(now.get(key), key)
            if old == new:
                continue
            if key in ("type", "id"):  # a copy of one of our files has both, and they say nothing
                if own := [each for each in new if each and (old or not self._is_ours(each))]:
                    note = note.with_values(f"source_{key}", own)
            elif key == "title":
                note = replace(note, title=clean_title(new[0])) if new and new[0] else note
            elif key in RELATIONS or (all(map(WIKILINK.fullmatch, [*old, *new])) and not note.has(key)):
                note = self._with_relations(note, key, old, new, linking)
            else:
                note = self._with_label(note, key, new, is_known=key in was)
        return note

    def _is_ours(self, value: str) -> bool:
        """Whether a `type` or an `id` is one that the server writes."""
        return (
            value in (*KINDS, "folder", "note")
            or self._tree.has_sidecar(value)
            or bool(self._tx.entry(value))
        )

    def _with_relations(self, note: Note, key: str, old: list[str], new: list[str], linking: Linking) -> Note:
        def found(text: str) -> str | None:
            return linking.linker.notes.find(Wikilink.parse(text.strip("[]")).target, linking.path)

        name = key if any(each.name == key for each in note.relations) else relation_name(key)
        # The file lists the relations in order, so a removed one is known even if its target has been renamed.
        listed = [
            each
            for each in note.relations
            if each.name == name and each.target in map(self._ours, self._tree.places)
        ]
        wanted = set(map(found, new))
        removed = [
            each
            for each, text in zip(listed, old, strict=False)
            if text not in new and each.target not in wanted
        ]
        note = replace(note, relations=tuple(each for each in note.relations if each not in removed))
        for text in (each for each in new if each not in old):
            if (target := found(text)) is None:
                note = note.with_values(foreign_label(key), [text])
            elif target != note.id and not note.relates(name, target):
                note = replace(note, relations=(*note.relations, Relation(name, target)))
        return note

    def _with_label(self, note: Note, key: str, values: list[str], *, is_known: bool) -> Note:
        name = _LABELS.get(key) or key.removeprefix(to_files.OTHER_LABEL)
        name = "private" if name.lower() == "private" and not is_known else name
        if name in ("private", "archived"):
            values = [""] if values and (not values[0] or is_true(values[0])) else []
            if name == "archived" and layout.place_of(self._tx, note.id):
                return note
            if name == "archived" and values:
                return lifecycle.archived(note, self._tx.today)
        elif name in ("topic", "domain"):
            values = [domains.subject_slug(each.lstrip("#")) for each in values if each]
        elif name in ("created", "updated", "expires"):
            days = [
                each
                if is_day(each)
                else (when := moment_in(each, self._tx.clock.zone)) and when.date().isoformat()
                for each in values[:1]
            ]
            if all(days):
                values = [each for each in days if each]
            elif name == "expires":
                raise Unreadable(f"{key} is not a date. Write it as YYYY-MM-DD.")
            else:
                name = foreign_label(name)
        elif key == "state" and values[:1] and values[0] not in STATUSES:
            name = key
        elif key != "state" and (not is_known or labels.is_active_in_trilium(name)):
            name = foreign_label(name)
        others = (each for each in note.labels if each.name != name)
        return replace(note, labels=(*others, *(Label(name, each) for each in values)))


def _values(value: Any, key: str) -> list[str]:
    """As labels hold them: a flag is one empty value."""
    if value is True or value == "true":
        return [""]
    if isinstance(value, list):
        return list(map(as_text, value))
    return as_list(value) if key in ("tags", "aliases") else [as_text(value)] if value else []
