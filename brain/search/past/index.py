"""Keeping the tables of the past in step with the notes. They are derived from the versions.

provenance.py drives it, since that knows when the text which an edit takes away came. A brain that lacks
the tables gets them when it is opened, in a time that grows with its number of edits.
"""

import re
from collections.abc import Callable

from brain import deferral
from brain.search import chunks, index
from brain.search.past import edits
from brain.search.text.snowball import stamped
from brain.store import Note, Revision
from brain.store.database import Connection
from brain.store.search import past as table

FORMAT = f"3.{stamped(index.FORMAT)}"  # raise the first whenever the same versions would give other rows

_DATING_TOOLS = ("remember", "revise", "handoff")  # they set `updated`, to an earlier day if they are told to
_ADDENDUM = re.compile(r"Addendum(?:\s|&nbsp;)*[—–-][^<]{0,40}?(\d{4}-\d\d-\d\d)")


def record_making(connection: Connection, key: int, note: Note) -> None:
    """A note that was imported whole has the days of its addenda."""
    if "Addendum" in note.content:
        table.add_written_days(connection, key, _ADDENDUM.findall(note.content))


def record_day(connection: Connection, key: int, note: Note, revision: Revision) -> None:
    is_dated = revision.tool in _DATING_TOOLS and note.has("updated")
    day = min(note.updated or revision.day, revision.day) if is_dated else revision.day
    table.add_day(connection, key, revision.version, day)


def record_losses(
    connection: Connection,
    key: int,
    old: Note,
    note: Note,
    revision: Revision,
    edit: tuple[int, int],
    added_by: Callable[[int, int], int],
) -> None:
    """`added_by` gives the change that last added to a stretch of the old body, or 0."""
    basis = (old.title, old.content, note.content, *edit, old.is_html)
    found = deferral.computed((_losses, *basis), lambda: _losses(*basis))
    rows = []
    for loss, tokens in found:
        digest, successor = edits.digest(loss.passage), loss.successor and edits.digest(loss.successor)
        if not loss.is_reworded:
            change = added_by(loss.start, loss.end)
            first = max(
                table.arrival(connection, key, digest),
                change and table.version_of(connection, note.id, change),
            )
            first = first and table.before_undone(connection, key, digest, first)
            row = (first, revision.version - 1, revision.is_split, digest, successor)
            rows.append((table.Row(key, *row, *loss.passage), tokens))
        elif successor:
            table.follow_rewording(connection, key, digest, successor)
    for each in rows:
        table.add(connection, *each)


def _losses(
    title: str, old: str, new: str, start: int, tail: int, is_html: bool
) -> list[tuple[edits.Loss, str]]:
    names = chunks.Names(title, "", "")
    return [
        (loss, "" if loss.is_reworded else chunks.build(0, 0, names, [loss.passage], ()).tokens())
        for loss in edits.losses(old, new, start, tail, is_html)
    ]
