"""Where sign-in state is kept, and the usual place: one SQLite file, shared safely between threads and processes."""

import secrets
import sqlite3
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from auth.errors import AuthError, DatabaseUnavailable, Misconfigured, StoreUnavailable
from auth.store.schema import MIGRATIONS
from brain.db.sql import Connection, refuse_fenced
from brain.db.sqlite import DAMAGE, SqliteConnection, connect, migrate, primary_code, schema_version
from brain.errors import Unavailable

FILE_NAME = "auth.db"
BUSY_SECONDS = 5.0

# Outside this package it is only passed along.
Transaction = Connection

_DAMAGE = {*DAMAGE, sqlite3.SQLITE_ERROR}  # the last is a missing table or column


def damaged() -> Misconfigured:
    return Misconfigured(
        "The sign-in store is damaged.",
        f"Stop the server, restore or delete {FILE_NAME} in the data directory, and start it again. "
        "Notes are not affected. Deleting it forgets every client, named token, person and space.",
    )


class AuthDatabase(Protocol):
    def exists(self) -> bool: ...

    def prepare(self) -> None:
        """Creates or upgrades it."""

    def upgrade(self) -> None:
        """For a process that may never need the store. What stands in the way is raised at the first use."""

    def read(self) -> AbstractContextManager[Transaction]: ...

    def write(self) -> AbstractContextManager[Transaction]:
        """The only writer, in any process."""


class AuthFile:
    """There is nothing to close, and every use checks the file's version."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._writer = threading.Lock()
        self._refusal: Misconfigured | None = None
        self._idle: deque[tuple[object, SqliteConnection]] = deque()  # readers, each with how the file stood
        weakref.finalize(self, _close_all, self._idle)

    def exists(self) -> bool:
        return self.path.exists()

    def prepare(self) -> None:
        """Creates or upgrades the file. A damaged or newer one is left as it is, and refuses every use."""
        try:
            self._prepare()
        except Misconfigured as refusal:
            self._refusal = refusal
        except OSError as error:
            raise _unavailable() from error

    def upgrade(self) -> None:
        """It takes no lock on a current file, and makes none."""
        with suppress(AuthError):
            with self.read() as db:
                is_old = schema_version(db) < len(MIGRATIONS)
            if is_old:
                self.prepare()

    def _prepare(self) -> None:
        from filelock import FileLock  # a process that only reads need not load it

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{self.path}.lock", mode=0o600):
            if not self.path.exists():
                self._create()
            with _transaction(self.path, "BEGIN IMMEDIATE") as db:
                _check_version(db)
                if db.execute("PRAGMA quick_check").fetchone()[0] != "ok":
                    raise damaged()
                migrate(db, MIGRATIONS)
            if self.path.stat().st_mode & 0o077:
                self.path.chmod(0o600)

    @contextmanager
    def read(self) -> Iterator[SqliteConnection]:
        """Opening the file costs far more than a look-up, so a connection is kept until the file changes."""
        try:
            stat = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            raise damaged() from None
        standing = stat.st_ino, stat.st_mtime_ns, stat.st_size
        with _explained():
            db = self._kept(standing) or connect(self.path, timeout=BUSY_SECONDS)
            try:
                db.execute("BEGIN")
                self._check(db)
                yield db
                db.execute("COMMIT")
            except BaseException:
                db.close()
                raise
        self._idle.append((standing, db))

    def _kept(self, standing: object) -> SqliteConnection | None:
        with suppress(IndexError):
            while (kept := self._idle.popleft())[0] != standing:
                kept[1].close()
            return kept[1]
        return None

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._writer, _transaction(self.path, "BEGIN IMMEDIATE") as db:
            self._check(db)
            yield db

    def _check(self, db: SqliteConnection) -> None:
        if self._refusal:
            raise Misconfigured(self._refusal.detail, self._refusal.hint)
        _check_version(db)

    def _create(self) -> None:
        # Built aside and moved in whole, so an empty file at the real path can only mean damage.
        draft = self.path.with_name(f"{self.path.name}.new")
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with _transaction(draft, "BEGIN IMMEDIATE") as db:
            migrate(db, MIGRATIONS)
            db.execute("INSERT INTO signing_key VALUES (?)", (secrets.token_hex(32),))
        draft.replace(self.path)


@contextmanager
def _transaction(path: Path, begin: str) -> Iterator[SqliteConnection]:
    if not path.exists():
        raise damaged()
    with _explained(), closing(connect(path, timeout=BUSY_SECONDS)) as db:
        db.execute("PRAGMA foreign_keys = ON")
        db.execute(begin)
        yield db
        db.execute("COMMIT")


def _close_all(idle: deque[tuple[object, SqliteConnection]]) -> None:
    while idle:
        idle.pop()[1].close()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.DatabaseError as error:
        if primary_code(error, sqlite3.SQLITE_CORRUPT) in _DAMAGE:
            raise damaged() from error
        raise _unavailable() from error


def _unavailable() -> StoreUnavailable:
    return StoreUnavailable(
        "The sign-in store cannot be used just now.",
        "Try again. If this lasts, check that the data directory is writable and its disk is not full.",
    )


def _check_version(db: SqliteConnection) -> None:
    version = schema_version(db)
    try:
        refuse_fenced(version)
    except Unavailable as error:  # not `Misconfigured`, for which a client would drop its good token
        raise DatabaseUnavailable(error.detail, error.hint, error.code) from error
    if version < 1:
        raise damaged()
    if version > len(MIGRATIONS):
        raise Misconfigured(
            "The sign-in store was written by a newer release.", "Upgrade BrainLLM. The file was not changed."
        )
