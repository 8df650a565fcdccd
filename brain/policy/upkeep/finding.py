"""One thing that needs attention, and how much it matters."""

import json
from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

from typing_extensions import TypedDict

from brain.store import Entry, View, Where

# Most important first: what may be wrong or lost, then what reads badly, then what could be tidier.
Check = Literal[
    "conflict",
    "broken_seal",
    "claim_broken",
    "claim_source_changed",
    "deleted",
    "double_escaped",
    "unbalanced_tags",
    "untyped",
    "duplicate_title",
    "claim_lapsed",
    "claim_unverified",
    "missing_sections",
    "duplicate_headings",
    "table_mismatch",
    "oversized",
    "fast_growth",
    "many_sections",
    "long_section",
    "dated_content",
    "overlapping_title",
    "dated_title",
    "unfilled_sources",
    "stub",
    "many_entries",
    "many_revisions",
    "stale",
    "no_edges",
    "inbound_only",
    "long_title",
]
CHECKS: tuple[Check, ...] = get_args(Check)


class FindingRow(TypedDict):
    check: Check
    noteId: str
    title: str
    detail: str
    fix: str


class Finding(NamedTuple):
    check: Check
    note_id: str
    title: str
    detail: str
    fix: str  # a call, in which … stands for what the caller must supply
    other_id: str | None = None  # the second note that the detail names

    def row(self) -> FindingRow:
        return {
            "check": self.check,
            "noteId": self.note_id,
            "title": self.title,
            "detail": self.detail,
            "fix": self.fix,
        }

    def sentence(self) -> str:
        return f"{self.check}: {named(self.title, self.note_id)}"


class Flagged(NamedTuple):
    """Notes with the same fault. There may be thousands, so only those that are shown are described."""

    check: Check
    note_ids: list[str]
    describe: Callable[[str], Finding]

    @classmethod
    def of(cls, found: "Finding | Flagged") -> "Flagged":
        return found if isinstance(found, Flagged) else cls(found.check, [found.note_id], lambda _: found)


def flag(
    view: View, check: Check, note_ids: list[str], advice: Callable[[Entry], tuple[str, str]]
) -> Flagged:
    """`advice` gives a note's detail and fix."""

    def describe(note_id: str) -> Finding:
        (entry,) = view.find(Where(ids=[note_id]))
        return Finding(check, note_id, entry.title, *advice(entry))

    return Flagged(check, note_ids, describe)


def named(title: str, note_id: str) -> str:
    return f"{title} [{note_id}]"


def quoted(text: str) -> str:
    """Text as an argument of a suggested call."""
    return json.dumps(text, ensure_ascii=False)
