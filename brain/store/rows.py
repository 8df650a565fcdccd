"""Notes to rows and back, with no regard to who is asking."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from operator import eq
from typing import Any

from brain.clock import Clock, is_day
from brain.db.sql import AMONG, DIFFERS_FROM, Connection, Listed, looks_like_day, upsert
from brain.store.keys import title_key
from brain.store.notes import Attachment, Label, Note, Relation

_INDEXED = ("id", "title_key", "kind", "created", "modified_at", "has_icon")
_BATCH = 50  # notes
_NOTES = (
    "SELECT key, id, title, content, type, mime, protected, version, created_at, modified_at"
    " FROM notes JOIN bodies USING (key)"
)
# All four lists in one round trip.
_LISTS_OF_ONE, _LISTS_OF_MANY = (
    " UNION ALL ".join(
        f"SELECT key, '{table}', position, {columns} FROM {table} WHERE key {test}"
        for table, columns in {
            "attachments": "id, title, size, role, mime, digest",
            "labels": "name, value, inheritable, NULL, NULL, NULL",
            "relations": "name, target, inheritable, NULL, NULL, NULL",
            "parents": "parent, NULL, NULL, NULL, NULL, NULL",
        }.items()
    )
    for test in ("= ?", AMONG)
)
_INHERIT = f"""
UPDATE notes SET (domain, private, expires, archived) = (own.domain, own.private, own.expires, own.archived) FROM (
    WITH mine AS (SELECT name, value, position FROM labels JOIN notes USING (key) WHERE id = :id),
    above AS (
        SELECT p.domain, p.private, p.expires, position,
            CAST(p.archived = 1 AND p.id NOT IN (SELECT note_id FROM places) AS INTEGER) AS archived
        FROM notes n JOIN parents USING (key) JOIN notes p ON p.id = parents.parent WHERE n.id = :id)
    SELECT
        coalesce((SELECT domain FROM above WHERE domain IS NOT NULL ORDER BY position LIMIT 1),
            (SELECT value FROM mine WHERE name = 'domain' AND value != '' ORDER BY position LIMIT 1)) AS domain,
        CAST(EXISTS (SELECT 1 FROM above WHERE private = 1)
            OR EXISTS (SELECT 1 FROM mine WHERE name = 'private') AS INTEGER) AS private,
        (SELECT min(day) FROM (SELECT expires AS day FROM above UNION ALL
            SELECT value FROM mine WHERE name = 'expires' AND {looks_like_day("value")}) days) AS expires,
        CAST(coalesce((SELECT min(archived) FROM above), 0) = 1
            OR EXISTS (SELECT 1 FROM mine WHERE name = 'archived') AS INTEGER) AS archived
) AS own
WHERE id = :id AND (notes.domain, notes.private, notes.expires, notes.archived)
    {DIFFERS_FROM} (own.domain, own.private, own.expires, own.archived)
"""


def load(connection: Connection, note_id: str) -> Note | None:
    row = connection.execute(f"{_NOTES} WHERE id = ?", (note_id,)).fetchone()
    return row and _note(row, connection.execute(_LISTS_OF_ONE, row[:1] * 4))


def every(connection: Connection, parent: str | None = None) -> Iterator[tuple[int, Note]]:
    """Each note, or each that `parent` holds, with its key."""
    test, values = ("key IN (SELECT key FROM parents WHERE parent = ?)", [parent]) if parent else ("TRUE", [])
    keys = [key for (key,) in connection.execute(f"SELECT key FROM notes WHERE {test} ORDER BY key", values)]
    for start in range(0, len(keys), _BATCH):
        yield from _load_by(connection, "key", keys[start : start + _BATCH])


def load_all(connection: Connection, ids: Iterable[str]) -> dict[str, Note]:
    return {note.id: note for _, note in _load_by(connection, "id", ids)}


def _load_by(connection: Connection, column: str, values: Iterable[object]) -> Iterator[tuple[int, Note]]:
    found = connection.execute(f"{_NOTES} WHERE {column} {AMONG} ORDER BY key", [Listed(values)]).fetchall()
    items = defaultdict(list)
    for item in connection.execute(_LISTS_OF_MANY, [Listed(row[0] for row in found)] * 4):
        items[item[0]].append(item)
    return ((row[0], _note(row, items[row[0]])) for row in found)


def _note(row: tuple[Any, ...], items: Iterable[tuple[Any, ...]]) -> Note:
    _, note_id, title, content, note_type, mime, protected, *version_and_times = row
    parents, labels, relations, attachments = [], [], [], []
    for _, table, _, name, value, number, role, file_mime, digest in sorted(items):
        if table == "parents":
            parents.append(name)
        elif table == "labels":
            labels.append(Label(name, value, bool(number)))
        elif table == "relations":
            relations.append(Relation(name, value, bool(number)))
        else:
            attachments.append(Attachment(name, value, role, file_mime, number, digest))
    lists = tuple(labels), tuple(relations), tuple(attachments)
    return Note(
        note_id, title, content, tuple(parents), note_type, mime, *lists, bool(protected), *version_and_times
    )


def store(connection: Connection, clock: Clock, note: Note, before: Note | None) -> None:
    columns = _columns(note, clock)
    if before is None:
        marks = ", ".join(f":{name}" for name in columns)
        statement = f"INSERT INTO notes ({', '.join(columns)}, archived) VALUES ({marks}, 0)"
    else:
        # Setting a column rewrites its indexes even when the value is the same.
        indexed = connection.execute(f"SELECT {', '.join(_INDEXED)} FROM notes WHERE id = ?", (note.id,))
        same = {name for name, was in zip(_INDEXED, indexed.fetchone(), strict=True) if columns[name] == was}
        changes = ", ".join(f"{name} = :{name}" for name in columns if name not in same)
        statement = f"UPDATE notes SET {changes} WHERE id = :id"
    [(key,)] = connection.execute(f"{statement} RETURNING key", columns).fetchall()
    if before is None or before.content != note.content:
        connection.execute(upsert("bodies", "key", "content"), (key, note.content))
    previous = _lists(before) if before else {}
    for table, items in _lists(note).items():
        if items == (old := previous.get(table, ())):
            continue
        # Most changes are at the end, and each row that is left alone spares a page of an index.
        kept = sum(1 for _ in takewhile(bool, map(eq, items, old)))
        if old[kept:]:
            connection.execute(f"DELETE FROM {table} WHERE key = ? AND position >= ?", (key, kept))
        if items[kept:]:
            connection.executemany(
                f"INSERT INTO {table} VALUES (?, ?{', ?' * len(items[0])})",
                [(key, position, *item) for position, item in enumerate(items[kept:], kept)],
            )
    if before is None or _inheritance(before) != _inheritance(note):
        pass_down(connection, note.id)


def pass_down(connection: Connection, note_id: str) -> None:
    """Works out domain, privacy, expiry and archiving for a note, then for what it holds."""
    waiting = [(note_id, frozenset[str]())]
    while waiting:
        current, above = waiting.pop()
        # The parent's domain wins: older brains have notes whose own label is empty or out of date.
        # A note stays in use while any of its parents does, and a fixed folder always counts as in use.
        changed = connection.execute(
            _INHERIT,
            {"id": current},
        ).rowcount
        if changed or not above:  # a note may have been stored after those that it holds
            path = above | {current}  # Trilium allows a cycle
            waiting += [(child, path) for child in children(connection, current) if child not in path]


def children(connection: Connection, note_id: str) -> list[str]:
    found = connection.execute(
        "SELECT id FROM parents p JOIN notes USING (key) WHERE p.parent = ? ORDER BY p.key", (note_id,)
    )
    return [child for (child,) in found]


def _inheritance(note: Note) -> tuple[object, ...]:
    return note.parents, note.values("domain"), note.has("private"), note.values("expires"), note.archived


def _lists(note: Note) -> dict[str, Sequence[tuple[Any, ...]]]:
    return {
        "parents": tuple((parent,) for parent in note.parents),
        "labels": note.labels,
        "relations": note.relations,
        "attachments": note.attachments,
    }


def _columns(note: Note, clock: Clock) -> dict[str, object]:
    created, updated = (
        day if day and is_day(day) else None for day in map(note.label, ("created", "updated"))
    )
    return {
        "id": note.id,
        "title": note.title,
        "type": note.type,
        "mime": note.mime,
        "protected": note.protected,
        "version": note.version,
        "created_at": note.created_at,
        "modified_at": note.modified_at,
        "title_key": title_key(note.title),
        "kind": note.kind,
        "parent": note.parents[0] if note.parents else None,
        "status": note.label("status"),
        "created": created or clock.day(note.created_at),
        "updated": updated or created or clock.day(note.modified_at),
        "size": len(note.content),
        "is_record": note.is_record,
        "has_icon": note.has("iconClass"),
    }
