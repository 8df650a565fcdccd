"""The tables of the past: passages that an edit replaced or removed, and the days on which each note was edited."""

from collections.abc import Iterable
from typing import NamedTuple

from brain.caller import Grant
from brain.db.sql import AMONG, GREATEST, THEN_JOIN, UNINDEXED, Connection, Listed
from brain.store import derived
from brain.store.access import visibility
from brain.store.search.words import WordIndex

_WORDS = WordIndex("past", keeps_text=True)
# `past_days` has the first version of each day. Version 0 stands for a date in the text that a note was made with.
_TABLES = {
    "past_passages": "TABLE past_passages (id INTEGER PRIMARY KEY, key INTEGER NOT NULL,"
    " first_version INTEGER NOT NULL, last_version INTEGER NOT NULL, is_moved INTEGER NOT NULL,"
    " digest INTEGER NOT NULL, successor INTEGER, section TEXT NOT NULL, text TEXT NOT NULL, lead TEXT NOT NULL)",
    **_WORDS.tables,
    "past_days": "TABLE past_days (key INTEGER, version INTEGER, day TEXT, PRIMARY KEY (key, version, day))"
    " WITHOUT ROWID",
    "past_format": "TABLE past_format AS SELECT '{format}' AS format",
}
_FOUND = f"{THEN_JOIN} past_passages p ON p.id = t.rowid {THEN_JOIN} notes n ON n.key = p.key"
_DAY_OF = (
    "(SELECT day FROM past_days d WHERE d.key = p.key AND d.version BETWEEN 1 AND {}"
    " ORDER BY d.version DESC LIMIT 1)"
)


class Row(NamedTuple):
    key: int
    first_version: int  # that held it; 0 if the note was made with it
    last_version: int
    is_moved: bool  # to a note of its own, and so not replaced
    digest: int
    successor: int | None  # the digest of what took its place
    section: str
    text: str
    lead: str


class Former(NamedTuple):
    """A passage that a note no longer holds."""

    id: int
    first_day: str | None  # None if it came while this caller could not see the note
    last_day: str  # on which it went
    came_by: int | None  # the change; None if the note was made with it
    went_by: int
    went_by_undo: bool
    is_moved: bool
    digest: int
    successor: int | None
    section: str
    text: str
    lead: str


# For whoever keeps the tables up to date. Nothing here heeds a grant.


def has_format(connection: Connection, format: str) -> bool:
    return derived.has_format(connection, _TABLES, "past_format", format)


def recreate(connection: Connection, format: str) -> None:
    derived.recreate(connection, _TABLES, format)
    for column in ("digest", "successor"):
        connection.define(f"CREATE INDEX past_passages_by_{column} ON past_passages (key, {column})")


def add(connection: Connection, row: Row, tokens: str) -> None:
    statement = f"INSERT INTO past_passages ({', '.join(Row._fields)}) VALUES ({', '.join('?' * len(row))})"
    _WORDS.add(connection, connection.insert(statement, row), tokens)


def follow_rewording(connection: Connection, key: int, old: int, new: int) -> None:
    connection.execute(
        "UPDATE past_passages SET successor = ? WHERE key = ? AND successor = ?", (new, key, old)
    )


def arrival(connection: Connection, key: int, digest: int) -> int:
    """The latest version in which this text took another's place, or 0."""
    query = "SELECT coalesce(max(last_version) + 1, 0) FROM past_passages WHERE key = ? AND successor = ?"
    return int(connection.execute(query, (key, digest)).fetchone()[0])


def version_of(connection: Connection, note_id: str, change: int) -> int:
    query = f"SELECT coalesce(min(version), 0) FROM versions WHERE change_id = ? AND {UNINDEXED}note_id = ?"
    return int(connection.execute(query, (change, note_id)).fetchone()[0])


def before_undone(connection: Connection, key: int, digest: int, version: int) -> int:
    """If an undo brought the text back in this version, the version in which it first came. Otherwise this one."""
    row = connection.execute(
        "SELECT p.first_version FROM past_passages p JOIN notes n USING (key)"
        " JOIN versions went ON went.note_id = n.id AND went.version = p.last_version + 1"
        " JOIN versions back ON back.note_id = n.id AND back.version = ?"
        " JOIN undos u ON u.change_id = went.change_id AND u.undone_by = back.change_id"
        " WHERE p.key = ? AND p.digest = ? ORDER BY p.id",
        (version, key, digest),
    ).fetchone()
    return int(row[0]) if row else version


def add_day(connection: Connection, key: int, version: int, day: str) -> None:
    """A note's days never run backward."""
    connection.execute(
        "INSERT INTO past_days SELECT :key, :version, :day WHERE :day > coalesce((SELECT day FROM past_days"
        " WHERE key = :key AND version > 0 ORDER BY version DESC LIMIT 1), '')",
        {"key": key, "version": version, "day": day},
    )


def add_written_days(connection: Connection, key: int, days: Iterable[str]) -> None:
    connection.executemany(
        "INSERT INTO past_days VALUES (?, 0, ?) ON CONFLICT DO NOTHING", [(key, day) for day in days]
    )


def delete(connection: Connection, key: int) -> None:
    connection.execute(
        "DELETE FROM past_text WHERE rowid IN (SELECT id FROM past_passages WHERE key = ?)", (key,)
    )
    connection.execute("DELETE FROM past_passages WHERE key = ?", (key,))
    connection.execute("DELETE FROM past_days WHERE key = ?", (key,))


def strays(connection: Connection) -> int:
    """Passages whose note or version is gone, and full-text rows that are missing or left over."""
    (count,) = connection.execute(
        "SELECT (SELECT count(*) FROM past_passages LEFT JOIN notes USING (key)"
        "  WHERE last_version >= coalesce(version, 0))"
        " + abs((SELECT count(*) FROM past_passages) - (SELECT count(*) FROM past_text))"
    ).fetchone()
    return int(count)


class PastReader:
    """Reached as `View.past`. A passage exists for a grant that saw it go, and sees its note now."""

    def __init__(self, connection: Connection, grant: Grant) -> None:
        self._connection = connection
        self._grant = grant
        now, self._values = visibility.wholly_visible(grant)
        then, values = visibility.visible(grant, "v", "note_id")
        self._values += values
        self._visible = (
            f"{now} AND 2 = (SELECT count(*) FROM versions v WHERE v.note_id = n.id"
            f" AND v.version IN (p.last_version, p.last_version + 1) AND {then})"
        )

    def holding(self, phrases: Iterable[str], first: str, last: str, *, moved: bool) -> list[int]:
        """Of each note that held any of these runs of tokens between two days, the id of a chunk that it has now."""
        source, words = _WORDS.matching(self._connection, [phrases])
        found = self._connection.execute(
            f"SELECT (SELECT min(id) FROM search_chunks c WHERE c.key = p.key) FROM {source} {_FOUND}"
            f" WHERE {self._visible} AND p.is_moved <= ? AND {_DAY_OF.format('p.last_version + 1')} >= ?"
            f" AND coalesce({_DAY_OF.format('p.first_version')}, n.created) <= ? GROUP BY p.key ORDER BY p.key",
            [*words, *self._values, moved, first, last],
        )
        return [chunk_id for (chunk_id,) in found]

    def holds_together(self, phrases: Iterable[str]) -> bool:
        """Whether one passage, with its note's title then, has all of these runs of tokens."""
        source, words = _WORDS.matching(self._connection, [[phrase] for phrase in phrases])
        query = f"SELECT 1 FROM {source} {_FOUND} WHERE {self._visible} AND p.is_moved = 0 LIMIT 1"
        return self._connection.execute(query, [*words, *self._values]).fetchone() is not None

    def stems_from(self, prefix: str) -> list[str]:
        """Of hidden notes too: check each with `holding` before it counts."""
        return _WORDS.terms(self._connection, prefix)

    def passages(self, note_id: str) -> list[Former]:
        """Those that went last come first."""
        seen, values = visibility.visible(self._grant, "came", "note_id")
        found = self._connection.execute(
            f"SELECT p.id, CASE WHEN {seen} THEN coalesce({_DAY_OF.format('p.first_version')}, n.created) END,"
            f" {_DAY_OF.format('p.last_version + 1')}, CASE WHEN p.first_version > 0 THEN came.change_id END,"
            " went.change_id, went.change_id IN (SELECT undone_by FROM undos),"
            f" is_moved, p.digest, successor, section, text, lead FROM notes n {THEN_JOIN} past_passages p USING (key)"
            f" JOIN versions came ON came.note_id = n.id AND came.version = {GREATEST}(p.first_version, 1)"
            " JOIN versions went ON went.note_id = n.id AND went.version = p.last_version + 1"
            f" WHERE n.id = ? AND {self._visible} ORDER BY p.last_version DESC, p.id",
            [*values, note_id, *self._values],
        )
        return list(map(Former._make, found))

    # These take the ids of notes that the caller has been allowed to see.

    def version_on(self, note_id: str, day: str) -> int | None:
        """The version that stood at the end of a day. None if the text has not changed since."""
        query = (
            "SELECT min(d.version) - 1 FROM notes n JOIN past_days d USING (key)"
            " WHERE id = ? AND d.version > 0 AND day > ?"
        )
        found: int | None = self._connection.execute(query, (note_id, day)).fetchone()[0]
        return found

    def among(self, phrase: str, first_id: int, last_id: int) -> list[int]:
        """The passages that hold a run of tokens, hidden ones too."""
        source, words = _WORDS.matching(self._connection, [[phrase]])
        query = f"SELECT rowid FROM {source} WHERE rowid BETWEEN ? AND ? ORDER BY rowid"
        return [each for (each,) in self._connection.execute(query, [*words, first_id, last_id])]

    def was_hidden_since(self, note_id: str, version: int) -> bool:
        seen, values = visibility.visible(self._grant, "v", "note_id")
        query = f"SELECT 1 FROM versions v WHERE note_id = ? AND version >= ? AND NOT coalesce({seen}, FALSE)"
        return self._connection.execute(query, [note_id, version, *values]).fetchone() is not None

    def edited(self, ids: Iterable[str]) -> set[str]:
        """Those that were written to on another day than their first."""
        found = self._connection.execute(
            f"SELECT id FROM notes n WHERE id {AMONG}"
            " AND EXISTS (SELECT 1 FROM past_days d WHERE d.key = n.key AND day != n.created)",
            (Listed(ids),),
        )
        return {note_id for (note_id,) in found}
