"""The user's live messages, for whoever embeds them. Nothing here heeds a grant."""

import json
import sqlite3
from collections.abc import Collection

from brain.store.conversations.reader import IS_LIVE


def change_mark(connection: sqlite3.Connection) -> tuple[object, ...]:
    """A value that differs whenever a message has come or gone."""
    query = (
        "SELECT (SELECT max(key) FROM messages), (SELECT total(messages) FROM conversations),"
        " (SELECT group_concat(id) FROM imports WHERE undone)"
    )
    return tuple(connection.execute(query).fetchone())


def newest_first(connection: sqlite3.Connection) -> dict[int, int]:
    """Keys by fingerprint, which unlike a key names the same text after a backup is restored."""
    query = (
        f"SELECT fingerprint, key FROM messages m WHERE speaker = 'user' AND {IS_LIVE}"
        " AND fingerprint IS NOT NULL ORDER BY at DESC, key DESC"
    )
    return dict(connection.execute(query))


def openings(connection: sqlite3.Connection, keys: Collection[int], size: int) -> dict[int, str]:
    """The first characters of each, by fingerprint and in the order given."""
    query = (
        "SELECT fingerprint, substr(text, 1, ?) FROM json_each(?) wanted"
        " CROSS JOIN messages m ON m.key = wanted.value"
    )
    return dict(connection.execute(query, (size, json.dumps(list(keys)))))
