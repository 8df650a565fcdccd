"""Comparing a query with the stored embeddings.

Each belongs to the exact text that it was made from, so an edited passage is never found by what it used to mean.
"""

import threading
from collections.abc import Collection, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from brain.search.semantic.embedding import Vector
from brain.store.search.vector_file import VectorFile
from brain.store.search.vector_tables import VectorTables

_BLOCK = 8192


class Vectors:
    """One model's vectors, by the digest of their chunk: a byte for each number of each passage."""

    def __init__(self, store: VectorFile | VectorTables, width: int) -> None:
        self.store, self._width = store, width
        self._ranker = _Signs(store, width) if isinstance(store, VectorFile) else store

    def save(self, sizes: Mapping[int, int], vectors: Vector) -> None:
        """`sizes` says, by digest and in order, how many of the vectors belong to each chunk."""
        scale = 127 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
        parts = np.split(np.rint(vectors * scale).astype(np.int8), np.cumsum(list(sizes.values()))[:-1])
        self.store.save({digest: part.tobytes() for digest, part in zip(sizes, parts, strict=True)})

    def cosines(self, query: Vector, digests: Collection[int]) -> dict[int, list[float]]:
        """For each of these chunks that is embedded, the likeness of every passage to the query."""
        rows = self.store.rows(digests)
        matrix = _matrix(b"".join(data for _, data in rows), self._width).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
        # einsum, not @: BLAS would start a thread for every core.
        values = (np.einsum("ij,j->i", matrix, query) / np.maximum(lengths, 1)).tolist()
        found, start = {}, 0
        for digest, data in rows:
            end = start + len(data) // self._width
            found[digest], start = values[start:end], end
        return found

    def nearest(self, query: Vector) -> Iterable[int]:
        """Every digest, roughly in order of likeness. Read no further than is needed."""
        return self._ranker.nearest((query > 0).tobytes())


class _Signs:
    """Memory holds only the sign of each number, which is enough to tell which rows are worth reading."""

    def __init__(self, file: VectorFile, width: int) -> None:
        self._file, self._width = file, width
        self._lock = threading.Lock()
        self._signs = bytearray()
        self._words = -(-width // 64)
        self._owners: list[int] = []
        self._starts: list[int] = []
        self._seen = 0

    def nearest(self, query: bytes) -> list[int]:
        asked = np.frombuffer(self._packed(query), np.uint64)
        with self._lock:
            self._catch_up()
            if not self._owners:
                return []
            distances = self._distances(asked)
            order = np.argsort(np.minimum.reduceat(distances, self._starts), kind="stable")
            return list(map(self._owners.__getitem__, order.tolist()))

    def _distances(self, asked: NDArray[np.uint64]) -> NDArray[np.uint16]:
        signs = np.frombuffer(self._signs, np.uint64).reshape(-1, self._words)
        blocks = (np.bitwise_count(signs[at : at + _BLOCK] ^ asked) for at in range(0, len(signs), _BLOCK))
        return np.concatenate([np.einsum("ij->i", block, dtype=np.uint16) for block in blocks])

    def _catch_up(self) -> None:
        for row_id, digest, data in self._file.rows_after(self._seen):
            self._seen = row_id
            self._owners.append(digest)
            self._starts.append(len(self._signs) // (8 * self._words))
            self._signs += self._packed(data)

    def _packed(self, data: bytes) -> bytes:
        matrix = _matrix(data, self._width)
        signs = np.zeros((len(matrix), 64 * self._words), np.bool_)
        signs[:, : self._width] = matrix > 0
        return np.packbits(signs).tobytes()


def _matrix(data: bytes, width: int) -> NDArray[np.int8]:
    return np.frombuffer(data, np.int8).reshape(-1, width)
