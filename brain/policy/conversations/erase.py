"""Removing conversations. Only the owner and the retention can, and no tool does."""

import time

from brain.search.conversations.index import unindex
from brain.store import Transaction
from brain.store.conversations import erasure
from brain.store.conversations.reader import Among

_BATCH_SECONDS = 0.25  # other writers wait this long, and for the conversation that is then under way
_LARGEST_BATCH = 500


def erase_batch(tx: Transaction, among: Among, *, for_good: bool) -> int:
    """How many went: repeat it until none does. `for_good` keeps every import and hook from bringing them back."""
    deadline, count = time.monotonic() + _BATCH_SECONDS, 0
    for key in erasure.keys(tx, among, _LARGEST_BATCH):
        if for_good:
            erasure.add_tombstones(tx, erasure.tombstones_for(tx, key))
        unindex(tx, [key])
        erasure.delete(tx, key)
        count += 1
        if time.monotonic() > deadline:
            break
    return count
