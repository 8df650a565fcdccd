"""Embeddings in PostgreSQL, in a schema beside the brain's: saving them never takes the brain's lock.

The database also ranks them, so a replica holds none in memory. No column has a type of pgvector's, which may
therefore come and go at any time.
"""

import copy
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from brain.db.sql import GATHER, LIMIT, Connection, Listed, Values, gathered
from brain.errors import Unavailable

if TYPE_CHECKING:
    from brain.db.postgres import Schema
    from brain.store.search.vector_file import Table

STEPS = [
    [
        """CREATE TABLE vectors (
            source TEXT, model TEXT, digest INTEGER, bytes BLOB NOT NULL, PRIMARY KEY (source, model, digest)
        )""",
        # Of each number of one passage. Every search reads them all, so they lie apart from the long rows.
        "CREATE TABLE signs (source TEXT NOT NULL, model TEXT NOT NULL, digest INTEGER NOT NULL, bits varbit NOT NULL)",
        "CREATE TABLE writes AS SELECT CAST(0 AS INTEGER) AS count",
    ]
]
_OURS = "source = ? AND model = ?"
_SAVE = (
    "WITH added AS (INSERT INTO vectors VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING source, model, digest)"
    " INSERT INTO signs SELECT *, unnest(CAST(? AS varbit[])) FROM added"
)
# From version 0.7, in whichever schema it was put.
_PGVECTOR = (
    "SELECT CAST(CAST(p.oid AS regproc) AS text) FROM pg_proc p JOIN pg_extension ON extnamespace = pronamespace"
    " WHERE extname = 'vector' AND proname = 'hamming_distance' AND has_schema_privilege(pronamespace, 'USAGE')"
)
_DEPTHS = (1000, 16_000, -1)  # passages. The first is enough unless a filter passes few
_SIGNS = bytes(ord("1" if 0 < byte < 128 else "0") for byte in range(256))


class VectorTables:
    """As `VectorFile`. `width` is the bytes of one passage."""

    poll_seconds = 2.0  # each replica asks, for each brain that it has open

    def __init__(self, schema: "Schema", model: str, width: int) -> None:
        self._schema, self._model, self._width, self._table = schema, model, width, "vectors"
        self._own = [0]  # writes, shared with the copies that `at` makes
        schema.migrate()

    def at(self, table: "Table") -> Self:
        other = copy.copy(self)
        other._table = table
        return other

    def is_replaced(self) -> bool:
        return False

    def outside_changes(self) -> int:
        return int(self._read("SELECT count FROM writes")[0][0]) - self._own[0]

    def digests(self) -> set[int]:
        query = f"SELECT {GATHER}(digest) FROM vectors WHERE {_OURS}"
        return set(gathered(self._read(query, (self._table, self._model))[0][0]))

    def rows(self, digests: Collection[int]) -> list[tuple[int, bytes]]:
        # One look-up for each, whatever the statistics say of a table that fills in the background.
        query = (
            f"SELECT wanted, (SELECT bytes FROM vectors WHERE {_OURS} AND digest = wanted)"
            " FROM unnest(CAST(? AS bigint[])) wanted"
        )
        return [row for row in self._read(query, (self._table, self._model, Listed(set(digests)))) if row[1]]

    def nearest(self, query: bytes) -> Iterator[int]:
        """Every digest, by the fewest signs that differ from the query's in any one passage.

        An approximate index would end after its first few, and those might all be hidden from the caller.
        """
        signs, given = query.translate(_SIGNS).decode(), set[int]()
        for depth in _DEPTHS:
            with self._schema.reading() as connection:
                chosen = (
                    f"SELECT digest FROM signs WHERE {_OURS} ORDER BY {_distance(connection)}, digest {LIMIT}"
                )
                found = connection.execute(
                    f"SELECT ARRAY({chosen})", (self._table, self._model, signs, depth)
                )
                digests = gathered(found.fetchone()[0])
            yield from (digest for digest in dict.fromkeys(digests) if digest not in given)
            if len(digests) != depth:
                return
            given.update(digests)

    def save(self, rows: Mapping[int, bytes]) -> None:
        def signs(data: bytes) -> Listed:
            text = data.translate(_SIGNS).decode()
            return Listed(text[at : at + self._width] for at in range(0, len(text), self._width))

        self._write(_SAVE, *((self._table, self._model, *row, signs(row[1])) for row in rows.items()))

    def keep_only(self, digests: Collection[int]) -> None:
        # NOT IN is hashed, where `!= ALL` would read the whole list for each row.
        self._delete("digest NOT IN (SELECT unnest(CAST(:kept AS bigint[])))", kept=Listed(digests))

    def forget_other_models(self) -> None:
        """While replicas have different models, both are kept, and each replica that starts removes the other's."""
        self._delete("model != :model", model=self._model)

    def compact(self) -> None:
        if not self._schema.compact():
            raise Unavailable("busy", "Another program is reading the embeddings.", "Wait for it to end.")

    def close(self) -> None:
        """The connections are the server's."""

    def _delete(self, test: str, **values: object) -> None:
        rows = f"WHERE source = :source AND {test}"
        statement = f"WITH gone AS (DELETE FROM signs {rows}) DELETE FROM vectors {rows}"
        self._write(statement, {"source": self._table, **values})

    def _read(self, query: str, values: Values = ()) -> list[Any]:
        with self._schema.reading() as connection:
            return connection.execute(query, values).fetchall()

    def _write(self, statement: str, *rows: Values) -> None:
        with self._schema.writing() as connection:
            connection.executemany(statement, rows)
            connection.execute("UPDATE writes SET count = count + 1")
        self._own[0] += 1


def _distance(connection: Connection) -> str:
    """Both give the same number."""
    function = connection.execute(_PGVECTOR).fetchone()
    return f"{function[0]}(bits, CAST(? AS varbit))" if function else "bit_count(bits # CAST(? AS varbit))"
