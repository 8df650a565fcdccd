"""Removing conversations, with the messages that an undo or a branch has hidden. Nothing here heeds a grant."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from brain.clock import milliseconds
from brain.store.conversations.reader import Among
from brain.store.conversations.writer import digest
from brain.store.transaction import Transaction
from brain.store.view import View

Tombstone = tuple[int, int]  # a digest, and the time up to which its conversation is erased


class Tally(NamedTuple):
    conversations: int
    hidden: int  # of them, which only undone imports hold
    messages: int  # that are live


def tally(view: View, among: Among) -> Tally:
    clause, values = among.condition()
    query = f"SELECT count(*), total(messages = 0), total(messages) FROM conversations c WHERE {clause}"
    return Tally._make(map(int, view._connection.execute(query, values).fetchone()))


def last_message(view: View) -> int:
    """For `Among.through`. Keys are never used again."""
    return int(view._connection.execute("SELECT coalesce(max(key), 0) FROM messages").fetchone()[0])


def keys(view: View, among: Among, limit: int) -> list[int]:
    clause, values = among.condition()
    query = f"SELECT key FROM conversations c WHERE {clause} ORDER BY key LIMIT ?"
    return [key for (key,) in view._connection.execute(query, [*values, limit])]


def tombstones_for(tx: Transaction, key: int) -> list[Tombstone]:
    """One for the conversation, and one for each message, which a resumed session copies under another id."""
    conversation_id, last_at = tx._connection.execute(
        "SELECT id, (SELECT max(at) FROM messages WHERE conversation = c.key) FROM conversations c WHERE key = ?",
        (key,),
    ).fetchone()
    until = max(milliseconds(tx.now), last_at or 0)  # the source's clock may be ahead of ours
    query = "SELECT fingerprint FROM messages WHERE conversation = ? AND fingerprint IS NOT NULL"
    fingerprints = [each for (each,) in tx._connection.execute(query, (key,))]
    return [(each, until) for each in (digest(conversation_id), *fingerprints)]


def add_tombstones(tx: Transaction, added: Iterable[Tombstone]) -> None:
    tx._connection.executemany(
        "INSERT INTO erased VALUES (?, ?) ON CONFLICT (digest) DO UPDATE SET at = max(at, excluded.at)", added
    )


def tombstones(view: View) -> sqlite3.Cursor:
    return view._connection.execute("SELECT digest, at FROM erased ORDER BY digest")


def delete(tx: Transaction, key: int) -> None:
    tx._connection.execute("DELETE FROM conversations WHERE key = ?", (key,))
