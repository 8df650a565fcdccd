"""Removing a note's text from everything that the database keeps."""

import json
import sqlite3

from brain.store import derived, versions
from brain.store.notes import Note
from brain.store.transaction import Transaction
from brain.store.where import Where

ERASED_TITLE = "(erased)"


def erase(tx: Transaction, note_id: str) -> None:
    """Leaves one empty version that says "deleted", for mirrors to follow, and a tombstone for seals."""
    connection = tx.connection
    if tx.entry(note_id):
        tx.delete(note_id)
    tx.flush()
    heads = connection.execute("SELECT head FROM versions WHERE note_id = ?", (note_id,))
    digests = {attachment[-1] for (head,) in heads for attachment in json.loads(head)["attachments"]}
    versions.blank(connection, Note(note_id, ERASED_TITLE, ""))
    for digest in digests:
        connection.execute(
            "DELETE FROM blobs WHERE digest = :digest"
            " AND NOT EXISTS (SELECT 1 FROM versions WHERE instr(head, :digest))",
            {"digest": digest},
        )
    connection.execute(
        "UPDATE requests SET receipt = '{\"erased\":true}' WHERE instr(receipt, ?)", (note_id,)
    )
    tx.set_state("erased", [*(tx.state("erased") or []), note_id])


def erase_mentions(tx: Transaction, note_ids: set[str]) -> None:
    """Takes erased notes' titles out of logs, the Graph and split pointers, past versions included."""
    system, graph = tx.system, tx.places().get("graph")

    def without_them(note: Note) -> Note:
        if not any(note_id in note.content for note_id in note_ids):
            return note
        return note.with_content(
            derived.filtered(note, lambda ids: set(ids) - note_ids, is_graph=note.id == graph).content
        )

    everything = Where(archived=None, records=False)
    mentioning = [
        entry.id
        for entry, content in system.bodies(everything)
        if entry.kind == "log" or entry.id == graph or any(note_id in content for note_id in note_ids)
    ]
    for note_id in mentioning:
        system.save(without_them(system.require(note_id)))
    tx.flush()
    for note_id in mentioning:
        versions.rewrite(tx.connection, note_id, without_them)


def compact(connection: sqlite3.Connection) -> None:
    """Outside a transaction: deleted text lingers in free pages and in the write-ahead log until this."""
    tables = connection.execute(
        "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING fts5(%'"
    )
    connection.execute("PRAGMA busy_timeout = 30000")
    try:
        for (table,) in tables.fetchall():
            connection.execute(f'INSERT INTO "{table}" ("{table}") VALUES (\'optimize\')')
        connection.execute("VACUUM")
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        connection.execute("PRAGMA busy_timeout = 0")
