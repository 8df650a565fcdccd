"""What waits to be embedded: the notes' chunks, and the user's own messages."""

from collections import deque
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

from brain.search.chunks import Chunk
from brain.search.conversations.tokens import CHUNK_SIZE, spans
from brain.store.conversations import user_messages
from brain.store.database import Connection, Database
from brain.store.search import tables
from brain.store.search.vector_file import Table

if TYPE_CHECKING:
    from brain.search.semantic.embedding import Model
    from brain.search.semantic.vectors import Vectors

_PASSAGES = 256  # between looks for newer writes; the more there are, the more share a length
_READ = 16  # rows at a time
_MESSAGE_PART = 1000  # characters, which is about as much as a model reads


class Source(NamedTuple):
    table: Table
    change_mark: Callable[[Connection], object]
    newest_first: Callable[[Connection], dict[int, int]]  # ids by digest
    texts: Callable[[Connection, Collection[int]], dict[int, list[str]]]  # of these ids, by digest


def texts_of(chunk: Chunk) -> list[str]:
    """Each passage as the model reads it."""
    return [
        ": ".join(filter(None, (chunk.domain, chunk.title, passage.section, passage.lead, passage.text)))
        for passage in chunk.passages
    ]


def sample_of(chunk: Chunk) -> str:
    """What tells its language best. The server's own lines are short, and in English."""
    return max((passage.text for passage in chunk.passages), key=len, default="")


def _newest_chunks(connection: Connection) -> dict[int, int]:
    return dict(sorted(tables.all_chunks(connection).items(), key=lambda each: -each[1]))


def _chunk_texts(connection: Connection, ids: Collection[int]) -> dict[int, list[str]]:
    return {each.digest: texts_of(each) for each in map(Chunk.from_row, tables.chunk_rows(connection, ids))}


def _message_texts(connection: Connection, keys: Collection[int]) -> dict[int, list[str]]:
    """Only the opening of a long message, which is mostly something pasted."""
    found = user_messages.openings(connection, keys, CHUNK_SIZE)
    return {each: [text[slice(*span)] for span in spans(text, _MESSAGE_PART)] for each, text in found.items()}


NOTES = Source("vectors", tables.change_mark, _newest_chunks, _chunk_texts)
MESSAGES = Source("message_vectors", user_messages.change_mark, user_messages.newest_first, _message_texts)


class Backlog:
    """Comparing every digest is slow in a large brain, so it does that only after a change."""

    def __init__(self, database: Database, source: Source, model: "Model", vectors: "Vectors") -> None:
        self._database, self._source, self._model, self._vectors = database, source, model, vectors
        self._waiting: deque[int] = deque()
        self._mark: object = None

    def embed_some(self, is_stopped: Callable[[], bool]) -> bool:
        """True if there was anything to do."""
        batch: dict[int, list[str]] = {}
        with self._database.reading() as connection:
            self._catch_up(connection)
            while self._waiting and sum(map(len, batch.values())) < _PASSAGES:
                ids = [self._waiting.popleft() for _ in range(min(_READ, len(self._waiting)))]
                batch |= self._source.texts(connection, ids)
        texts = [text for each in batch.values() for text in each]
        if texts and (embedded := self._model.passages(texts, is_stopped)) is not None:
            self._vectors.save({digest: len(each) for digest, each in batch.items()}, embedded)
        return bool(batch)

    def _catch_up(self, connection: Connection) -> None:
        file = self._vectors.file
        mark = self._source.change_mark(connection), file.outside_changes()
        if mark != self._mark:
            done, ids = file.digests(), self._source.newest_first(connection)
            if done - ids.keys():
                file.keep_only(ids)
            self._waiting = deque(each for digest, each in ids.items() if digest not in done)
            self._mark = mark
