"""What a store asks of a database, and the few pieces of SQL that SQLite and PostgreSQL spell differently.

A statement is written once, with `?` or `:name` for its values. Truth is stored as 1 or 0 and compared as such, and
rows have an order only if the statement gives one.
"""

import json
import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from enum import IntEnum
from functools import cache
from typing import Any, Literal, Protocol

from brain.errors import Unavailable
from brain.precedence import urgent

Dialect = Literal["sqlite", "postgres"]
Values = Sequence[Any] | Mapping[str, Any]

LOCK_PATIENCE_SECONDS = 120.0
_EITHER = re.compile("\x01(.*?)\x02(.*?)\x03", re.DOTALL)


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...


class Connection(Protocol):
    """One transaction. Outside a store, only a handle to pass back to it."""

    dialect: Dialect
    generation: int  # differs once any process has reshaped the tables, where the database can tell

    @property
    def total_changes(self) -> int:
        """Rises with every row that is written."""

    def execute(self, statement: str, values: Values = (), /) -> Rows: ...

    def executemany(self, statement: str, rows: Iterable[Values], /) -> object: ...

    def stream(self, statement: str, values: Values = (), *, batch: int = 200) -> Iterator[Any]:
        """For more rows than memory should hold, all of which PostgreSQL's `execute` would fetch at once."""

    def insert(self, statement: str, values: Values, key: str = "id") -> int:
        """The key that the new row was given. RETURNING would make FTS5 write out its buffer at each row."""

    def define(self, statement: str) -> None:
        """Makes, alters or drops a table or an index. Column types are written as SQLite's, in capitals."""

    def reshape(self) -> None:
        """Before derived data is rebuilt in another format. `define` does it too."""

    def after_loading(self) -> None:
        """Once tables were filled in bulk, perhaps with keys of the caller's own."""

    def used_bytes(self) -> int:
        """SQLite leaves out its free pages. PostgreSQL counts the room that deleted rows have left."""

    def tables(self) -> set[str]: ...

    def rollback(self) -> None: ...


class Database(Protocol):
    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent snapshot, which waits for no ordinary write."""

    def writing(self) -> AbstractContextManager[Connection]:
        """The only writer, in any process. Durable when the block ends; any exception in it undoes everything."""

    def size(self) -> int:
        """In bytes."""

    def close(self) -> None: ...


class Fence(IntEnum):
    """What a move adds to a store's format number. Every release checks that before it writes, so all stay out."""

    NONE = 0
    LEAVING = 1_000_000
    LEFT = 2_000_000
    ARRIVING = 3_000_000

    @classmethod
    def of(cls, number: int) -> "Fence":
        return max((each for each in cls if each <= number), default=cls.NONE)


def refuse_fenced(number: int) -> None:
    if number >= Fence.ARRIVING:
        raise Unavailable(
            "moved",
            "`brainllm migrate` has not finished filling this database. Nothing was changed.",
            "Wait for it. If it was stopped, run it again.",
        )
    if number >= Fence.LEAVING:
        raise Unavailable(
            "moved",
            "`brainllm migrate` has moved this data elsewhere, or is moving it. Nothing was changed.",
            "The server's owner must set or unset BRAINLLM_DATABASE_URL to follow it, and restart. If the move was"
            " stopped, run it again. `brainllm migrate --reopen` goes back to this data as it was left.",
        )


class Listed(list[Any]):
    """Strings or integers, as the one value of `AMONG`, `NOT_AMONG` or `WANTED`."""

    def __conform__(self, _protocol: object) -> str:
        return json.dumps(self)  # how sqlite3 asks an object for its value


def listed(values: Iterable[object] | None) -> Listed | None:
    return None if values is None else Listed(values)


def either(sqlite: str, postgres: str) -> str:
    """Both spellings, of which a connection runs its own. They hold the same placeholders, and do not nest."""
    return f"\x01{sqlite}\x02{postgres}\x03"


def spelled(statement: str, dialect: Dialect) -> str:
    return _EITHER.sub(r"\1" if dialect == "sqlite" else r"\2", statement)


def hint(words: str) -> str:
    """For SQLite's planner, which has no statistics to go by."""
    return either(words, "")


AMONG = either("IN (SELECT value FROM json_each(?))", "= ANY(?)")
NOT_AMONG = either("NOT IN (SELECT value FROM json_each(?))", "!= ALL(?)")
# A list of integers as a table: `wanted.value`, and `wanted.key`, which rises.
WANTED = either("json_each(?) wanted", "unnest(CAST(? AS bigint[])) WITH ORDINALITY wanted (value, key)")
AS_WANTED = either("", "ORDER BY wanted.key")  # which `WANTED THEN_JOIN` gives SQLite with no sorting
THEN_JOIN = f"{hint('CROSS ')}JOIN"  # the left side is the outer loop
UNINDEXED = hint("+")  # before a column
LIMIT = either("LIMIT ?", "LIMIT nullif(greatest(?, -1), -1)")  # none, if it is negative
DIFFERS_FROM = either("IS NOT", "IS DISTINCT FROM")
GREATEST = either("max", "greatest")  # of values that are not NULL
POSITION = either("instr", "strpos")  # in a text, of a part: from 1, or 0
GATHER = either("json_group_array", "array_agg")  # for `gathered`: far quicker to fetch than a row for each


def gathered(cell: str | list[Any] | None) -> list[Any]:
    return json.loads(cell) if isinstance(cell, str) else list(cell or ())


@cache
def upsert(table: str, key: str, others: str) -> str:
    """Inserts a row, or replaces the one with its key. Both are lists of columns, in the order of the values."""
    marks = ", ".join("?" for _ in f"{key},{others}".split(","))
    changes = ", ".join(f"{name} = excluded.{name}" for name in others.split(", "))
    return (
        f"INSERT INTO {table} ({key}, {others}) VALUES ({marks}) ON CONFLICT ({key}) DO UPDATE SET {changes}"
    )


def substring(text: str) -> str:
    """Of a text with no NUL. Takes a start from 1, and a length. PostgreSQL stores U+FFFF as five characters."""
    one, five = "chr(65535)", "chr(65535) || 'ffff'"
    part = f"substr(replace({text}, {five}, {one}), CAST(? AS INTEGER), CAST(? AS INTEGER))"
    return either(f"substr({text}, ?, ?)", f"replace({part}, {one}, {five})")


def lacking(these: str, others: str) -> str:
    """How many different values of one query another lacks. PostgreSQL's NOT IN is quadratic on a large table."""
    return f"(SELECT count(*) FROM ({these} EXCEPT {others}) lacking)"


def caseless(text: str) -> str:
    """To sort by, blind to the case of ASCII letters."""
    return f"{either('', 'lower')}({text}){either(' COLLATE NOCASE', '')}"


def looks_like_day(text: str) -> str:
    return either(
        f"date({text}) = {text}", f"{text} ~ '^[0-9]{{4}}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])$'"
    )


class FairLock:
    """A lock that is handed on in arrival order, which `threading.Lock` does not promise."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._turns: deque[threading.Event] = deque()

    @contextmanager
    def held(self) -> Iterator[None]:
        turn = threading.Event()
        with self._guard:
            self._turns.append(turn)
            self._turns[0].set()
        try:
            if not turn.is_set():
                with urgent(False):
                    turn.wait()
            yield
        finally:
            with self._guard:
                self._turns.remove(turn)
                if self._turns:
                    self._turns[0].set()
