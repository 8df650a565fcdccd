"""Tables that are rebuilt from the notes or the conversations, and need no migration."""

import sqlite3
from collections.abc import Collection, Mapping


def has_format(
    connection: sqlite3.Connection, tables: Collection[str], marker: str, format: int | str
) -> bool:
    """Whether all the tables exist, and `marker`, which is one of them, holds this format."""
    if not set(tables) <= {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}:
        return False
    return bool(connection.execute(f"SELECT * FROM {marker}").fetchone() == (format,))


def recreate(connection: sqlite3.Connection, tables: Mapping[str, str], format: int | str) -> None:
    """`tables` has their definitions by name, in the order of creation."""
    for table in reversed(list(tables)):
        connection.execute(f"DROP TABLE IF EXISTS {table}")
    for definition in tables.values():
        connection.execute(f"CREATE {definition.format(format=format)}")
