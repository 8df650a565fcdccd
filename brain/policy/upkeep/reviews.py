"""Acknowledgements. The `reviewed` label names the body that was looked at, and counts until that changes."""

import base64
import hashlib

from brain.policy.upkeep.finding import Finding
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


def unreviewed(view: View, found: list[Finding]) -> list[Finding]:
    """The findings that no acknowledgement silences."""
    if not found:
        return []
    marks = view.label_values(REVIEWED)
    bodies = view.bodies(Where(archived=None, ids=marks.keys() & {finding.note_id for finding in found}))
    reviewed = {entry.id for entry, content in bodies if blob_id(content) in marks[entry.id]}
    return [each for each in found if each.note_id not in reviewed or each.check in _NEVER_SILENCED]
