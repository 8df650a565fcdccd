"""The HTTP status that fits each refusal."""

from auth.errors import StoreUnavailable
from brain.errors import BrainError, Unavailable

_STATUSES = {
    "forbidden": 403,
    **dict.fromkeys(("not_found", "unknown_tool", "section_not_found"), 404),
    **dict.fromkeys(
        ("version_conflict", "undo_conflict", "already_exists", "request_id_reused", "blocked"), 409
    ),
    **dict.fromkeys(("too_large", "over_quota"), 413),
    "rate_limited": 429,
    # With any other status, a write did not happen.
    **dict.fromkeys(("internal_error", "outcome_unknown", "erase_unfinished"), 500),
}


def status_of(error: BrainError | StoreUnavailable) -> int:
    return _STATUSES.get(error.code, 503 if isinstance(error, Unavailable | StoreUnavailable) else 400)
