"""The transfers of all replicas, with their uploads and downloads, in PostgreSQL.

The tables are unlogged: the files would swell the write-ahead log and stay in its archives, and after a crash of
the database a transfer is begun again.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from brain.db.postgres import Schema, Server
from brain.db.sql import Values

_STEPS = [
    [
        """CREATE UNLOGGED TABLE jobs (
            id TEXT PRIMARY KEY, place INTEGER GENERATED ALWAYS AS IDENTITY, person TEXT NOT NULL,
            brain TEXT NOT NULL, record TEXT NOT NULL, run TEXT NOT NULL, has_files INTEGER NOT NULL,
            is_stopping INTEGER NOT NULL, touched REAL NOT NULL
        )""",
        "CREATE INDEX jobs_by_person ON jobs (person)",
        """CREATE UNLOGGED TABLE parts (
            job TEXT REFERENCES jobs ON DELETE CASCADE, start INTEGER, data BLOB NOT NULL, PRIMARY KEY (job, start)
        )""",
    ]
]
_NOW = "date_part('epoch', now())"  # replicas' own clocks may differ
_ROWS = f"SELECT id, person, brain, record, run, has_files, is_stopping, {_NOW} - touched FROM jobs"


class Row(NamedTuple):
    id: str
    person: str
    brain: str
    record: str  # JSON
    run: str  # names the thread that works on it, which may write only while this is unchanged
    has_files: int
    is_stopping: int
    idle: float  # seconds


class TransferTables:
    def __init__(self, server: Server) -> None:
        self._server = server

    @cached_property
    def _schema(self) -> Schema:
        schema = Schema(self._server, "transfers", _STEPS)
        schema.migrate()
        return schema

    def rows(self, person: str | None) -> list[Row]:
        """Newest first."""
        where, values = ("WHERE person = ?", [person]) if person else ("", [])
        with self._schema.reading() as connection:
            return [Row(*each) for each in connection.execute(f"{_ROWS} {where} ORDER BY place DESC", values)]

    def find(self, job: str) -> Row | None:
        with self._schema.reading() as connection:
            row = connection.execute(f"{_ROWS} WHERE id = ?", (job[:100],)).fetchone()
        return Row(*row) if row else None

    def people_to_tidy(self, idle: float) -> set[str]:
        query = f"SELECT person FROM jobs WHERE has_files = 1 OR touched < {_NOW} - ?"
        with self._schema.reading() as connection:
            return {person for (person,) in connection.execute(query, (idle,))}

    def save(self, row: Row) -> None:
        with self._schema.writing() as connection:
            connection.execute(
                "INSERT INTO jobs (id, person, brain, record, run, has_files, is_stopping, touched)"
                f" VALUES (?, ?, ?, ?, ?, ?, ?, {_NOW} - ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record,"
                " run = excluded.run, has_files = excluded.has_files, is_stopping = excluded.is_stopping,"
                " touched = excluded.touched",
                row,
            )
            if not row.has_files:
                connection.execute("DELETE FROM parts WHERE job = ?", (row.id,))

    def report(self, row: Row) -> bool | None:
        """A running job's progress. Whether it is asked to stop, or None if that run was given up for dead."""
        query = f"UPDATE jobs SET record = ?, touched = {_NOW} WHERE id = ? AND run = ? RETURNING is_stopping"
        with self._schema.writing() as connection:
            found = connection.execute(query, (row.record, row.id, row.run)).fetchone()
        return bool(found[0]) if found else None

    def ask_to_stop(self, job: str) -> None:
        self._write("UPDATE jobs SET is_stopping = 1 WHERE id = ?", (job,))

    def delete(self, job: str) -> None:
        self._write("DELETE FROM jobs WHERE id = ?", (job,))

    def erase(self, brain: str) -> None:
        """Those in it, and those of its person."""
        self._write("DELETE FROM jobs WHERE ? IN (brain, person)", (brain,))

    def add_part(self, job: str, start: int, data: bytes) -> None:
        """Parts may overlap, as those that are sent again do."""
        self._write(
            "INSERT INTO parts SELECT id, ?, ? FROM jobs WHERE id = ? AND has_files = 1 ON CONFLICT (job, start)"
            " DO UPDATE SET data = excluded.data || substr(parts.data, length(excluded.data) + 1)",
            (start, data, job),
        )

    def parts(self, job: str) -> Iterator[tuple[int, bytes]]:
        with self._schema.reading() as connection:
            yield from connection.stream(
                "SELECT start, data FROM parts WHERE job = ? ORDER BY start", (job,), batch=1
            )

    def _write(self, statement: str, values: Values) -> None:
        with self._schema.writing() as connection:
            connection.execute(statement, values)
