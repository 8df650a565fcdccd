"""Reading the change log: who changed which note, when, and with what tool."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from brain.caller import Caller
from brain.db.sql import AMONG, LIMIT, NOT_AMONG, UNINDEXED, Connection, listed
from brain.store import versions
from brain.store.access import visibility
from brain.store.notes import Note
from brain.store.where import Condition

_SPLIT_TOOL = "split"  # as stored logs name it


class Revision(NamedTuple):
    """One note's part in one change. Its state before is version - 1."""

    change_id: int
    at: int
    day: str
    client_id: str
    client: str
    tool: str
    request_id: str | None
    note_id: str
    version: int
    action: Literal["created", "updated", "deleted"]
    edited: bool  # false when only labels, relations, parents or attachments changed
    title: str
    kind: str | None
    size: int
    domain: str | None  # by its present slug
    private: bool
    confined: bool  # its author was limited to some domains

    @property
    def is_split(self) -> bool:
        return self.tool == _SPLIT_TOOL


class ImportStep(NamedTuple):
    """An import of conversations, or an undo that took one back or brought it back."""

    change_id: int
    at: int
    client: str
    tool: str
    import_id: int
    removes: bool
    title: str
    conversations: int
    messages: int


Brief = tuple[str, str, str, str | None]  # a revision's note id, action, title and kind


@dataclass(frozen=True, kw_only=True)
class During:
    """A choice of revisions. Every field that is set must hold."""

    note_id: str | None = None
    note_ids: Collection[str] | None = None
    change_id: int | None = None
    after_change: int | None = None
    through_change: int | None = None
    client_id: str | None = None
    client: str | None = None  # an id or a name
    version: int | None = None
    without_client_id: str | None = None
    since: int | None = None
    until: int | None = None
    day: str | None = None
    action: str | None = None
    title: str | None = None
    edited: bool | None = None
    private: bool | None = None  # as the note was at that version
    without_kinds: Collection[str] | None = None


class ChangeLog:
    def __init__(self, connection: Connection, caller: Caller) -> None:
        self._connection = connection
        self._caller = caller

    def seen_by(self, caller: Caller) -> "ChangeLog":
        return ChangeLog(self._connection, caller)

    def revisions(
        self, during: During, *, newest_first: bool = True, limit: int = -1, offset: int = 0
    ) -> list[Revision]:
        source, values = self._source(during)
        direction = "DESC" if newest_first else "ASC"
        order = f"v.version {direction}" if during.note_id else f"c.id {direction}, v.id {direction}"
        found = self._connection.execute(
            "SELECT c.id, c.at, c.day, c.client_id, c.client, c.tool, c.request_id, v.note_id, v.version,"
            " v.action, v.edited, v.title, v.kind, v.size, v.domain, v.private, c.confined"
            f" {source} ORDER BY {order} {LIMIT} OFFSET ?",
            [*values, limit, offset],
        )
        return list(map(Revision._make, found))

    def import_steps(self, during: During) -> list[ImportStep]:
        """Newest first. Only the fields of `during` that are about changes count. An import spans domains."""
        if self._caller.grant.limited or during.note_id:
            return []
        clauses, values = _chosen(_change_tests(during, "c.id"))
        found = self._connection.execute(
            "WITH RECURSIVE steps (change_id, import_id, removes) AS (SELECT change_id, id, 0 FROM imports"
            " UNION SELECT undone_by, import_id, 1 - removes FROM steps JOIN undos USING (change_id))"
            " SELECT c.id, c.at, c.client, c.tool, i.id, removes, i.title, i.conversations, i.messages FROM steps"
            " JOIN changes c ON c.id = steps.change_id JOIN imports i ON i.id = import_id"
            f" WHERE {' AND '.join(['i.messages > 0', *clauses])} ORDER BY c.id DESC, i.id DESC",
            values,
        )
        return list(map(ImportStep._make, found))

    def brief(self, during: During) -> list[Brief]:
        """Oldest first. For thousands of revisions it is several times quicker than `revisions`."""
        source, values = self._source(during)
        found = self._connection.execute(
            f"SELECT v.note_id, v.action, v.title, v.kind {source} ORDER BY c.id, v.id", values
        )
        return found.fetchall()

    def days(self, during: During) -> dict[str, int]:
        """The days that have such revisions, in order, each with its first change."""
        source, values = self._source(during)
        return dict(
            self._connection.execute(
                f"SELECT c.day, min(c.id) {source} GROUP BY {UNINDEXED}c.day ORDER BY 1", values
            )
        )

    def change_ids(self, during: During) -> set[int]:
        """Of the changes that have such revisions."""
        source, values = self._source(during)
        return {each for (each,) in self._connection.execute(f"SELECT DISTINCT c.id {source}", values)}

    def count(self, during: During) -> int:
        source, values = self._source(during)
        return int(self._connection.execute(f"SELECT count(*) {source}", values).fetchone()[0])

    def clients(self) -> dict[str, str]:
        """The latest name of everyone who has changed anything, by id, the most recent first. For the owner."""
        found = self._connection.execute(
            "SELECT client_id, client FROM changes"
            " WHERE id IN (SELECT max(id) FROM changes GROUP BY client_id) ORDER BY id DESC"
        )
        return dict(found)

    def split_that_made(self, note_id: str) -> int | None:
        """The change in which this note was split off from another, if it was."""
        made = self.revisions(During(note_id=note_id, version=1, action="created"))
        return made[0].change_id if made and made[0].tool == _SPLIT_TOOL else None

    def last_change(self) -> int:
        return self._connection.execute("SELECT max(id) FROM changes").fetchone()[0] or 0

    def last_change_before(self, day: str) -> int:
        return (
            self._connection.execute("SELECT max(id) FROM changes WHERE day < ?", (day,)).fetchone()[0] or 0
        )

    def undone_by(self, change_id: int) -> int | None:
        """The undo that took a change back, unless that was undone in turn."""
        undos = self._connection.execute(
            "WITH RECURSIVE chain (id) AS (SELECT ? UNION SELECT undone_by FROM undos JOIN chain ON change_id = id)"
            " SELECT change_id, undone_by FROM undos WHERE change_id IN (SELECT id FROM chain)"
            " ORDER BY undone_by DESC, change_id DESC",
            (change_id,),
        )
        undone: dict[int, int] = {}
        for change, undo in undos:
            if undo not in undone:
                undone.setdefault(change, undo)
        return undone.get(change_id)

    def targets(self, change_id: int) -> list[int]:
        """The changes that this one undid."""
        found = self._connection.execute(
            "SELECT change_id FROM undos WHERE undone_by = ? ORDER BY 1", (change_id,)
        )
        return [each for (each,) in found]

    def may_name(self, note_id: str, text: str) -> bool:
        return visibility.may_name(self._connection, self._caller.grant, note_id, text)

    def has_held(self, note: Note) -> bool:
        """Whether some version of the note had this content. For the system."""
        return versions.has_held(self._connection, note)

    def note_at(self, note_id: str, version: int) -> Note | None:
        """A note as it stood at a version. For a deletion, as it stood when it was deleted."""
        if not self.revisions(During(note_id=note_id, version=version), limit=1):
            return None
        note = versions.load(self._connection, note_id, version)
        return note and visibility.shown(self._connection, self._caller, note)

    def note_ids(self) -> list[str]:
        """Of every note that has a version, deleted ones too, oldest first."""
        source, values = self._source(During())
        found = self._connection.execute(f"SELECT v.note_id {source} GROUP BY 1 ORDER BY min(v.id)", values)
        return [note_id for (note_id,) in found]

    def every_version(self, note_id: str) -> Iterator[Note]:
        """Oldest first. Far quicker than `note_at` for each."""
        if not self._caller.grant.limited:
            yield from versions.every(self._connection, note_id)
            return
        seen = {each.version for each in self.revisions(During(note_id=note_id))}
        for note in versions.every(self._connection, note_id):
            if note.version in seen:
                yield visibility.shown(self._connection, self._caller, note)

    def _source(self, during: During) -> Condition:
        clauses, values = _chosen(
            [
                ("v.note_id = ?", during.note_id),
                (f"v.note_id {AMONG}", listed(during.note_ids)),
                *_change_tests(during, "v.change_id"),
                ("v.title = ?", during.title),
                ("v.version = ?", during.version),
                ("v.action = ?", during.action),
                ("v.edited = ?", during.edited),
                ("v.private = ?", during.private),
                (f"coalesce(v.kind, '') {NOT_AMONG}", listed(during.without_kinds)),
            ]
        )
        if during.action == "deleted":  # spelled out, so that SQLite takes the partial index
            clauses.append("v.id IN (SELECT id FROM versions WHERE action = 'deleted')")
        if self._caller.grant.limited:
            # A version is shown to a client that could have seen it then, and may know of the note now.
            for clause, limits in (
                visibility.visible(self._caller.grant, "v", "note_id"),
                visibility.has_visible_past(self._caller.grant, "v.note_id"),
            ):
                clauses.append(clause)
                values += limits
        return (
            f"FROM changes c JOIN versions v ON v.change_id = c.id WHERE {' AND '.join(clauses) or 'TRUE'}",
            values,
        )


def _change_tests(during: During, change_id: str) -> list[tuple[str, object]]:
    return [
        (f"{change_id} = ?", during.change_id),
        (f"{change_id} > ?", during.after_change),
        (f"{change_id} <= ?", during.through_change),
        ("c.client_id = ?", during.client_id),
        ("? IN (c.client_id, c.client)", during.client),
        ("c.client_id != ?", during.without_client_id),
        ("c.at >= ?", during.since),
        ("c.at <= ?", during.until),
        ("c.day = ?", during.day),
    ]


def _chosen(tests: list[tuple[str, object]]) -> tuple[list[str], list[object]]:
    given = [test for test in tests if test[1] is not None]
    return [sql for sql, _ in given], [value for _, value in given]
