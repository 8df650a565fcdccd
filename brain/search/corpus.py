"""The index as one caller sees it. Every count comes from here, so a hidden note cannot sway a ranking."""

import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from brain.search.chunks import Chunk, load
from brain.store import EVERYTHING, Entry, View, Where
from brain.store.where import ORDERS, Condition, Order

CHUNKS_PER_NOTE = 8
_CHUNKS = "search_chunks c INDEXED BY search_chunks_by_id"
_AMONG = "IN (SELECT value FROM json_each(?))"
_BATCH = 100


class Corpus:
    def __init__(self, view: View) -> None:
        self.view = view
        self._matches: dict[str, Sequence[int]] = {}

    @cached_property
    def _visible(self) -> frozenset[int] | None:
        return frozenset(self.chosen(EVERYTHING)) if self.view.caller.grant.limited else None

    @cached_property
    def size(self) -> int:
        if self._visible is not None:
            return len(self._visible)
        return int(self.view.connection.execute("SELECT count(*) FROM search_chunks").fetchone()[0])

    def rarity(self, count: float) -> float:
        return rarity(count, self.size)

    def holding(self, *phrases: str) -> Sequence[int]:
        """The chunks that hold any of these runs of tokens."""
        expression = " OR ".join(map(_quoted, phrases))
        if expression not in self._matches:
            found = self._ids("SELECT json_group_array(rowid) FROM search_text(?)", [expression])
            visible = self._visible
            self._matches[expression] = (
                found if visible is None else [each for each in found if each in visible]
            )
        return self._matches[expression]

    def some_holding(self, phrase: str, most: int) -> Sequence[int]:
        """Costs no more for a common word than for a rare one."""
        if self._visible is not None:
            return self.holding(phrase)[:most]
        return self._ids(
            "SELECT json_group_array(rowid) FROM (SELECT rowid FROM search_text(?) LIMIT ?)",
            [_quoted(phrase), most],
        )

    def holds(self, phrase: str) -> bool:
        return bool(self.some_holding(phrase, 1))

    def stems_from(self, prefix: str) -> list[str]:
        """Stems of the whole index, hidden notes included: check each with `holding` before it counts."""
        found = self.view.connection.execute(
            "SELECT term FROM search_terms WHERE term >= ? AND term < ?", (prefix, prefix + "\U0010ffff")
        )
        return [stem for (stem,) in found]

    def chosen(self, where: Where, test: str = "1", values: Sequence[object] = ()) -> list[int]:
        clause, limits = self._condition(where)
        return self._ids(
            "SELECT json_group_array(c.id) FROM notes n CROSS JOIN search_chunks c USING (key)"
            f" WHERE {clause} AND {test}",
            [*limits, *values],
        )

    def digests(self) -> list[tuple[int, int]]:
        """Each chunk's digest, with its note's key."""
        clause, values = self._condition(EVERYTHING)
        return self.view.connection.execute(
            f"SELECT c.digest, c.key FROM notes n CROSS JOIN search_chunks c USING (key) WHERE {clause}",
            values,
        ).fetchall()

    def digests_of(self, ids: Collection[int]) -> list[int]:
        return self._ids(
            f"SELECT json_group_array(digest) FROM {_CHUNKS} WHERE id {_AMONG}", [json.dumps(list(ids))]
        )

    def first(
        self,
        ranked: Sequence[int],
        where: Where,
        count: int,
        by: Literal["id", "digest"] = "id",
        per_note: int = CHUNKS_PER_NOTE,
    ) -> dict[int, int]:
        """The ids and digests of the first chunks that pass the filter. No one note takes all the places."""
        clause, values = self._condition(where)
        kept: dict[int, int] = {}
        taken: Counter[int] = Counter()
        for batch in _growing(ranked, count + count // 2):
            found = self.view.connection.execute(
                "SELECT c.id, c.digest, c.key FROM json_each(?) wanted"
                f" CROSS JOIN search_chunks c INDEXED BY search_chunks_by_{by} ON c.{by} = wanted.value"
                f" CROSS JOIN notes n ON n.key = c.key WHERE {clause} ORDER BY wanted.key, c.id",
                [json.dumps(batch), *values],
            )
            for chunk_id, digest, key in found.fetchall():
                if taken[key] < per_note:
                    taken[key] += 1
                    kept[chunk_id] = digest
                    if len(kept) >= count and len(taken) >= count // 2:
                        return kept
        return kept

    def records_among(self, ids: Collection[int]) -> int:
        query = f"SELECT count(*) FROM {_CHUNKS} CROSS JOIN notes n USING (key) WHERE c.id {_AMONG} AND n.is_record"
        return int(self.view.connection.execute(query, [json.dumps(list(ids))]).fetchone()[0])

    def ordered(self, ids: Iterable[int], where: Where, order: Order) -> list[tuple[int, int]]:
        """Those of these chunks that pass the filter, each with its note's key."""
        clause, values = self._condition(where)
        return self.view.connection.execute(
            f"SELECT c.id, c.key FROM {_CHUNKS} CROSS JOIN notes n USING (key) WHERE c.id {_AMONG} AND {clause}"
            f" ORDER BY {ORDERS[order]}, c.id",
            [json.dumps(list(ids)), *values],
        ).fetchall()

    def every(self, where: Where, order: Order) -> Iterator[Chunk]:
        clause, values = self._condition(where)
        found = self.view.connection.execute(
            f"SELECT c.id FROM notes n CROSS JOIN search_chunks c USING (key) WHERE {clause}"
            f" ORDER BY {ORDERS[order]}, c.id",
            values,
        ).fetchall()
        for start in range(0, len(found), _BATCH):
            yield from load(self.view.connection, [chunk_id for (chunk_id,) in found[start : start + _BATCH]])

    def entries(self, keys: Collection[int]) -> dict[int, Entry]:
        found = self.view.connection.execute(
            f"SELECT key, {', '.join(Entry._fields)} FROM notes WHERE key {_AMONG}", (json.dumps(list(keys)),)
        )
        return {row[0]: Entry._make(row[1:]) for row in found}

    def replacements(self, ids: Collection[str]) -> dict[str, list[str]]:
        """For each of these notes that has been superseded or corrected, the live notes that came after, in order."""
        clause, values = self._condition(EVERYTHING)
        following: dict[str, str] = {}
        live: set[str] = set()
        asked = set(waiting := list(ids))
        while waiting:
            found = self.view.connection.execute(
                "SELECT r.target, n.id, NOT n.archived AND coalesce(n.expires > ?, 1)"
                f" FROM relations r CROSS JOIN notes n USING (key) WHERE r.target {_AMONG}"
                f" AND r.name IN ('supersedes', 'corrects') AND {clause} ORDER BY 3, n.key",
                [self.view.today, json.dumps(waiting), *values],
            ).fetchall()
            following |= {old: new for old, new, _ in found if old != new}
            live |= {new for _, new, is_live in found if is_live}
            waiting = list({new for _, new, _ in found} - asked)
            asked.update(waiting)
        chains = {old: [each for each in _chain(following, old) if each in live] for old in ids}
        return {old: chain for old, chain in chains.items() if chain}

    def _condition(self, where: Where) -> Condition:
        clause, values = self.view.condition(where, searchable=True)
        # The fixed folders and the graph are furniture, not memories.
        return f"{clause} AND (n.kind IS NOT NULL OR n.id NOT IN (SELECT note_id FROM places))", values

    def _ids(self, statement: str, values: Sequence[object]) -> list[int]:
        # One JSON array is several times quicker to fetch than a row for each id.
        found: list[int] = json.loads(self.view.connection.execute(statement, values).fetchone()[0])
        return found


def rarity(count: float, among: float) -> float:
    """BM25's inverse document frequency, in the form that is never negative."""
    return math.log(1 + (max(among - count, 0) + 0.5) / (count + 0.5))


def _chain(following: dict[str, str], start: str) -> Iterator[str]:
    seen = {current := start}
    while (current := following.get(current, start)) not in seen:
        seen.add(current)
        yield current


def _quoted(phrase: str) -> str:
    return '"' + phrase.replace('"', '""') + '"'


def _growing(items: Sequence[int], size: int) -> Iterator[Sequence[int]]:
    start = 0
    while start < len(items):
        yield items[start : start + size]
        start += size
        size *= 4
