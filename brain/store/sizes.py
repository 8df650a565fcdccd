"""How large a brain is, and how much of a shared one each writer has filled."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from brain.db.sql import Connection, Database
from brain.db.sqlite import connect
from brain.store.transaction import Transaction

_SHARES = "shares"  # state: a `Usage`, as of the last write that grew the brain


class Usage(NamedTuple):
    """In bytes. Whatever is erased or derived later changes all shares in proportion."""

    size: int  # without the free pages, which later writes fill
    shares: dict[str, int]


def usage(tx: Transaction) -> Usage:
    return _usage(tx._connection)


def usage_of(file: Path) -> Usage:
    """Of a brain that need not be open. One that cannot be read is as large as its file."""
    try:
        with closing(connect(file)) as connection:
            return _usage(connection)
    except sqlite3.Error:
        return Usage(file.stat().st_size if file.exists() else 0, {})


def usage_at(database: Database) -> Usage:
    with database.reading() as connection:
        return _usage(connection)


def credit(tx: Transaction, writer: str, before: Usage) -> None:
    """Adds what the brain has grown by to a writer's share."""
    if (size := usage(tx).size) != before.size:
        share = max(before.shares.get(writer, 0) + size - before.size, 0)
        tx.set_state(_SHARES, [size, before.shares | {writer: share}])


def rows_changed(tx: Transaction) -> int:
    """A number that moves with any change."""
    return tx._connection.total_changes


def _usage(connection: Connection) -> Usage:
    size = connection.used_bytes()
    stored = connection.execute("SELECT value FROM state WHERE name = ?", (_SHARES,)).fetchone()
    then, shares = json.loads(stored[0]) if stored else (size, {})
    return Usage(size, {writer: share * size // then for writer, share in shares.items()})
