"""All SQL for notes: schema, transactions, versions and the change log."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from brain import deferral
from brain.caller import Caller
from brain.clock import Clock
from brain.db.sql import upsert
from brain.errors import Unavailable
from brain.store.access import domain_renames
from brain.store.changelog import During, Revision
from brain.store.database import Connection, Database, SqliteDatabase, awaits_upgrade
from brain.store.notes import Attachment, Edge, Entry, Label, Note, Relation
from brain.store.transaction import Index, Journal, Transaction
from brain.store.view import View
from brain.store.where import EVERYTHING, LIVE, Where

__all__ = [
    "EVERYTHING",
    "LIVE",
    "Attachment",
    "During",
    "Edge",
    "Entry",
    "Index",
    "Label",
    "Note",
    "Relation",
    "Revision",
    "Store",
    "Transaction",
    "View",
    "Where",
]

INDEX_EDITION = "index_edition"  # state


class Store:
    def __init__(
        self,
        database: Database | Path,
        clock: Clock,
        *indexes: Index,
        upgrade: bool = True,
        edition: Sequence[int] = (),
    ) -> None:
        """`edition` rises with each release that changes an index."""
        self.database: Database = (
            SqliteDatabase(database, upgrade=upgrade) if isinstance(database, Path) else database
        )
        self.clock = clock
        self.indexes, self.edition = indexes, edition
        self.conversation_days: int | None = None
        self.guard: Callable[[Transaction], AbstractContextManager[object]] = (
            nullcontext  # may refuse a write
        )
        with self.database.reading() as connection:
            outdated = [index for index in indexes if not index.is_current(connection)]
            self._generation = connection.generation
        if outdated and not upgrade:
            self.close()
            raise awaits_upgrade(self.database.path)
        for index in outdated:
            with self.database.writing() as connection:
                if not index.is_current(connection):  # another process may have come first
                    claim_indexes(connection, edition)
                    connection.reshape()
                    index.rebuild(connection)
                    connection.after_loading()

    @contextmanager
    def view(self, caller: Caller) -> Iterator[View]:
        with self.database.reading() as connection:
            self._refuse_other_formats(connection)
            caller = domain_renames.followed(connection, caller)
            yield View(connection, caller, self.clock, self.clock.now(), set())

    def read_only(self, view: View) -> Transaction:
        """A snapshot, for the forms of a writing operation that only read. The database refuses a write through it."""
        journal = Journal("", self.indexes, asked=view.asked)
        return Transaction(view._connection, view.caller, self.clock, view.now, journal)

    @contextmanager
    def transaction(self, caller: Caller, tool: str) -> Iterator[Transaction]:
        with self.database.writing() as connection, deferral.transaction():
            self._refuse_other_formats(connection)
            caller = domain_renames.followed(connection, caller)
            journal = Journal(tool, self.indexes, self.conversation_days)
            tx = Transaction(connection, caller, self.clock, self.clock.now(), journal)
            with self.guard(tx):
                yield tx
                if tx.journal.discarded:
                    connection.rollback()
                else:
                    tx.flush()

    def close(self) -> None:
        self.database.close()

    def _refuse_other_formats(self, connection: Connection) -> None:
        """A replica of another release may have rebuilt an index, which this one would misread and spoil."""
        if connection.generation == self._generation:
            return
        if not all(index.is_current(connection) for index in self.indexes):
            raise _other_release()
        self._generation = connection.generation


def claim_indexes(connection: Connection, edition: Sequence[int]) -> None:
    """Or an older replica that restarts would rebuild them back, and so stop the newer ones."""
    if connection.dialect != "postgres":
        return
    stored = connection.execute("SELECT value FROM state WHERE name = ?", (INDEX_EDITION,)).fetchone()
    if stored and json.loads(stored[0]) > list(edition):
        raise _other_release()
    connection.execute(upsert("state", "name", "value"), (INDEX_EDITION, json.dumps(edition)))


def _other_release() -> Unavailable:
    return Unavailable(
        "newer_database",
        "Another release has rebuilt the brain's indexes. Nothing was changed.",
        "Run the newest release of brainllm everywhere.",
    )
