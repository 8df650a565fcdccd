"""Acknowledgements. The `reviewed` label names the body that was looked at, and counts until that changes."""

import base64
import hashlib

from brain.policy.upkeep.finding import Flagged
from brain.store import View, Where

REVIEWED = "reviewed"
CONFLICT = "conflict"
# These can arise while the body stays as it was reviewed, and each has its own way to end.
_NEVER_SILENCED = ("conflict", "claim_source_changed")


def blob_id(content: str | bytes) -> str:
    """Trilium's name for a body, so that an adopted brain keeps its acknowledgements."""
    data = content.encode() if isinstance(content, str) else content
    digest = base64.b64encode(hashlib.sha512(data).digest(), altchars=b"XY")
    return digest[:20].decode()


def unreviewed(view: View, found: list[Flagged]) -> list[Flagged]:
    """Less the notes that an acknowledgement silences."""
    marks = view.label_values(REVIEWED) if found else {}
    if not marks:
        return found
    flagged = {note_id for each in found for note_id in each.note_ids if note_id in marks}
    bodies = view.bodies(Where(archived=None, ids=flagged))
    reviewed = {entry.id for entry, content in bodies if blob_id(content) in marks[entry.id]}
    return [
        each
        if each.check in _NEVER_SILENCED
        else each._replace(note_ids=[note_id for note_id in each.note_ids if note_id not in reviewed])
        for each in found
    ]
