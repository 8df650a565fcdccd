"""The brain at one moment, as one caller may see it."""

import json
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cached_property
from typing import Any

from brain.caller import Caller
from brain.clock import Clock
from brain.db.sql import AMONG, GATHER, LIMIT, THEN_JOIN, Connection, Listed, gathered, hint
from brain.errors import BrainError
from brain.precedence import give_way
from brain.store import rows
from brain.store.access import domain_renames, visibility
from brain.store.changelog import ChangeLog
from brain.store.conversations.projects import Projects
from brain.store.conversations.reader import ConversationReader
from brain.store.conversations.search import MessageSearch
from brain.store.links.reader import LinkReader
from brain.store.notes import Edge, Entry, Note
from brain.store.search.documents import DocumentReader
from brain.store.search.past import PastReader
from brain.store.search.reader import SearchReader, searchable
from brain.store.successors import Successor, chains
from brain.store.where import EVERYTHING, LIVE, ORDERS, Condition, Order, Where

_ENTRY = ", ".join(f"n.{name}" for name in Entry._fields)
_FEW = 200  # notes, whose bodies come in one round trip


class View:
    def __init__(
        self, connection: Connection, caller: Caller, clock: Clock, now: datetime, asked: set[str]
    ) -> None:
        self._connection = connection  # for this package alone: it ignores the grant
        self.caller = caller
        self.clock = clock
        self.now = now
        self.today = now.date().isoformat()
        self.log = ChangeLog(connection, caller)
        self.asked = asked  # the ids of the notes that this call has asked for, for a mirror to check

    @property
    def search(self) -> SearchReader:
        return SearchReader(self._connection, self.caller.grant)

    @property
    def documents(self) -> DocumentReader:
        return DocumentReader(self._connection, self.caller.grant)

    @cached_property
    def past(self) -> PastReader:
        return PastReader(self._connection, self.caller.grant)

    @property
    def conversations(self) -> ConversationReader:
        return ConversationReader(self._connection, self.caller.grant)

    @cached_property
    def said(self) -> MessageSearch:
        return MessageSearch(self._connection, self.caller.grant)

    @property
    def links(self) -> LinkReader:
        return LinkReader(self._connection, self.caller.grant, self.today, self.get)

    @property
    def projects(self) -> Projects:
        return Projects(self._connection)

    def get(self, note_id: str) -> Note | None:
        self.asked.add(note_id)
        if self.caller.grant.limited and self.entry(note_id) is None:
            return None
        note = self._load(note_id)
        return note and visibility.shown(self._connection, self.caller, note)

    def get_all(self, ids: Collection[str]) -> dict[str, Note]:
        """Those that `get` would give, by id."""
        self.asked.update(ids)
        seen = visibility.visible_ids(self._connection, self.caller.grant, list(ids))
        notes = rows.load_all(self._connection, seen)
        return {key: visibility.shown(self._connection, self.caller, note) for key, note in notes.items()}

    def _load(self, note_id: str) -> Note | None:
        give_way()
        return rows.load(self._connection, note_id)

    def require(self, note_id: str) -> Note:
        note = self.get(note_id)
        if note is None and self.conversations.get(note_id):
            hint = "read(ids) shows it. Only the owner can erase it, under Conversations on their pages."
            raise BrainError("not_found", f"{note_id} is a conversation, not a note.", hint)
        if note is None:
            raise not_found(note_id)
        return note

    def entry(self, note_id: str) -> Entry | None:
        clause, values = visibility.visible(self.caller.grant)
        row = self._connection.execute(
            f"SELECT {_ENTRY} FROM notes n WHERE n.id = ? AND {clause}", [note_id, *values]
        ).fetchone()
        return row and Entry._make(row)

    def find(
        self, where: Where = LIVE, order: Order = "age", *, limit: int = -1, offset: int = 0
    ) -> list[Entry]:
        clause, values = self._condition(where)
        found = self._connection.execute(
            f"SELECT {_ENTRY} FROM notes n WHERE {clause} ORDER BY {ORDERS[order]} {LIMIT} OFFSET ?",
            [*values, limit, offset],
        )
        return list(map(Entry._make, found))

    def ids(self, where: Where) -> list[str]:
        """Oldest first. For thousands of notes it is several times quicker than `find`."""
        return self._column("id", where)

    def title_keys(self, where: Where) -> list[str]:
        return self._column("title_key", where)

    def _column(self, name: str, where: Where) -> list[str]:
        clause, values = self._condition(where)
        chosen = f"SELECT n.{name} FROM notes n {hint('NOT INDEXED')} WHERE {clause} ORDER BY n.key"
        query = f"SELECT {GATHER}({name}) FROM ({chosen}) chosen"
        return gathered(self._connection.execute(query, values).fetchone()[0])

    def crowded(self, where: Where, more_than: int) -> dict[str, int]:
        """The notes that hold more than so many of the chosen ones, and how many."""
        clause, values = self._condition(where)
        query = f"SELECT n.parent, count(*) FROM notes n WHERE {clause} GROUP BY 1 HAVING count(*) > ?"
        return dict(self._connection.execute(f"{query} ORDER BY 1 NULLS FIRST", [*values, more_than]))

    def first(self, where: Where, order: Order = "age") -> Note | None:
        return next((self.get(entry.id) for entry in self.find(where, order, limit=1)), None)

    def count(self, where: Where = LIVE) -> int:
        clause, values = self._condition(where)
        return int(
            self._connection.execute(f"SELECT count(*) FROM notes n WHERE {clause}", values).fetchone()[0]
        )

    def bodies(self, where: Where = LIVE) -> Iterator[tuple[Entry, str]]:
        """Streams notes with their content, for passes over the whole brain."""
        if self.caller.grant.limited:
            yield from ((entry, self.require(entry.id).content) for entry in self.find(where))
            return
        clause, values = self._condition(where)
        query = f"SELECT {_ENTRY}, content FROM notes n JOIN bodies USING (key) WHERE {clause} ORDER BY n.key"
        is_few = where.ids is not None and len(where.ids) <= _FEW
        for row in (self._connection.execute if is_few else self._connection.stream)(query, values):
            yield Entry._make(row[:-1]), row[-1]

    def label_values(self, name: str) -> dict[str, list[str]]:
        """The values of one label, by note id."""
        clause, values = visibility.wholly_visible(self.caller.grant)
        found: dict[str, list[str]] = {}
        for note_id, value in self._connection.execute(
            f"SELECT n.id, value FROM labels JOIN notes n USING (key) WHERE name = ? AND {clause}"
            " ORDER BY value, labels.key, position",
            [name, *values],
        ):
            found.setdefault(note_id, []).append(value)
        return found

    def edges(
        self, *, source: str | None = None, target: str | None = None, name: str | None = None
    ) -> list[Edge]:
        """Relations between two notes of the brain, duplicates included."""
        source_clause, source_values = visibility.visible(self.caller.grant)
        target_clause, target_values = visibility.visible(self.caller.grant, "t")
        tests = {"n.id = ?": source, "r.target = ?": target, "r.name = ?": name}
        chosen = {sql: value for sql, value in tests.items() if value is not None}
        found = self._connection.execute(
            "SELECT n.id, r.name, r.target FROM relations r"
            " JOIN notes n USING (key) JOIN notes t ON t.id = r.target"
            f" WHERE {' AND '.join([*chosen, source_clause, target_clause])} ORDER BY r.key, r.position",
            [*chosen.values(), *source_values, *target_values],
        )
        return list(map(Edge._make, found))

    def targets(self, ids: Collection[str], name: str) -> set[str]:
        """Those of these notes, which the caller may see, that a note points at by this relation."""
        clause, values = visibility.visible(self.caller.grant)
        query = (
            f"SELECT r.target FROM relations r {THEN_JOIN} notes n USING (key)"
            f" WHERE r.target {AMONG} AND r.name = ? AND {clause}"
        )
        return {target for (target,) in self._connection.execute(query, [Listed(ids), name, *values])}

    def successors(
        self, ids: Collection[str], names: Collection[str], *, for_search: bool = False
    ) -> dict[str, list[Successor]]:
        """For each of these notes that another points at by one of these relations, the chain that follows it.

        Where a chain forks, it takes a live note before any other, and then the newest. A loop ends it.
        """
        among = searchable(EVERYTHING, self.caller.grant) if for_search else self._condition(EVERYTHING)
        return chains(self._connection, ids, names, among, self.today)

    def attachment_owner(self, attachment_id: str) -> Note | None:
        row = self._connection.execute(
            "SELECT n.id FROM attachments a JOIN notes n USING (key) WHERE a.id = ? ORDER BY a.key",
            (attachment_id,),
        ).fetchone()
        return row and self.get(row[0])

    def blob(self, digest: str) -> bytes:
        """The bytes of an attachment, by the digest that its note gave."""
        return bytes(
            self._connection.execute("SELECT bytes FROM blobs WHERE digest = ?", (digest,)).fetchone()[0]
        )

    def has_blob(self, digest: str) -> bool:
        return (
            self._connection.execute("SELECT 1 FROM blobs WHERE digest = ?", (digest,)).fetchone() is not None
        )

    def versions(self) -> dict[str, int]:
        """Each note's version, by id."""
        clause, values = visibility.visible(self.caller.grant)
        return dict(self._connection.execute(f"SELECT id, version FROM notes n WHERE {clause}", values))

    def children(self) -> dict[str, set[str]]:
        """The ids of the notes that each note holds, if it holds any."""
        clause, values = visibility.visible(self.caller.grant)
        found = self._connection.execute(
            f"SELECT p.parent, {GATHER}(n.id) FROM parents p JOIN notes n USING (key)"
            f" WHERE {clause} GROUP BY p.parent ORDER BY 1",
            values,
        )
        held = dict(found)
        seen = visibility.visible_ids(self._connection, self.caller.grant, list(held))
        return {parent: set(gathered(ids)) for parent, ids in held.items() if parent in seen}

    def current_slug(self, slug: str, *, since: float = 0, after_change: int = 0) -> str:
        """Today's slug of the domain that had this one at a time, or at a change."""
        return domain_renames.current(self._connection, slug, since=since, after_change=after_change)

    def places(self) -> dict[str, str]:
        """The ids of the fixed notes, by place name."""
        return dict(self._connection.execute("SELECT place, note_id FROM places ORDER BY place"))

    def state(self, name: str) -> Any:
        """A JSON value that the server keeps beside the notes, or None."""
        row = self._connection.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def _condition(self, where: Where) -> Condition:
        """SQL over `notes n` for the chosen notes that this caller may see."""
        clause, values = where.condition()
        allowed, limits = visibility.visible(self.caller.grant)
        return f"{clause} AND {allowed}", [*values, *limits]


def not_found(note_id: str) -> BrainError:
    return BrainError(
        "not_found", f"No note has the id {note_id[:80]!r}.", "Use recall(query) to find its id."
    )
