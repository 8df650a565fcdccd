"""Removing a note's text from everything that the database keeps."""

import json
from collections.abc import Callable

from brain.db.sql import AMONG, POSITION, Connection, Listed
from brain.store import versions
from brain.store.access import domain_renames, mentions
from brain.store.notes import Note
from brain.store.search import documents
from brain.store.transaction import Transaction
from brain.store.view import View
from brain.store.where import Where

ERASED_TITLE = "(erased)"
_ERASED_RECEIPT = '{"erased":true}'


def erase(tx: Transaction, note_id: str) -> None:
    """Leaves one empty version that says "deleted", for mirrors to follow, and a tombstone for seals."""
    connection = tx._connection
    if tx.entry(note_id):
        tx.delete(note_id)
    tx.flush()
    digests = _blobs_of(connection, note_id)
    versions.blank(connection, Note(note_id, ERASED_TITLE, ""))
    [(slug,)] = connection.execute("SELECT domain FROM versions WHERE note_id = ?", (note_id,))
    connection.execute("UPDATE versions SET domain = NULL WHERE note_id = ?", (note_id,))
    if slug:
        domain_renames.forget(connection, slug)
    _drop_unused(connection, digests)
    _erase_receipts(connection, note_id)
    tx.set_state("erased", list(dict.fromkeys([*(tx.state("erased") or []), note_id])))


def deleted_notes(view: View) -> dict[str, list[tuple[str, list[str]]]]:
    """Under each parent's id, the ids and parents of the notes that were deleted from it."""
    found: dict[str, list[tuple[str, list[str]]]] = {}
    for note_id, head in view._connection.execute(
        "SELECT note_id, head FROM versions v WHERE action = 'deleted'"
        " AND NOT EXISTS (SELECT 1 FROM notes WHERE id = v.note_id)"
        " AND version = (SELECT max(version) FROM versions WHERE note_id = v.note_id) ORDER BY note_id"
    ):
        parents = json.loads(head)["parents"]
        for parent in parents:
            found.setdefault(parent, []).append((note_id, parents))
    return found


def erase_from_past(tx: Transaction, until: Note, change: Callable[[Note], Note]) -> None:
    """Changes the text of a past version and of all before it."""
    versions.rewrite(
        tx._connection, until.id, lambda note: change(note) if note.version <= until.version else note
    )
    tx.flush()
    if note := tx.system.get(until.id):  # what was derived from those versions goes with them
        for index in tx.journal.indexes:
            index.remove(tx._connection, tx._key(note.id))
            index.update(tx._connection, tx._key(note.id), note, None)


def erase_mentions(tx: Transaction, note_ids: set[str]) -> None:
    """Takes erased notes' titles out of logs, the Graph and split pointers, past versions included."""
    system, graph = tx.system, tx.places().get("graph")

    def without_them(note: Note) -> Note:
        if not any(note_id in note.content for note_id in note_ids):
            return note
        kept = mentions.filtered(note, lambda each, _text: each not in note_ids, is_graph=note.id == graph)
        return note.with_content(kept.content)

    # A pointer that has since been edited out is found by the relation that came with it.
    logs = tx._connection.execute("SELECT DISTINCT note_id FROM versions WHERE kind = 'log'").fetchall()
    related = {
        note_id
        for note_id, relations in versions.ever_listed(tx._connection, "relations")
        if any(target in note_ids for _, target, *_ in relations)
    }
    mentioning = (
        related
        | {note_id for (note_id,) in logs}
        | {
            entry.id
            for entry, content in system.bodies(Where(archived=None, records=False))
            if entry.id == graph or any(note_id in content for note_id in note_ids)
        }
    )
    for note in filter(None, map(system.get, sorted(mentioning))):
        system.save(without_them(note))
    tx.flush()
    for note_id in mentioning:
        versions.rewrite(tx._connection, note_id, without_them)


def erase_from_all_versions(tx: Transaction, note_id: str, change: Callable[[Note], Note]) -> None:
    """After the note itself was saved with this change."""
    tx.flush()
    connection, digests = tx._connection, _blobs_of(tx._connection, note_id)
    last = versions.load(connection, note_id, versions.latest(connection, note_id))
    assert last
    erase_from_past(tx, last, change)
    _drop_unused(connection, digests)
    blocks = connection.execute(
        "SELECT b.id, html FROM record_blocks b JOIN notes n USING (key) WHERE n.id = ?", (note_id,)
    )
    for block_id, html in blocks.fetchall():
        kept = change(last.with_content(html)).content
        connection.execute("UPDATE record_blocks SET html = ? WHERE id = ?", (kept, block_id))
    connection.execute("DELETE FROM record_blocks WHERE html = ''")


def erase_from_bookkeeping(tx: Transaction, has_name: Callable[[str], bool], note_ids: list[str]) -> None:
    """Takes a name out of what no page lists: kept receipts, request ids, imports' titles and unused slugs."""
    connection = tx._connection
    for note_id in note_ids:
        _erase_receipts(connection, note_id)
    unused = "NOT IN (SELECT DISTINCT domain FROM {} WHERE domain IS NOT NULL)".format
    for table, column, statement in (
        ("requests", "receipt", f"UPDATE requests SET receipt = '{_ERASED_RECEIPT}'"),
        ("requests", "request_id", "DELETE FROM requests"),
        ("changes", "request_id", "UPDATE changes SET request_id = NULL"),
        ("imports", "title", f"UPDATE imports SET title = '{ERASED_TITLE}'"),
        (f"versions WHERE domain {unused('notes')}", "domain", "UPDATE versions SET domain = NULL"),
        (
            f"projects WHERE domain {unused('conversations')}",
            "name || ' ' || address",
            "DELETE FROM projects",
        ),
    ):
        values = connection.execute(f"SELECT DISTINCT {column} FROM {table}").fetchall()
        named = [each for (each,) in values if each and has_name(each.replace("\\n", " "))]
        connection.execute(f"{statement} WHERE {column} {AMONG}", [Listed(named)])


def _blobs_of(connection: Connection, note_id: str) -> set[str]:
    heads = connection.execute("SELECT head FROM versions WHERE note_id = ?", (note_id,))
    return {attachment[-1] for (head,) in heads for attachment in json.loads(head)["attachments"]}


def _drop_unused(connection: Connection, digests: set[str]) -> None:
    for digest in digests:
        dropped = connection.execute(
            "DELETE FROM blobs WHERE digest = :digest"
            f" AND NOT EXISTS (SELECT 1 FROM versions WHERE {POSITION}(head, :digest) > 0)",
            {"digest": digest},
        )
        if dropped.rowcount:
            documents.erase(connection, digest)


def _erase_receipts(connection: Connection, note_id: str) -> None:
    connection.execute(
        f"UPDATE requests SET receipt = ? WHERE {POSITION}(receipt, ?) > 0", (_ERASED_RECEIPT, note_id)
    )
