"""Tools that check the brain."""

from app.toolkit.registry import Tool
from brain.policy.projects import claims
from brain.policy.read import consistency
from brain.policy.upkeep import maintain

TOOLS = (
    Tool(
        "maintain",
        "Maintain",
        "write",
        "Age threads and list findings, each with its fix. deep runs every check. ack silences notes until "
        "they change; repair mends broken markup.",
        maintain.maintain,
        notes={"check": {"enum": None, "description": "List only this one of counts"}},
        least_access="read",
    ),
    Tool(
        "claim",
        "Claim",
        "write",
        "Track a fact that may go stale. assertion+check registers; claimId+holds+evidence verifies; "
        "claimId reads; nothing lists.",
        claims.claim,
        repeatable=True,
        only_reads=claims.only_reads,
    ),
    Tool(
        "consistency",
        "Consistency",
        "read",
        "Check that notes agree: group them by what a regex captures, or list those on a subject.",
        consistency.consistency,
        notes={"kinds": {"items": {"type": "string"}}},
        unlisted=("fast",),
    ),
)
