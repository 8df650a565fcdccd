"""The same brains in SQLite and in PostgreSQL, at two sizes. The larger holds ten copies of each note of the smaller.

Rows are copied, those of the indexes too, which is far quicker than `remember`.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC
from itertools import islice
from pathlib import Path

from benchmarks import corpus, postgres, servers
from brain.caller import FIRST
from brain.clock import Clock
from brain.db.postgres import Server
from brain.db.sql import Connection
from brain.home import DATABASE_NAME, Home
from brain.search.chunks import Chunk
from brain.store import copying
from brain.store.database import SqliteDatabase
from brain.store.postgres import PostgresDatabase
from brain.store.search import tables

COPIES = 10
_NOTES = "(SELECT {} FROM notes WHERE kind = 'information' AND key < {step})"
# By table: which rows are copied, and each copy's own values.
_KEYED = (f"key IN {_NOTES.replace('{}', 'key')}", {"key": "key + {shift}"})
_MULTIPLIED = {
    "notes": (_KEYED[0], {**_KEYED[1], "id": "id || '{copy}'"}),
    **dict.fromkeys(("bodies", "parents", "labels", "search_notes", "note_names"), _KEYED),
    "search_chunks": (_KEYED[0], {**_KEYED[1], "id": "id + {shift}"}),
    "versions": (
        f"note_id IN {_NOTES.replace('{}', 'id')}",
        {"id": "id + {shift}", "note_id": "note_id || '{copy}'"},
    ),
}
_WORD_INDEXES = "SELECT indexname, indexdef FROM pg_indexes WHERE indexname LIKE 'search_text_lexemes%'"


def name_of(notes: int) -> str:
    """Of its folder, and of its database."""
    return f"bench_{notes}"


def in_sqlite(kept: Path, notes: int) -> None:
    small, large, draft = kept / name_of(notes), kept / name_of(COPIES * notes), kept / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    if not small.exists():
        servers.fill(draft, islice(corpus.Zipf().notes(), notes))
        draft.rename(small)
    if not large.exists():
        shutil.copytree(small, draft)
        with closing(SqliteDatabase(draft / DATABASE_NAME)) as database, database.writing() as connection:
            tokens, step = dict(_tokens(connection)), _multiply(connection)
            copies = connection.execute("SELECT id FROM search_chunks WHERE id > ? ORDER BY id", [step])
            tables.WORDS.add_all(connection, ((each, tokens[each % step]) for (each,) in copies.fetchall()))
        draft.rename(large)


def in_postgres(kept: Path, notes: int) -> None:
    """After `in_sqlite`."""
    small, large = name_of(notes), name_of(COPIES * notes)
    if not postgres.exists(small):
        with (
            closing(SqliteDatabase(kept / small / DATABASE_NAME)) as file,
            file.reading() as source,
            _loading(small, kept, "template1") as target,
        ):
            derived = (source.tables() & target.tables()) - {*copying.BRAIN.tables}
            target.execute(f"TRUNCATE {', '.join(target.tables() - {'schema_version'})}")
            for table in (
                *copying.BRAIN.tables,
                *(each for each in derived if not each.endswith(("_text", "_terms"))),
            ):
                if rows := source.execute(f"SELECT * FROM {table}").fetchall():
                    target.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
            tables.WORDS.add_all(target, _tokens(source))
    if not postgres.exists(large):
        with _loading(large, kept, small) as target:
            step = _multiply(target)
            target.execute(
                "INSERT INTO search_text SELECT id, lexemes, tokens FROM search_chunks"
                f" JOIN search_text ON rowid = mod(id, {step}) WHERE id > {step} ORDER BY id"
            )


@contextmanager
def _loading(name: str, kept: Path, template: str) -> Iterator[Connection]:
    """The word index is built once at the end, and the database is left as autovacuum would leave it."""
    with postgres.database(template, keep_as=name) as url, closing(Server(url)) as server:
        database = PostgresDatabase(server, FIRST, kept / DATABASE_NAME)
        Home(kept, Clock(UTC), database=database).close()
        with database.writing() as connection:
            indexes = dict(connection.execute(_WORD_INDEXES))
            connection.execute(f"DROP INDEX {', '.join(indexes)}")
            connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield connection
            for definition in indexes.values():
                connection.execute(definition)
            connection.after_loading()
        postgres.run("VACUUM", url)


def _tokens(connection: Connection) -> Iterator[tuple[int, str]]:
    for row in connection.execute("SELECT id, key, digest, body FROM search_chunks ORDER BY id"):
        yield row[0], Chunk.from_row(row).tokens()


def _multiply(connection: Connection) -> int:
    """Returns how far apart the keys of a note's copies are."""
    step: int = connection.execute(
        "SELECT max(id) + 1 FROM (SELECT id FROM versions UNION SELECT id FROM search_chunks) ids"
    ).fetchone()[0]
    listing = {
        "sqlite": "SELECT name FROM pragma_table_info(?)",
        "postgres": "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0 ORDER BY attnum",
    }[connection.dialect]
    for table, (chosen, own) in _MULTIPLIED.items():
        columns = ", ".join(own.get(name, name) for (name,) in connection.execute(listing, [table]))
        for copy in range(1, COPIES):
            statement = f"INSERT INTO {table} SELECT {columns} FROM {table} WHERE {chosen}"
            connection.execute(statement.format(step=step, shift=copy * step, copy=copy))
    return step
