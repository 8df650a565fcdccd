"""The text of attached documents. It is kept for as long as their bytes are, once for all the notes that hold them."""

import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from brain.caller import Grant
from brain.db.sql import AS_WANTED, THEN_JOIN, WANTED, Connection, Listed, hint, upsert
from brain.store import derived, versions
from brain.store.notes import Attachment
from brain.store.search.reader import searchable
from brain.store.search.tables import ChunkRow
from brain.store.search.words import WordIndex
from brain.store.where import ORDERS, Order, Where

SPAN = 2**20  # a chunk's id is its document's times this, plus its position

_WORDS = WordIndex("document")
_TABLES = {
    "document_format": "TABLE document_format AS SELECT {format} AS format",
    "documents": "TABLE documents (id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL,"
    " format TEXT NOT NULL, chunks INTEGER NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0,"
    " pages INTEGER, remark TEXT, UNIQUE (digest, format))",
    # `head` has the stems of the file's and the note's names.
    "document_files": "TABLE document_files (key INTEGER NOT NULL, document INTEGER NOT NULL,"
    " title TEXT NOT NULL, head TEXT NOT NULL, PRIMARY KEY (key, document))",
    "document_chunks": "TABLE document_chunks (id INTEGER PRIMARY KEY, page INTEGER NOT NULL,"
    " digest INTEGER NOT NULL, body BLOB NOT NULL, tokens BLOB NOT NULL)",
    **_WORDS.tables,
}
_INDEXES = (
    "documents_waiting ON documents (attempts, id DESC) WHERE pages IS NULL",
    "document_chunks_by_id ON document_chunks (id, page, digest)",
    "document_chunks_by_digest ON document_chunks (digest)",
)
_CHUNKS = f"document_chunks c {hint('INDEXED BY document_chunks_by_id')}"
_OWN = f"BETWEEN :id * {SPAN} AND (:id + 1) * {SPAN} - 1"


class Document(NamedTuple):
    id: int
    digest: str  # of its bytes
    format: str
    chunks: int  # stored so far
    attempts: int
    pages: int | None  # None while it waits, and 0 if it cannot be searched
    remark: str | None  # why not, or what of it cannot


class File(NamedTuple):
    """A document as one note holds it."""

    key: int  # of the note
    document: int
    title: str
    head: str
    chunks: int
    pages: int | None
    remark: str | None


class NewChunk(NamedTuple):
    page: int
    digest: int
    body: bytes
    tokens: bytes  # packed, and kept because deleting the row needs them again


class DocumentReader:
    """Reached as `View.documents`. Only `files` heeds the grant: the rest take what it, or a visible note, gave."""

    def __init__(self, connection: Connection, grant: Grant) -> None:
        self._connection = connection
        self._grant = grant

    def files(self, where: Where, order: Order = "updated desc") -> list[File]:
        clause, values = searchable(where, self._grant)
        found = self._connection.execute(
            f"SELECT f.*, d.chunks, d.pages, d.remark FROM document_files f {THEN_JOIN} notes n USING (key)"
            f" {THEN_JOIN} documents d ON d.id = f.document WHERE {clause} ORDER BY {ORDERS[order]}, d.id",
            values,
        )
        return list(map(File._make, found))

    def get(self, digest: str, format: str) -> Document | None:
        query = "SELECT * FROM documents WHERE digest = ? AND format = ?"
        row = self._connection.execute(query, (digest, format)).fetchone()
        return row and Document._make(row)

    def pages(self, document: int, only: int | None = None) -> Iterable[tuple[int, bytes]]:
        """The page and the packed body of each chunk, in order."""
        return self._connection.execute(
            f"SELECT page, body FROM {_CHUNKS} WHERE id {_OWN} AND page = coalesce(:page, page) ORDER BY id",
            {"id": document, "page": only},
        )

    def page_of(self, chunk_id: int) -> int:
        return int(
            self._connection.execute(f"SELECT page FROM {_CHUNKS} WHERE id = ?", (chunk_id,)).fetchone()[0]
        )

    def holding(self, phrases: Iterable[str]) -> list[int]:
        return _WORDS.holding(self._connection, [phrases])

    def stems_from(self, prefix: str) -> list[str]:
        return _WORDS.terms(self._connection, prefix)

    def chunk_rows(self, ids: Collection[int]) -> list[ChunkRow]:
        return chunk_rows(self._connection, ids)

    def digests(self, wanted: Sequence[int], by: str) -> list[tuple[int, int]]:
        """The ids and digests of the chunks with these ids or digests, in the order given."""
        return self._connection.execute(
            f"SELECT c.id, c.digest FROM {WANTED} {THEN_JOIN} document_chunks c"
            f" {hint(f'INDEXED BY document_chunks_by_{by}')} ON c.{by} = wanted.value ORDER BY wanted.key, c.id",
            [Listed(wanted)],
        ).fetchall()


def has_format(connection: Connection, format: int) -> bool:
    return derived.has_format(connection, _TABLES, "document_format", format)


def recreate(connection: Connection, format: int) -> None:
    derived.recreate(connection, _TABLES, format)
    for index in _INDEXES:
        connection.define(f"CREATE INDEX {index}")


def ever_attached(connection: Connection) -> list[Attachment]:
    """In any version of any note."""
    found = versions.ever_listed(connection, "attachments")
    return list(dict.fromkeys(Attachment._make(each) for _, held in found for each in held))


def add(connection: Connection, digest: str, format: str) -> int:
    """Its id. A new one waits to be read."""
    connection.execute(
        "INSERT INTO documents (digest, format) VALUES (?, ?) ON CONFLICT DO NOTHING", (digest, format)
    )
    query = "SELECT id FROM documents WHERE digest = ? AND format = ?"
    return int(connection.execute(query, (digest, format)).fetchone()[0])


def set_files(connection: Connection, key: int, files: Iterable[tuple[int, str, str]]) -> None:
    """Each is a document's id, a title and a head."""
    connection.execute("DELETE FROM document_files WHERE key = ?", (key,))
    connection.executemany(
        "INSERT INTO document_files VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [(key, *each) for each in files],
    )


def held(connection: Connection) -> set[tuple[int, str, str]]:
    """For each file, its note's key and its document's digest and format."""
    return set(
        connection.execute("SELECT key, digest, format FROM document_files JOIN documents ON id = document")
    )


def waiting(connection: Connection) -> list[Document]:
    """The newest first, and those that have failed before last."""
    found = connection.execute(
        f"SELECT * FROM documents d {hint('INDEXED BY documents_waiting')} WHERE pages IS NULL"
        " AND EXISTS (SELECT 1 FROM blobs WHERE digest = d.digest) ORDER BY attempts, id DESC"
    )
    return list(map(Document._make, found))


def advance(connection: Connection, old: Document, new: Document, chunks: Iterable[NewChunk] = ()) -> bool:
    """Stores the next chunks. False, with nothing done, if it was erased or rebuilt since it was `old`."""
    if connection.execute("SELECT * FROM documents WHERE id = ?", (old.id,)).fetchone() != old:
        return False
    connection.execute(upsert("documents", "id", ", ".join(Document._fields[1:])), new)
    for chunk_id, chunk in enumerate(chunks, old.id * SPAN + old.chunks):
        connection.execute("INSERT INTO document_chunks VALUES (?, ?, ?, ?, ?)", (chunk_id, *chunk))
        _WORDS.add(connection, chunk_id, zlib.decompress(chunk.tokens).decode())
    return True


def erase(connection: Connection, digest: str) -> None:
    for (document,) in connection.execute(
        "DELETE FROM documents WHERE digest = ? RETURNING id", (digest,)
    ).fetchall():
        gone = connection.execute(
            f"DELETE FROM document_chunks WHERE id {_OWN} RETURNING id, tokens", {"id": document}
        )
        _WORDS.remove(
            connection,
            ((chunk_id, zlib.decompress(tokens).decode()) for chunk_id, tokens in gone.fetchall()),
        )


def chunk_rows(connection: Connection, ids: Collection[int]) -> list[ChunkRow]:
    """In the order given, with no note's key."""
    return connection.execute(
        f"SELECT c.id, 0, digest, body FROM {WANTED} {THEN_JOIN} document_chunks c ON c.id = wanted.value {AS_WANTED}",
        (Listed(ids),),
    ).fetchall()


def newest_first(connection: Connection) -> dict[int, int]:
    """The ids, by digest, of the chunks of the documents that some note holds."""
    return dict(
        connection.execute(
            f"SELECT c.digest, c.id FROM (SELECT DISTINCT document FROM document_files) held {THEN_JOIN} {_CHUNKS}"
            f" ON c.id {_OWN.replace(':id', 'document')} ORDER BY document DESC, c.id"
        )
    )


def change_mark(connection: Connection) -> object:
    """A value that differs whenever `newest_first` does."""
    return connection.execute(
        "SELECT count(*), sum(id), sum(chunks) FROM documents WHERE id IN (SELECT document FROM document_files)"
    ).fetchone()
