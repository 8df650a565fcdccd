"""Times as callers write them, in the owner's time zone."""

import re
from datetime import UTC, datetime, timedelta

from brain.clock import add_days, milliseconds, span_seconds
from brain.errors import BrainError
from brain.store import View

_LOCAL = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?")
_LASTING = {len("2026-01-01"): timedelta(days=1), len("2026-01-01 00:00"): timedelta(minutes=1)}


def moment(view: View, text: str, name: str, *, end: bool = False) -> int:
    """UTC milliseconds. With `end`, the last of the day or minute named, and not the first."""
    text = text.strip()
    text = {"today": view.today, "yesterday": add_days(view.today, -1)}.get(text.lower(), text)
    # "6M" is as likely to mean months as minutes.
    if not text.endswith("M") and (ago := span_seconds(text)) is not None:
        return max(milliseconds(view.now) - ago * 1000, 0)
    try:
        if not _LOCAL.fullmatch(text):
            raise ValueError(text)
        when = datetime.fromisoformat(text)
        when = when if when.tzinfo else when.replace(tzinfo=view.clock.zone)
        lasting = _LASTING.get(len(text)) if end else None
        return (
            milliseconds((when + lasting).astimezone(UTC)) - 1
            if lasting
            else milliseconds(when.astimezone(UTC))
        )
    except (ValueError, OverflowError) as error:
        raise BrainError(
            "invalid_since" if name == "since" else "invalid_value",
            f"{name} is not a time.",
            "Write today, YYYY-MM-DD, YYYY-MM-DD HH:mm, or a span before now such as 2h or 7d.",
        ) from error
