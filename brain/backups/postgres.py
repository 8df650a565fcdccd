"""The backups of a brain in PostgreSQL. A replica's disk does not last, so they lie in a schema beside the brain's."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO
from pathlib import Path
from typing import Self

from brain.backups.shelves import Backup
from brain.db.postgres import REJECTED_ROWS, Schema, Server
from brain.db.sql import Connection
from brain.errors import BrainError
from brain.files import drafted
from brain.store import Store, copying, snapshots
from brain.store.database import Database
from brain.store.kept import KeptFiles
from brain.store.postgres import PostgresDatabase

# Times the brain's size. By `local.make_room`, older automatic backups then take twice that at most.
_ROOM = 5


class SchemaShelf:
    """A backup is a file with a mark. `folder` is room to work in."""

    in_database = True

    def __init__(self, server: Server, brain: str, folder: Path) -> None:
        self.schema = KeptFiles(server, brain)
        self._brain = Schema(server, f"brain_{brain}", ())
        self._folder = folder

    @classmethod
    def beside(cls, database: Database) -> Self:
        assert isinstance(database, PostgresDatabase)
        return cls(database.server, database.brain, database.path.parent)

    def listed(self) -> list[Backup]:
        return [Backup(*row) for row in self.schema.marked()]

    def mark(self, name: str) -> snapshots.Mark | None:
        mark = json.loads(self.schema.mark(name) or "null")
        return snapshots.Mark(*mark) if mark else None

    def where(self, name: str) -> str:
        return f"{name}, among the backups in the database"

    def spare_bytes(self, brain_size: int) -> int:
        """PostgreSQL does not tell how much of its disk is free."""
        return _ROOM * brain_size - sum([each.size for each in self.listed() if each.kind != "named"][1:])

    @contextmanager
    def drafting(self, name: str, at: float) -> Iterator[Path]:
        with self._draft() as draft:
            yield draft
            with self.schema.changing() as connection:
                self._keep(connection, name, at, draft)
        if not self._brain.exists():  # it was erased meanwhile
            self.delete(name)

    @contextmanager
    def opened(self, name: str) -> Iterator[Path]:
        with self._draft() as draft:
            with snapshots.explained(self._folder), draft.open("wb") as file:
                size = sum(map(file.write, self.schema.parts(name)))
            if not size:
                draft.unlink()
            yield draft

    def rename(self, name: str, new: str) -> None:
        self.schema.rename(name, new)

    def delete(self, name: str) -> None:
        self.schema.delete(name)

    def swap(self, live: Store, backup: Database, kept: str) -> None:
        """One transaction does both. Readers wait from when the rows go until the indexes are rebuilt."""
        self.schema.migrate()
        with (
            refusing_bad_rows(),
            self._draft() as draft,
            backup.reading() as source,
            live.database.writing() as connection,
        ):
            with snapshots.explained(self._folder):
                copying.BRAIN.dump(connection, draft)
            self._keep(connection, kept, live.clock.seconds(), draft)
            copying.BRAIN.replace(source, connection)
            copying.rebuild(connection, live.indexes, live.edition)

    def read(self, name: str) -> bytes:
        """A small file that is no backup, such as the ledger of the copies. Empty if there is none."""
        return b"".join(self.schema.parts(name))

    def write(self, name: str, data: bytes) -> None:
        with self.schema.changing() as connection:
            self.schema.put(connection, name, 0, None, BytesIO(data))

    def _keep(self, connection: Connection, name: str, at: float, file: Path) -> None:
        with file.open("rb") as source:
            self.schema.put(connection, name, at, json.dumps(snapshots.mark_of(file)), source)

    def _draft(self) -> AbstractContextManager[Path]:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return drafted(self._folder)


@contextmanager
def refusing_bad_rows() -> Iterator[None]:
    try:
        yield
    except REJECTED_ROWS as error:
        detail = f"That backup holds a row that PostgreSQL refuses ({type(error).__name__})."
        raise BrainError("bad_backup", detail, "Choose another. Nothing was changed.") from None
