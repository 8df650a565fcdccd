"""What the owner has approved: connections, and the codes and refresh tokens that belong to them."""

import json
import secrets
import sqlite3
from dataclasses import dataclass

from auth.hashing import hash_secret
from auth.names import unique_name
from auth.principal import Principal, Rights

CODE_SECONDS = 300
REFRESH_SECONDS = 90 * 24 * 3600
# Clients refresh from several workers at once, in bursts that can last over a minute.
GRACE_SECONDS = 120


@dataclass(frozen=True)
class Connection:
    id: str
    client_id: str
    name: str
    rights: Rights
    created_at: float
    last_used_at: float | None

    @property
    def principal(self) -> Principal:
        return Principal(f"oauth:{self.id}", self.name, self.rights)


@dataclass(frozen=True)
class Code:
    """An approval that has not been exchanged yet."""

    hash: str
    redirect_uri: str | None
    rights: Rights
    challenge: str


class Connections:
    """Sees only what was made under the signing key in use, so a new key ends refresh tokens too."""

    def __init__(self, db: sqlite3.Connection, now: float, key_fingerprint: str) -> None:
        self._db = db
        self._now = now
        self._key = key_fingerprint

    def find(self, connection_id: str) -> Connection | None:
        row = self._db.execute(
            "SELECT * FROM connections WHERE id = ? AND key_fingerprint = ? AND expires_at > ?",
            (connection_id, self._key, self._now),
        ).fetchone()
        return _connection(row) if row else None

    def all(self) -> list[Connection]:
        rows = self._db.execute(
            "SELECT * FROM connections WHERE key_fingerprint = ? AND expires_at > ? ORDER BY rowid",
            (self._key, self._now),
        )
        return [_connection(row) for row in rows]

    def revoke(self, connection_id: str) -> bool:
        return self._db.execute("DELETE FROM connections WHERE id = ?", (connection_id,)).rowcount > 0

    def mark_used(self, connection_id: str) -> None:
        self._db.execute("UPDATE connections SET last_used_at = ? WHERE id = ?", (self._now, connection_id))

    def add_code(
        self, code: str, client_id: str, redirect_uri: str | None, challenge: str, rights: Rights
    ) -> None:
        # A spent code stays as long as its connection, so that a replay is always recognised.
        self._db.execute("DELETE FROM codes WHERE connection_id IS NULL AND expires_at <= ?", (self._now,))
        expires_at = self._now + CODE_SECONDS
        self._db.execute(
            "INSERT INTO codes VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
            (hash_secret(code), client_id, redirect_uri, challenge, _dump(rights), self._key, expires_at),
        )

    def find_code(self, code: str, client_id: str) -> Code | None:
        row = self._db.execute(
            """SELECT * FROM codes WHERE hash = ? AND client_id = ? AND key_fingerprint = ?
               AND expires_at > ? AND connection_id IS NULL""",
            (hash_secret(code), client_id, self._key, self._now),
        ).fetchone()
        return Code(row["hash"], row["redirect_uri"], _load(row["rights"]), row["challenge"]) if row else None

    def spend_code(self, code: Code, client_id: str, client_name: str) -> Connection:
        self._db.execute(
            "DELETE FROM connections WHERE expires_at <= ? OR key_fingerprint != ?", (self._now, self._key)
        )
        name = unique_name(client_name, (row[0] for row in self._db.execute("SELECT name FROM connections")))
        made = Connection(secrets.token_hex(12), client_id, name, code.rights, self._now, None)
        self._db.execute(
            "INSERT INTO connections VALUES (?, ?, ?, ?, ?, ?, NULL, ?)",
            (made.id, client_id, name, _dump(code.rights), self._key, self._now, self._now + REFRESH_SECONDS),
        )
        self._db.execute("UPDATE codes SET connection_id = ? WHERE hash = ?", (made.id, code.hash))
        return made

    def revoke_if_code_spent(self, code: str) -> None:
        self._db.execute(
            "DELETE FROM connections WHERE id = (SELECT connection_id FROM codes WHERE hash = ?)",
            (hash_secret(code),),
        )

    def add_refresh_token(self, token: str, connection_id: str) -> None:
        self._db.execute("DELETE FROM refresh_tokens WHERE issued_at <= ?", (self._now - REFRESH_SECONDS,))
        self._db.execute(
            "INSERT INTO refresh_tokens VALUES (?, ?, ?, NULL)",
            (hash_secret(token), connection_id, self._now),
        )
        self._db.execute(
            "UPDATE connections SET expires_at = ? WHERE id = ?", (self._now + REFRESH_SECONDS, connection_id)
        )

    def find_by_refresh_token(self, token: str) -> Connection | None:
        """The connection that issued `token`, whether or not the token has been rotated since."""
        row = self._db.execute(
            "SELECT connection_id FROM refresh_tokens WHERE hash = ? AND issued_at > ?",
            (hash_secret(token), self._now - REFRESH_SECONDS),
        ).fetchone()
        return self.find(row[0]) if row else None

    def is_past_grace(self, token: str) -> bool:
        query = "SELECT 1 FROM refresh_tokens WHERE hash = ? AND rotated_at < ?"
        return bool(self._db.execute(query, (hash_secret(token), self._now - GRACE_SECONDS)).fetchone())

    def rotate(self, token: str, connection_id: str) -> None:
        # The spare tokens of an earlier burst retire too, or a stolen one could start a line of its own.
        self._db.execute(
            """UPDATE refresh_tokens SET rotated_at = ?
               WHERE connection_id = ? AND rotated_at IS NULL AND (hash = ? OR issued_at < ?)""",
            (self._now, connection_id, hash_secret(token), self._now - GRACE_SECONDS),
        )


def _connection(row: sqlite3.Row) -> Connection:
    return Connection(
        row["id"], row["client_id"], row["name"], _load(row["rights"]), row["created_at"], row["last_used_at"]
    )


def _dump(rights: Rights) -> str:
    domains = None if rights.domains is None else sorted(rights.domains)
    return json.dumps({"access": rights.access, "domains": domains, "private": rights.private})


def _load(stored: str) -> Rights:
    fields = json.loads(stored)
    domains = None if fields["domains"] is None else frozenset(fields["domains"])
    return Rights(fields["access"], domains, fields["private"])
