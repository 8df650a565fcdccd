"""Trilium's two spellings of a moment."""

from datetime import UTC, datetime

from brain.clock import milliseconds


def local_stamp(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M:%S}.{when.microsecond // 1000:03}{when:%z}"[:28]


def utc_stamp(when: datetime) -> str:
    return local_stamp(when.astimezone(UTC)).replace("+0000", "Z")


def moment(stamp: str) -> int:
    """0 for a date that an import left unreadable."""
    try:
        when = datetime.fromisoformat(stamp)
    except ValueError:
        return 0
    return max(0, milliseconds(when if when.tzinfo else when.replace(tzinfo=UTC)))
