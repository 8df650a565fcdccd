"""Documents' chunks as something to embed."""

from collections.abc import Collection

from brain.search.chunks import Chunk
from brain.search.semantic.backlog import Source, texts_of
from brain.store.database import Connection
from brain.store.search import documents


def _texts(connection: Connection, ids: Collection[int]) -> dict[int, list[str]]:
    return {
        each.digest: texts_of(each) for each in map(Chunk.from_row, documents.chunk_rows(connection, ids))
    }


DOCUMENTS = Source("document_vectors", documents.change_mark, documents.newest_first, _texts)
