"""Slows password guessing, per network and overall, while leaving the owner a way in."""

import ipaddress
import math
import sqlite3

MEMORY_SECONDS = 3600
FREE_ATTEMPTS = 5
FIRST_WAIT_SECONDS = 5
LONGEST_WAIT_SECONDS = 300

# Overall limits on failures within the window. The lower one stops networks that have failed already, so
# keeping the owner's first try out takes ever more addresses. Neither applies where the owner has signed in.
WINDOW_SECONDS = 600
OVERALL_LIMIT_AFTER_FAILING = 30
OVERALL_LIMIT = 100
FAMILIAR_SECONDS = 90 * 24 * 3600

# Wrong codes sent with the right password. Only someone who knows the password can use these up.
CODE_GUESSES_PER_HOUR = 20


def network_of(address: str) -> str:
    """One subscriber has a whole IPv6 /64, so it counts as one address."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address[:64]
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


class Backoff:
    def __init__(self, db: sqlite3.Connection, now: float, address: str) -> None:
        self._db = db
        self._now = now
        self._network = network_of(address)

    def seconds_to_wait(self) -> int:
        failures, latest = self._db.execute(
            "SELECT count(*), max(at) FROM failed_sign_ins WHERE network = ? AND at > ? AND at <= ?",
            (self._network, self._now - MEMORY_SECONDS, self._now),
        ).fetchone()
        until = self._now
        if failures >= FREE_ATTEMPTS:
            until = latest + min(FIRST_WAIT_SECONDS * 2 ** (failures - FREE_ATTEMPTS), LONGEST_WAIT_SECONDS)
        if not self._is_familiar():
            until = max(
                until, self._crowded_until(OVERALL_LIMIT_AFTER_FAILING if failures else OVERALL_LIMIT)
            )
        return max(0, math.ceil(until - self._now))

    def codes_are_exhausted(self) -> bool:
        query = "SELECT count(*) FROM failed_sign_ins WHERE guessed_code AND at > ? AND at <= ?"
        guesses: int = self._db.execute(query, (self._now - MEMORY_SECONDS, self._now)).fetchone()[0]
        return guesses >= CODE_GUESSES_PER_HOUR

    def record_failure(self, *, guessed_code: bool) -> None:
        self._db.execute("DELETE FROM failed_sign_ins WHERE at <= ?", (self._now - MEMORY_SECONDS,))
        self._db.execute(
            "INSERT INTO failed_sign_ins VALUES (?, ?, ?)", (self._network, self._now, guessed_code)
        )

    def record_success(self) -> None:
        self._db.execute("DELETE FROM failed_sign_ins WHERE network = ?", (self._network,))
        self._db.execute(
            "DELETE FROM owner_networks WHERE signed_in_at <= ?", (self._now - FAMILIAR_SECONDS,)
        )
        self._db.execute("INSERT OR REPLACE INTO owner_networks VALUES (?, ?)", (self._network, self._now))

    def _is_familiar(self) -> bool:
        query = "SELECT 1 FROM owner_networks WHERE network = ? AND signed_in_at > ?"
        return bool(self._db.execute(query, (self._network, self._now - FAMILIAR_SECONDS)).fetchone())

    def _crowded_until(self, limit: int) -> float:
        query = "SELECT at FROM failed_sign_ins WHERE at <= ? ORDER BY at DESC LIMIT 1 OFFSET ?"
        row = self._db.execute(query, (self._now, limit - 1)).fetchone()
        return float(row[0] + WINDOW_SECONDS) if row else self._now
