"""What search reads, reached as `View.search`."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from brain.caller import Grant
from brain.db.sql import AMONG, GATHER, THEN_JOIN, WANTED, Connection, Listed, gathered, hint
from brain.store import rows
from brain.store.access import visibility
from brain.store.notes import Entry
from brain.store.search import spans, tables
from brain.store.where import EVERYTHING, ORDERS, WRITTEN_WITHIN, Condition, Order, Where

_CHUNKS = f"search_chunks c {hint('INDEXED BY search_chunks_by_id')}"


def searchable(where: Where, grant: Grant) -> Condition:
    """SQL over `notes n` for the chosen notes that search may show under this grant."""
    clause, values = where.condition()
    allowed, limits = visibility.wholly_visible(grant)
    # The fixed folders and the graph are furniture, not memories.
    is_memory = "(n.kind IS NOT NULL OR n.id NOT IN (SELECT note_id FROM places))"
    return f"{clause} AND {allowed} AND {is_memory}", [*values, *limits]


class SearchReader:
    """Use it through `brain.search.corpus.Corpus`, which keeps hidden notes out of the reads that ignore the grant."""

    def __init__(self, connection: Connection, grant: Grant) -> None:
        self._connection = connection
        self._grant = grant

    # These heed the grant.

    def chosen(self, where: Where) -> list[int]:
        """The ids of these notes' chunks."""
        return self._chunk_ids(*searchable(where, self._grant))

    def written_within(self, periods: Sequence[tuple[str, str]]) -> list[int]:
        """The chunks of notes that were made or edited between a first and a last day."""
        clause, values = searchable(EVERYTHING, self._grant)
        tests = " OR ".join([WRITTEN_WITHIN] * len(periods))
        bounds = [day for first, last in periods for day in (first, last) * 3]
        return self._chunk_ids(f"{clause} AND ({tests})", [*values, *bounds])

    def digests(self) -> list[tuple[int, int]]:
        """Each chunk's digest, with its note's key."""
        clause, values = searchable(EVERYTHING, self._grant)
        return self._connection.execute(
            f"SELECT c.digest, c.key FROM notes n {THEN_JOIN} search_chunks c USING (key) WHERE {clause}",
            values,
        ).fetchall()

    def passing(
        self, wanted: Sequence[int], by: Literal["id", "digest"], where: Where
    ) -> list[tuple[int, int, int]]:
        """The id, digest and note's key of each of these chunks that passes the filter, in the order given."""
        clause, values = searchable(where, self._grant)
        return self._connection.execute(
            f"SELECT c.id, c.digest, c.key FROM {WANTED}"
            f" {THEN_JOIN} search_chunks c {hint(f'INDEXED BY search_chunks_by_{by}')}"
            f" ON c.{by} = wanted.value"
            f" {THEN_JOIN} notes n ON n.key = c.key WHERE {clause} ORDER BY wanted.key, c.id",
            [Listed(wanted), *values],
        ).fetchall()

    def ordered(self, ids: Iterable[int], where: Where, order: Order) -> list[tuple[int, int]]:
        """Those of these chunks that pass the filter, each with its note's key."""
        clause, values = searchable(where, self._grant)
        return self._connection.execute(
            f"SELECT c.id, c.key FROM {_CHUNKS} {THEN_JOIN} notes n USING (key) WHERE c.id {AMONG} AND {clause}"
            f" ORDER BY {ORDERS[order]}, c.id",
            [Listed(ids), *values],
        ).fetchall()

    def every(self, where: Where, order: Order) -> list[int]:
        clause, values = searchable(where, self._grant)
        found = self._connection.execute(
            f"SELECT c.id FROM notes n {THEN_JOIN} search_chunks c USING (key) WHERE {clause}"
            f" ORDER BY {ORDERS[order]}, c.id",
            values,
        )
        return [chunk_id for (chunk_id,) in found]

    # These read the whole index, hidden notes included.

    def size(self) -> int:
        return int(self._connection.execute("SELECT count(*) FROM search_chunks").fetchone()[0])

    def holding(self, *groups: Iterable[str]) -> list[int]:
        """The chunks that hold, of each group, any of its runs of tokens."""
        return tables.WORDS.holding(self._connection, groups)

    def count(self, phrases: Iterable[str]) -> int:
        source, words = tables.WORDS.matching(self._connection, [phrases], "wholly")
        return int(self._connection.execute(f"SELECT count(*) FROM {source}", words).fetchone()[0])

    def some_holding(self, phrases: Iterable[str], most: int) -> list[list[int]]:
        return tables.WORDS.some_holding(self._connection, phrases, most)

    def stems_from(self, prefix: str) -> list[str]:
        return tables.WORDS.terms(self._connection, prefix)

    # These take ids and keys that the caller has been allowed to see.

    def chunk_rows(self, ids: Collection[int]) -> list[tables.ChunkRow]:
        return tables.chunk_rows(self._connection, ids)

    def digests_of(self, ids: Collection[int]) -> list[int]:
        return self._ids(
            f"SELECT {GATHER}(digest) FROM (SELECT digest FROM {_CHUNKS} WHERE id {AMONG} ORDER BY id) found",
            [Listed(ids)],
        )

    def records_among(self, ids: Collection[int]) -> int:
        query = f"SELECT count(*) FROM {_CHUNKS} {THEN_JOIN} notes n USING (key) WHERE c.id {AMONG} AND n.is_record = 1"
        return int(self._connection.execute(query, [Listed(ids)]).fetchone()[0])

    def entries(self, keys: Collection[int]) -> dict[int, Entry]:
        found = self._connection.execute(
            f"SELECT key, {', '.join(Entry._fields)} FROM notes WHERE key {AMONG} ORDER BY key",
            (Listed(keys),),
        )
        return {row[0]: Entry._make(row[1:]) for row in found}

    def span_rows(self, ids: Collection[str]) -> dict[str, list[spans.SpanRow]]:
        return spans.of_notes(self._connection, ids)

    def stored_content(self, note_id: str) -> str | None:
        """The text in which the spans lie, with its hidden parts. It must not reach the caller."""
        note = rows.load(self._connection, note_id)
        return note.content if note else None

    def _chunk_ids(self, clause: str, values: Sequence[object]) -> list[int]:
        return self._ids(
            f"SELECT {GATHER}(c.id) FROM notes n {THEN_JOIN} search_chunks c USING (key) WHERE {clause}",
            values,
        )

    def _ids(self, statement: str, values: Sequence[object]) -> list[int]:
        return gathered(self._connection.execute(statement, values).fetchone()[0])
