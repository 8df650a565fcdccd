"""The tables of the conversations' word index, apart from the notes'. Nothing here heeds a grant.

Each speaker has a full-text table, since the assistant's many words would drown the user's in any count. Messages that
are not live stay in them, and searches pass over those.
"""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from brain.db.sql import AMONG, Connection, Listed, lacking
from brain.store import derived
from brain.store.search.words import WordIndex
from brain.transcript import Speaker

SPEAKERS: tuple[Speaker, ...] = ("user", "assistant")
WORDS = {speaker: WordIndex(speaker) for speaker in SPEAKERS}
TITLES = WordIndex("title", keeps_text=True, lists_terms=False)  # by conversation
_TABLES = {
    "message_format": "TABLE message_format AS SELECT {format} AS format",
    "message_chunks": "TABLE message_chunks (id INTEGER PRIMARY KEY, conversation INTEGER NOT NULL,"
    " message INTEGER NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL)",
    **WORDS["user"].tables,
    **WORDS["assistant"].tables,
    **TITLES.tables,
}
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


def has_format(connection: Connection, format: int) -> bool:
    return derived.has_format(connection, _TABLES, "message_format", format)


def recreate(connection: Connection, format: int) -> None:
    derived.recreate(connection, _TABLES, format)
    connection.define("CREATE INDEX message_chunks_by_message ON message_chunks (conversation, message)")


def add(
    connection: Connection,
    conversation: int,
    message: int,
    speaker: Speaker,
    chunks: Iterable[NewChunk],
) -> None:
    for start, size, tokens in chunks:
        made = connection.insert(
            "INSERT INTO message_chunks (conversation, message, start, size) VALUES (?, ?, ?, ?)",
            (conversation, message, start, size),
        )
        WORDS[speaker].add(connection, made, tokens)


def set_title(connection: Connection, conversation: int, tokens: str) -> None:
    TITLES.put(connection, conversation, tokens)


def add_missing(
    connection: Connection,
    chunks_of: Callable[[str], list[NewChunk]],
    tokens_of: Callable[[str], str],
) -> None:
    """Indexes whatever was put in the tables by another way than `ConversationWriter`."""
    query = f"SELECT conversation, key, speaker, text FROM messages m WHERE {_IS_MISSING} ORDER BY key"
    for conversation, key, speaker, text in connection.stream(query):
        add(connection, conversation, key, speaker, chunks_of(text))
    query = "SELECT key, title FROM conversations WHERE key NOT IN (SELECT rowid FROM title_text)"
    for conversation, title in connection.execute(query).fetchall():
        set_title(connection, conversation, tokens_of(title))


def remove(connection: Connection, conversations: Collection[int], tokens_of: Callable[[str], str]) -> None:
    """Before their messages are deleted. `Database.compact` then leaves none of their words."""
    keys = (Listed(conversations),)
    _remove_chunks(connection, f"conversation {AMONG}", keys, tokens_of)
    connection.execute(f"DELETE FROM title_text WHERE rowid {AMONG}", keys)


def remove_messages(
    connection: Connection, messages: Collection[int], tokens_of: Callable[[str], str]
) -> None:
    chosen = f"(conversation, message) IN (SELECT conversation, key FROM messages WHERE key {AMONG})"
    _remove_chunks(connection, chosen, (Listed(messages),), tokens_of)


def _remove_chunks(
    connection: Connection, chosen: str, keys: tuple[Listed], tokens_of: Callable[[str], str]
) -> None:
    chunks: dict[int, list[list[int]]] = {}
    query = f"SELECT message, id, start, size FROM message_chunks WHERE {chosen} ORDER BY id"
    for message, *chunk in connection.execute(query, keys):
        chunks.setdefault(message, []).append(chunk)
    query = f"SELECT key, speaker, text FROM messages WHERE key {AMONG} ORDER BY key"
    for message, speaker, text in connection.execute(query, [Listed(chunks)]):
        WORDS[speaker].remove(
            connection,
            [(chunk, tokens_of(text[start : start + size])) for chunk, start, size in chunks[message]],
        )
    connection.execute(f"DELETE FROM message_chunks WHERE {chosen}", keys)


def strays(connection: Connection) -> Strays:
    texts = "SELECT rowid FROM (SELECT rowid FROM user_text UNION ALL SELECT rowid FROM assistant_text) texts"
    chunks = "SELECT id FROM message_chunks"
    conversations, titles = "SELECT key FROM conversations", "SELECT rowid FROM title_text"
    missing, erased, *rows = connection.execute(
        f"SELECT (SELECT count(*) FROM messages m WHERE {_IS_MISSING}),"
        f" {lacking('SELECT message FROM message_chunks', 'SELECT key FROM messages')},"
        f" {lacking(chunks, texts)}, {lacking(texts, chunks)},"
        f" {lacking(conversations, titles)}, {lacking(titles, conversations)}"
    ).fetchone()
    return Strays(missing, erased, sum(rows))
