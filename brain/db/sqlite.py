"""What every SQLite file of ours shares, the sign-in store included: connections, transactions, migrations, locks."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import quote

from brain.db.sql import Dialect, Values, spelled
from brain.errors import Unavailable

if TYPE_CHECKING:
    from filelock import FileLock

SQLITE_VERSION = sqlite3.sqlite_version
OLDEST_VERSION = (3, 35)  # for RETURNING
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


_spelled = lru_cache(maxsize=2048)(spelled)


class SqliteConnection(sqlite3.Connection):
    """A `brain.db.sql.Connection`."""

    dialect: Dialect = "sqlite"
    generation = 0

    def execute(self, statement: str, values: Any = (), /) -> sqlite3.Cursor:
        return self.cursor().execute(_spelled(statement, "sqlite"), values)

    def executemany(self, statement: str, rows: Iterable[Any], /) -> sqlite3.Cursor:
        return self.cursor().executemany(_spelled(statement, "sqlite"), rows)

    def stream(self, statement: str, values: Values = (), *, batch: int = 0) -> Iterator[Any]:
        return self.execute(statement, values)

    def insert(self, statement: str, values: Values, key: str = "id") -> int:
        return self.execute(statement, values).lastrowid or 0

    def define(self, statement: str) -> None:
        self.execute(statement)

    def reshape(self) -> None:
        """Readers keep their snapshot of the tables too."""

    def after_loading(self) -> None:
        """Its next keys follow by themselves, and its plans use no statistics."""

    def used_bytes(self) -> int:
        query = """SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        return int(self.execute(query).fetchone()[0])

    def tables(self) -> set[str]:
        return {name for (name,) in self.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def check_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_VERSION:
        found, oldest = (".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, OLDEST_VERSION))
        raise Unavailable(
            "sqlite_too_old",
            f"This Python has SQLite {found}, and BrainLLM needs {oldest} or newer. Nothing was changed.",
            "Upgrade the system's SQLite, or use a Python that brings its own, such as uv's.",
        )


def connect(path: Path, mode: Literal["ro", "rw"] = "rw", *, timeout: float = 5.0) -> SqliteConnection:
    """Never creates the file: one that has gone must be an error, not a new and empty database.

    The connection begins no transaction by itself, and may pass from one thread to another.
    """
    uri = file_uri(path.resolve(), mode)
    return sqlite3.connect(
        uri,
        uri=True,
        timeout=timeout,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=256,
        factory=SqliteConnection,
    )


def limit_caches(megabytes: int) -> None:
    """For the whole process. Each connection would keep 2 MB of pages, which the system caches anyway."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"PRAGMA soft_heap_limit = {megabytes * 2**20}")


def primary_code(error: sqlite3.Error, default: int = 0) -> int:
    """`default` is for an error that Python raised, and not SQLite."""
    return getattr(error, "sqlite_errorcode", default) & 0xFF


def schema_version(connection: sqlite3.Connection) -> int:
    """How many migrations the file has had."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection, steps: Sequence[Iterable[str]]) -> None:
    """Runs the steps that the file lacks in the caller's transaction, so an upgrade happens whole or not at all."""
    done = schema_version(connection)
    for number, statements in enumerate(steps[done:], start=done + 1):
        for statement in statements:  # executescript would commit
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")


def file_uri(absolute: PurePath, mode: str) -> str:
    """`as_uri` makes a Windows share's server the URI's host, which SQLite refuses. Here it is part of the path."""
    path = absolute.as_posix()
    return f"file://{'' if path.startswith('/') else '/'}{quote(os.fsencode(path), safe='/:')}?mode={mode}"


def write_lock(database: Path) -> "FileLock":
    """To be held for every write and checkpoint of a file in WAL mode.

    Most versions before 3.51.3 can lose a commit that races another connection's checkpoint
    (https://sqlite.org/wal.html#walresetbug), and SQLite lets go of its own write lock before the checkpoint that
    follows a commit. The checkpoint at closing needs no lock: it runs only when no other connection is open.
    """
    from filelock import FileLock  # a process that only reads need not load it

    return FileLock(f"{database.resolve()}-lock", mode=0o600, thread_local=False, poll_interval=0.002)
