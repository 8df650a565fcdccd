"""Embeddings, in a file of their own: saving them never takes the brain's lock, and losing them loses nothing."""

import json
import sqlite3
import threading
from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from brain.search.embedding import Vector

_SCHEMA = (
    "PRAGMA journal_mode = WAL",
    "PRAGMA synchronous = NORMAL",
    "CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL,"
    " digest INTEGER NOT NULL, bytes BLOB NOT NULL, UNIQUE (model, digest))",
)
_AMONG = "IN (SELECT value FROM json_each(?))"
_BLOCK = 8192


class Vectors:
    """One model's vectors, by the digest of their chunk: one row of bytes for each passage."""

    def __init__(self, path: Path, model: str, width: int) -> None:
        self._model, self._width = model, width
        self._lock = threading.Lock()
        path.touch(mode=0o600)
        self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            for statement in _SCHEMA:
                self._connection.execute(statement)
        except sqlite3.Error:
            self._connection.close()
            raise
        # Memory holds only the sign of each number, which is enough to tell which rows are worth reading.
        self._signs = bytearray()
        self._words = -(-width // 64)
        self._owners: list[int] = []
        self._starts: list[int] = []
        self._seen = 0

    def digests(self) -> set[int]:
        with self._lock:
            found = self._connection.execute(
                "SELECT json_group_array(digest) FROM vectors WHERE model = ?", (self._model,)
            )
            return set(json.loads(found.fetchone()[0]))

    def save(self, digest: int, vectors: Vector) -> None:
        scale = 127 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
        data = np.rint(vectors * scale).astype(np.int8).tobytes()
        with self._lock:
            self._connection.execute(
                "INSERT OR IGNORE INTO vectors (model, digest, bytes) VALUES (?, ?, ?)",
                (self._model, digest, data),
            )

    def forget(self, digests: Collection[int]) -> None:
        with self._lock:
            self._connection.execute(
                f"DELETE FROM vectors WHERE model = ? AND digest {_AMONG}",
                (self._model, json.dumps(list(digests))),
            )

    def forget_other_models(self) -> None:
        with self._lock:
            self._connection.execute("DELETE FROM vectors WHERE model < ?1 OR model > ?1", (self._model,))

    def cosines(self, query: Vector, digests: Collection[int]) -> dict[int, list[float]]:
        """For each of these chunks that is embedded, the likeness of every passage to the query."""
        with self._lock:
            rows = self._connection.execute(
                f"SELECT digest, bytes FROM vectors WHERE model = ? AND digest {_AMONG}",
                (self._model, json.dumps(list(digests))),
            ).fetchall()
        matrix = self._matrix(b"".join(data for _, data in rows)).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
        # einsum, not @: BLAS would start a thread for every core.
        values = (np.einsum("ij,j->i", matrix, query) / np.maximum(lengths, 1)).tolist()
        found, start = {}, 0
        for digest, data in rows:
            end = start + len(data) // self._width
            found[digest], start = values[start:end], end
        return found

    def nearest(self, query: Vector) -> list[int]:
        """Every digest, roughly in order of likeness."""
        asked = np.frombuffer(self._packed(query[np.newaxis]), np.uint64)
        with self._lock:
            self._catch_up()
            if not self._owners:
                return []
            distances = self._distances(asked)
            order = np.argsort(np.minimum.reduceat(distances, self._starts), kind="stable")
            return list(map(self._owners.__getitem__, order.tolist()))

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _distances(self, asked: NDArray[np.uint64]) -> NDArray[np.uint16]:
        signs = np.frombuffer(self._signs, np.uint64).reshape(-1, self._words)
        blocks = (np.bitwise_count(signs[at : at + _BLOCK] ^ asked) for at in range(0, len(signs), _BLOCK))
        return np.concatenate([np.einsum("ij->i", block, dtype=np.uint16) for block in blocks])

    def _catch_up(self) -> None:
        """Takes in what any process has saved since the last look."""
        found = self._connection.execute(
            "SELECT id, digest, bytes FROM vectors WHERE id > ? AND +model = ? ORDER BY id",
            (self._seen, self._model),
        )
        for self._seen, digest, data in found:
            self._owners.append(digest)
            self._starts.append(len(self._signs) // (8 * self._words))
            self._signs += self._packed(self._matrix(data))

    def _matrix(self, data: bytes) -> NDArray[np.int8]:
        return np.frombuffer(data, np.int8).reshape(-1, self._width)

    def _packed(self, matrix: NDArray[np.int8] | Vector) -> bytes:
        signs = np.zeros((len(matrix), 64 * self._words), np.bool_)
        signs[:, : self._width] = matrix > 0
        return np.packbits(signs).tobytes()
