"""Erasing for good. Only the owner can, and no tool does."""

from brain.policy import layout
from brain.store import During, Transaction, View, Where, erasure
from brain.store.view import not_found


def erase(tx: Transaction, note_id: str) -> list[str]:
    """Erases a note, deleted or not, with all that it holds. Returns their ids."""
    if note := tx.get(note_id):
        layout.refuse_structural(tx, note, "erased")
    elif not tx.log.revisions(During(note_id=note_id), limit=1):
        raise not_found(note_id)
    doomed = held_by(tx, note_id)
    for each in reversed(doomed):
        erasure.erase(tx, each)
    erasure.erase_mentions(tx, set(doomed))
    return doomed


def held_by(view: View, note_id: str) -> list[str]:
    """A note and what goes with it, parents first. A note that is also filed elsewhere stays."""
    found = {note_id: None}
    waiting = [note_id]
    while waiting:
        for child in view.find(Where(archived=None, parent=waiting.pop())):
            if child.id not in found and found.keys() >= set(view.require(child.id).parents):
                found[child.id] = None
                waiting.append(child.id)
    return list(found)
