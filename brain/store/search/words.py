"""An index of our tokens: FTS5 in SQLite, and tsvector with GIN in PostgreSQL. Both find the same rows."""

import hashlib
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from brain.db.sql import GATHER, Connection, Listed, either, gathered
from brain.store.where import Condition

Groups = Iterable[Iterable[str]]  # a row must hold one run of tokens from each
Reading = Literal["wholly", "partly", "sample first"]

_TOKENIZE = "tokenize=\"ascii tokenchars '#+.'\""
_TOKEN = re.compile(rb"[a-z0-9#+.\x80-\xff]+")  # as that tokenizer has it
_LONGEST_LEXEME = 2000  # bytes
_SAMPLE = "rowid % 16 = 0"
_LAST = "\U0010ffff"


class WordIndex(NamedTuple):
    """The table `<name>_text` has a `rowid` in both databases, and `<name>_terms` lists its tokens.

    A tsvector keeps only 256 positions of a token and none past 16,383, so ours has none: it finds the rows with
    all of a run's tokens, and the row's text tells whether they are in a run.
    """

    name: str
    keeps_text: bool = False  # in SQLite, which otherwise needs a row's tokens again to delete it
    lists_terms: bool = True
    is_sampled: bool = (
        False  # in PostgreSQL, for `some_holding`: GIN lists all of a word's rows before it gives one
    )

    @property
    def table(self) -> str:
        return f"{self.name}_text"

    @property
    def tables(self) -> dict[str, str]:
        """For `derived.recreate`."""
        text, terms, content = self.table, f"{self.name}_terms", "" if self.keeps_text else "content='', "
        # Each of a search's dozens of look-ups would read a list of pending rows.
        index = f"CREATE INDEX ON {text} USING gin (lexemes) WITH (fastupdate = off)"
        tables = {
            text: either(
                f"VIRTUAL TABLE {text} USING fts5(tokens, {content}{_TOKENIZE})",
                f"TABLE {text} (rowid bigint PRIMARY KEY, lexemes tsvector NOT NULL, tokens TEXT NOT NULL)"
                # A search visits each row that it finds for its id alone, so long values are kept out of line.
                " WITH (toast_tuple_target = 128);"
                f" ALTER TABLE {text} ALTER lexemes SET STATISTICS 0, ALTER tokens SET STATISTICS 0; {index};"
                + f"{index} WHERE {_SAMPLE}"
                * self.is_sampled,
            ),
            terms: either(
                f"VIRTUAL TABLE {terms} USING fts5vocab({text}, row)",
                f"TABLE {terms} (term TEXT PRIMARY KEY)",
            ),
        }
        return tables if self.lists_terms else {text: tables[text]}

    def add(self, connection: Connection, row: int, tokens: str) -> None:
        connection.execute(self._insertion(connection), {"row": row, "text": _stored(connection, tokens)})

    def add_all(self, connection: Connection, rows: Iterable[tuple[int, str]]) -> None:
        values = ({"row": row, "text": _stored(connection, tokens)} for row, tokens in rows)
        connection.executemany(self._insertion(connection), values)

    def _insertion(self, connection: Connection) -> str:
        if connection.dialect == "sqlite":
            return f"INSERT INTO {self.table} (rowid, tokens) VALUES (:row, :text)"
        lexemes = "array_to_tsvector(string_to_array(btrim(:text), ' '))"
        statement = f"INSERT INTO {self.table} VALUES (:row, {lexemes}, :text)"
        if not self.lists_terms:
            return statement
        return (
            f"WITH added AS ({statement} RETURNING lexemes) INSERT INTO {self.name}_terms"
            " SELECT unnest(tsvector_to_array(lexemes)) FROM added ON CONFLICT DO NOTHING"
        )

    def put(self, connection: Connection, row: int, tokens: str) -> None:
        """Adds or replaces a row of an index that keeps its text."""
        old = connection.execute(f"SELECT tokens FROM {self.table} WHERE rowid = ?", (row,)).fetchone()
        if old != (_stored(connection, tokens),):
            if old:
                connection.execute(f"DELETE FROM {self.table} WHERE rowid = ?", (row,))
            self.add(connection, row, tokens)

    def remove(self, connection: Connection, rows: Iterable[tuple[int, str]]) -> None:
        """Each with exactly the tokens that it was added with. A plain DELETE serves an index that keeps its text."""
        table = self.table
        if connection.dialect == "sqlite":
            connection.executemany(
                f"INSERT INTO {table} ({table}, rowid, tokens) VALUES ('delete', ?, ?)", rows
            )
        else:
            connection.execute(f"DELETE FROM {table} WHERE rowid = ANY(?)", [Listed(row for row, _ in rows)])

    def matching(self, connection: Connection, groups: Groups, read: Reading = "partly") -> Condition:
        """A table `t` of the `rowid`s that match, for a FROM clause. Ordering by them costs SQLite nothing."""
        if connection.dialect == "sqlite":
            quoted = (('"' + phrase.replace('"', '""') + '"' for phrase in group) for group in groups)
            return f"{self.table}(?) t", [" AND ".join(f"({' OR '.join(group)})" for group in quoted)]
        runs = [[run for run in map(_lexemes, group) if run] for group in groups]
        query = " & ".join(
            "(" + " | ".join(" & ".join(f"'{token}'" for token in run) for run in group) + ")"
            for group in runs
        )
        patterns = [
            Listed(f"% {' '.join(run)} %" for run in group) for group in runs if any(run[1:] for run in group)
        ]
        test = f"lexemes @@ CAST(? AS tsquery){' AND tokens LIKE ANY(?)' * len(patterns)}"
        found, values = (
            f"SELECT rowid FROM {self.table} WHERE {test}",
            [query if all(runs) else None, *patterns],
        )
        if read == "wholly":
            return f"({found}) t", [*values]
        if read == "sample first" and self.is_sampled:
            found, values = f"{found} AND {_SAMPLE} UNION ALL {found} AND NOT {_SAMPLE}", values * 2
        # Planned for all its rows, though read only as far as needed: else a LIMIT tempts the planner into a scan.
        return f"(WITH found AS MATERIALIZED ({found}) TABLE found) t", [*values]

    def holding(self, connection: Connection, groups: Groups) -> list[int]:
        """The rows that match, in order."""
        return self._rows(connection, [self.matching(connection, groups, "wholly")])[0]

    def some_holding(self, connection: Connection, phrases: Iterable[str], most: int) -> list[list[int]]:
        """For each of a few phrases, its rows. Of more than `most`, the databases choose different ones."""
        found = (self.matching(connection, [[phrase]], "sample first") for phrase in phrases)
        sources = [(f"(SELECT rowid FROM {source} LIMIT ?) t", [*values, most]) for source, values in found]
        return self._rows(connection, sources)

    def terms(self, connection: Connection, prefix: str) -> list[str]:
        """The tokens that start so, in order. PostgreSQL's may be of deleted rows, until `purge`."""
        query = (
            f"SELECT term FROM {self.name}_terms WHERE term >= ? AND term < ?{either('', ' ORDER BY term')}"
        )
        # SQLite reads all the occurrences of a token that it lists, and the prefix itself is often a common word.
        is_apart = connection.dialect == "sqlite"
        itself = [prefix] if is_apart and self.some_holding(connection, [prefix], 1)[0] else []
        return itself + [
            term for (term,) in connection.execute(query, (prefix + "!" * is_apart, prefix + _LAST))
        ]

    def _rows(self, connection: Connection, sources: list[Condition]) -> list[list[int]]:
        query = "SELECT " + ", ".join(f"(SELECT {GATHER}(rowid) FROM {source})" for source, _ in sources)
        cells = connection.execute(query, [value for _, values in sources for value in values]).fetchone()
        return [
            gathered(cell) if connection.dialect == "sqlite" else sorted(gathered(cell)) for cell in cells
        ]


def purge(connection: Connection) -> None:
    """In PostgreSQL. Counting a token's rows at every write would rewrite a hundred rows, so its lists only grow."""
    tables = connection.tables()
    for name in sorted(each.removesuffix("_terms") for each in tables if each.endswith("_terms")):
        connection.execute(
            f"DELETE FROM {name}_terms WHERE term IN (SELECT term FROM {name}_terms"
            f' EXCEPT SELECT unnest(tsvector_to_array(lexemes)) COLLATE "C" FROM {name}_text)'
        )


def _stored(connection: Connection, tokens: str) -> str:
    return tokens if connection.dialect == "sqlite" else f" {' '.join(_lexemes(tokens))} "


def _lexemes(tokens: str) -> list[str]:
    """None has a character that means anything to tsquery between quotes, or to LIKE."""
    return [
        each.decode() if len(each) <= _LONGEST_LEXEME else hashlib.sha256(each).hexdigest()
        for each in _TOKEN.findall(tokens.encode().lower())
    ]
