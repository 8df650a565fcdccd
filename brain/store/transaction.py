"""Changing the brain. Whatever is saved here is versioned, logged and indexed in the same commit."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Protocol

from brain.caller import SYSTEM, Caller, Grant
from brain.clock import Clock, milliseconds
from brain.db.sql import Connection, upsert
from brain.errors import BrainError
from brain.kinds import SHARED_RECORDS
from brain.store import rows, versions
from brain.store.access import domain_renames, rights, visibility
from brain.store.conversations.imports import Imports
from brain.store.conversations.writer import ConversationWriter
from brain.store.keys import blob_digest, new_id
from brain.store.notes import Label, Note
from brain.store.view import View, not_found
from brain.store.where import Where

AMENDED = (
    "amended"  # state: the ids of notes corrected in place, which the change log cannot tell the vault of
)
_MOST_AMENDED = 5000


class Index(Protocol):
    """Data derived from notes, kept in the same database and the same transaction."""

    def is_current(self, connection: Connection) -> bool: ...

    def rebuild(self, connection: Connection) -> None: ...

    def problems(self, connection: Connection) -> list[str]: ...

    def update(self, connection: Connection, key: int, note: Note, before: Note | None) -> None: ...

    def remove(self, connection: Connection, key: int) -> None: ...


@dataclass
class Journal:
    """What one call has changed so far. A note gains one version per call, however often it is saved."""

    tool: str
    indexes: Sequence[Index]
    conversation_days: int | None = None  # this process's retention
    request_id: str | None = None
    discarded: bool = False
    unlogged: dict[str, tuple[Note | None, Caller]] = field(default_factory=dict)  # state before, author
    before: dict[str, Note | None] = field(default_factory=dict)  # each changed note, as the call found it
    asked: set[str] = field(default_factory=set)
    change_ids: dict[str, int] = field(default_factory=dict)  # by client id
    last_loaded: tuple[tuple[str, int], Note | None] | None = None


class Transaction(View):
    def __init__(
        self, connection: Connection, caller: Caller, clock: Clock, now: datetime, journal: Journal
    ) -> None:
        super().__init__(connection, caller, clock, now, journal.asked)
        self.journal = journal

    def _load(self, note_id: str) -> Note | None:
        """A write asks for its note several times. Until any row changes, the last one read or stored holds."""
        asked, journal = (note_id, self._connection.total_changes), self.journal
        if journal.last_loaded is None or journal.last_loaded[0] != asked:
            journal.last_loaded = asked, super()._load(note_id)
        return journal.last_loaded[1]

    def acting_as(self, caller: Caller) -> "Transaction":
        """The same transaction under another name and grant."""
        return Transaction(self._connection, caller, self.clock, self.now, self.journal)

    @property
    def system(self) -> "Transaction":
        """For the server's own upkeep, which sees every note. What it reads must not reach the caller."""
        return self.acting_as(SYSTEM)

    @property
    def unlimited(self) -> "Transaction":
        """For the part of the caller's own change that falls on hidden notes. Nor must that reach the caller."""
        return self.acting_as(replace(self.caller, grant=Grant(self.caller.grant.access)))

    @property
    def conversation_writer(self) -> ConversationWriter:
        return ConversationWriter(self._connection, self.caller)

    @property
    def imports(self) -> Imports:
        return Imports(self._connection)

    @property
    def change_id(self) -> int:
        """Of this call's entry in the change log, which asking for it makes."""
        return self._change_id(self.caller)

    def create(
        self,
        parent: str | None,
        title: str,
        content: str,
        labels: Iterable[tuple[str, str]] = (),
        *,
        type: str = "text",
        note_id: str | None = None,
    ) -> Note:
        mime = {"text": "text/html", "mermaid": "text/mermaid"}.get(type, "")
        parents = (parent,) if parent else ()
        return self.save(
            Note(
                note_id or new_id(),
                title,
                content,
                parents,
                type,
                mime,
                tuple(Label(*each) for each in labels),
            )
        )

    def save(self, note: Note, *, keep_times: bool = False) -> Note:
        """Stores a new or changed note and returns it with its new version. Saving no change does nothing.

        `keep_times` is for notes that come from elsewhere with their own creation and change times.
        """
        stored = self._load(note.id)
        if stored is not None:
            if self.caller.grant.limited and self.entry(note.id) is None:
                raise not_found(note.id)
            note = visibility.restored(self._connection, self.caller, note, stored)
        return visibility.shown(self._connection, self.caller, self._store(note, stored, keep_times))

    def save_whole(self, note: Note) -> None:
        """Saves a note that was read as the system, with its hidden parts, under the caller's name and rights."""
        self.require(note.id)
        self._store(note, self._load(note.id), keep_times=False)

    def append_block(self, note_id: str, html: str) -> Note:
        """Adds to the end of a record, even one whose other blocks this caller may not read."""
        self.require(note_id)
        stored = self.system.require(note_id)
        self._store(stored.with_content(f"{stored.content}\n{html}"), stored, keep_times=False)
        if stored.kind in SHARED_RECORDS:
            self._connection.execute(
                "INSERT INTO record_blocks (key, client_id, html) SELECT key, ?, ? FROM notes WHERE id = ?",
                (self.caller.id, html, note_id),
            )
        return self.require(note_id)

    def amend(self, note: Note) -> None:
        """Corrects a note's latest version in place, for details that Trilium chooses, such as an id."""
        self._log(note.id)
        stored = self.system.require(note.id)
        note = replace(note, version=stored.version)
        rows.store(self._connection, self.clock, note, stored)
        versions.amend(self._connection, note)
        if (note.content, note.attachments) != (stored.content, stored.attachments):
            self.set_state(AMENDED, [*(self.state(AMENDED) or []), note.id][-_MOST_AMENDED:])
        self._index(note, stored)

    def delete(self, note_id: str) -> None:
        """Removes one note and the relations that point at it. Its versions stay in the log."""
        self.require(note_id)
        rights.check_removes(self.caller.grant)
        if self.caller.grant.limited and visibility.is_shared(self._connection, self.require(note_id)):
            raise rights.forbidden("This connection may not delete a note that all connections share.")
        whole = self.unlimited
        for edge in whole.edges(target=note_id):
            whole.save(whole.require(edge.source).without_relation(edge.name, note_id))
        self._log(note_id)
        note = whole.require(note_id)
        self.journal.before.setdefault(note_id, note)
        last = replace(note, version=note.version + 1)
        versions.record(self._connection, self._change_id(self.caller), "deleted", last, note)
        for index in self.journal.indexes:
            index.remove(self._connection, self._key(note_id))
        self._connection.execute("DELETE FROM notes WHERE id = ?", (note_id,))
        self._connection.execute("DELETE FROM places WHERE note_id = ?", (note_id,))

    def put_blob(self, data: bytes) -> str:
        """Keeps an attachment's bytes and returns their digest."""
        digest = blob_digest(data)
        self._connection.execute("INSERT INTO blobs VALUES (?, ?) ON CONFLICT DO NOTHING", (digest, data))
        return digest

    def set_place(self, place: str, note_id: str) -> None:
        self._connection.execute(upsert("places", "place", "note_id"), (place, note_id))
        rows.pass_down(self._connection, note_id)

    def mark_undone(self, change_id: int) -> None:
        rights.check_removes(self.caller.grant)
        self._connection.execute("INSERT INTO undos VALUES (?, ?)", (change_id, self._change_id(self.caller)))

    def set_state(self, name: str, value: Any) -> None:
        """None removes it."""
        if value is None:
            self._connection.execute("DELETE FROM state WHERE name = ?", (name,))
        elif value != self.state(name):
            self._connection.execute(upsert("state", "name", "value"), (name, json.dumps(value)))

    @contextmanager
    def attempt(self, *, keep: bool = True) -> Iterator[None]:
        """A step of a batch. If it is refused, or is only tried out without `keep`, nothing that it did stays."""
        journal = self.journal
        kept = dict(journal.unlogged), dict(journal.before), dict(journal.change_ids)

        def roll_back() -> None:
            self._connection.execute("ROLLBACK TO attempt")
            self._connection.execute("RELEASE attempt")
            journal.unlogged, journal.before, journal.change_ids = kept
            journal.last_loaded = None

        self._connection.execute("SAVEPOINT attempt")
        try:
            yield
        except BrainError:
            roll_back()
            raise
        if keep:
            self._connection.execute("RELEASE attempt")
        else:
            roll_back()

    def discard(self) -> None:
        """Makes this a dry run: the work goes on, and is rolled back at the end."""
        self.journal.discarded = True

    def flush(self) -> None:
        """Brings the log and the index up to date. Commit does this; call it to read either before then."""
        for note_id in list(self.journal.unlogged):
            self._log(note_id)

    def _store(self, note: Note, stored: Note | None, keep_times: bool) -> Note:
        now = milliseconds(self.now)
        if stored is None:
            note = replace(note, version=versions.latest(self._connection, note.id) + 1)
            if not keep_times:
                note = replace(note, created_at=note.created_at or now, modified_at=now)
        else:
            times = note if keep_times else stored
            note = replace(
                note, version=stored.version, created_at=times.created_at, modified_at=times.modified_at
            )
            if note == stored:
                return stored
            if not keep_times and (note.title, note.content) != (stored.title, stored.content):
                note = replace(note, modified_at=now)
            if note.id not in self.journal.unlogged:
                note = replace(note, version=stored.version + 1)
        self._check_rights(note, stored)
        rows.store(self._connection, self.clock, note, stored)
        self._check_within_domains(note.id)
        if stored and note.kind == "domain":
            self._follow_rename(stored.label("domain"), note.label("domain"))
        self.journal.before.setdefault(note.id, stored)
        before, author = self.journal.unlogged.get(note.id, (stored, SYSTEM))
        self.journal.unlogged[note.id] = (before, self.caller if author == SYSTEM else author)
        self.journal.last_loaded = (note.id, self._connection.total_changes), note
        return note

    def _check_rights(self, note: Note, stored: Note | None) -> None:
        grant = self.caller.grant
        rights.check_writes(grant)
        if self.caller.space:
            rights.check_shareable(note)
        made_now = note.id in self.journal.unlogged and self.journal.unlogged[note.id] == (None, self.caller)
        if stored is None or made_now:
            return
        if grant.access == "write" or (grant.limited and visibility.is_shared(self._connection, stored)):
            rights.check_only_adds(stored, note, self.today)

    def _check_within_domains(self, note_id: str) -> None:
        # Privacy is left out of it: any writer may leave a private note, even one that it cannot read back.
        grant = replace(self.caller.grant, private=True)
        if grant.limited and not visibility.visible_ids(self._connection, grant, [note_id]):
            raise rights.forbidden("The note would lie outside this connection's domains.")

    def _follow_rename(self, old: str | None, new: str | None) -> None:
        # Older brains gave several domains one slug, and the grants for it stay with those that keep it.
        if (
            old
            and new
            and old != new
            and not self.system.count(Where(archived=None, kinds=["domain"], domain=old))
        ):
            domain_renames.record(self._connection, self._change_id(self.caller), old, new)

    def _log(self, note_id: str) -> None:
        if note_id not in self.journal.unlogged:
            return
        before, author = self.journal.unlogged.pop(note_id)
        note = self.system.require(note_id)
        versions.record(
            self._connection, self._change_id(author), "updated" if before else "created", note, before
        )
        self._index(note, before)

    def _index(self, note: Note, before: Note | None) -> None:
        key = self._key(note.id)
        for index in self.journal.indexes:
            index.update(self._connection, key, note, before)

    def _key(self, note_id: str) -> int:
        return int(self._connection.execute("SELECT key FROM notes WHERE id = ?", (note_id,)).fetchone()[0])

    def _change_id(self, author: Caller) -> int:
        journal = self.journal
        if author.id not in journal.change_ids:
            # People see these numbers, and a sequence would skip one at each dry run.
            journal.change_ids[author.id] = self._connection.insert(
                "INSERT INTO changes (id, at, day, client_id, client, tool, request_id, confined)"
                " VALUES ((SELECT coalesce(max(id), 0) + 1 FROM changes), ?, ?, ?, ?, ?, ?, ?)",
                (
                    milliseconds(self.now),
                    self.today,
                    author.id,
                    author.name,
                    journal.tool,
                    journal.request_id,
                    author.grant.domains is not None,
                ),
            )
        return journal.change_ids[author.id]
