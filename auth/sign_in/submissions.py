"""The outcomes of forms, kept for the browser that sends one again.

An outcome may hold a token or a cookie. Its key is made from the sender's cookie and the form's content, and
neither is stored, so the database alone reveals nothing.
"""

import base64
import hmac
import time
from collections.abc import Callable

from cryptography.fernet import Fernet

from auth.store import submissions
from auth.store.database import AuthDatabase

KEPT_SECONDS = 30 * 60


class Submission:
    def __init__(
        self,
        database: AuthDatabase,
        secret: str,
        page: str,
        content: str,
        clock: Callable[[], float] = time.time,
    ) -> None:
        def keyed(text: str) -> bytes:
            return hmac.digest(secret.encode(), text.encode(), "sha256")

        self._database = database
        self._clock = clock
        self._expires_at = clock() + KEPT_SECONDS
        self._row = keyed(f"page:{page}").hex(), keyed(f"fingerprint:{content}").hex()
        self._cipher = Fernet(base64.urlsafe_b64encode(keyed(f"key:{content}")))

    def claim(self) -> tuple[bool, bytes | None]:
        """Whether the caller is the first, and must settle it. If not, the first's outcome once there is one."""
        with self._database.write() as db:
            is_first, outcome = submissions.claim(db, *self._row, self._clock(), self._expires_at)
        return is_first, self._cipher.decrypt(outcome) if outcome else None

    def settle(self, outcome: bytes | None) -> None:
        sealed = None if outcome is None else self._cipher.encrypt(outcome).decode()
        with self._database.write() as db:
            submissions.settle(db, *self._row, self._expires_at, sealed)
