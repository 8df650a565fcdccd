"""Removing conversations, with the messages that an undo or a branch has hidden. Only `with_messages` heeds a grant."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from brain.caller import FULL, OWNER
from brain.clock import milliseconds
from brain.db.sql import AMONG, GREATEST, LIMIT, Listed, Rows
from brain.store.conversations import word_index
from brain.store.conversations.reader import COLUMNS, IS_LIVE, Among, Conversation
from brain.store.conversations.writer import digest, refresh
from brain.store.transaction import Transaction
from brain.store.view import View

Tombstone = tuple[int, int]  # a digest, and the time up to which its conversation is erased


class Tally(NamedTuple):
    conversations: int
    hidden: int  # of them, which only undone imports hold
    messages: int  # that are live


def tally(view: View, among: Among) -> Tally:
    clause, values = among.condition()
    query = (
        "SELECT count(*), count(*) FILTER (WHERE messages = 0), coalesce(sum(messages), 0)"
        f" FROM conversations c WHERE {clause}"
    )
    return Tally._make(map(int, view._connection.execute(query, values).fetchone()))


def last_message(view: View) -> int:
    """For `Among.through`. Keys are never used again."""
    return int(view._connection.execute("SELECT coalesce(max(key), 0) FROM messages").fetchone()[0])


def keys(view: View, among: Among, limit: int) -> list[int]:
    clause, values = among.condition()
    query = f"SELECT key FROM conversations c WHERE {clause} ORDER BY key {LIMIT}"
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
        f"INSERT INTO erased VALUES (?, ?) ON CONFLICT (digest) DO UPDATE SET at = {GREATEST}(erased.at, excluded.at)",
        added,
    )


def tombstones(view: View) -> Rows:
    return view._connection.execute("SELECT digest, at FROM erased ORDER BY digest")


def delete(tx: Transaction, key: int) -> None:
    tx._connection.execute("DELETE FROM conversations WHERE key = ?", (key,))


def with_messages(
    view: View, only: str | None
) -> Iterator[tuple[Conversation, Iterable[tuple[int, str, bool]]]]:
    """Each message as its key, its text and whether it is live. Only who may erase is shown those that are not."""
    among = Among(ids=None if only is None else [only])
    is_owner = view.caller.id.rpartition("/")[2] == OWNER.id and view.caller.grant == FULL  # in a space too
    clause, values = among.condition()
    every = f"SELECT {COLUMNS} FROM conversations c WHERE {clause} ORDER BY c.last_at DESC, c.key DESC"
    found = map(Conversation._make, view._connection.execute(every, values).fetchall()) if is_owner else None
    query = (
        f"SELECT key, text, {IS_LIVE} FROM messages m"
        f" WHERE conversation = ? AND {'speaker IS NOT NULL' if is_owner else IS_LIVE} ORDER BY key"
    )
    for each in found or view.conversations.find(among):
        yield each, view._connection.execute(query, (each.key,))


def last_message_of(view: View, conversation_id: str) -> int:
    """Its key, or 0."""
    query = (
        "SELECT coalesce(max(m.key), 0) FROM conversations c JOIN messages m ON m.conversation = c.key"
        " WHERE c.id = ? AND speaker IS NOT NULL"
    )
    return int(view._connection.execute(query, (conversation_id,)).fetchone()[0])


def erase_messages(tx: Transaction, conversation_id: str, messages: list[int]) -> None:
    """Each leaves a tombstone for its id here, and one for its copies elsewhere."""
    gone = tx._connection.execute(
        f"DELETE FROM messages WHERE key {AMONG} RETURNING origin, fingerprint",
        (Listed(messages),),
    ).fetchall()
    digests = (
        each for origin, fingerprint in gone for each in (digest(conversation_id, origin), fingerprint)
    )
    add_tombstones(tx, ((each, milliseconds(tx.now)) for each in digests if each is not None))
    refresh(tx._connection, "c.id = ?", conversation_id)


def erase_title(tx: Transaction, conversation_id: str, title: str) -> None:
    query = "UPDATE conversations SET title = ? WHERE id = ? RETURNING key"
    [(key,)] = tx._connection.execute(query, (title, conversation_id)).fetchall()
    word_index.set_title(tx._connection, key, "")
    add_tombstones(tx, [(digest(conversation_id, "title"), milliseconds(tx.now))])
