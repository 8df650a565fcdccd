"""The conversations that one caller may see."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from brain.caller import Grant
from brain.db.sql import AMONG, LIMIT, UNINDEXED, Connection, Rows, caseless, listed
from brain.store.where import Condition
from brain.transcript import Speaker

# SQL over `messages m`. Undoing an import only marks it, so that the undo can be undone too.
_UNDONE = "(SELECT id FROM imports WHERE undone = 1)"
IS_ADDED = f"m.added NOT IN {_UNDONE}"
IS_ON_BRANCH = f"(m.dropped IS NULL OR m.dropped IN {_UNDONE})"
IS_LIVE = f"{IS_ADDED} AND {IS_ON_BRANCH} AND m.speaker IS NOT NULL"


class Conversation(NamedTuple):
    key: int
    id: str
    source: str
    title: str
    project: str | None  # its domain's title if there is one, or else the name that it came with
    domain: str | None  # a slug; the domain itself need not exist
    client_id: str  # that first stored it
    messages: int
    first_at: int
    last_at: int


class StoredMessage(NamedTuple):
    key: int  # rises through a conversation
    conversation: int
    speaker: Speaker
    at: int
    text: str


class Original(NamedTuple):
    """A message with the digests by which a later import knows it."""

    origin: int
    fingerprint: int
    speaker: Speaker
    at: int
    text: str


class Group(NamedTuple):
    value: str  # a source, or a domain's slug
    name: str
    conversations: int


@dataclass(frozen=True, kw_only=True)
class Among:
    """A choice of conversations. Every field that is set must hold."""

    ids: Collection[str] | None = None
    keys: Collection[int] | None = None
    source: str | None = None
    domain: str | None = None
    ended_before: int | None = None
    through: int | None = None  # a message's key: none that was stored later may be in it
    hidden: bool | None = None  # whether only undone imports hold it

    def condition(self) -> Condition:
        """SQL over `conversations c`."""
        tests: dict[str, object] = {
            f"c.id {AMONG}": listed(self.ids),
            f"c.key {AMONG}": listed(self.keys),
            "c.source = ?": self.source,
            "c.domain = ?": self.domain,
            "c.last_at < ?": self.ended_before,
            "NOT EXISTS (SELECT 1 FROM messages WHERE conversation = c.key AND key > ?)": self.through,
            "CAST(c.messages = 0 AS INTEGER) = ?": self.hidden,
        }
        chosen = {sql: value for sql, value in tests.items() if value is not None}
        return " AND ".join(chosen) or "TRUE", list(chosen.values())


ALL = Among()

_DOMAIN = (
    f"(SELECT title FROM notes WHERE domain = c.domain AND {UNINDEXED}kind = 'domain' ORDER BY key LIMIT 1)"
)
_PROJECT = f"coalesce({_DOMAIN}, c.project)"
COLUMNS = ", ".join(_PROJECT if name == "project" else f"c.{name}" for name in Conversation._fields)
_MESSAGE = ", ".join(f"m.{name}" for name in StoredMessage._fields)


def visible(grant: Grant) -> Condition:
    """SQL over `conversations c`. All are private, and one with no domain is in no limited grant's."""
    if not grant.private:
        return "FALSE", []
    if grant.domains is None:
        return "c.messages > 0", []
    return f"c.messages > 0 AND c.domain {AMONG}", [listed(grant.domains)]


class ConversationReader:
    def __init__(self, connection: Connection, grant: Grant) -> None:
        self._connection = connection
        self._grant = grant

    def get(self, conversation_id: str) -> Conversation | None:
        return next(iter(self.find(Among(ids=[conversation_id]))), None)

    def find(self, among: Among = ALL, *, limit: int = -1, offset: int = 0) -> list[Conversation]:
        """The latest first."""
        clause, values = self._condition(among)
        found = self._connection.execute(
            f"SELECT {COLUMNS} FROM conversations c WHERE {clause}"
            f" ORDER BY c.last_at DESC, c.key DESC {LIMIT} OFFSET ?",
            [*values, limit, offset],
        )
        return list(map(Conversation._make, found))

    def count(self, among: Among = ALL) -> int:
        clause, values = self._condition(among)
        query = f"SELECT count(*) FROM conversations c WHERE {clause}"
        return int(self._connection.execute(query, values).fetchone()[0])

    def message_count(self, among: Among = ALL) -> int:
        clause, values = self._condition(among)
        query = f"SELECT coalesce(sum(messages), 0) FROM conversations c WHERE {clause}"
        return int(self._connection.execute(query, values).fetchone()[0])

    def messages(
        self, conversation: Conversation, *, limit: int = -1, offset: int = 0
    ) -> list[StoredMessage]:
        """In the order said."""
        clause, values = self._condition(Among(keys=[conversation.key]))
        found = self._connection.execute(
            f"SELECT {_MESSAGE} FROM conversations c JOIN messages m ON m.conversation = c.key"
            f" WHERE {clause} AND {IS_LIVE} ORDER BY m.key {LIMIT} OFFSET ?",
            [*values, limit, offset],
        )
        return list(map(StoredMessage._make, found))

    def originals(self, conversation: Conversation) -> list[Original]:
        columns = ", ".join(f"m.{name}" for name in Original._fields)
        return list(map(Original._make, self._of_messages(conversation, columns, IS_LIVE)))

    def abandoned(self, conversation: Conversation) -> list[int]:
        """The origins of the messages that its branch has left behind."""
        found = self._of_messages(conversation, "m.origin", f"{IS_ADDED} AND NOT ({IS_LIVE})")
        return [origin for (origin,) in found]

    def revised(self, conversation: Conversation) -> int:
        """When its source last changed it, or 0."""
        return int(self._of_messages(conversation, "c.revised", "TRUE").fetchone()[0])

    def sources(self, among: Among = ALL) -> list[Group]:
        return self._groups("c.source", "c.source", among)

    def projects(self, among: Among = ALL) -> list[Group]:
        return self._groups("c.domain", f"coalesce({_DOMAIN}, min(c.project))", among)

    def _groups(self, value: str, name: str, among: Among) -> list[Group]:
        clause, values = self._condition(among)
        found = self._connection.execute(
            f"SELECT * FROM (SELECT {value} AS value, {name} AS name, count(*) FROM conversations c"
            f" WHERE {clause} AND {value} IS NOT NULL GROUP BY 1) found"
            f" ORDER BY {caseless('name')} NULLS FIRST, value",
            values,
        )
        return list(map(Group._make, found))

    def _of_messages(self, conversation: Conversation, columns: str, which: str) -> Rows:
        clause, values = self._condition(Among(keys=[conversation.key]))
        return self._connection.execute(
            f"SELECT {columns} FROM conversations c JOIN messages m ON m.conversation = c.key"
            f" WHERE {clause} AND {which} ORDER BY m.key",
            values,
        )

    def offset_of(self, message: StoredMessage) -> int:
        """How many messages come before it."""
        query = f"SELECT count(*) FROM messages m WHERE m.conversation = ? AND m.key < ? AND {IS_LIVE}"
        return int(self._connection.execute(query, (message.conversation, message.key)).fetchone()[0])

    def _condition(self, among: Among) -> Condition:
        (clause, values), (allowed, limits) = among.condition(), visible(self._grant)
        return f"{clause} AND {allowed}", [*values, *limits]
