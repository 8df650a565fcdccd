"""What each note links to, and what it is called. A row depends on its own note alone."""

import json
import posixpath
import re
from collections.abc import Callable
from enum import IntEnum

from brain.db.sql import Connection, either, upsert
from brain.document import links
from brain.document.wikilinks import file_key
from brain.kinds import IMPORTED_PATH
from brain.store import rows
from brain.store.keys import title_key
from brain.store.notes import Note

FORMAT = json.dumps(3)  # raise it whenever a row could come out differently
_STATE = "links_format"
# A B-tree of PostgreSQL's refuses a key of over 2,700 bytes, and a name can be longer.
_SCHEMA = f"""
DROP TABLE IF EXISTS note_links;
DROP TABLE IF EXISTS note_names;
CREATE TABLE note_links (
    key INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    place TEXT NOT NULL,
    name TEXT NOT NULL,
    initials TEXT NOT NULL
    {either(", PRIMARY KEY (key, place, name)", "")}
) WITHOUT ROWID;
CREATE INDEX note_links_by_name ON note_links {either("", "USING spgist")} (name);
CREATE INDEX note_links_by_initials ON note_links {either("(initials, place)", "USING spgist (initials)")};
CREATE TABLE note_names (
    key INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    written TEXT NOT NULL,
    name TEXT NOT NULL,
    role INTEGER NOT NULL,
    initials TEXT,
    spelling TEXT
    {either(", PRIMARY KEY (key, written)", "")}
) WITHOUT ROWID;
CREATE INDEX note_names_by_name ON note_names {either("", "USING spgist")} (name) WHERE role > 0;
CREATE INDEX note_names_by_initials ON note_names {either("(initials, spelling)", "USING spgist (initials)")}
    WHERE initials IS NOT NULL;
{either("", "CREATE INDEX ON note_links (key)")};
{either("", "CREATE INDEX ON note_names (key)")}
"""
_ANCHOR = re.compile(r"(?<=\S)#(?=[^\s#])")  # not the hash of "C# basics" or "Issue #12"

Rows = set[tuple[object, ...]]


class Role(IntEnum):
    TITLE = 0
    ALIAS = 1
    FORMER_TITLE = 2
    PATH = 3  # of the file that the note was imported from, after a slash


def file_name(path: str) -> str:
    return title_key(posixpath.basename(file_key(path)))


def readings(place: str) -> list[tuple[str, str | None]]:
    """The names that a link may mean, the most literal first, each with the domain that it must then be in."""
    if links.note_of(place):
        return [(place, None)]
    titles = [place, *reversed([place[: each.start()] for each in _ANCHOR.finditer(place)][:3])]
    paths = (title.split("/") for title in titles if "/" in title)
    return [*((title_key(title), None) for title in titles), *((title_key(p[-1]), p[-2]) for p in paths)]


def places_in(note: Note) -> list[str]:
    """A log only repeats titles."""
    return links.places(note.content) if note.is_html and note.kind != "log" and not note.protected else []


class LinkIndex:
    def __init__(self, spelled: Callable[[str], tuple[str, str]]) -> None:
        self._spelled = spelled  # a name's initials and its plain spelling

    def is_current(self, connection: Connection) -> bool:
        query = "SELECT 1 FROM state WHERE name = ? AND value = ?"
        return connection.execute(query, (_STATE, FORMAT)).fetchone() is not None

    def rebuild(self, connection: Connection) -> None:
        for statement in _SCHEMA.split(";"):
            connection.define(statement)
        for key, note in rows.every(connection):
            self.update(connection, key, note, None)
        connection.execute(upsert("state", "name", "value"), (_STATE, FORMAT))

    def update(self, connection: Connection, key: int, note: Note, before: Note | None) -> None:
        if (places := places_in(note)) != (places_in(before) if before else []):
            _store(connection, "note_links", key, self._links(key, places))
        if before is None or _naming(before) != _naming(note):
            _store(connection, "note_names", key, self._names(connection, key, note))

    def remove(self, connection: Connection, key: int) -> None:
        for table in ("note_links", "note_names"):
            _store(connection, table, key, set())

    def problems(self, connection: Connection) -> list[str]:
        stale = sum(
            _stored(connection, "note_links", key) != self._links(key, places_in(note))
            or _present(_stored(connection, "note_names", key))
            != _present(self._names(connection, key, note))
            for key, note in rows.every(connection)
        )
        return [f"Notes that the index of links holds out of date: {stale}."] if stale else []

    def _links(self, key: int, places: list[str]) -> Rows:
        initials = {place: "" if links.note_of(place) else self._spelled(place)[0] for place in places}
        return {
            (key, place, name, initials[place])
            for place in places
            for name in (*(name for name, _ in readings(place)), file_name(place.partition("#")[0]))
            if name
        }

    def _names(self, connection: Connection, key: int, note: Note) -> Rows:
        if note.is_record or note.kind == "log" or note.protected:
            return set()
        past = connection.execute(
            "SELECT DISTINCT title FROM versions v WHERE note_id = ?"
            " AND NOT EXISTS (SELECT 1 FROM undos u WHERE u.change_id = v.change_id)",
            (note.id,),
        )
        present = dict.fromkeys(note.values("alias"), Role.ALIAS) | {note.title: Role.TITLE}
        paths = {f"/{path}": Role.PATH for path in note.values(IMPORTED_PATH)[:1]}
        return {
            (
                key,
                name,
                (file_name if role == Role.PATH else title_key)(name),
                role,
                *(self._spelled(name) if name in present else (None, None)),
            )
            for name, role in ({title: Role.FORMER_TITLE for (title,) in past} | paths | present).items()
        }


def _naming(note: Note) -> object:
    return note.title, note.values("alias"), note.values(IMPORTED_PATH), note.kind, note.protected


def _present(names: Rows) -> Rows:
    """Former titles follow the history, which can change while the note does not."""
    return {row for row in names if row[3] != Role.FORMER_TITLE}


def _stored(connection: Connection, table: str, key: int) -> Rows:
    return set(connection.execute(f"SELECT * FROM {table} WHERE key = ?", (key,)))


def _store(connection: Connection, table: str, key: int, wanted: Rows) -> None:
    """Adding to a note leaves the rows that it has alone."""
    if not (kept := _stored(connection, table, key)) <= wanted:
        connection.execute(f"DELETE FROM {table} WHERE key = ?", (key,))
        kept = set()
    if new := list(wanted - kept):
        connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(new[0]))})", new)
