"""`revise`: changing a note that exists."""

from brain.policy import layout, markup
from brain.policy.bodies import Intake, check_version, save_content
from brain.policy.values import Receipt
from brain.store import Transaction


def revise(tx: Transaction, *, note_id: str, body: str, expected_version: int | None = None) -> Receipt:
    note = tx.require(note_id)
    layout.refuse_container(tx, note, "edited")
    check_version(note, expected_version)
    note = save_content(tx, note, markup.with_addendum(note.content, tx.today, Intake().html(body)), tx.today)
    return {"ok": True, "noteId": note.id, "mode": "append", "date": tx.today, "version": note.version}
