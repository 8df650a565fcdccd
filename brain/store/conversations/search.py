"""What a search of conversations reads, reached as `View.said`. Everything here heeds the grant, but `stems_from`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from brain.caller import Grant
from brain.db.sql import (
    AMONG,
    AS_WANTED,
    GATHER,
    LIMIT,
    THEN_JOIN,
    WANTED,
    Connection,
    Listed,
    caseless,
    gathered,
    hint,
    substring,
)
from brain.store.conversations.reader import IS_LIVE, visible
from brain.store.conversations.word_index import SPEAKERS, TITLES, WORDS
from brain.store.where import Condition, Order
from brain.transcript import Speaker

Groups = Sequence[Collection[str]]  # a text must hold one run of tokens from each

_PER_CONVERSATION = 8
# The index covers all but the text, so the long rows are not read.
_MESSAGE = f"{THEN_JOIN} messages m {hint('INDEXED BY messages_by_conversation')}"
_OWNERS = (
    f"{THEN_JOIN} conversations c ON c.key = k.conversation"
    f" {_MESSAGE} ON m.conversation = k.conversation AND m.key = k.message"
)
_FOUND = f"{THEN_JOIN} message_chunks k ON k.id = t.rowid {_OWNERS}"
_CHUNK = "k.id, k.conversation, k.message, m.speaker, m.at, k.start, k.size"
_ORDERS = {
    "updated": "c.last_at, c.key",
    "updated desc": "c.last_at DESC, c.key DESC",
    "created": "c.first_at, c.key",
    "created desc": "c.first_at DESC, c.key DESC",
    "title": f"{caseless('c.title')}, c.key",
    "title desc": f"{caseless('c.title')} DESC, c.key",
}


class Chunk(NamedTuple):
    """A stretch of a live message. Most of the user's messages are a single one."""

    id: int
    conversation: int
    message: int
    speaker: Speaker
    at: int
    start: int
    size: int


@dataclass(frozen=True, kw_only=True)
class Scope:
    """A choice of messages. Every field that is set must hold."""

    domain: str | None = None
    since: int | None = None
    before: int | None = None
    without: str | None = None  # a conversation's id

    def condition(self) -> Condition:
        """SQL over `conversations c` and `messages m`."""
        tests: dict[str, object] = {
            "c.domain = ?": self.domain,
            "m.at >= ?": self.since,
            "m.at < ?": self.before,
            "c.id != ?": self.without,
        }
        chosen = {sql: value for sql, value in tests.items() if value is not None}
        return " AND ".join([IS_LIVE, *chosen]), list(chosen.values())


ANY = Scope()


class MessageSearch:
    def __init__(self, connection: Connection, grant: Grant) -> None:
        self._connection = connection
        self._grant = grant

    @property
    def size(self) -> int:
        """How many messages the caller may see."""
        return self._sizes[0]

    def count(self, speaker: Speaker, phrases: Collection[str], sample: int) -> float:
        """How many chunks hold any of these. Beyond `sample` it is estimated, if nothing is hidden."""
        if not self._is_all_seen:
            return len(self.holding(speaker, [phrases]))
        source, words = WORDS[speaker].matching(self._connection, [phrases])
        count, share = self._connection.execute(
            "SELECT count(*), (max(rowid) - (SELECT min(id) FROM message_chunks) + 1.0)"
            " / ((SELECT max(id) FROM message_chunks) - (SELECT min(id) FROM message_chunks) + 1)"
            f" FROM (SELECT rowid FROM {source} ORDER BY rowid LIMIT ?) sample",
            [*words, sample],
        ).fetchone()
        return float(count if count < sample else count / share)

    def holding(
        self, speaker: Speaker, groups: Groups, scope: Scope = ANY, most: int | None = None
    ) -> list[int]:
        """The ids of chunks, or of the `most` that were stored last. Only `chunks` tells which are live."""
        source, values = WORDS[speaker].matching(self._connection, groups)
        if not self._is_all_seen or scope not in (ANY, Scope(without=scope.without)):
            clause, limits = self._condition(scope)
            source, values = f"{source} {_FOUND} WHERE {clause}", [*values, *limits]
        [(found,)] = self._connection.execute(
            f"SELECT {GATHER}(id) FROM"
            f" (SELECT t.rowid AS id FROM {source} ORDER BY t.rowid {'DESC' if most else ''} {LIMIT}) found",
            [*values, most or -1],
        )
        return gathered(found)

    def holds(self, phrase: str) -> bool:
        clause, values = self._condition(ANY)
        return any(
            self._connection.execute(
                f"SELECT 1 FROM {source} {_FOUND} WHERE {clause} LIMIT 1", [*words, *values]
            ).fetchone()
            for source, words in (WORDS[each].matching(self._connection, [[phrase]]) for each in SPEAKERS)
        )

    def user_fingerprints(self) -> set[int]:
        """Of the user's messages."""
        clause, values = self._condition(ANY)
        found = self._connection.execute(
            f"SELECT fingerprint FROM messages m {THEN_JOIN} conversations c ON c.key = m.conversation"
            f" WHERE speaker = 'user' AND fingerprint IS NOT NULL AND {clause}",
            values,
        )
        return {each for (each,) in found}

    def fingerprints(self, messages: Collection[int]) -> dict[int, int]:
        """By key, of messages that the caller was given."""
        query = f"SELECT key, fingerprint FROM messages WHERE key {AMONG}"
        return dict(self._connection.execute(query, (Listed(messages),)))

    def by_fingerprint(self, fingerprints: Sequence[int], scope: Scope) -> dict[Chunk, int]:
        """The first chunk of each message in scope that has one of these."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            f"SELECT {_CHUNK}, m.fingerprint FROM {WANTED}"
            f" {THEN_JOIN} messages m ON m.fingerprint = wanted.value"
            f" {THEN_JOIN} conversations c ON c.key = m.conversation"
            f" {THEN_JOIN} message_chunks k ON k.conversation = m.conversation AND k.message = m.key"
            f" WHERE k.start = 0 AND {clause} ORDER BY wanted.key, m.key",
            [Listed(fingerprints), *values],
        )
        return {Chunk._make(row[:-1]): row[-1] for row in found}

    def stems_from(self, prefix: str) -> list[str]:
        """Stems of the whole index, hidden conversations included: check each with `holds` before it counts."""
        return sorted({stem for each in SPEAKERS for stem in WORDS[each].terms(self._connection, prefix)})

    def chunks(self, ids: Sequence[int], scope: Scope = ANY) -> list[Chunk]:
        """Those of these that are live and in scope, in the order given."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            f"SELECT {_CHUNK} FROM {WANTED} {THEN_JOIN} message_chunks k ON k.id = wanted.value"
            f" {_OWNERS} WHERE {clause} {AS_WANTED}",
            [Listed(ids), *values],
        )
        return list(map(Chunk._make, found))

    def following(self, chunk: Chunk, messages: int, scope: Scope = ANY) -> list[Chunk]:
        """The chunks of the next few messages."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            f"SELECT {_CHUNK} FROM (SELECT m.conversation, m.key, m.speaker, m.at FROM conversations c {_MESSAGE}"
            f" ON m.conversation = c.key WHERE c.key = ? AND m.key > ? AND {clause} ORDER BY m.key LIMIT ?) m"
            f" {THEN_JOIN} message_chunks k ON k.conversation = m.conversation AND k.message = m.key"
            " ORDER BY k.message, k.id",
            [chunk.conversation, chunk.message, *values, messages],
        )
        return list(map(Chunk._make, found))

    def openings(self, scope: Scope, order: Order, most: int, titled: Groups = ()) -> list[Chunk]:
        """Of each conversation, the first chunk in scope. `titled` is what its title must hold."""
        clause, values = self._condition(scope)
        source, words = TITLES.matching(self._connection, titled) if titled else ("", [])
        has_title = f"c.key IN (SELECT rowid FROM {source})" if titled else "TRUE"
        first = (
            f"SELECT m.key FROM messages m WHERE m.conversation = c.key AND {clause} ORDER BY m.key LIMIT 1"
        )
        found = self._connection.execute(
            "SELECT (SELECT min(id) FROM message_chunks k WHERE k.conversation = c.key AND k.message = c.message)"
            f" FROM (SELECT * FROM (SELECT c.*, ({first}) AS message FROM conversations c WHERE {has_title}) c"
            f" WHERE message IS NOT NULL ORDER BY {_ORDERS[order]} {LIMIT}) c ORDER BY {_ORDERS[order]}",
            [*values, *words, most],
        )
        return self.chunks([each for (each,) in found if each is not None])

    def in_order(self, ids: Sequence[int], scope: Scope, order: Order, conversations: int) -> list[Chunk]:
        """Of these chunks, the last few in each of the first conversations."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            f"SELECT {GATHER}(k.id) FROM {WANTED} {THEN_JOIN} message_chunks k"
            f" ON k.id = wanted.value {_OWNERS} WHERE {clause} GROUP BY c.key ORDER BY {_ORDERS[order]} LIMIT ?",
            [Listed(ids), *values, conversations],
        ).fetchall()
        return self.chunks(
            [each for (held,) in found for each in sorted(gathered(held))[-_PER_CONVERSATION:]]
        )

    def keys(self, scope: Scope, order: Order) -> list[int]:
        """Of the conversations that have a message in scope."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            "SELECT key FROM conversations c WHERE EXISTS"
            f" (SELECT 1 FROM messages m WHERE m.conversation = c.key AND {clause}) ORDER BY {_ORDERS[order]}",
            values,
        )
        return [key for (key,) in found]

    def whole(self, conversation: int, scope: Scope) -> list[tuple[Chunk, str]]:
        """Each message as a single chunk, with its text."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            f"SELECT m.key, m.speaker, m.at, m.text FROM conversations c {_MESSAGE} ON m.conversation = c.key"
            f" WHERE c.key = ? AND {clause} ORDER BY m.key",
            [conversation, *values],
        )
        return [
            (Chunk(0, conversation, key, speaker, at, 0, len(text)), text) for key, speaker, at, text in found
        ]

    def text(self, chunk: Chunk) -> tuple[str, bool]:
        """Of a chunk that the caller was given, and whether its message goes on."""
        query = f"SELECT {substring('text')} FROM messages WHERE key = ?"
        [(text,)] = self._connection.execute(query, (chunk.start + 1, chunk.size + 1, chunk.message))
        return text[: chunk.size], len(text) > chunk.size

    @cached_property
    def _sizes(self) -> tuple[int, bool]:
        clause, values = visible(self._grant)
        seen, count = self._connection.execute(
            "SELECT coalesce(sum(messages), 0), count(*) = (SELECT count(*) FROM conversations)"
            f" FROM conversations c WHERE {clause}",
            values,
        ).fetchone()
        return int(seen), bool(count)

    @property
    def _is_all_seen(self) -> bool:
        return self._grant.domains is None and self._sizes[1]

    def _condition(self, scope: Scope) -> Condition:
        (clause, values), (allowed, limits) = scope.condition(), visible(self._grant)
        return f"{clause} AND {allowed}", [*values, *limits]
