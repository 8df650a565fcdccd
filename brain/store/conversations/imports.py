"""An import of conversations takes many transactions, and is one change in the log."""

from brain.db.sql import Connection
from brain.store.conversations.writer import refresh


class Imports:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def begin(self, change_id: int, title: str) -> int:
        query = "INSERT INTO imports (change_id, title) VALUES (?, ?) RETURNING id"
        [(import_id,)] = self._connection.execute(query, (change_id, title)).fetchall()
        return int(import_id)

    def count_in(self, import_id: int, conversations: int, messages: int) -> None:
        self._connection.execute(
            "UPDATE imports SET conversations = conversations + ?, messages = messages + ? WHERE id = ?",
            (conversations, messages, import_id),
        )

    def move(self, import_id: int, change_id: int) -> None:
        """Makes it part of a later change, such as the one that files its notes."""
        # One that was undone while it ran stays with its undo.
        query = "UPDATE imports SET change_id = ? WHERE id = ? AND undone = 0"
        self._connection.execute(query, (change_id, import_id))

    def set_undone(self, import_id: int, undone: bool) -> None:
        self._connection.execute("UPDATE imports SET undone = ? WHERE id = ?", (undone, import_id))
        touched = "c.key IN (SELECT conversation FROM messages WHERE ? IN (added, dropped))"
        refresh(self._connection, touched, import_id)
