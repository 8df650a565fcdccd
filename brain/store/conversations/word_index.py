"""The tables of the conversations' word index, apart from the notes'. Nothing here heeds a grant.

Each speaker has a full-text table, since the assistant's many words would drown the user's in any count. Messages that
are not live stay in them, and searches pass over those.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from brain.store import derived
from brain.transcript import Speaker

SPEAKERS: tuple[Speaker, ...] = ("user", "assistant")
_TOKENIZE = "tokenize=\"ascii tokenchars '#+.'\""
_TABLES = {
    "message_format": "TABLE message_format AS SELECT {format} AS format",
    "message_chunks": "TABLE message_chunks (id INTEGER PRIMARY KEY, conversation INTEGER NOT NULL,"
    " message INTEGER NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL)",
    "user_text": f"VIRTUAL TABLE user_text USING fts5(tokens, content='', {_TOKENIZE})",
    "assistant_text": f"VIRTUAL TABLE assistant_text USING fts5(tokens, content='', {_TOKENIZE})",
    "title_text": f"VIRTUAL TABLE title_text USING fts5(tokens, {_TOKENIZE})",  # by conversation
    "user_terms": "VIRTUAL TABLE user_terms USING fts5vocab(user_text, row)",
    "assistant_terms": "VIRTUAL TABLE assistant_terms USING fts5vocab(assistant_text, row)",
}
_AMONG = "IN (SELECT value FROM json_each(?))"
_IS_MISSING = (
    "m.speaker IS NOT NULL AND NOT EXISTS"
    " (SELECT 1 FROM message_chunks k WHERE k.conversation = m.conversation AND k.message = m.key)"
)


class NewChunk(NamedTuple):
    start: int  # in characters of its message
    size: int
    tokens: str


class Strays(NamedTuple):
    missing: int  # messages with no chunk
    erased: int  # messages that are gone, and still have chunks
    text_rows: int  # that are missing or left over


def has_format(connection: sqlite3.Connection, format: int) -> bool:
    return derived.has_format(connection, _TABLES, "message_format", format)


def recreate(connection: sqlite3.Connection, format: int) -> None:
    derived.recreate(connection, _TABLES, format)
    connection.execute("CREATE INDEX message_chunks_by_message ON message_chunks (conversation, message)")


def add(
    connection: sqlite3.Connection,
    conversation: int,
    message: int,
    speaker: Speaker,
    chunks: Iterable[NewChunk],
) -> None:
    for start, size, tokens in chunks:
        made = connection.execute(
            "INSERT INTO message_chunks VALUES (NULL, ?, ?, ?, ?)", (conversation, message, start, size)
        )
        connection.execute(
            f"INSERT INTO {table_of(speaker)} (rowid, tokens) VALUES (?, ?)", (made.lastrowid, tokens)
        )


def set_title(connection: sqlite3.Connection, conversation: int, tokens: str) -> None:
    old = connection.execute("SELECT tokens FROM title_text WHERE rowid = ?", (conversation,)).fetchone()
    if old != (tokens,):
        connection.execute("REPLACE INTO title_text (rowid, tokens) VALUES (?, ?)", (conversation, tokens))


def add_missing(
    connection: sqlite3.Connection,
    chunks_of: Callable[[str], list[NewChunk]],
    tokens_of: Callable[[str], str],
) -> None:
    """Indexes whatever was put in the tables by another way than `ConversationWriter`."""
    query = f"SELECT conversation, key, speaker, text FROM messages m WHERE {_IS_MISSING} ORDER BY key"
    for conversation, key, speaker, text in connection.execute(query):
        add(connection, conversation, key, speaker, chunks_of(text))
    query = "SELECT key, title FROM conversations WHERE key NOT IN (SELECT rowid FROM title_text)"
    for conversation, title in connection.execute(query).fetchall():
        set_title(connection, conversation, tokens_of(title))


def remove(
    connection: sqlite3.Connection, conversations: Collection[int], tokens_of: Callable[[str], str]
) -> None:
    """Before their messages are deleted. `erasure.compact` then leaves none of their words."""
    keys = (json.dumps(list(conversations)),)
    _remove_chunks(connection, f"conversation {_AMONG}", keys, tokens_of)
    connection.execute(f"DELETE FROM title_text WHERE rowid {_AMONG}", keys)


def remove_messages(
    connection: sqlite3.Connection, messages: Collection[int], tokens_of: Callable[[str], str]
) -> None:
    chosen = f"(conversation, message) IN (SELECT conversation, key FROM messages WHERE key {_AMONG})"
    _remove_chunks(connection, chosen, (json.dumps(list(messages)),), tokens_of)


def _remove_chunks(
    connection: sqlite3.Connection, chosen: str, keys: tuple[str], tokens_of: Callable[[str], str]
) -> None:
    found = connection.execute(
        "SELECT speaker, text, (SELECT json_group_array(json_array(id, start, size)) FROM message_chunks k"
        " WHERE k.conversation = m.conversation AND k.message = m.key) FROM messages m"
        f" WHERE key IN (SELECT message FROM message_chunks WHERE {chosen}) ORDER BY key",
        keys,
    )
    for speaker, text, chunks in found:
        table = table_of(speaker)
        connection.executemany(
            f"INSERT INTO {table} ({table}, rowid, tokens) VALUES ('delete', ?, ?)",
            [(chunk, tokens_of(text[start : start + size])) for chunk, start, size in json.loads(chunks)],
        )
    connection.execute(f"DELETE FROM message_chunks WHERE {chosen}", keys)


def strays(connection: sqlite3.Connection) -> Strays:
    texts = "SELECT rowid FROM user_text UNION ALL SELECT rowid FROM assistant_text"
    missing, erased, *rows = connection.execute(
        f"SELECT (SELECT count(*) FROM messages m WHERE {_IS_MISSING}),"
        " (SELECT count(DISTINCT message) FROM message_chunks WHERE message NOT IN (SELECT key FROM messages)),"
        f" (SELECT count(*) FROM message_chunks WHERE id NOT IN ({texts})),"
        f" (SELECT count(*) FROM ({texts}) WHERE rowid NOT IN (SELECT id FROM message_chunks)),"
        " (SELECT count(*) FROM conversations WHERE key NOT IN (SELECT rowid FROM title_text)),"
        " (SELECT count(*) FROM title_text WHERE rowid NOT IN (SELECT key FROM conversations))"
    ).fetchone()
    return Strays(missing, erased, sum(rows))


def table_of(speaker: Speaker) -> str:
    return "user_text" if speaker == "user" else "assistant_text"
