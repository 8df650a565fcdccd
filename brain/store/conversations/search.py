"""What a search of conversations reads, reached as `View.said`. Everything here heeds the grant, but `stems_from`."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from brain.caller import Grant
from brain.store.conversations.reader import IS_LIVE, visible
from brain.store.conversations.word_index import SPEAKERS, table_of
from brain.store.where import Condition, Order
from brain.transcript import Speaker

Groups = Sequence[Collection[str]]  # a text must hold one run of tokens from each

_PER_CONVERSATION = 8
# The index covers all but the text, so the long rows are not read.
_MESSAGE = "CROSS JOIN messages m INDEXED BY messages_by_conversation"
_OWNERS = (
    "CROSS JOIN conversations c ON c.key = k.conversation"
    f" {_MESSAGE} ON m.conversation = k.conversation AND m.key = k.message"
)
_CHUNK = "k.id, k.conversation, k.message, m.speaker, m.at, k.start, k.size"
_ORDERS = {
    "updated": "c.last_at, c.key",
    "updated desc": "c.last_at DESC, c.key DESC",
    "created": "c.first_at, c.key",
    "created desc": "c.first_at DESC, c.key DESC",
    "title": "c.title COLLATE NOCASE, c.key",
    "title desc": "c.title COLLATE NOCASE DESC, c.key",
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
    def __init__(self, connection: sqlite3.Connection, grant: Grant) -> None:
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
        count, share = self._connection.execute(
            "SELECT count(*), (max(rowid) - (SELECT min(id) FROM message_chunks) + 1.0)"
            " / ((SELECT max(id) FROM message_chunks) - (SELECT min(id) FROM message_chunks) + 1)"
            f" FROM (SELECT rowid FROM {table_of(speaker)}(?) LIMIT ?)",
            (_expression([phrases]), sample),
        ).fetchone()
        return float(count if count < sample else count / share)

    def holding(
        self, speaker: Speaker, groups: Groups, scope: Scope = ANY, most: int | None = None
    ) -> list[int]:
        """The ids of chunks, or of the `most` that were stored last. Only `chunks` tells which are live."""
        source = f"{table_of(speaker)}(?) t"
        values: list[object] = []
        if not self._is_all_seen or scope not in (ANY, Scope(without=scope.without)):
            clause, values = self._condition(scope)
            source += f" CROSS JOIN message_chunks k ON k.id = t.rowid {_OWNERS} WHERE {clause}"
        order = "ORDER BY t.rowid DESC" if most else ""
        [(found,)] = self._connection.execute(
            f"SELECT json_group_array(id) FROM (SELECT t.rowid AS id FROM {source} {order} LIMIT ?)",
            [_expression(groups), *values, most or -1],
        )
        ids: list[int] = json.loads(found)
        return ids

    def holds(self, phrase: str) -> bool:
        clause, values = self._condition(ANY)
        return any(
            self._connection.execute(
                f"SELECT 1 FROM {table_of(speaker)}(?) t CROSS JOIN message_chunks k ON k.id = t.rowid {_OWNERS}"
                f" WHERE {clause} LIMIT 1",
                [_expression([[phrase]]), *values],
            ).fetchone()
            for speaker in SPEAKERS
        )

    def user_fingerprints(self) -> set[int]:
        """Of the user's messages."""
        clause, values = self._condition(ANY)
        found = self._connection.execute(
            "SELECT fingerprint FROM messages m CROSS JOIN conversations c ON c.key = m.conversation"
            f" WHERE speaker = 'user' AND fingerprint IS NOT NULL AND {clause}",
            values,
        )
        return {each for (each,) in found}

    def fingerprints(self, messages: Collection[int]) -> dict[int, int]:
        """By key, of messages that the caller was given."""
        query = "SELECT key, fingerprint FROM messages WHERE key IN (SELECT value FROM json_each(?))"
        return dict(self._connection.execute(query, (json.dumps(list(messages)),)))

    def by_fingerprint(self, fingerprints: Sequence[int], scope: Scope) -> dict[Chunk, int]:
        """The first chunk of each message in scope that has one of these."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            f"SELECT {_CHUNK}, m.fingerprint FROM json_each(?) wanted"
            " CROSS JOIN messages m ON m.fingerprint = wanted.value"
            " CROSS JOIN conversations c ON c.key = m.conversation"
            " CROSS JOIN message_chunks k ON k.conversation = m.conversation AND k.message = m.key"
            f" WHERE k.start = 0 AND {clause}",
            [json.dumps(fingerprints), *values],
        )
        return {Chunk._make(row[:-1]): row[-1] for row in found}

    def stems_from(self, prefix: str) -> list[str]:
        """Stems of the whole index, hidden conversations included: check each with `holds` before it counts."""
        found = self._connection.execute(
            "SELECT term FROM user_terms WHERE term >= ?1 AND term < ?2"
            " UNION SELECT term FROM assistant_terms WHERE term >= ?1 AND term < ?2",
            (prefix, prefix + "\U0010ffff"),
        )
        return [stem for (stem,) in found]

    def chunks(self, ids: Sequence[int], scope: Scope = ANY) -> list[Chunk]:
        """Those of these that are live and in scope, in the order given."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            f"SELECT {_CHUNK} FROM json_each(?) wanted CROSS JOIN message_chunks k ON k.id = wanted.value"
            f" {_OWNERS} WHERE {clause}",
            [json.dumps(ids), *values],
        )
        return list(map(Chunk._make, found))

    def following(self, chunk: Chunk, messages: int, scope: Scope = ANY) -> list[Chunk]:
        """The chunks of the next few messages."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            f"SELECT {_CHUNK} FROM (SELECT m.conversation, m.key, m.speaker, m.at FROM conversations c {_MESSAGE}"
            f" ON m.conversation = c.key WHERE c.key = ? AND m.key > ? AND {clause} ORDER BY m.key LIMIT ?) m"
            " CROSS JOIN message_chunks k ON k.conversation = m.conversation AND k.message = m.key",
            [chunk.conversation, chunk.message, *values, messages],
        )
        return list(map(Chunk._make, found))

    def openings(self, scope: Scope, order: Order, most: int, titled: Groups = ()) -> list[Chunk]:
        """Of each conversation, the first chunk in scope. `titled` is what its title must hold."""
        clause, values = self._condition(scope)
        has_title = "c.key IN (SELECT rowid FROM title_text(?))" if titled else "1"
        first = (
            f"SELECT m.key FROM messages m WHERE m.conversation = c.key AND {clause} ORDER BY m.key LIMIT 1"
        )
        chosen = (
            f"SELECT c.key AS conversation, ({first}) AS message FROM conversations c"
            f" WHERE {has_title} AND message IS NOT NULL ORDER BY {_ORDERS[order]} LIMIT ?"
        )
        pairs = self._connection.execute(chosen, [*values, *[_expression(titled)][: len(titled)], most])
        query = "SELECT min(id) FROM message_chunks WHERE conversation = ? AND message = ?"
        return self.chunks([self._connection.execute(query, pair).fetchone()[0] for pair in pairs.fetchall()])

    def in_order(self, ids: Sequence[int], scope: Scope, order: Order, conversations: int) -> list[Chunk]:
        """Of these chunks, the last few in each of the first conversations."""
        clause, values = self._condition(scope)
        found = self._connection.execute(
            "SELECT json_group_array(k.id) FROM json_each(?) wanted CROSS JOIN message_chunks k"
            f" ON k.id = wanted.value {_OWNERS} WHERE {clause} GROUP BY c.key ORDER BY {_ORDERS[order]} LIMIT ?",
            [json.dumps(ids), *values, conversations],
        ).fetchall()
        return self.chunks(
            [each for (held,) in found for each in sorted(json.loads(held))[-_PER_CONVERSATION:]]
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
        query = "SELECT substr(text, ?, ?) FROM messages WHERE key = ?"
        [(text,)] = self._connection.execute(query, (chunk.start + 1, chunk.size + 1, chunk.message))
        return text[: chunk.size], len(text) > chunk.size

    @cached_property
    def _sizes(self) -> tuple[int, bool]:
        clause, values = visible(self._grant)
        seen, count = self._connection.execute(
            "SELECT total(messages), count(*) = (SELECT count(*) FROM conversations)"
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


def _expression(groups: Groups) -> str:
    quoted = (('"' + phrase.replace('"', '""') + '"' for phrase in group) for group in groups)
    return " AND ".join(f"({' OR '.join(group)})" for group in quoted)
