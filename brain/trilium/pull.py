"""Taking in what has changed in Trilium. Listings only say where to look: a deletion needs Trilium's own word."""

import json
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Literal, NamedTuple

from brain.caller import SYSTEM, Caller
from brain.kinds import SEAL
from brain.policy.core import layout
from brain.policy.history.seal_merge import reseal
from brain.policy.sync.twins import merge_twins
from brain.store import EVERYTHING, Note, Store, Transaction, View, outbox
from brain.trilium import files, outline
from brain.trilium.etapi import Etapi, Json, Refused, Unreachable, is_id, quoted
from brain.trilium.remote import Fetcher, Remote, matches, same
from brain.trilium.sending import AUTOMATIC_RELATIONS
from brain.trilium.times import utc_stamp

Reach = Literal["text", "outline", "everything"]  # of a survey; each sees all that the one before does

TOOL = "trilium"
_BATCH = 200
_FETCHERS = 4
_OVERLAP = timedelta(seconds=3)
_CLOCKS_DIFFER = timedelta(minutes=1)
_UNCOMPARED = ("childNoteIds", "childBranchIds", "parentBranchIds")


class Survey(NamedTuple):
    """Where Trilium and the local copy seem to differ."""

    changed: list[Json]
    missing: list[str]
    settled_at: int | None  # the last local change, if nothing waited in the outbox
    children: dict[str, list[str]]  # of each note that was listed


class Pull:
    def __init__(self, store: Store, etapi: Etapi, fetcher: Fetcher) -> None:
        self._store = store
        self._etapi = etapi
        self._fetcher = fetcher
        self._agreed: dict[str, int] = {}  # by note: a hash of a description and the version that fitted it
        self._since: datetime | None = None  # by Trilium's clock

    def survey(self, root: str, reach: Reach) -> Survey:
        """Needs no lock. Only a survey of everything says which notes are missing."""
        everything = reach == "everything"
        with self._store.view(SYSTEM) as view:
            settled_at = _settled_at(view)
            known = {} if reach == "text" else view.versions()
            query = "note.parentCount >= 0" if everything else self._recent(view)
        listed, asked_at = self._search(f"{query} OR {outline.QUERY}" if reach == "outline" else query, root)
        if everything and root not in listed:
            raise self._no_root(root)
        children = {key: each["childNoteIds"] for key, each in listed.items()}
        with self._store.view(SYSTEM) as view:
            waiting = {each.note_id for each in outbox.waiting(view)}
            changed = [
                each
                for key, each in listed.items()
                if key not in waiting and not self._fits(view, each, known)
            ]
        self._since = asked_at - _OVERLAP
        missing = [key for key in known if key not in listed and key not in waiting] if everything else []
        return Survey(changed, missing, settled_at, children)

    def take(self, survey: Survey, root: str, author: Caller, progress: Callable[[int, int], None]) -> None:
        """Under the lock. `progress` may raise to stop the work, which then resumes at the next survey."""
        with self._store.view(SYSTEM) as view:
            is_current = survey.settled_at is not None and survey.settled_at == _settled_at(view)
            waiting = {each.note_id for each in outbox.waiting(view)}
        changed = [each for each in survey.changed if each["noteId"] not in waiting]
        changed.sort(key=lambda each: each["utcDateCreated"])
        for start in range(0, len(changed), _BATCH):
            progress(start, len(changed))
            batch = changed[start : start + _BATCH]
            self.absorb(self._fetch({e["noteId"]: e if is_current else None for e in batch}).values(), author)
        if gone := [
            each for each in survey.missing if each not in waiting and root not in self._etapi.ancestry(each)
        ]:
            if self._etapi.note(root) is None:
                raise self._no_root(root)
            with self._store.transaction(author, TOOL) as tx:
                for note_id in filter(tx.entry, gone):
                    tx.delete(note_id)

    def compare(
        self, note_ids: Iterable[str], *, with_files: bool = True
    ) -> tuple[dict[str, Remote | None], list[str]]:
        """These notes as Trilium holds them, and the ids of those that the local copy has wrong.

        Without files, a note that is known to have none takes one request, not two, and is left out if it agrees.
        """
        remotes = self._fetch(dict.fromkeys(filter(is_id, note_ids)), with_files=with_files)
        with self._store.view(SYSTEM) as view:
            waiting = {each.note_id for each in outbox.waiting(view)}
            wrong = [
                key for key, each in remotes.items() if key not in waiting and _is_wrong(view, key, each)
            ]
        return remotes, wrong

    def mend(self, note_ids: Collection[str], author: Caller) -> bool:
        """Under the lock: takes in these notes. False if the tree has changed, so that only a survey will do."""
        remotes, wrong = self.compare(note_ids)
        with self._store.view(SYSTEM) as view:
            inside = [each for key in wrong if (each := remotes[key]) and _is_inside(view, each.note)]
            all_known = all(view.entry(each.note.id) or not each.children for each in inside)
        self.absorb(inside, author)
        return len(inside) == len(wrong) and all_known

    def absorb(self, remotes: Iterable[Remote | None], author: Caller) -> None:
        with self._store.transaction(author, TOOL) as tx:
            stored = [(remote, _store(tx, remote)) for remote in remotes if remote]
            tx.flush()
            tx.journal.before.clear()  # what follows is our own work, which Trilium must learn of
            merged: list[Note] = []
            for remote, before in stored:  # as the system, since these repairs are not the author's changes
                if before is None:
                    files.rescue(tx.system, remote)
                if author != SYSTEM and (before is None or before.labels != remote.note.labels):
                    merged += merge_twins(tx.system, remote.note.id)
                    merged += [remote.note] if remote.note.has(SEAL) else []
            reseal(tx, merged)
            if author != SYSTEM and stored:
                layout.discover(tx)
            outbox.add_changes(tx)

    def _fetch(self, wanted: dict[str, Json | None], *, with_files: bool = True) -> dict[str, Remote | None]:
        with self._store.view(SYSTEM) as view:
            known = {key: [note] if (note := view.get(key)) else [] for key in wanted}
        remotes: dict[str, Remote | None] = dict.fromkeys(wanted)

        def one(key: str) -> None:
            described = wanted[key] or self._etapi.note(key)
            bare = [] if with_files else [note for note in known[key] if not note.attachments]
            if described and any(matches(described, note) for note in bare):
                del remotes[key]
            elif described:
                remotes[key] = self._fetcher.whole(described, known[key])

        if len(wanted) < 3:
            list(map(one, wanted))
        else:
            with ThreadPoolExecutor(_FETCHERS, "brainllm-fetch") as pool:
                list(pool.map(one, wanted))  # a failure cancels the rest
        return remotes

    def _recent(self, view: View) -> str:
        """A search for changed text and titles. The copy's newest change came just after a look, or with one."""
        if self._since is None:
            newest = max(
                (each.modified_at for each in view.find(EVERYTHING, "modified desc", limit=1)), default=0
            )
            self._since = min(datetime.fromtimestamp(newest / 1000, UTC), datetime.now(UTC)) - _CLOCKS_DIFFER
        return f"note.utcDateModified >= {quoted(utc_stamp(self._since)[:19])}"

    def _search(self, query: str, root: str) -> tuple[dict[str, Json], datetime]:
        """The notes found, and when Trilium was asked, by its own clock."""
        asked = {"search": query, "ancestorNoteId": root, "includeArchivedNotes": "true"}
        try:
            response = self._etapi.request("GET", "notes", params=asked, long="Count" in query)
            listed = {each["noteId"]: each for each in self._etapi.json(response)["results"]}
        except (Refused, KeyError, TypeError) as error:
            raise Unreachable(f"Trilium's listing cannot be used ({error}).") from error
        try:
            answered = parsedate_to_datetime(response.headers.get("date", ""))
        except ValueError:
            answered = datetime.now(UTC)
        return listed, answered - response.elapsed

    def _fits(self, view: View, described: Json, versions: dict[str, int]) -> bool:
        note_id = described["noteId"]
        for name in _UNCOMPARED:
            described[name] = ()
        text = json.dumps(described)
        if self._agreed.get(note_id) == hash((text, versions.get(note_id))):
            return True
        note = view.get(note_id)
        if note is None or not matches(described, note):
            return False
        self._agreed[note_id] = hash((text, note.version))
        return True

    def _no_root(self, root: str) -> Unreachable:
        if self._etapi.note(root) is not None:
            return Unreachable("Trilium's listing came back without the brain, though the brain is there.")
        return Unreachable(
            f"The Trilium at {self._etapi.url} does not hold this brain's root note ({root}). The local copy is kept.",
            "Undelete it in Trilium, or run `brainllm sync --to-trilium` to put the local copy there. "
            "To use another brain, choose another BRAINLLM_DATA_DIR.",
            "other_trilium",
        )


def _settled_at(view: View) -> int | None:
    return None if any(not each.refusal for each in outbox.waiting(view)) else view.log.last_change()


def _is_inside(view: View, note: Note) -> bool:
    return note.id == view.places().get("root") or any(map(view.entry, note.parents))


def _is_wrong(view: View, note_id: str, remote: Remote | None) -> bool:
    note = view.get(note_id)
    if note is None:
        return remote is not None and _is_inside(view, remote.note)
    return remote is None or not same(note, remote.note)


def _store(tx: Transaction, remote: Remote) -> Note | None:
    """Returns the note as it was."""
    before, note = tx.get(remote.note.id), remote.note
    if before and same(before, note):
        return before
    for data in remote.blobs:
        tx.put_blob(data)
    # A clone's first parent is its place, so one inside the brain must lead.
    usual = before.parents[:1] if before else ()
    note = replace(note, parents=tuple(sorted(note.parents, key=lambda p: (p not in usual, not tx.entry(p)))))
    if before and same(_without_automatic(before), _without_automatic(note)):
        tx.amend(replace(before, relations=note.relations))
    else:
        tx.save(note, keep_times=True)
    return before


def _without_automatic(note: Note) -> Note:
    return replace(note, relations=tuple(r for r in note.relations if r.name not in AUTOMATIC_RELATIONS))
