"""Files that PostgreSQL keeps for a brain, in a schema beside the brain's. It is made when the first is kept."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, BinaryIO

from brain.db.postgres import Schema, Server
from brain.db.sql import Connection

_PART_BYTES = 2**20
_STEPS = [
    [
        "CREATE TABLE files (name TEXT PRIMARY KEY, at REAL NOT NULL, size INTEGER NOT NULL, mark TEXT)",
        """CREATE TABLE parts (
            name TEXT NOT NULL REFERENCES files ON DELETE CASCADE ON UPDATE CASCADE,
            number INTEGER NOT NULL,
            bytes BLOB NOT NULL,
            PRIMARY KEY (name, number)
        )""",
    ]
]


class KeptFiles(Schema):
    def __init__(self, server: Server, brain: str) -> None:
        super().__init__(server, f"kept_{brain}", _STEPS)

    def marked(self) -> Iterator[tuple[str, float, int]]:
        """The name, time and size of each that has a mark, newest first."""
        return self._rows(
            "SELECT name, at, size FROM files WHERE mark IS NOT NULL ORDER BY at DESC, name DESC"
        )

    def mark(self, name: str) -> str | None:
        return dict(self._rows("SELECT name, mark FROM files WHERE name = ?", name)).get(name)

    def parts(self, name: str) -> Iterator[bytes]:
        return (
            part for (part,) in self._rows("SELECT bytes FROM parts WHERE name = ? ORDER BY number", name)
        )

    def changing(self) -> AbstractContextManager[Connection]:
        self.migrate()
        return self.writing()

    def put(self, connection: Connection, name: str, at: float, mark: str | None, source: BinaryIO) -> None:
        """The connection may be the brain's."""
        files, parts = (f'"{self.name}".{each}' for each in ("files", "parts"))
        connection.execute(f"DELETE FROM {files} WHERE name = ?", (name,))
        connection.execute(f"INSERT INTO {files} VALUES (?, ?, 0, ?)", (name, at, mark))
        for number, part in enumerate(iter(partial(source.read, _PART_BYTES), b"")):
            connection.execute(f"INSERT INTO {parts} VALUES (?, ?, ?)", (name, number, part))
        connection.execute(f"UPDATE {files} SET size = ? WHERE name = ?", (source.tell(), name))

    def rename(self, name: str, new: str) -> None:
        with self.changing() as connection:
            connection.execute("DELETE FROM files WHERE name = ?", (new,))
            connection.execute("UPDATE files SET name = ? WHERE name = ?", (new, name))

    def delete(self, name: str) -> None:
        if self.exists():
            with self.changing() as connection:
                connection.execute("DELETE FROM files WHERE name = ?", (name,))

    def _rows(self, query: str, *values: str) -> Iterator[Any]:
        if self.exists():
            with self.reading() as connection:
                yield from connection.stream(query, values, batch=20)
