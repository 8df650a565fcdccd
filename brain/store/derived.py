"""Tables that are rebuilt from the notes or the conversations, and need no migration."""

from collections.abc import Collection, Mapping

from brain.db.sql import Connection


def has_format(connection: Connection, tables: Collection[str], marker: str, format: int | str) -> bool:
    """Whether all the tables exist, and `marker`, which is one of them, holds this format."""
    if not set(tables) <= connection.tables():
        return False
    # As text whatever a release stored, since PostgreSQL refuses a prepared statement whose result changes its type.
    return bool(connection.execute(f"SELECT CAST(format AS TEXT) FROM {marker}").fetchone() == (str(format),))


def recreate(connection: Connection, tables: Mapping[str, str], format: int | str) -> None:
    """`tables` has their definitions by name, in the order of creation."""
    for table in reversed(list(tables)):
        connection.define(f"DROP TABLE IF EXISTS {table}")
    for definition in tables.values():
        connection.define(f"CREATE {definition.format(format=format)}")
