"""The user's live messages, for whoever embeds them. Nothing here heeds a grant."""

from collections.abc import Collection

from brain.db.sql import AS_WANTED, GATHER, THEN_JOIN, WANTED, Connection, Listed, gathered, substring
from brain.store.conversations.reader import IS_LIVE


def change_mark(connection: Connection) -> tuple[object, ...]:
    """A value that differs whenever a message has come or gone."""
    query = (
        "SELECT (SELECT max(key) FROM messages), (SELECT sum(messages) FROM conversations),"
        f" (SELECT {GATHER}(id) FROM imports WHERE undone = 1)"
    )
    last, count, undone = connection.execute(query).fetchone()
    return last, count, *sorted(gathered(undone))


def newest_first(connection: Connection) -> dict[int, int]:
    """Keys by fingerprint, which unlike a key names the same text after a backup is restored."""
    query = (
        f"SELECT fingerprint, key FROM messages m WHERE speaker = 'user' AND {IS_LIVE}"
        " AND fingerprint IS NOT NULL ORDER BY at DESC, key DESC"
    )
    return dict(connection.execute(query))


def openings(connection: Connection, keys: Collection[int], size: int) -> dict[int, str]:
    """The first characters of each, by fingerprint and in the order given."""
    query = (
        f"SELECT fingerprint, {substring('text')} FROM {WANTED}"
        f" {THEN_JOIN} messages m ON m.key = wanted.value {AS_WANTED}"
    )
    return dict(connection.execute(query, (1, size, Listed(keys))))
