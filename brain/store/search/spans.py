"""The table of provenance: which change brought each stretch of a body. Nothing here heeds a grant."""

from collections.abc import Collection, Iterable, Iterator

from brain.db.sql import AMONG, POSITION, THEN_JOIN, Connection, Listed, upsert
from brain.store import derived, rows
from brain.store.notes import Note

SpanRow = tuple[int, int, int, int]  # its start and end, and the ids of its first and last change
_TABLES = {
    "provenance_format": "TABLE provenance_format AS SELECT {format} AS format",
    "provenance": "TABLE provenance (key INTEGER, start INTEGER, stop INTEGER, first_change INTEGER,"
    " last_change INTEGER, PRIMARY KEY (key, stop)) WITHOUT ROWID",
}


def has_format(connection: Connection, format: int) -> bool:
    return derived.has_format(connection, _TABLES, "provenance_format", format)


def recreate(connection: Connection, format: int) -> None:
    derived.recreate(connection, _TABLES, format)


def changed_notes(connection: Connection) -> Iterator[tuple[int, Note]]:
    """Each note that has more than one version or came with addenda, with its key."""
    query = (
        "SELECT key, id FROM notes JOIN bodies USING (key)"
        f" WHERE version > 1 OR {POSITION}(content, 'Addendum') > 0 ORDER BY key"
    )
    for key, note_id in connection.execute(query).fetchall():
        if note := rows.load(connection, note_id):
            yield key, note


def of_notes(connection: Connection, ids: Collection[str]) -> dict[str, list[SpanRow]]:
    found: dict[str, list[SpanRow]] = {each: [] for each in ids}
    query = (
        f"SELECT id, start, stop, first_change, last_change FROM notes {THEN_JOIN} provenance USING (key)"
        f" WHERE id {AMONG} ORDER BY id, stop"
    )
    for row in connection.execute(query, (Listed(ids),)):
        found[row[0]].append(row[1:])
    return found


def save(connection: Connection, key: int, spans: Iterable[SpanRow]) -> None:
    connection.executemany(
        upsert("provenance", "key, stop", "start, first_change, last_change"),
        [(key, stop, start, *changes) for start, stop, *changes in spans],
    )


def take_after(connection: Connection, key: int, position: int) -> list[SpanRow]:
    """Deletes the spans that end after `position`, and returns them in no order."""
    return connection.execute(
        "DELETE FROM provenance WHERE key = ? AND stop > ? RETURNING start, stop, first_change, last_change",
        (key, position),
    ).fetchall()


def delete(connection: Connection, key: int) -> None:
    connection.execute("DELETE FROM provenance WHERE key = ?", (key,))


def strays(connection: Connection) -> int:
    """How many notes have a span past their end, or are gone."""
    (count,) = connection.execute(
        "SELECT count(DISTINCT key) FROM provenance LEFT JOIN notes USING (key) WHERE stop > coalesce(size, 0)"
    ).fetchone()
    return int(count)
