"""Copies off the machine, of a brain in PostgreSQL. They hold the usual SQLite files. Any replica sends them."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.storage.migration import SIGN_INS
from auth.store.database import FILE_NAME as AUTH_NAME
from brain.backups.local import set_aside_name
from brain.backups.offsite.workspace import Workspace
from brain.backups.postgres import refusing_bad_rows
from brain.clock import Clock
from brain.db.sql import Connection
from brain.edition import edition
from brain.errors import Unavailable
from brain.home import DATABASE_NAME, TRILIUM_STATE, indexes, open_store, refuse_trilium
from brain.store import copying, snapshots
from brain.store.database import SqliteDatabase
from brain.store.stored import StoredFile

if TYPE_CHECKING:
    from app.storage.postgres import Postgres


class PostgresWorkspace(Workspace):
    """Its ledger lies with the brain's backups. Files in a replica's data directory are not sent: each has its own."""

    def __init__(self, storage: "Postgres", brain: str, in_files: Workspace) -> None:
        super().__init__(in_files.data_dir, in_files.files, in_files.others)
        self._storage, self._brain = storage, brain
        self._shelf = storage.shelf(brain)
        self._database = storage.database(brain, upgrade=False)
        self._sign_ins = storage.sign_ins.schema if AUTH_NAME in self.files else None
        self._is_mine: Callable[[], bool] = lambda: True

    def is_blank(self) -> bool:
        return self.is_brain_blank() and not (self.others and self._storage.others())

    def is_brain_blank(self) -> bool:
        if not self._database.exists():
            return True
        with self._database.unchecked() as connection:
            return snapshots.is_unwritten(connection)

    def mark(self) -> snapshots.Mark | None:
        with (
            suppress(Unavailable),
            self._database.reading() as connection,
        ):  # as for a file that cannot be read
            return snapshots.mark_in(connection)
        return None

    def seen(self) -> object:
        """The statistics lag by seconds, which the mark does not. They also see a change that it misses."""
        seen: list[object] = [self._storage.written([self._brain]), self.mark()]
        if self._sign_ins:
            self._sign_ins.migrate()
            with self._sign_ins.reading() as connection:
                seen.append(SIGN_INS.digests(connection))
        return seen

    def size(self) -> int:
        return self._database.size()

    def gather(self, folder: Path) -> None:
        snapshots.write(self._database, folder / DATABASE_NAME)
        if self._sign_ins:
            with self._sign_ins.reading() as connection:
                SIGN_INS.dump(connection, folder / AUTH_NAME)

    def has_had_copies(self) -> bool:
        return self._shelf.schema.exists()

    def note_copies(self) -> None:
        self._shelf.schema.migrate()

    def put_back(self, source: Path, now: datetime, *, replaces: bool) -> tuple[str, bool]:
        if not (self._sign_ins and source.name == AUTH_NAME):
            return super().put_back(source, now, replaces=replaces)
        if self._sign_ins.exists():
            if not replaces:
                return "the sign-in store", False
            with self._sign_ins.reading() as connection:
                SIGN_INS.dump(connection, replaced := source.with_name("replaced"))
            self._shelf.write(f"{AUTH_NAME}.{set_aside_name(now)}", replaced.read_bytes())
        SIGN_INS.upgrade(source)
        with StoredFile(source).unchecked() as rows:
            # In one step, or a second attempt would find an empty store and leave it.
            if not self._sign_ins.make(partial(SIGN_INS.replace, rows)):
                self._sign_ins.migrate()
                with self._sign_ins.writing() as connection:
                    SIGN_INS.replace(rows, connection)
        return "the sign-in store", True

    def check(self, backup: Path) -> None:
        super().check(backup)
        refuse_trilium(snapshots.state_in(backup, TRILIUM_STATE))

    def restore_brain(self, backup: Path, now: datetime) -> str | None:
        self.check(backup)
        clock, kept = Clock(now.tzinfo or UTC), set_aside_name(now)
        with snapshots.explained(self.data_dir), tempfile.TemporaryDirectory() as scratch:
            copy = Path(shutil.copyfile(backup, Path(scratch, DATABASE_NAME)))  # to be upgraded
            with closing(SqliteDatabase(copy)) as source:
                # A lost brain is never made empty first: that would be served, and would disown its copies.
                if self._database.make(partial(_fill, source)):
                    return None
                with closing(open_store(self.data_dir, clock, self._storage.database(self._brain))) as live:
                    self._shelf.swap(live, source, kept)
        return self._shelf.where(kept)

    def _read(self, name: str) -> bytes:
        return self._shelf.read(name)

    def _write(self, name: str, data: bytes) -> None:
        """The ledger is saved before each upload, so a replica that froze sends nothing over its successor's."""
        if not self._is_mine():
            raise Unavailable("busy", "Another replica has taken over this brain's copies.", "Try again.")
        if self._database.exists():  # or it would outlive an erasure
            self._shelf.write(name, data)

    @contextmanager
    def _lock(self, wait: bool) -> Iterator[Callable[[], bool]]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._database.lock("offsite", wait=wait) as is_mine:
            if is_mine():
                self._is_mine = is_mine
            yield is_mine


def _fill(backup: SqliteDatabase, connection: Connection) -> None:
    with refusing_bad_rows(), backup.reading() as rows:
        copying.BRAIN.replace(rows, connection)
        copying.rebuild(connection, indexes(), edition())
