"""One note with one change taken back out of it, and every later change left in."""

from dataclasses import replace
from typing import TypeVar

from brain.document import merge
from brain.kinds import FORGOTTEN
from brain.store import Note

T = TypeVar("T")

_REPEATABLE_LABELS = ("topic", "alias", "reviewed", FORGOTTEN)


class Conflict(Exception):
    """A later change builds on the one being taken back. The message says where."""


def reversed_note(before: Note, after: Note, current: Note) -> Note:
    for name in {label.name for label in set(before.labels) ^ set(after.labels)} - {
        "updated",
        *_REPEATABLE_LABELS,
    }:
        if current.values(name) not in (before.values(name), after.values(name)):
            raise Conflict(f"its {name} label was changed again")
    replaced = {each.title for each in set(before.attachments) ^ set(after.attachments)}
    if any(
        each.title in replaced
        for each in set(current.attachments) - {*before.attachments, *after.attachments}
    ):
        raise Conflict("its attachment was changed again")
    dated_since = current.label("updated") != after.label("updated")
    reverted = replace(
        current,
        title=_one(before.title, after.title, current.title, "it was renamed again"),
        parents=_one(before.parents, after.parents, current.parents, "it was moved again"),
        content=current.content if current.is_record else _content(before, after, current),
        labels=_many(before.labels, after.labels, current.labels),
        relations=_many(before.relations, after.relations, current.relations),
        attachments=_many(before.attachments, after.attachments, current.attachments),
    )
    return (
        reverted.with_labels(updated=current.label("updated"))
        if dated_since or current.is_record
        else reverted
    )


def _one(before: T, after: T, current: T, conflict: str) -> T:
    if before == after:
        return current
    if current not in (before, after):
        raise Conflict(conflict)
    return before


def _many(before: tuple[T, ...], after: tuple[T, ...], current: tuple[T, ...]) -> tuple[T, ...]:
    if current == after:
        return before
    kept = [each for each in current if each in before or each not in after]
    return (*kept, *(each for each in before if each not in after and each not in kept))


def _content(before: Note, after: Note, current: Note) -> str:
    conflict = "the same text was edited again"
    if not current.is_html:
        return _one(before.content, after.content, current.content, conflict)
    merged = merge(after.content, current.content, before.content)
    if merged.conflicted:
        raise Conflict(conflict)
    return merged.html
