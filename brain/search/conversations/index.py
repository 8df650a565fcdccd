"""The word index of conversations. It is derived from them, and rebuilt when its format changes."""

from collections.abc import Collection

from brain.search.conversations.tokens import chunks_of, indexed, tokens_of
from brain.search.text.snowball import stamped
from brain.store import Note, Transaction
from brain.store.conversations import word_index
from brain.store.database import Connection

FORMAT = 3  # raise it whenever chunks, words, stems or tokens change


class MessageIndex:
    """`ConversationWriter` adds each message as it stores it."""

    def is_current(self, connection: Connection) -> bool:
        return word_index.has_format(connection, stamped(FORMAT))

    def rebuild(self, connection: Connection) -> None:
        word_index.recreate(connection, stamped(FORMAT))
        word_index.add_missing(connection, chunks_of, tokens_of)

    def update(self, connection: Connection, key: int, note: Note, before: Note | None) -> None:
        """Notes are no part of it."""

    def remove(self, connection: Connection, key: int) -> None:
        """Notes are no part of it."""

    def problems(self, connection: Connection) -> list[str]:
        if not self.is_current(connection):
            return ["The index of conversations is missing or has another format."]
        strays = word_index.strays(connection)
        counts = {
            "Messages that the search index lacks": strays.missing,
            "Erased messages that are still in the search index": strays.erased,
            "Full-text rows of conversations that are missing or left over": strays.text_rows,
        }
        return [f"{what}: {count}." for what, count in counts.items() if count]


def unindex(tx: Transaction, conversations: Collection[int]) -> None:
    """Call it with their keys before they are deleted: a row leaves the index only with its text in hand."""
    tx.conversation_writer.unindex(conversations, indexed)


def unindex_messages(tx: Transaction, messages: Collection[int]) -> None:
    tx.conversation_writer.unindex_messages(messages, indexed)
