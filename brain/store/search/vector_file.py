"""Embeddings, in a file of their own: saving them never takes the brain's lock, and losing them loses nothing."""

import copy
import json
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_args

from brain.db.sqlite import DAMAGE, connect, primary_code, write_lock
from brain.errors import Unavailable

FILE_NAME = "embeddings.db"

# Of notes' chunks, of what the user said, and of documents' chunks.
Table = Literal["vectors", "message_vectors", "document_vectors"]

_SCHEMA = (
    "PRAGMA journal_mode = WAL",
    "PRAGMA synchronous = NORMAL",
    "PRAGMA secure_delete = ON",
    *(
        f"CREATE TABLE IF NOT EXISTS {table} (id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL,"
        " digest INTEGER NOT NULL, bytes BLOB NOT NULL, UNIQUE (model, digest))"
        for table in get_args(Table)
    ),
)
_AMONG = "IN (SELECT value FROM json_each(?))"
_BATCH = 500
_PATIENCE_SECONDS = 30


class Damaged(Unavailable):
    """The file has been deleted for it. Open it again."""


def _unusable(error: Exception | str) -> Unavailable:
    hint = "Check the permissions and free space of the data directory."
    return Unavailable("storage_unavailable", f"{FILE_NAME} cannot be used ({error}).", hint)


class VectorFile:
    """One model's rows, by the digest of their chunk. Its errors are never SQLite's, which would blame the brain."""

    poll_seconds = 0.5  # between looks for new text

    def __init__(self, path: Path, model: str) -> None:
        self._path, self._model, self._table = path, model, "vectors"
        self._lock = threading.RLock()
        self._write_lock = write_lock(path)
        try:
            path.touch(mode=0o600)
            self._identity = path.stat().st_ino
            self._connection = connect(path, timeout=_PATIENCE_SECONDS)
        except (OSError, sqlite3.Error) as error:
            raise _unusable(error) from error
        try:
            for statement in _SCHEMA:
                self._write(statement)
        except Unavailable:
            self.close()
            raise

    def at(self, table: Table) -> Self:
        """The rows of another table, through the same connection."""
        other = copy.copy(self)
        other._table = table
        return other

    def is_replaced(self) -> bool:
        """Whether the path has come to name another file, or none."""
        try:
            return self._path.stat().st_ino != self._identity
        except FileNotFoundError:
            return True

    def outside_changes(self) -> int:
        """A number that moves whenever another process writes."""
        return int(self._run("PRAGMA data_version")[0][0])

    def digests(self) -> set[int]:
        query = f"SELECT json_group_array(digest) FROM {self._table} WHERE model = ?"
        return set(json.loads(self._run(query, self._model)[0][0]))

    def rows(self, digests: Collection[int]) -> list[tuple[int, bytes]]:
        query = f"SELECT digest, bytes FROM {self._table} WHERE model = ? AND digest {_AMONG}"
        return self._run(query, self._model, json.dumps(list(digests)))

    def rows_after(self, seen: int) -> Iterator[tuple[int, int, bytes]]:
        """What any process has saved since the row `seen`: each row's id, digest and bytes."""
        query = f"SELECT id, digest, bytes FROM {self._table} WHERE id > ? AND +model = ? ORDER BY id LIMIT ?"
        while batch := self._run(query, seen, self._model, _BATCH):
            yield from batch
            seen = batch[-1][0]

    def save(self, rows: Mapping[int, bytes]) -> None:
        """By digest."""
        values = ", ".join(["(?, ?, ?)"] * len(rows))
        self._write(
            f"INSERT OR IGNORE INTO {self._table} (model, digest, bytes) VALUES {values}",
            *(value for row in rows.items() for value in (self._model, *row)),
        )

    def keep_only(self, digests: Collection[int]) -> None:
        """Of any model."""
        self._write(f"DELETE FROM {self._table} WHERE digest NOT {_AMONG}", json.dumps(list(digests)))

    def forget_other_models(self) -> None:
        self._write(f"DELETE FROM {self._table} WHERE model < ?1 OR model > ?1", self._model)

    def compact(self) -> None:
        self._write("VACUUM")
        [(blocked, _, _)] = self._write("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise _unusable("another program is reading it")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _write(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock, self._write_lock.acquire(_PATIENCE_SECONDS):
                return self._run(statement, *values)
        except OSError as error:
            raise _unusable(error) from error

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self._connection.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                if primary_code(error) in DAMAGE:
                    raise self._discarded() from error
                raise _unusable(error) from error

    def _discarded(self) -> Damaged:
        self._connection.close()
        for suffix in () if self.is_replaced() else ("-wal", "-shm", ""):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        return Damaged(
            "damaged_embeddings", f"{FILE_NAME} was damaged, and is being made again.", "Wait for it."
        )


def opened(path: Path, model: str) -> VectorFile:
    """A new one in place of a damaged one."""
    try:
        return VectorFile(path, model)
    except Damaged:
        return VectorFile(path, model)
