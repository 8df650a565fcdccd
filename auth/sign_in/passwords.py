"""The passwords that people choose, stored as Argon2id hashes. Never call these inside a transaction."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from auth.errors import BadChoice, StoreUnavailable

MIN_LENGTH = 15
MAX_LENGTH = 1000

_hasher = PasswordHasher()  # the library's defaults: 64 MiB, 3 passes
_turn = threading.Lock()  # one at a time, since each takes 64 MiB
_queue = threading.Semaphore(8)  # each that waits holds a thread, which connected clients need too


def composed(password: str) -> str:
    # Keyboards disagree on whether "é" is one character or two.
    return unicodedata.normalize("NFC", password)


def check_new(password: str, repeated: str) -> None:
    if not MIN_LENGTH <= len(composed(password)) <= MAX_LENGTH:
        raise BadChoice(
            f"A password needs from {MIN_LENGTH} to {MAX_LENGTH:,} characters.",
            "A few unrelated words make a good one.",
        )
    if composed(password) != composed(repeated):
        raise BadChoice("The new password was typed in two different ways.", "Type it in both fields again.")


def hashed(password: str) -> str:
    with _in_turn():
        return _hasher.hash(_encoded(password))


def matches(password: str, password_hash: str | None) -> bool:
    """It takes as long without a hash, so that the time does not tell whether an account exists."""
    if password_hash is None:
        hashed(password)
        return False
    try:
        with _in_turn():
            return _hasher.verify(password_hash, _encoded(password))
    except VerifyMismatchError:
        return False


def _encoded(password: str) -> bytes:
    return composed(password).encode("utf-8", "surrogatepass")


@contextmanager
def _in_turn() -> Iterator[None]:
    if not _queue.acquire(blocking=False):
        raise StoreUnavailable("Too many people are signing in at once.", "Try again in a moment.")
    try:
        with _turn:
            yield
    finally:
        _queue.release()
