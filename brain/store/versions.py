"""Every state that a note has had.

A version holds the note's head (all but its content) as JSON, and its content as an edit of the version
before: keep this many characters at the start and at the end, with this text between. So a long note that
grows by appends costs what was appended. Now and then a version is whole, which bounds the work to rebuild
one: when the edits since the last have cost about as much as the note's length, and at least every 1,024th.
"""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from brain.db.sql import POSITION, Connection
from brain.store.notes import Attachment, Label, Note, Relation
from brain.store.packing import packed

_LEAST_EDITS, _MOST_EDITS = 32, 1024  # between whole versions
_EDIT_COST = 256  # characters, besides its text


def latest(connection: Connection, note_id: str) -> int:
    """The last version number of a note, even a deleted one; 0 if it never existed."""
    row = connection.execute("SELECT max(version) FROM versions WHERE note_id = ?", (note_id,)).fetchone()
    return row[0] or 0


def record(connection: Connection, change_id: int, action: str, note: Note, before: Note | None) -> None:
    """Adds `note` as a version. For a deletion, call it while the note's row still exists."""
    start = end = 0
    if (
        before
        and not _is_due_whole(connection, note)
        and _digest_of(connection, before) == _digest(before.content)
    ):
        start, end = _shared_ends(before.content, note.content)
    edited = action != "updated" or not before or (before.title, before.content) != (note.title, note.content)
    connection.execute(
        "INSERT INTO versions (note_id, version, change_id, action, edited, title, kind, domain, private,"
        " size, head, digest, keep_start, keep_end, middle)"
        " SELECT id, ?, ?, ?, ?, title, kind, domain, private, size, ?, ?, ?, ?, ? FROM notes WHERE id = ?",
        (
            note.version,
            change_id,
            action,
            edited,
            head_of(note),
            _digest(note.content),
            start,
            end,
            packed(note.content[start : len(note.content) - end], 3),
            note.id,
        ),
    )


def load(connection: Connection, note_id: str, version: int) -> Note | None:
    steps = connection.execute(
        "SELECT version, title, head, keep_start, keep_end, middle FROM versions"
        " WHERE note_id = :id AND version <= :version AND version >= (SELECT max(version) FROM versions"
        "  WHERE note_id = :id AND version <= :version AND keep_start = 0 AND keep_end = 0) ORDER BY version",
        {"id": note_id, "version": version},
    ).fetchall()
    if not steps or steps[-1][0] != version:
        return None
    content = bytearray()  # four bytes a character, so that an edit moves only the text after it
    for *_, start, end, middle in steps:
        content[4 * start : len(content) - 4 * end] = zlib.decompress(middle).decode().encode("utf-32-le")
    return with_head(note_id, steps[-1][1], content.decode("utf-32-le"), steps[-1][2], version)


def every(connection: Connection, note_id: str) -> Iterator[Note]:
    """Oldest first, each built from the one before."""
    content = ""
    for version, title, head, start, end, middle in connection.execute(
        "SELECT version, title, head, keep_start, keep_end, middle FROM versions WHERE note_id = ? ORDER BY version",
        (note_id,),
    ).fetchall():
        content = content[:start] + zlib.decompress(middle).decode() + content[len(content) - end :]
        yield with_head(note_id, title, content, head, version)


def ever_listed(connection: Connection, field: str) -> Iterator[tuple[str, list[list[Any]]]]:
    """The `relations` or `attachments` of each version that has any, with its note's id."""
    query = f"SELECT note_id, head FROM versions WHERE {POSITION}(head, ?) = 0 ORDER BY id"
    for note_id, head in connection.stream(query, (f'"{field}":[]',)):
        yield note_id, json.loads(head)[field]


def has_held(connection: Connection, note: Note) -> bool:
    """Whether some version had this content."""
    query = "SELECT 1 FROM versions WHERE note_id = ? AND digest = ?"
    return connection.execute(query, (note.id, _digest(note.content))).fetchone() is not None


def amend(connection: Connection, note: Note) -> None:
    """Replaces the latest version."""
    connection.execute(
        "UPDATE versions SET head = ? WHERE note_id = ? AND version = ?",
        (head_of(note), note.id, note.version),
    )
    _set_content(connection, note.id, note.version, note.content)


def head_of(note: Note) -> str:
    head = {
        name: value for name, value in vars(note).items() if name not in ("id", "title", "content", "version")
    }
    return json.dumps(head, ensure_ascii=False, separators=(",", ":"))


def with_head(note_id: str, title: str, content: str, stored: str, version: int = 0) -> Note:
    head = json.loads(stored)
    return Note(
        note_id,
        title,
        content,
        tuple(head["parents"]),
        head["type"],
        head["mime"],
        tuple(map(Label._make, head["labels"])),
        tuple(map(Relation._make, head["relations"])),
        tuple(map(Attachment._make, head["attachments"])),
        head["protected"],
        version,
        head["created_at"],
        head["modified_at"],
    )


def blank(connection: Connection, tombstone: Note) -> None:
    """Forgets every version of a deleted note but the deletion itself, which `tombstone` now stands for."""
    last = latest(connection, tombstone.id)
    connection.execute("DELETE FROM versions WHERE note_id = ? AND version < ?", (tombstone.id, last))
    connection.execute(
        "UPDATE versions SET title = ?, head = ? WHERE note_id = ?",
        (tombstone.title, head_of(tombstone), tombstone.id),
    )
    _set_content(connection, tombstone.id, last, "")


def rewrite(connection: Connection, note_id: str, change: Callable[[Note], Note]) -> None:
    """Changes past versions. Only erasure may."""
    kept_whole = True
    # Newest first, since a version is rebuilt from those before it.
    for version in range(latest(connection, note_id), 0, -1):
        note = load(connection, note_id, version)
        changed = note and change(note)
        if note and changed and (changed.title, head_of(changed)) != (note.title, head_of(note)):
            connection.execute(
                "UPDATE versions SET title = ?, head = ? WHERE note_id = ? AND version = ?",
                (changed.title, head_of(changed), note_id, version),
            )
        if not (note and changed) or (content := changed.content) == note.content:
            kept_whole = False
            continue
        if not kept_whole and (following := load(connection, note_id, version + 1)):
            _set_content(connection, note_id, version + 1, following.content)
        _set_content(connection, note_id, version, content)
        kept_whole = True


def _is_due_whole(connection: Connection, note: Note) -> bool:
    if note.version % _LEAST_EDITS:
        return False
    edits, stored = connection.execute(
        "SELECT count(*), coalesce(sum(length(middle)), 0) FROM versions WHERE note_id = :id AND version >"
        " (SELECT max(version) FROM versions WHERE note_id = :id AND keep_start = 0 AND keep_end = 0)",
        {"id": note.id},
    ).fetchone()
    return bool(edits + _LEAST_EDITS >= _MOST_EDITS or edits * _EDIT_COST + stored >= len(note.content))


def _set_content(connection: Connection, note_id: str, version: int, content: str) -> None:
    connection.execute(
        "UPDATE versions SET size = ?, digest = ?, keep_start = 0, keep_end = 0, middle = ?"
        " WHERE note_id = ? AND version = ?",
        (len(content), _digest(content), packed(content, 3), note_id, version),
    )


def _digest(content: str) -> bytes:
    return hashlib.blake2b(content.encode(), digest_size=12).digest()


def _digest_of(connection: Connection, note: Note) -> bytes | None:
    """What the log believes the note held. It differs if someone edited the database by hand."""
    row = connection.execute(
        "SELECT digest FROM versions WHERE note_id = ? AND version = ?", (note.id, note.version)
    ).fetchone()
    return row[0] if row else None


def _shared_ends(old: str, new: str) -> tuple[int, int]:
    start = _shared_start(old, new)
    return start, _shared_start(old[start:][::-1], new[start:][::-1])


def _shared_start(old: str, new: str) -> int:
    low, high = 0, min(len(old), len(new))
    while low < high:  # halving keeps the comparisons in C
        middle = (low + high + 1) // 2
        if old[low:middle] == new[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low
