"""Adding to conversations. A message is never changed: it is added, left behind by its branch, or erased."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from brain.caller import Caller
from brain.db.sql import AMONG, GREATEST, Connection, Listed
from brain.store.access import rights
from brain.store.conversations import word_index
from brain.store.conversations.reader import IS_ADDED, IS_LIVE, IS_ON_BRANCH
from brain.transcript import Speaker

CAPTURE = 0  # in place of an import's id, for what a hook stores


class Head(NamedTuple):
    id: str
    source: str
    title: str | None  # None keeps the one that it has
    fallback_title: str
    project: str | None
    domain: str | None
    is_copied: bool
    tokens: str  # of the title, or else of the fallback
    revised: int  # at its source, or 0


class NewMessage(NamedTuple):
    origin: int  # a digest of the source's id for it
    fingerprint: int  # of its id, time and text, which is the same in a copy of the conversation
    speaker: Speaker
    at: int
    is_timed: bool  # false if `at` is a guess
    text: str
    chunks: Sequence[word_index.NewChunk]


class Saved(NamedTuple):
    is_new: bool  # the conversation
    added: int
    dropped: int  # messages that their branch has left behind
    erased: int  # messages that were left out, since the owner has erased them
    expired: int = 0  # messages that were left out, since they are past BRAINLLM_CONVERSATION_DAYS
    is_renamed: bool = False

    @property
    def fate(self) -> str:
        """What became of the conversation, in the words of an import's report."""
        if self.added:
            return "added" if self.is_new else "continued"
        if self.expired or self.erased:
            return "past the retention" if self.expired else "erased before"
        return "renamed" if self.is_renamed else "already there"


class _Known(NamedTuple):
    key: int
    is_added: bool
    is_on_branch: bool
    has_text: bool  # false for one that was abandoned before we ever saw it


def digest(*parts: object) -> int:
    text = json.dumps(parts).encode("ascii")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "big", signed=True)


class ConversationWriter:
    def __init__(self, connection: Connection, caller: Caller) -> None:
        self._connection = connection
        self._caller = caller

    def save(self, head: Head, messages: Sequence[NewMessage], abandoned: Sequence[int], by: int) -> Saved:
        """Adds what is new. `by` is an import's id, or `CAPTURE`."""
        grant = self._caller.grant
        rights.check_writes(grant)
        key, domain, client_id, count, title, revised = self._connection.execute(
            "SELECT key, domain, client_id, messages, title, revised FROM conversations WHERE id = ?",
            (head.id,),
        ).fetchone() or (None, head.domain, self._caller.id, 0, None, 0)
        # One whose import was undone is filed anew.
        if grant.domains is not None and (domain if count else head.domain) not in grant.domains:
            raise rights.forbidden("The conversation would lie outside this connection's domains.")
        known = self._known(key)
        if 0 < head.revised < revised:  # it may fill the gaps that an undo left, but with no abandoned branch
            messages = [each for each in messages if not (old := known.get(each.origin)) or old.is_on_branch]
        wanted = [each for each in messages if not ((old := known.get(each.origin)) and old.is_added)]
        kept, was_erased = self._not_erased(head, wanted)
        if was_erased:  # its title, or its opening words, would bring back what it was about
            head = head._replace(title=None, fallback_title="Continued conversation", tokens="")
        fresh = [each for each in kept if each.origin in known or not self._is_copy(head, each)]
        if key is None and not fresh:
            return Saved(False, 0, 0, len(wanted) - len(kept))
        # An older export knows nothing new, and so cannot turn back the title or the branch.
        is_current = bool(fresh) or by == CAPTURE
        is_renamed = head.revised > revised and head.title not in (None, title)
        key = self._save_head(head, bool(count) and not (is_current or is_renamed))
        added = dropped = 0
        new = {each.origin for each in fresh}
        for message in messages if fresh else ():
            old = known.get(message.origin)
            if message.origin in new or (old and old.is_added and not (old.is_on_branch and old.has_text)):
                self._add(key, message, old, by)
                added += 1
        if is_current and (grant.access == "full" or client_id == self._caller.id):
            dropped = self._drop(key, set(abandoned).difference(each.origin for each in messages), known, by)
        refresh(self._connection, "c.key = ?", key)
        return Saved(
            not count and bool(added), added, dropped, len(wanted) - len(kept), is_renamed=is_renamed
        )

    def unindex(self, conversations: Collection[int], tokens_of: Callable[[str], str]) -> None:
        word_index.remove(self._connection, conversations, tokens_of)

    def unindex_messages(self, messages: Collection[int], tokens_of: Callable[[str], str]) -> None:
        word_index.remove_messages(self._connection, messages, tokens_of)

    def _known(self, key: int | None) -> dict[int, _Known]:
        found = self._connection.execute(
            f"SELECT origin, key, {IS_ADDED}, {IS_ON_BRANCH}, speaker IS NOT NULL FROM messages m"
            " WHERE conversation = ?",
            (key,),
        )
        return {row[0]: _Known._make(row[1:]) for row in found}

    def _not_erased(self, head: Head, messages: list[NewMessage]) -> tuple[list[NewMessage], bool]:
        """Of an erased conversation, only what is said afterwards is kept. Also whether it is one, or its copy."""
        alone = {each.origin: digest(head.id, each.origin) for each in messages}
        asked = [
            digest(head.id),
            digest(head.id, "title"),
            *alone.values(),
            *(each.fingerprint for each in messages),
        ]
        query = f"SELECT digest, at FROM erased WHERE digest {AMONG}"
        erased = dict(self._connection.execute(query, (Listed(asked),)))
        until = erased.get(asked[0])
        return [
            each
            for each in messages
            if alone[each.origin] not in erased
            and not (each.is_timed and each.fingerprint in erased)
            and (until is None or (each.is_timed and each.at > until))
        ], bool(erased)

    def _is_copy(self, head: Head, message: NewMessage) -> bool:
        query = f"SELECT 1 FROM messages m WHERE fingerprint = ? AND {IS_LIVE}"
        return head.is_copied and bool(self._connection.execute(query, (message.fingerprint,)).fetchone())

    def _save_head(self, head: Head, keeps_title: bool) -> int:
        [(key, title)] = self._connection.execute(
            "INSERT INTO conversations AS c (id, source, title, project, domain, client_id, revised)"
            " VALUES (:id, :source, coalesce(:title, :fallback_title), :project, :domain, :client, :revised)"
            f" ON CONFLICT (id) DO UPDATE SET revised = {GREATEST}(c.revised, :revised),"
            " title = CASE WHEN :keeps_title = 1 THEN c.title ELSE coalesce(:title, c.title) END,"
            " project = coalesce(CASE WHEN c.messages > 0 THEN c.project END, :project),"
            " domain = coalesce(CASE WHEN c.messages > 0 THEN c.domain END, :domain) RETURNING key, title",
            head._asdict() | {"client": self._caller.id, "keeps_title": keeps_title},
        ).fetchall()
        if title == (head.title or head.fallback_title):
            word_index.set_title(self._connection, key, head.tokens)
        return int(key)

    def _add(self, conversation: int, message: NewMessage, old: _Known | None, by: int) -> None:
        if old and old.has_text:  # it comes back from an undone import, or from another branch
            query = "UPDATE messages SET dropped = NULL, added = CASE WHEN ? = 1 THEN added ELSE ? END WHERE key = ?"
            self._connection.execute(query, (old.is_added, by, old.key))
            return
        if old:
            self._connection.execute("DELETE FROM messages WHERE key = ?", (old.key,))
        made = self._connection.insert(
            "INSERT INTO messages (conversation, origin, fingerprint, added, speaker, at, text)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                conversation,
                message.origin,
                message.fingerprint,
                by,
                message.speaker,
                message.at,
                message.text,
            ),
            "key",
        )
        word_index.add(self._connection, conversation, made, message.speaker, message.chunks)

    def _drop(self, conversation: int, origins: set[int], known: dict[int, _Known], by: int) -> int:
        live = [old for origin in origins if (old := known.get(origin)) and old.is_on_branch and old.has_text]
        self._connection.executemany(
            "UPDATE messages SET dropped = ? WHERE key = ?", [(by, old.key) for old in live]
        )
        # Only their ids are kept, so that an older export, in which they were live, does not bring them in.
        self._connection.executemany(
            "INSERT INTO messages (conversation, origin, added) VALUES (?, ?, ?)",
            [(conversation, origin, by) for origin in origins - known.keys()],
        )
        return sum(old.is_added for old in live)


def refresh(connection: Connection, clause: str, *values: object) -> None:
    """Counts and dates the chosen conversations by their live messages. One with none keeps its dates."""
    connection.execute(
        "UPDATE conversations AS c SET (messages, first_at, last_at) ="
        " (SELECT count(*), coalesce(min(at), c.first_at), coalesce(max(at), c.last_at)"
        f" FROM messages m WHERE m.conversation = c.key AND {IS_LIVE}) WHERE {clause}",
        values,
    )
