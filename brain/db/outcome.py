"""Keeps an outage that follows a commit from reading as a refusal, since one action can take several transactions."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from brain.errors import Unavailable

ADVICE = "Look whether it is there before you try again. A call is safe to repeat with the same requestId."
LOST = "The connection to the database was lost.", "Try again."
_TELLING = ("outcome_unknown", "erase_unfinished")  # these say themselves what may be saved

_has_committed = ContextVar("has_committed", default=False)


@contextmanager
def one_action() -> Iterator[None]:
    """Around a tool call, a form or a command, on the thread that runs it."""
    token = _has_committed.set(False)
    try:
        yield
    except Unavailable as error:
        if not _has_committed.get() or error.code in _TELLING:
            raise
        cause = error.detail.removesuffix(" Nothing was changed.")
        detail = f"{cause} The change had begun, and may or may not be saved."
        raise Unavailable("outcome_unknown", detail, ADVICE, **error.facts) from error
    finally:
        _has_committed.reset(token)


@contextmanager
def housekeeping() -> Iterator[None]:
    """Around commits that are not the change that was asked for, and that are safe to repeat."""
    token = _has_committed.set(False)
    try:
        yield
    except Unavailable as error:
        if error.code != "outcome_unknown":
            raise
        raise Unavailable("database_unavailable", *LOST) from error
    finally:
        _has_committed.reset(token)


def note_commit() -> None:
    _has_committed.set(True)
