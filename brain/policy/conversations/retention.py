"""How long conversations are kept. One goes whole, when its last message is older than that."""

from datetime import datetime, time, timedelta

from brain.clock import milliseconds
from brain.store import Transaction, View
from brain.store.conversations.reader import Among

SERVERS_DAYS = "conversation_days"  # state: the retention that a server last applied


def cutoff(view: View, days: int) -> int:
    """A midnight, so that the files are compacted once a day at most."""
    return milliseconds(datetime.combine(view.now.date() - timedelta(days), time(), view.clock.zone))


def days_in_force(tx: Transaction) -> int | None:
    """A command that lacks the setting follows the server, which would only remove again what it took in."""
    return tx.journal.conversation_days or tx.state(SERVERS_DAYS)


def is_past(tx: Transaction, conversation_id: str, last_at: int) -> bool:
    """Whether messages that end at `last_at` are too old to take in. They may belong to one that has gone on."""
    days = days_in_force(tx)
    if days is None or last_at >= (oldest := cutoff(tx, days)):
        return False
    return all(each.last_at < oldest for each in tx.system.conversations.find(Among(ids=[conversation_id])))
