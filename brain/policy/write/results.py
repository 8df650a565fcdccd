"""What `revise` returns. Each form of edit gives an `Edited`, which the tool completes."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from brain.document import MatchMode, MissReason, SectionMode, WithinTag
from brain.policy.core.threads import DatedEntry
from brain.policy.read.reader import Available


class Replaced(TypedDict, total=False):
    """What one find did, or how near it came."""

    replaced: int
    matches: int | None
    matchMode: MatchMode | None
    matchedUpTo: str | None
    storedNearby: str | None
    hint: str | None


class EditRow(Replaced, total=False):
    """One of several finds, or a row that was closed."""

    row: str


class Candidate(TypedDict):
    nth: int
    text: str


class ElementMiss(TypedDict, closed=True):
    reason: MissReason
    matches: int | None
    elements: list[Candidate] | None
    hint: str


class Destination(DatedEntry, total=False):
    """Where closed rows went: a thread's entry, or a table."""

    threadId: str
    noteId: str
    table: str
    version: int


class Edited(Replaced, Available, DatedEntry):
    mode: SectionMode | Literal["find", "edits", "domain", "rename", "icon"]
    # body
    keptSections: NotRequired[list[str] | None]
    # section
    section: NotRequired[str]
    matched: NotRequired[bool]
    didYouMean: NotRequired[str | None]
    replacedSubsections: NotRequired[list[str] | None]
    # edits, closure and moves
    results: NotRequired[list[EditRow]]
    missed: NotRequired[int]
    closure: NotRequired[Destination]
    written: NotRequired[int]
    remaining: NotRequired[int]
    # within
    within: NotRequired[WithinTag]
    reason: NotRequired[MissReason]
    elements: NotRequired[list[Candidate] | None]
    # append
    table: NotRequired[str]
    rows: NotRequired[int]
    # title
    title: NotRequired[str]
    previousTitle: NotRequired[str]
    domain: NotRequired[str]
    notesInDomain: NotRequired[int]


class ChangedNote(TypedDict):
    noteId: str
    title: str
    replaced: int


class Revised(Edited):
    ok: bool
    date: str
    sanitized: NotRequired[list[str] | None]
    dryRun: NotRequired[bool | None]
    # of one note
    noteId: NotRequired[str]
    version: NotRequired[int]
    unchanged: NotRequired[bool]
    reopened: NotRequired[bool]
    duplicateHeadings: NotRequired[list[str] | None]
    tableShape: NotRequired[list[str] | None]
    before: NotRequired[str]
    after: NotRequired[str]
    moreChars: NotRequired[int | None]
    # of a domain
    scanned: NotRequired[int]
    notesMatched: NotRequired[int]
    changes: NotRequired[list[ChangedNote]]
    moreChanges: NotRequired[int | None]
