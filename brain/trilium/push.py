"""Emptying the outbox. Each step looks at what Trilium holds first, so a step that is repeated does nothing.

ETAPI has no conditional write, so a change that lands between a look and a write is overwritten. The revision saved
before the write may hold it, as does the history of another BrainLLM that made it. Processes that share a data
directory take turns under the lock, and cannot race.
"""

from collections.abc import Mapping, Sequence

from brain.caller import OWNER, SYSTEM
from brain.policy.core.layout import TRILIUM_ROOT
from brain.policy.history.seal_merge import reseal
from brain.policy.sync.reconcile import flagged, reconciled
from brain.store import Note, Store, outbox
from brain.trilium import files, sending
from brain.trilium.etapi import Etapi, Refused
from brain.trilium.remote import Fetcher, Remote, has_text, same

TOOL = "trilium"
_BATCH = 50


class Push:
    """One pass over the outbox, under the Trilium lock. `seen` is what the caller has just fetched."""

    def __init__(
        self, store: Store, etapi: Etapi, fetcher: Fetcher, seen: Mapping[str, Remote | None]
    ) -> None:
        self._store = store
        self._etapi = etapi
        self._fetcher = fetcher
        self._seen = dict(seen)
        self._created: set[str] = set()
        self._unsent: set[str] = set()
        self._done: list[str] = []
        self._merged: list[Note] = []  # as they were here
        self.renamed: dict[str, str] = {}  # attachment ids: ours, to the ones that Trilium chose
        self.refusals: dict[str, str] = {}

    def run(self, note_ids: Sequence[str]) -> None:
        self._unsent = set(note_ids)
        with self._store.view(SYSTEM) as view:
            # Deletions go last: a note takes along whatever has not yet moved out of it.
            ordered = sorted(note_ids, key=lambda note_id: view.entry(note_id) is None)
        try:
            for note_id in ordered:
                self._settle(note_id)
                if len(self._done) >= _BATCH:
                    self._record()
        finally:
            self._record()
            resealed = self._reseal()
        if resealed:
            self.run(resealed)

    def _reseal(self) -> list[str]:
        merged, self._merged = self._merged, []
        if not merged:
            return []
        with self._store.transaction(SYSTEM, TOOL) as tx:
            reseal(tx, merged)
            outbox.add_changes(tx)
            return list(tx.journal.before)

    def _record(self) -> None:
        with self._store.transaction(SYSTEM, TOOL) as tx:
            outbox.remove(tx, self._done)
            for note_id, refusal in self.refusals.items():
                outbox.park(tx, note_id, refusal)
        self._done = []

    def _settle(self, note_id: str) -> None:
        if note_id in self.refusals or note_id not in self._unsent:
            return
        try:
            base, note = self._local(note_id)
            if note is None:
                self._unsent.discard(note_id)  # a tree with a cycle must not bring us back here
                self._delete(note_id, base)
            else:
                self._send(base, note)
        except Refused as refusal:
            self.refusals[note_id] = refusal.detail
        else:
            self._unsent.discard(note_id)
            self._seen.pop(note_id, None)
            self._done.append(note_id)

    def _local(self, note_id: str) -> tuple[Note | None, Note | None]:
        with self._store.view(SYSTEM) as view:
            return outbox.base_of(view, note_id), view.get(note_id)

    def _remote(self, note_id: str, *known: Note | None) -> Remote | None:
        if note_id not in self._seen:
            self._seen[note_id] = self._fetcher.by_id(note_id, [each for each in known if each])
        return self._seen[note_id]

    def _send(self, base: Note | None, note: Note) -> None:
        remote = self._remote(note.id, base, note) or self._create(note)
        if note.id in self._created:
            note = self._local(note.id)[1] or note
        else:
            note = self._take_in(base, note, remote)
            if sending.loses_something(remote.note, note):
                sending.take_revision(self._etapi, note.id)
        for parent in set(note.parents) - set(remote.note.parents):
            self._ensure(parent)
        targets = {each.target for each in note.relations} - {each.target for each in remote.note.relations}
        for target in sorted(targets):
            self._ensure(target)
        note, remote = files.send(self._etapi, self._store, note, remote, self.renamed)
        sending.send_changes(self._etapi, remote, note)

    def _take_in(self, base: Note | None, note: Note, remote: Remote) -> Note:
        """Merges what a person did meanwhile. Part of what Trilium holds may be our own unfinished work."""
        theirs = remote.note
        if base is not None and same(base, theirs):
            return note
        if note.content != (base and base.content) and not has_text(theirs):
            raise Refused(400, "NOTE_IS_PROTECTED", "The note was protected before this change arrived.")
        sent = theirs.content if theirs.content == note.content else ""
        base = base or Note(note.id, theirs.title, sent, (), theirs.type, theirs.mime)
        note = files.recognise(self._store, base, note, theirs, self.renamed)
        self._merged.append(note)
        return self._keep(reconciled(base, note, theirs, flag_merges=True), remote)

    def _keep(self, note: Note, remote: Remote) -> Note:
        with self._store.transaction(OWNER, TOOL) as tx:
            for data in remote.blobs:
                tx.put_blob(data)
            outbox.rebase(tx, note.id, remote.note)
            return tx.save(note)

    def _ensure(self, note_id: str) -> None:
        """A note that waits in the outbox must exist before anything can point at it."""
        if note_id in self._unsent:
            base, note = self._local(note_id)
            if note and self._remote(note_id, base, note) is None:
                self._create(note)

    def _create(self, note: Note) -> Remote:
        if note.id in self._created:
            raise Refused(400, "CYCLE", "The note lies inside itself.")
        self._created.add(note.id)
        if self._local(note.id)[0] is not None:  # it was deleted there while it was changed here
            with self._store.transaction(SYSTEM, TOOL) as tx:
                # Against the old base, the bare note that we make would look as if a person had stripped it.
                outbox.rebase(tx, note.id, None)
                tx.save(flagged(note))
        parent = note.parents[0] if note.parents else TRILIUM_ROOT
        self._ensure(parent)
        try:
            remote = sending.create(self._etapi, self._store.clock, note, parent)
        except Refused:
            _, folder = self._local(parent)
            if folder is None or self._etapi.note(parent) is not None:
                self._created.discard(note.id)
                raise
            self._bring_back(folder)
            remote = sending.create(self._etapi, self._store.clock, note, parent)
        self._seen[note.id] = remote
        return remote

    def _bring_back(self, folder: Note) -> None:
        """A folder that was deleted there while we filed a note in it."""
        with self._store.transaction(SYSTEM, TOOL) as tx:
            outbox.add(tx, folder.id, folder)
        self._unsent.add(folder.id)
        self._seen[folder.id] = None
        self._settle(folder.id)

    def _delete(self, note_id: str, base: Note | None) -> None:
        for child in remote.children if (remote := self._remote(note_id, base)) else ():
            self._settle(child)
        if remote and remote.children:
            remote = self._fetcher.by_id(note_id, [remote.note])
        if remote is None:
            return
        edited = base and (base.title, base.content) != (remote.note.title, remote.note.content)
        if not (edited or remote.children):
            sending.delete(self._etapi, note_id)
            return
        # The person has written in it or under it since, and that outweighs our deletion.
        sending.send_changes(self._etapi, remote, self._keep(flagged(remote.note), remote))
