"""A brain in a PostgreSQL schema."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from brain.db.locks import Lock
from brain.db.postgres import Schema, Server
from brain.db.postgres_connection import TABLES, PostgresConnection
from brain.db.postgres_locks import any_lock, postgres_lock
from brain.db.sql import AMONG, Listed
from brain.errors import BrainError
from brain.store import migrations
from brain.store.search import vector_tables, words


class PostgresDatabase(Schema):
    def __init__(self, server: Server, brain: str, path: Path, *, upgrade: bool = True) -> None:
        """`path` is where SQLite would keep it. No such file is made, but this machine's own lie beside it."""
        super().__init__(server, f"brain_{brain}", migrations.for_postgres())
        self.server, self.brain, self.path = server, brain, path
        self._vectors = Schema(server, f"vectors_{brain}", vector_tables.STEPS)
        if upgrade:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.migrate()

    @staticmethod
    def existing(server: Server, brains: Iterable[str]) -> set[str]:
        names = _by_schema(server, brains)
        query = f"SELECT nspname FROM pg_namespace WHERE nspname {AMONG}"
        return {names[name] for (name,) in server.ask(query, (Listed(names),))}

    @staticmethod
    def every(server: Server) -> list[str]:
        prefix = f"{server.prefix}_brain_"
        found = server.ask("SELECT nspname FROM pg_namespace WHERE starts_with(nspname, ?)", (prefix,))
        return [name.removeprefix(prefix) for (name,) in found]

    @staticmethod
    def written(server: Server, brains: Iterable[str]) -> dict[str, int]:
        """One more than the rows ever changed, by PostgreSQL's statistics. A crash starts them afresh."""
        names = _by_schema(server, brains)
        query = f"""SELECT nspname, 1 + sum(pg_stat_get_tuples_inserted(c.oid) + pg_stat_get_tuples_updated(c.oid)
                + pg_stat_get_tuples_deleted(c.oid))
            FROM {TABLES} WHERE nspname {AMONG} GROUP BY nspname"""
        return {names[name]: mark for name, mark in server.ask(query, (Listed(names),))}

    @contextmanager
    def writing(self) -> Iterator[PostgresConnection]:
        try:
            with super().writing() as connection:
                yield connection
        except BrainError as error:
            if error.code == "over_quota":  # or the refused rows would count against the next write
                self.trim()
            raise

    def lock(self, name: str, *, wait: bool = False) -> Lock:
        return postgres_lock(self._server, f"{self.name}/{name}", wait=wait)

    def is_at_work(self) -> bool:
        return any_lock(self._server, f"{self.name}/")

    def vectors(self, model: str, width: int) -> vector_tables.VectorTables:
        return vector_tables.VectorTables(self._vectors, model, width)

    def may_have_vectors(self) -> bool:
        with self.reading() as connection:
            query = "SELECT 1 FROM pg_namespace WHERE nspname = ?"
            return bool(connection.execute(query, (self._vectors.name,)).fetchone())

    def drop(self) -> None:
        super().drop()
        self._vectors.drop()

    def compact(self) -> bool:
        with self.writing() as connection:
            words.purge(connection)
        return super().compact()


def _by_schema(server: Server, brains: Iterable[str]) -> dict[str, str]:
    return {f"{server.prefix}_brain_{each}": each for each in brains}
