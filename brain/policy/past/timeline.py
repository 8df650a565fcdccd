"""One note's replaced passages: which of them count, how they are marked, and what became of each."""

import re
from functools import cache, cached_property

from brain.policy.forgetting import marks
from brain.search.past import edits
from brain.search.text.passages import Passage
from brain.store import View
from brain.store.search.past import Former

REPLACED, _REMOVED, _UNDONE = "Replaced: held ", "Removed: held ", "Undone: held "
_MERGED = "Merged or removed: stood "
_ADDENDUM = re.compile(r"\bAddendum [—–-]")
_MOST_TIMES = 4


class Timeline:
    def __init__(self, view: View, note_id: str) -> None:
        rows = view.past.passages(note_id)  # those that went last come first
        forgotten = marks.forgotten_in(view.require(note_id)) if rows else ()
        self.rows = [row for row in rows if marks.short(row.digest) not in forgotten] if forgotten else rows
        self._heirs: dict[int, int | None] = {}  # by row, since a long history is one chain
        self._is_undone = cache(lambda change: change is not None and view.log.undone_by(change) is not None)

    @cached_property
    def _by_digest(self) -> dict[int, list[Former]]:
        found: dict[int, list[Former]] = {}
        for row in reversed(self.rows):
            found.setdefault(row.digest, []).append(row)
        return found

    def counts(self, row: Former) -> bool:
        """Not if it only moved, or if an undo took back the edit that brought it or that took it away.

        After a redo, the first edit counts again.
        """
        return not (
            row.is_moved or row.went_by_undo or self._is_undone(row.came_by) or self._is_undone(row.went_by)
        )

    def heir(self, row: Former, present: set[int]) -> int | None:
        """The digest of the passage that stands in its place now."""
        passed = []
        while row.id not in self._heirs:
            passed.append(row.id)
            later = (
                ()
                if row.successor is None or row.successor in present
                else self._by_digest.get(row.successor, ())
            )
            if following := next((each for each in later if each.went_by > row.went_by), None):
                row = following
            else:
                self._heirs[row.id] = row.successor if row.successor in present else None
        self._heirs |= dict.fromkeys(passed, self._heirs[row.id])
        return self._heirs[row.id]

    def standing(self, passage: Passage, day: str) -> Former | None:
        """The row of a passage that stood at the end of a day, if it has gone since."""
        rows = self._by_digest.get(edits.digest(passage), ()) if self.rows else ()
        gone = (
            row for row in rows if row.last_day > day and not (row.is_moved or self._is_undone(row.went_by))
        )
        return next(gone, None)

    def marked(self, row: Former, passage: Passage | None = None) -> Passage:
        """With the days between which it held before its section. Without `passage`, its earlier times too."""
        earlier = [] if passage else self._by_digest[row.digest]
        times = [*(each for each in earlier if each.went_by < row.went_by and self.counts(each)), row]
        days = " and ".join(
            dict.fromkeys(held(each.first_day, each.last_day) for each in times[-_MOST_TIMES:])
        )
        passage = passage or Passage(row.section, row.text, row.lead)
        if self._is_undone(row.came_by):
            mark = _UNDONE
        elif _ADDENDUM.search(passage.section):  # what it says may live on in other words
            mark = _MERGED
        else:
            mark = _REMOVED if row.successor is None else REPLACED
        return passage._replace(section=", ".join(filter(None, (mark + days, passage.section))))


def held(first: str | None, last: str) -> str:
    return f"until {last}" if first is None else f"on {last}" if first >= last else f"{first} to {last}"


def is_marked(section: str) -> bool:
    return section.startswith((REPLACED, _REMOVED, _UNDONE, _MERGED))
