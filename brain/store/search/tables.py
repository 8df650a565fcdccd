"""The tables of the word index, for whoever keeps them up to date. Nothing here heeds a grant."""

from collections.abc import Collection
from typing import NamedTuple

from brain.db.sql import AS_WANTED, THEN_JOIN, WANTED, Connection, Listed, lacking, upsert
from brain.store import derived
from brain.store.search.words import WordIndex

ChunkRow = tuple[int, int, int, bytes]  # its id, its note's key, its digest and its packed body

WORDS = WordIndex("search", is_sampled=True)
_TABLES = {
    **WORDS.tables,
    "search_chunks": "TABLE search_chunks"
    " (id INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER NOT NULL, digest INTEGER NOT NULL, body BLOB NOT NULL)",
    "search_notes": "TABLE search_notes (key INTEGER PRIMARY KEY, fingerprint INTEGER NOT NULL, runs TEXT NOT NULL)",
    "search_format": "TABLE search_format AS SELECT {format} AS format",
}
# Each covers its queries, which so never touch the long rows.
_INDEXES = {"note": "key, digest", "id": "id, key, digest", "digest": "digest, key"}


class IndexedNote(NamedTuple):
    fingerprint: int
    runs: str  # JSON


class Strays(NamedTuple):
    deleted_notes: int  # that still have chunks
    text_rows: int  # that are missing or left over


def has_format(connection: Connection, format: int) -> bool:
    return derived.has_format(connection, _TABLES, "search_format", format)


def recreate(connection: Connection, format: int) -> None:
    derived.recreate(connection, _TABLES, format)
    for name, columns in _INDEXES.items():
        connection.define(f"CREATE INDEX search_chunks_by_{name} ON search_chunks ({columns})")


def indexed_note(connection: Connection, key: int) -> IndexedNote | None:
    row = connection.execute("SELECT fingerprint, runs FROM search_notes WHERE key = ?", (key,)).fetchone()
    return row and IndexedNote._make(row)


def save_note(connection: Connection, key: int, note: IndexedNote) -> None:
    connection.execute(upsert("search_notes", "key", "fingerprint, runs"), (key, *note))


def delete_note(connection: Connection, key: int) -> None:
    connection.execute("DELETE FROM search_notes WHERE key = ?", (key,))


def chunk_rows(connection: Connection, ids: Collection[int]) -> list[ChunkRow]:
    """In the order given."""
    found = connection.execute(
        f"SELECT c.id, c.key, digest, body FROM {WANTED} {THEN_JOIN} search_chunks c ON c.id = wanted.value"
        f" {AS_WANTED}",
        (Listed(ids),),
    )
    return found.fetchall()


def chunks_of(connection: Connection, key: int) -> dict[int, int]:
    """The ids of one note's chunks, by digest."""
    return dict(
        connection.execute("SELECT digest, id FROM search_chunks WHERE key = ? ORDER BY 1, 2", (key,))
    )


def all_chunks(connection: Connection) -> dict[int, int]:
    """Ids by digest. Notes with the same text share a digest, which then has the id of one of them."""
    return dict(connection.execute("SELECT digest, id FROM search_chunks"))


def change_mark(connection: Connection) -> tuple[int | None, int]:
    """A value that differs whenever a chunk has come or gone."""
    newest, count = connection.execute(
        "SELECT (SELECT max(id) FROM search_chunks), (SELECT count(*) FROM search_chunks)"
    ).fetchone()
    return newest, count


def add_chunk(connection: Connection, key: int, digest: int, body: bytes, tokens: str) -> None:
    made = connection.insert(
        "INSERT INTO search_chunks (key, digest, body) VALUES (?, ?, ?)", (key, digest, body)
    )
    WORDS.add(connection, made, tokens)


def delete_chunk(connection: Connection, chunk_id: int, tokens: str) -> None:
    """`tokens` must be exactly those that it was added with."""
    WORDS.remove(connection, [(chunk_id, tokens)])
    connection.execute("DELETE FROM search_chunks WHERE id = ?", (chunk_id,))


def thread_id(connection: Connection, key: int) -> str | None:
    """None if the note is no thread."""
    row = connection.execute("SELECT id FROM notes WHERE key = ? AND kind = 'thread'", (key,)).fetchone()
    return str(row[0]) if row else None


def thread_title(connection: Connection, note_id: str) -> str:
    """Empty if the note is no thread."""
    row = connection.execute(
        "SELECT title FROM notes WHERE id = ? AND kind = 'thread'", (note_id,)
    ).fetchone()
    return str(row[0]) if row else ""


def strays(connection: Connection) -> Strays:
    chunks, texts = "SELECT id FROM search_chunks", "SELECT rowid FROM search_text"
    orphans, unsearchable, leftover = connection.execute(
        f"SELECT {lacking('SELECT key FROM search_chunks', 'SELECT key FROM notes')},"
        f" {lacking(chunks, texts)}, {lacking(texts, chunks)}"
    ).fetchone()
    return Strays(orphans, unsearchable + leftover)
