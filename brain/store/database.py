"""A brain's database, and the usual one, a SQLite file: one writer at a time, in arrival order, and many readers."""

import random
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from brain.db import sql
from brain.db.locks import Lock, file_lock
from brain.db.sql import LOCK_PATIENCE_SECONDS as LOCK_PATIENCE_SECONDS
from brain.db.sql import Connection as Connection
from brain.db.sql import FairLock
from brain.db.sqlite import SqliteConnection, check_version, connect, primary_code, schema_version, write_lock
from brain.errors import Unavailable
from brain.store import migrations
from brain.store.search import vector_file

if TYPE_CHECKING:
    from filelock import FileLock

    from brain.store.search.vector_tables import VectorTables

_IDLE_READERS = 8
_READER_PATIENCE_MS = 2000  # every writer waits meanwhile

_DAMAGED = ("damaged_database", "is damaged", "Stop the server and run `brainllm restore` with a backup.")
_BUSY = ("busy", "is held by another process", "Try again, or end that process.")
_UNWRITABLE = (
    "storage_unavailable",
    "cannot be opened or written",
    "Check the permissions and free space of the data directory (BRAINLLM_DATA_DIR), then try again.",
)
_TROUBLES = {
    sqlite3.SQLITE_FULL: ("disk_full", "is on a full disk", "Free some space, then repeat the call."),
    sqlite3.SQLITE_BUSY: _BUSY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
    sqlite3.SQLITE_IOERR: _UNWRITABLE,
    sqlite3.SQLITE_PERM: _UNWRITABLE,
}


class Database(sql.Database, Protocol):
    """Where one brain is kept."""

    path: Path  # of its SQLite file, which in PostgreSQL does not exist

    def compact(self) -> bool:
        """Leaves no deleted text in the database's files. False if a reader is in the way."""

    def is_gone(self) -> bool:
        """Whether it is known to have been erased. It costs no round trip."""

    def lock(self, name: str, *, wait: bool = False) -> Lock:
        """For a job in this brain that one process at a time may do, on whichever machine."""

    def vectors(self, model: str, width: int) -> "vector_file.VectorFile | VectorTables":
        """One model's embeddings, of `width` bytes for each passage. Close them after use."""

    def may_have_vectors(self) -> bool: ...


class SqliteDatabase:
    def __init__(self, path: Path, *, upgrade: bool = True) -> None:
        check_version()
        self.path = path
        self._queue = FairLock()
        self._writer: SqliteConnection | None = None
        self._readers: deque[SqliteConnection] = deque()
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives its side files the same mode
        except OSError as error:
            raise self._unavailable(_UNWRITABLE, error.strerror or type(error).__name__) from error
        try:
            with self.reading() as connection:
                behind = migrations.pending(connection)
            if behind and not upgrade:
                raise awaits_upgrade(path)
            if behind:
                with self.writing() as connection:
                    migrations.migrate(connection)
        except Unavailable:
            self.close()
            raise

    def lock(self, name: str, *, wait: bool = False) -> Lock:
        return file_lock(self.path.parent, name, wait=wait)

    def vectors(self, model: str, width: int) -> vector_file.VectorFile:
        return vector_file.opened(self.path.with_name(vector_file.FILE_NAME), model)

    def may_have_vectors(self) -> bool:
        return self.path.with_name(vector_file.FILE_NAME).exists()

    @contextmanager
    def reading(self) -> Iterator[SqliteConnection]:
        """One consistent snapshot. Never waits for a writer."""
        with self._explained():
            try:
                connection = self._readers.pop()
            except IndexError:
                connection = self._connect("PRAGMA query_only = ON")
            healthy = True
            try:
                connection.execute("BEGIN")
                sql.refuse_fenced(schema_version(connection))
                yield connection
            except sqlite3.Error:
                healthy = False
                raise
            finally:
                if healthy and len(self._readers) < _IDLE_READERS:
                    connection.rollback()
                    self._readers.append(connection)
                else:
                    connection.close()

    @contextmanager
    def writing(self) -> Iterator[SqliteConnection]:
        """One transaction, on disk when the block ends. Any exception leaves everything as it was."""
        with self.exclusive() as connection:
            _when_free(lambda: connection.execute("BEGIN IMMEDIATE"))
            try:
                migrations.refuse_newer(connection)  # a newer release may have upgraded the file under us
                yield connection
                connection.commit()
            finally:
                connection.rollback()

    @contextmanager
    def exclusive(self) -> Iterator[SqliteConnection]:
        """The writer's connection outside a transaction, for VACUUM and its like."""
        with self._queue.held(), self._alone(), self._explained():
            if self._writer is None:
                self._writer = self._connect(
                    "PRAGMA journal_mode = WAL",
                    "PRAGMA synchronous = FULL",
                    "PRAGMA fullfsync = ON",  # on macOS a plain fsync stops at the drive's cache
                    "PRAGMA foreign_keys = ON",
                    "PRAGMA journal_size_limit = 67108864",
                    "PRAGMA busy_timeout = 0",
                )
            try:
                yield self._writer
            except sqlite3.Error:
                self._close_writer()  # a fresh connection can succeed once the cause has cleared
                raise

    def is_gone(self) -> bool:
        return not self.path.exists()

    def size(self) -> int:
        with self.reading() as connection:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return int(connection.execute(query).fetchone()[0])

    def compact(self) -> bool:
        with self.exclusive() as connection:
            # A reader that outlasts one try would outlast the other, so the slow part waits until it has gone.
            if not _empty_log(connection):
                return False
            _vacuum(connection)
            return _empty_log(connection)

    def close(self) -> None:
        with self._queue.held():
            while self._readers:
                self._readers.pop().close()
            self._close_writer()

    @cached_property
    def _write_lock(self) -> "FileLock":
        return write_lock(self.path)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """No other process writes or checkpoints meanwhile."""
        try:
            self._write_lock.acquire(LOCK_PATIENCE_SECONDS)
        except TimeoutError as error:
            raise self._unavailable(_BUSY, "its lock was not released") from error
        except OSError as error:
            raise self._unavailable(_UNWRITABLE, error.strerror or type(error).__name__) from error
        try:
            yield
        finally:
            self._write_lock.release()

    def _close_writer(self) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer = None

    def _connect(self, *pragmas: str) -> SqliteConnection:
        connection = connect(self.path, timeout=30)
        try:
            _when_free(lambda: [connection.execute(pragma) for pragma in pragmas])
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            trouble = _TROUBLES.get(primary_code(error))
            if trouble is None:
                raise
            raise self._unavailable(trouble, error.sqlite_errorname) from error

    def _unavailable(self, trouble: tuple[str, str, str], cause: str) -> Unavailable:
        code, state, hint = trouble
        return Unavailable(code, f"The brain at {self.path} {state} ({cause}). Nothing was changed.", hint)


def awaits_upgrade(path: Path) -> Unavailable:
    return Unavailable(
        "upgrade_pending",
        f"The brain at {path} has yet to be upgraded to this release. Nothing was changed.",
        "Start the server, or run `brainllm call health`.",
    )


def _vacuum(connection: SqliteConnection) -> None:
    """Deleted text lingers in free pages and in the write-ahead log until this."""
    tables = connection.execute(
        "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING fts5(%'"
    )
    connection.execute("PRAGMA busy_timeout = 30000")
    try:
        for (table,) in tables.fetchall():
            connection.execute(f'INSERT INTO "{table}" ("{table}") VALUES (\'optimize\')')
        connection.execute("VACUUM")
    finally:
        connection.execute("PRAGMA busy_timeout = 0")


def _empty_log(connection: SqliteConnection) -> bool:
    """False if a reader still holds the old pages, which then stay on disk."""
    connection.execute(f"PRAGMA busy_timeout = {_READER_PATIENCE_MS}")
    try:
        return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        connection.execute("PRAGMA busy_timeout = 0")


def _when_free(attempt: Callable[[], object]) -> None:
    # SQLite's own busy handler backs off to 100 ms, which lets a busy process starve a quiet one.
    deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
    while True:
        try:
            attempt()
            return
        except sqlite3.OperationalError as error:
            if primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(random.uniform(0.0005, 0.003))
