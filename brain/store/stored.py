"""A store as it lies, whatever its format, and the fence that keeps every process out of it during and after a move."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Protocol

from brain.db.sql import LOCK_PATIENCE_SECONDS, Connection, Fence, either
from brain.db.sqlite import connect, write_lock
from brain.errors import Unavailable


class Stored(Protocol):
    """A `StoredFile`, or a `brain.db.postgres.Schema`."""

    def exists(self) -> bool: ...

    def unchecked(self, *, writes: bool = False) -> AbstractContextManager[Connection]:
        """A transaction. One that `writes` is the only writer, in any process."""


class StoredFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def exists(self) -> bool:
        return self.path.exists()

    @contextmanager
    def unchecked(self, *, writes: bool = False) -> Iterator[Connection]:
        try:
            with (
                write_lock(self.path).acquire(LOCK_PATIENCE_SECONDS) if writes else nullcontext(),
                closing(connect(self.path, timeout=LOCK_PATIENCE_SECONDS)) as connection,
            ):
                connection.execute("PRAGMA fullfsync = ON")
                connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield connection
                connection.commit()
        except (OSError, sqlite3.Error) as error:
            raise Unavailable(
                "storage_unavailable",
                f"The work on {self.path} failed ({error}).",
                "Check its permissions and the free space, or run `brainllm doctor`.",
            ) from error


def standing(connection: Connection) -> tuple[Fence, int]:
    """Its fence, and its format."""
    (number,) = connection.execute(
        either("PRAGMA user_version", "SELECT version FROM schema_version")
    ).fetchone()
    return Fence.of(number), number - Fence.of(number)


def fence_of(store: Stored) -> Fence:
    if not store.exists():
        return Fence.NONE
    with store.unchecked() as connection:
        return standing(connection)[0]


def set_fence(store: Stored, fence: Fence) -> None:
    """It waits for a write that is under way, so none is acknowledged after it."""
    with store.unchecked(writes=True) as connection:
        number = standing(connection)[1] + fence
        connection.execute(
            either("PRAGMA user_version", "UPDATE schema_version SET version") + f" = {number}"
        )
