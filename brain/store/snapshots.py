"""Copying the whole database to a file and back, and telling whether a copy is behind."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from brain.db.sql import Connection, refuse_fenced
from brain.db.sqlite import DAMAGE, connect, primary_code, schema_version
from brain.errors import BrainError, Unavailable
from brain.files import replacing
from brain.store import copying, migrations
from brain.store.database import Database, SqliteDatabase

SIDE_FILES = ("-wal", "-shm")


class Mark(NamedTuple):
    """Where a brain stands. It moves with notes, history and conversations, and not with mere use."""

    change: int = 0
    message: int = 0
    changed_at: int = 0  # a number alone can come twice, after a restore
    versions: int = 0
    conversations: int = 0
    erased: int = 0


_MARK = """SELECT
    coalesce((SELECT max(id) FROM changes), 0), coalesce((SELECT max(key) FROM messages), 0),
    coalesce((SELECT at FROM changes ORDER BY id DESC LIMIT 1), 0), (SELECT count(*) FROM versions),
    (SELECT count(*) FROM conversations), (SELECT count(*) FROM erased)"""


def mark_in(connection: Connection) -> Mark:
    return Mark(*connection.execute(_MARK).fetchone())


def mark_of(file: Path) -> Mark | None:
    """None for a file that is missing, damaged or of an earlier format, which no present brain matches."""
    try:
        with closing(connect(file, "ro")) as connection:
            return mark_in(connection)
    except sqlite3.Error:
        return None


def unsaved_since(database: Database, saved: Mark | None, saved_at: float) -> float | None:
    """When the first change was made that a backup lacks, in epoch seconds. None if it lacks none."""
    with database.reading() as connection:
        if saved == mark_in(connection):
            return None
        (first,) = connection.execute(
            """SELECT min(at) FROM (
                SELECT (SELECT at FROM changes WHERE id > ? ORDER BY id LIMIT 1) AS at
                UNION ALL SELECT (SELECT at FROM messages WHERE key > ? ORDER BY key LIMIT 1)) firsts""",
            (saved or Mark())[:2],
        ).fetchone()
        (born,) = connection.execute("SELECT (SELECT at FROM changes ORDER BY id LIMIT 1)").fetchone()
    return max(saved_at, float(first or 0) / 1000, float(born or 0) / 1000)  # imported messages are older


def is_unwritten(connection: Connection) -> bool:
    """Whether a brain holds only what a server makes unasked."""
    query = """SELECT 1 FROM changes WHERE tool NOT IN ('bootstrap', 'start', 'daily log')
        UNION ALL SELECT 1 FROM conversations LIMIT 1"""
    return connection.execute(query).fetchone() is None


def has_state(connection: Connection, name: str) -> bool:
    return connection.execute("SELECT 1 FROM state WHERE name = ?", (name,)).fetchone() is not None


def is_blank(file: Path) -> bool:
    """Whether a brain is missing or unwritten. One that cannot be read is not."""
    try:
        with closing(connect(file, "ro")) as connection:
            return not schema_version(connection) or is_unwritten(connection)
    except sqlite3.Error:
        return not file.exists()


def size(database: Database) -> int:
    """Of a snapshot, in bytes."""
    return database.size()


def snapshot(database: Database, target: Path) -> None:
    with explained(target.parent):
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(target) as draft:
            write(database, draft)


def write(database: Database, draft: Path) -> None:
    """A brain in PostgreSQL is backed up as a SQLite file too, which any home can open."""
    if isinstance(database, SqliteDatabase):
        copy(database.path, draft)
    else:
        with database.reading() as source:
            copying.BRAIN.dump(source, draft)


def copy(file: Path, target: Path, *, fenced: bool = False) -> None:
    """Any of our databases, page for page, while its writers carry on. The copy is verified, but not synced.

    One that a move has `fenced` is refused unless it is expected: it would pass for the latest backup.
    """
    try:
        with closing(sqlite3.connect(target)) as made:
            made.execute("PRAGMA journal_mode = OFF")
            made.execute("PRAGMA synchronous = OFF")
            with closing(connect(file, "ro", timeout=30)) as source:
                source.execute("BEGIN")
                version = schema_version(source)  # which takes the lock: `backup` would wait without end
                if not fenced:
                    refuse_fenced(version)
                source.backup(made)
            made.execute("PRAGMA journal_mode = DELETE")  # one file, which opens from read-only media
            if made.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok":
                return
    except sqlite3.Error as error:
        if primary_code(error) not in DAMAGE:
            raise
    raise Unavailable(
        "backup_failed",
        f"The copy of {file.name} is damaged, so it was not kept.",
        "Run `brainllm doctor`. Earlier backups are untouched.",
    )


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise Unavailable(
            "backup_failed",
            f"The backup could not be written to {folder} ({error}).",
            "Check that folder's permissions and free space. The brain and earlier backups are untouched.",
        ) from error


def verify(file: Path) -> int:
    """How many notes a backup holds. Raises unless it is a whole brain that this release can open."""
    hint = "Choose a file that `brainllm backup` wrote. Nothing was changed."
    if not file.is_file():
        raise BrainError("not_found", f"There is no file {file}.", hint)
    try:
        with closing(connect(file, "ro")) as connection:
            migrations.pending(connection)
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
            (notes,) = connection.execute("SELECT count(*) FROM notes").fetchone()
    except sqlite3.Error as error:
        raise BrainError("bad_backup", f"{file} is not a usable backup ({error}).", hint) from error
    if verdict != "ok":
        raise BrainError("bad_backup", f"{file} is damaged ({verdict}).", hint)
    return int(notes)


def has_code(file: Path) -> bool:
    """Triggers and views, which no brain has, and which would run in the server."""
    with closing(connect(file, "ro")) as connection:
        return bool(
            connection.execute("SELECT 1 FROM sqlite_master WHERE type IN ('trigger', 'view')").fetchone()
        )


def state_in(file: Path, name: str) -> Any:
    """Of a verified backup."""
    with closing(connect(file, "ro")) as connection:
        row = connection.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
    return row and json.loads(row[0])


def changed_at(database: Database) -> int:
    """In epoch milliseconds."""
    with database.reading() as connection:
        return mark_in(connection).changed_at


def swap(live: SqliteDatabase, backup: Database, kept: Path) -> None:
    """No write falls between the two copies, and a reader sees one brain or the other."""
    with live.exclusive() as target, closing(connect(backup.path, "ro")) as source:
        snapshot(live, kept)
        source.backup(target)


def copy_back(file: Path, live: Path) -> None:
    if not live.exists():
        _copy_in(file, live)
        return
    with (
        closing(SqliteDatabase(live)) as database,
        database.exclusive() as target,
        closing(connect(file, "ro")) as source,
    ):
        source.backup(target)


def _copy_in(file: Path, live: Path) -> None:
    """Whole or not at all, since an empty brain would hide that this one is lost."""
    with explained(live.parent):
        live.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(live) as draft:
            copy(file, draft)
            with closing(connect(draft)) as made:
                made.execute("PRAGMA journal_mode = WAL")
            for suffix in SIDE_FILES:  # SQLite would apply the lost brain's log to this one
                Path(f"{live}{suffix}").unlink(missing_ok=True)
