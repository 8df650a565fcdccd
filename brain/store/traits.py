"""What is worked out about a note when it is written, so that a pass over the brain need not read every body."""

import json
from collections.abc import Callable

from brain.db.sql import Connection, upsert
from brain.store import rows
from brain.store.notes import Note

_FORMAT = "traits_format"


class TraitIndex:
    """`Where(trait=...)` reads it. A change of `format` works out every note's traits again."""

    def __init__(
        self, traits_of: Callable[[Note], set[str]], basis_of: Callable[[Note], object], format: int
    ) -> None:
        self._traits_of = traits_of
        self._basis_of = basis_of
        self._format = json.dumps(format)

    def is_current(self, connection: Connection) -> bool:
        query = "SELECT 1 FROM state WHERE name = ? AND value = ?"
        return connection.execute(query, (_FORMAT, self._format)).fetchone() is not None

    def rebuild(self, connection: Connection) -> None:
        for key, note in rows.every(connection):
            self.update(connection, key, note, None)
        connection.execute(upsert("state", "name", "value"), (_FORMAT, self._format))

    def update(self, connection: Connection, key: int, note: Note, before: Note | None) -> None:
        if before and self._basis_of(before) == self._basis_of(note):
            return
        if (traits := self._traits_of(note)) != (stored := _stored(connection, key)):
            if stored:
                self.remove(connection, key)
            connection.executemany("INSERT INTO traits VALUES (?, ?)", [(key, each) for each in traits])

    def remove(self, connection: Connection, key: int) -> None:
        connection.execute("DELETE FROM traits WHERE key = ?", (key,))

    def problems(self, connection: Connection) -> list[str]:
        stale = sum(self._traits_of(note) != _stored(connection, key) for key, note in rows.every(connection))
        return [f"Notes that the upkeep index holds out of date: {stale}."] if stale else []


def _stored(connection: Connection, key: int) -> set[str]:
    return {trait for (trait,) in connection.execute("SELECT trait FROM traits WHERE key = ?", (key,))}
