"""A person's changes to a file's frontmatter, as changes to its note's title, labels and relations.

A `created` or `updated` that is no date, and a `type` or `id` of the person's own, become labels with `source_` in
front.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from brain.clock import is_day
from brain.document.wikilinks import WIKILINK, Wikilink
from brain.formats import frontmatter
from brain.formats.dates import moment_in
from brain.formats.text import Unreadable, as_list, as_text, is_true
from brain.importers import properties
from brain.importers.linking import Linking, stem_of
from brain.importers.records import foreign_label, relation_name
from brain.kinds import KINDS, RELATIONS, STATUSES
from brain.policy.core import domains, layout
from brain.policy.core.titles import clean_title
from brain.policy.write import labels, lifecycle
from brain.store import Label, Note, Relation, Transaction
from brain.vault import to_files
from brain.vault.sidecar import Front
from brain.vault.tree import OWN_ID, Tree

_LABELS = {key: name for name, key in to_files.KEYS.items()}
_IDENTITY = ("type", "id", OWN_ID)


class FieldReader:
    def __init__(self, tx: Transaction, tree: Tree, ours: Callable[[str], str]) -> None:
        self._tx, self._tree = tx, tree
        self._ours = ours  # a note's id in this brain

    def with_entries(
        self, note: Note, front: Front, was: dict[str, str], text: str, linking: Linking
    ) -> Note:
        """For an imported note, whose file had the person's entries `was` and the server's `front`."""
        if not (fields := frontmatter.split(text).fields):
            return note
        # A copy of one of our files has our id and type too.
        is_ours = any(self._is_ours(as_text(fields.get(key))) for key in _IDENTITY[1:])
        ours = {
            key for key in _IDENTITY if is_ours and key not in was and self._is_ours(as_text(fields.get(key)))
        }
        added = {key: value for key, value in front.items() if key not in _IDENTITY}
        note = self.with_fields(note, added, {key: fields[key] for key in added if key in fields}, linking)
        typed = ((properties.pair(each)[0], each) for each in frontmatter.entries(text))
        now = {key: each for key, each in typed if key not in ours and key not in added}
        for key in dict.fromkeys((*was, *now)):
            if was.get(key) != now.get(key):
                values = properties.values_in(key, fields.get(key))
                note = self._with_property(note, key, values, was.get(key, ""), now.get(key, ""), linking)
        return properties.keeping(note, list(now.values()))

    def _with_property(
        self, note: Note, key: str, values: list[str], old: str, new: str, linking: Linking
    ) -> Note:
        name = properties.label_for(key)
        before = properties.values_in(*properties.pair(old))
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

    def with_fields(self, note: Note, was: Front, now: dict[str, Any], linking: Linking) -> Note:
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
        return bool(value) and (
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
