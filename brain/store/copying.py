"""A store's rows from either database to either, and the proof that they arrived. Derived data is left out."""

import hashlib
import marshal
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import islice
from pathlib import Path
from typing import Any

from brain.db import sqlite
from brain.db.sql import Connection, either
from brain.store import INDEX_EDITION, claim_indexes, migrations
from brain.store.transaction import Index

_BATCH = 100
# Large, and seldom changed. First in a file, they keep their pages, so a differential copy can leave them out.
_SETTLED = ("blobs", "messages")
_NOT_OF_INDEXES = f"WHERE name NOT IN ('links_format', 'traits_format', '{INDEX_EDITION}')"


@dataclass(frozen=True)
class Layout:
    """A store's tables, as its migrations for SQLite leave them."""

    steps: Sequence[Iterable[str]]
    application_id: int = 0

    @cached_property
    def tables(self) -> dict[str, list[str]]:
        """With their columns, each after those that it refers to."""
        with closing(sqlite3.connect(":memory:", factory=sqlite.SqliteConnection)) as blank:
            sqlite.migrate(blank, self.steps)

            def asked(query: str, table: str) -> list[str]:
                return [name for (name,) in blank.execute(query, (table,))]

            names = sorted(blank.tables() - {"sqlite_sequence"})
            needs = {each: asked('SELECT "table" FROM pragma_foreign_key_list(?)', each) for each in names}
            in_order = TopologicalSorter(needs).static_order()
            return {each: asked("SELECT name FROM pragma_table_info(?)", each) for each in in_order}

    def upgrade(self, file: Path) -> None:
        """A private copy, or an empty file."""
        with closing(sqlite.connect(file)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("BEGIN")
            sqlite.migrate(connection, self.steps)
            connection.execute(f"PRAGMA application_id = {self.application_id}")
            connection.commit()

    def dump(self, source: Connection, file: Path) -> None:
        """Into a new SQLite file. The same rows give the same bytes."""
        file.touch(mode=0o600)
        self.upgrade(file)
        with closing(sqlite.connect(file)) as made:
            made.execute("PRAGMA journal_mode = OFF")
            made.execute("PRAGMA synchronous = OFF")
            made.execute("BEGIN")
            self._empty(made)
            for table in sorted(self.tables, key=lambda each: each not in _SETTLED):
                self._copy(table, source, made)
            made.commit()

    def replace(self, source: Connection, target: Connection) -> None:
        """All the target's rows. A brain's indexes are then to be rebuilt."""
        target.reshape()
        self._empty(target)
        for table in self.tables:
            self._copy(table, source, target)
        target.after_loading()

    def digests(self, connection: Connection) -> dict[str, tuple[int, int]]:
        """For each table, how many rows it has and the sum of their SHA-256s, which no order changes."""
        found = {}
        for table in self.tables:
            count = total = 0
            for row in self.rows(table, connection):
                count += 1  # version 2 writes types and values, and nothing of how they lie in memory
                total += int.from_bytes(hashlib.sha256(marshal.dumps(tuple(row), 2)).digest())
            found[table] = count, total
        return found

    def rows(self, table: str, source: Connection) -> Iterator[Any]:
        columns = self.tables[table]
        order = ", ".join(columns[:1] if table == "blobs" else columns[:2])
        where = _NOT_OF_INDEXES if self is BRAIN and table == "state" else ""
        query = f"SELECT {', '.join(columns)} FROM {table} {where} ORDER BY {order}"
        return source.stream(query, batch=_batch(table))

    def _empty(self, target: Connection) -> None:
        for table in reversed(self.tables):
            target.execute(either(f"DELETE FROM {table}", f"TRUNCATE {table} CASCADE"))

    def _copy(self, table: str, source: Connection, target: Connection) -> None:
        columns, rows = self.tables[table], self.rows(table, source)
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        while batch := list(islice(rows, _batch(table))):
            target.executemany(statement, batch)


BRAIN = Layout([step.split(";") for step in migrations.STEPS], migrations.APPLICATION_ID)


def rebuild(connection: Connection, indexes: Iterable[Index], edition: Sequence[int] = ()) -> None:
    claim_indexes(connection, edition)
    for index in indexes:
        index.rebuild(connection)
    connection.after_loading()


def _batch(table: str) -> int:
    return 1 if table == "blobs" else _BATCH
