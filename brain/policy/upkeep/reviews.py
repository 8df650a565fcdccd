"""Acknowledgements. The `reviewed` label names what was looked at, and counts until that changes.

A value is the body's digest, which silences all of the note's findings, or `check:digest` for one of them.
A deleted note has no labels, so its values are kept in the brain's state.
"""

import base64
import hashlib
from collections.abc import Iterable

from brain.policy.upkeep.finding import Check, Flagged
from brain.store import During, Transaction, View, Where

REVIEWED = "reviewed"
CONFLICT = "conflict"
# These can arise while the body stays as it was reviewed, and each has its own way to end.
_NEVER_SILENCED = ("conflict", "claim_source_changed")
_OF_THE_TITLE = ("duplicate_title", "overlapping_title", "dated_title", "long_title")
_OF_DELETED_NOTES = "reviewed_deletions"


def blob_id(content: str | bytes) -> str:
    """Trilium's name for a body, so that an adopted brain keeps its acknowledgements."""
    data = content.encode() if isinstance(content, str) else content
    digest = base64.b64encode(hashlib.sha512(data).digest(), altchars=b"XY")
    return digest[:20].decode()


def unreviewed(view: View, found: list[Flagged]) -> list[Flagged]:
    """Less the findings that an acknowledgement silences."""
    return by_review(view, found)[0]


def by_review(view: View, found: list[Flagged]) -> tuple[list[Flagged], list[Flagged]]:
    """The findings that are open, and those that are silenced."""
    marks, gone = (view.label_values(REVIEWED), view.state(_OF_DELETED_NOTES) or {}) if found else ({}, {})
    if not (marks or gone):
        return found, []
    flagged = {note_id for each in found for note_id in each.note_ids}
    bodies = view.bodies(Where(archived=None, ids=flagged & marks.keys()))
    digests = {entry.id: (blob_id(entry.title), blob_id(content)) for entry, content in bodies}

    def is_silenced(check: Check, note_id: str) -> bool:
        if note_id in digests and check not in _NEVER_SILENCED:
            title, body = digests[note_id]
            return body in marks[note_id] or _mark(check, title, body) in marks[note_id]
        return note_id in gone and _deletion_mark(view, check, note_id) in gone[note_id]

    open_, silenced = [], []
    for each in found:
        quiet = dict.fromkeys(note_id for note_id in each.note_ids if is_silenced(each.check, note_id))
        open_.append(each._replace(note_ids=[note_id for note_id in each.note_ids if note_id not in quiet]))
        silenced.append(each._replace(note_ids=list(quiet)))
    return open_, silenced


def acknowledge(tx: Transaction, note_id: str, check: Check) -> None:
    """Silences one finding."""
    if check == CONFLICT:
        tx.save(tx.require(note_id).with_labels(**{CONFLICT: None}))
    else:
        _replace_marks(tx, note_id, check, [check])


def take_back(tx: Transaction, note_id: str, check: Check, silenced: Iterable[Check]) -> None:
    """Has one finding shown again. `silenced` is the note's findings that are not shown, and the others stay so."""
    _replace_marks(tx, note_id, check, [each for each in silenced if each != check], whole_too=True)


def _replace_marks(
    tx: Transaction, note_id: str, check: Check, marked: list[Check], *, whole_too: bool = False
) -> None:
    def kept(values: list[str]) -> list[str]:
        return [
            each for each in values if not each.startswith(f"{check}:") and (":" in each or not whole_too)
        ]

    if note := tx.get(note_id):
        new = [_mark(each, blob_id(note.title), blob_id(note.content)) for each in marked]
        values = [*kept(note.values(REVIEWED)), *new]
        if set(values) != set(note.values(REVIEWED)):
            tx.save(note.with_labels(**{REVIEWED: None}).with_values(REVIEWED, values))
    else:
        gone = tx.state(_OF_DELETED_NOTES) or {}
        values = [*kept(gone.pop(note_id, [])), *(_deletion_mark(tx, each, note_id) for each in marked)]
        tx.set_state(_OF_DELETED_NOTES, gone | ({note_id: sorted(set(values))} if values else {}))


def _mark(check: Check, title: str, body: str) -> str:
    return f"{check}:{title if check in _OF_THE_TITLE else body}"


def _deletion_mark(view: View, check: Check, note_id: str) -> str:
    """By version, so that a note which comes back and is deleted again is reported again."""
    last = view.log.revisions(During(note_id=note_id), limit=1)
    return f"{check}:{last[0].version if last else 0}"
