"""The owner's sign-ins to the pages. A session's token goes in a cookie and opens nothing else."""

import hmac
import secrets
import time
from collections.abc import Callable

from auth.hashing import hash_secret
from auth.sign_in.verifier import OwnerSignIn
from auth.store import sessions
from auth.store.database import AuthDatabase

SESSION_SECONDS = 12 * 3600


class OwnerSessions:
    """A new password or TOTP seed ends every session."""

    def __init__(
        self, database: AuthDatabase, sign_in: OwnerSignIn, clock: Callable[[], float] = time.time
    ) -> None:
        self._database = database
        self._sign_in = sign_in
        self._clock = clock

    def open(self, password: str, code: str, address: str) -> str:
        """A new session's token. Raises as `OwnerSignIn.verify` does, and shares its back-off."""
        self._sign_in.verify(password, code, address)
        token, now = secrets.token_urlsafe(32), self._clock()
        with self._database.write() as db:
            sessions.prune(db, now)
            for row in self._rows(token):
                sessions.add(db, row, now + SESSION_SECONDS)
        return token

    def is_open(self, token: str) -> bool:
        return self._has(self._sign_in.bound_hash(token))

    def is_witnessed(self, witness: str) -> bool:
        return self._has(self._witness_row(witness))

    def close(self, token: str) -> None:
        with self._database.write() as db:
            for row in self._rows(token):
                sessions.delete(db, row)

    def _rows(self, token: str) -> tuple[str, str]:
        return self._sign_in.bound_hash(token), self._witness_row(witness_of(token))

    def _witness_row(self, witness: str) -> str:
        return hash_secret(self._sign_in.bound_hash(witness))  # hashed again, so that no token finds it

    def _has(self, row: str) -> bool:
        with self._database.read() as db:
            return sessions.is_open(db, row, self._clock())


def witness_of(session_token: str) -> str:
    """Shows that a session is open. It reveals neither the token nor anything made from the password."""
    return hash_secret(f"witness:{session_token}")


def csrf_token(session_token: str) -> str:
    """For a hidden field in the session's forms. It does not reveal the session's token."""
    return hash_secret(f"csrf:{session_token}")


def is_csrf_token(sent: str, session_token: str) -> bool:
    return hmac.compare_digest(sent.encode("ascii", "replace"), csrf_token(session_token).encode("ascii"))
