"""Reading the change log: who changed which note, when, and with what tool."""

import sqlite3
from collections.abc import Collection
from dataclasses import dataclass
from json import dumps
from typing import Literal, NamedTuple

from brain.caller import Caller
from brain.store import versions, visibility
from brain.store.notes import Note
from brain.store.where import Condition


class Revision(NamedTuple):
    """One note's part in one change. Its state before is version - 1."""

    change_id: int
    at: int
    day: str
    client_id: str
    client: str
    tool: str
    request_id: str | None
    note_id: str
    version: int
    action: Literal["created", "updated", "deleted"]
    edited: bool  # false when only labels, relations, parents or attachments changed
    title: str
    kind: str | None
    size: int


Brief = tuple[str, str, str, str | None]  # a revision's note id, action, title and kind


@dataclass(frozen=True, kw_only=True)
class During:
    """A choice of revisions. Every field that is set must hold."""

    note_id: str | None = None
    change_id: int | None = None
    after_change: int | None = None
    client_id: str | None = None
    client: str | None = None  # an id or a name
    version: int | None = None
    without_client_id: str | None = None
    since: int | None = None
    until: int | None = None
    day: str | None = None
    action: str | None = None
    edited: bool | None = None
    private: bool | None = None  # as the note was at that version
    without_kinds: Collection[str] | None = None


class ChangeLog:
    def __init__(self, connection: sqlite3.Connection, caller: Caller) -> None:
        self._connection = connection
        self._caller = caller

    def seen_by(self, caller: Caller) -> "ChangeLog":
        return ChangeLog(self._connection, caller)

    def revisions(
        self, during: During, *, newest_first: bool = True, limit: int = -1, offset: int = 0
    ) -> list[Revision]:
        source, values = self._source(during)
        direction = "DESC" if newest_first else "ASC"
        order = f"v.version {direction}" if during.note_id else f"c.id {direction}, v.id {direction}"
        found = self._connection.execute(
            "SELECT c.id, c.at, c.day, c.client_id, c.client, c.tool, c.request_id, v.note_id, v.version,"
            f" v.action, v.edited, v.title, v.kind, v.size {source} ORDER BY {order} LIMIT ? OFFSET ?",
            [*values, limit, offset],
        )
        return list(map(Revision._make, found))

    def brief(self, during: During) -> list[Brief]:
        """Oldest first. For thousands of revisions it is several times quicker than `revisions`."""
        source, values = self._source(during)
        found = self._connection.execute(
            f"SELECT v.note_id, v.action, v.title, v.kind {source} ORDER BY c.id, v.id", values
        )
        return found.fetchall()

    def count(self, during: During) -> int:
        source, values = self._source(during)
        return int(self._connection.execute(f"SELECT count(*) {source}", values).fetchone()[0])

    def clients(self) -> dict[str, str]:
        """The latest name of everyone who has changed anything, by id, the most recent first. For the owner."""
        found = self._connection.execute(
            "SELECT client_id, client, max(id) FROM changes GROUP BY 1 ORDER BY 3 DESC"
        )
        return {client_id: name for client_id, name, _ in found}

    def last_change(self) -> int:
        return self._connection.execute("SELECT max(id) FROM changes").fetchone()[0] or 0

    def has_held(self, note: Note) -> bool:
        """Whether some version of the note had this content. For the system."""
        return versions.has_held(self._connection, note)

    def note_at(self, note_id: str, version: int) -> Note | None:
        """A note as it stood at a version. For a deletion, as it stood when it was deleted."""
        if not self.revisions(During(note_id=note_id, version=version), limit=1):
            return None
        note = versions.load(self._connection, note_id, version)
        return note and visibility.shown(self._connection, self._caller, note)

    def _source(self, during: During) -> Condition:
        without_kinds = None if during.without_kinds is None else dumps(list(during.without_kinds))
        tests: list[tuple[str, object]] = [
            ("v.note_id = ?", during.note_id),
            ("v.change_id = ?", during.change_id),
            ("v.change_id > ?", during.after_change),
            ("c.client_id = ?", during.client_id),
            ("? IN (c.client_id, c.client)", during.client),
            ("v.version = ?", during.version),
            ("c.client_id != ?", during.without_client_id),
            ("c.at >= ?", during.since),
            ("c.at <= ?", during.until),
            ("c.day = ?", during.day),
            ("v.action = ?", during.action),
            ("v.edited = ?", during.edited),
            ("v.private = ?", during.private),
            ("coalesce(v.kind, '') NOT IN (SELECT value FROM json_each(?))", without_kinds),
        ]
        clauses = [sql for sql, value in tests if value is not None]
        values = [value for _, value in tests if value is not None]
        if during.action == "deleted":  # spelled out, so that SQLite takes the partial index
            clauses.append("v.id IN (SELECT id FROM versions WHERE action = 'deleted')")
        if self._caller.grant.limited:
            # A note's past is as visible as the note is now, or was when it was deleted.
            clause, limits = visibility.visible(self._caller.grant)
            clauses.append(
                "EXISTS (SELECT 1 FROM (SELECT id, kind, domain, private FROM notes WHERE id = v.note_id"
                " UNION ALL SELECT note_id, kind, domain, private FROM versions d WHERE d.note_id = v.note_id"
                "  AND d.action = 'deleted'"
                "  AND d.version = (SELECT max(version) FROM versions WHERE note_id = v.note_id)"
                f") n WHERE {clause})"
            )
            values += limits
            # What it said while it was private stays private.
            clauses += [] if self._caller.grant.private else ["NOT v.private"]
        return (
            f"FROM changes c JOIN versions v ON v.change_id = c.id WHERE {' AND '.join(clauses) or 1}",
            values,
        )
