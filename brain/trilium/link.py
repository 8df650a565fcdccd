"""Keeping the local copy and Trilium in step: when to look, when to push, and the lock around both."""

import math
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from brain.caller import OWNER, SYSTEM, Caller
from brain.errors import Unavailable
from brain.store import Store, outbox
from brain.store.database import LOCK_PATIENCE_SECONDS
from brain.trilium import binding, outline
from brain.trilium.etapi import Etapi
from brain.trilium.pull import Pull, Reach
from brain.trilium.push import Push
from brain.trilium.remote import Fetcher, Remote

TEXT_SECONDS = 3.0  # the oldest that the last look at changed text may be, when a call is served
EVERYTHING_SECONDS = 55.0  # likewise for labels, moves and deletions
_READER_PATIENCE = 3.0


class Looked(NamedTuple):
    text: float = -math.inf
    everything: float = -math.inf


class Link:
    def __init__(self, store: Store, etapi: Etapi, lock_file: Path) -> None:
        self._store = store
        self._etapi = etapi
        self._fetcher = Fetcher(etapi, self._blob)
        self._lock = FileLock(lock_file, mode=0o600)
        self._polling = threading.Lock()  # taken before the file lock, never under it
        self._looked = Looked()
        self.pull = Pull(store, etapi, self._fetcher)
        self.progress: Callable[[int, int], None] = lambda _done, _total: None

    @contextmanager
    def locked(self, *, patient: bool = True) -> Iterator[None]:
        """Held by one thread of all the processes on this data directory. It can be entered again."""
        try:
            self._lock.acquire(LOCK_PATIENCE_SECONDS if patient else _READER_PATIENCE, poll_interval=0.002)
        except Timeout as error:
            raise Unavailable("busy", "Another call is still busy with Trilium.", "Try again.") from error
        except OSError as error:
            raise Unavailable(
                "storage_unavailable",
                f"{self._lock.lock_file} cannot be written ({error.strerror}).",
                "Check the permissions and free space of the data directory.",
            ) from error
        try:
            yield
        finally:
            self._lock.release()

    def age(self) -> Looked:
        """In seconds. A clock that has jumped back counts as time gone by."""
        now = self._store.clock.seconds()
        return Looked(*(abs(now - each) for each in self._looked))

    def forget_looks(self) -> None:
        self._looked = Looked()

    def refresh(self, *, everything: bool = False, patient: bool = True) -> None:
        """Looks at Trilium if a look is due."""
        if not everything and self.age().text < TEXT_SECONDS and self.age().everything < EVERYTHING_SECONDS:
            return
        with self._polling:
            everything = everything or self.age().everything >= EVERYTHING_SECONDS
            if everything or self.age().text >= TEXT_SECONDS:
                self.look("everything" if everything else "text", patient=patient)

    def orient(self, *, patient: bool = True) -> None:
        """Looks at the outline, and leaves a look at everything due, unless the outline called for one at once."""
        with self._polling:
            self.look("outline", patient=patient)

    def look(self, reach: Reach, *, patient: bool = True, author: Caller = OWNER) -> None:
        began = self._store.clock.seconds()
        with self._store.view(SYSTEM) as view:
            bound, waiting = binding.current(view), outbox.waiting(view)
        if bound is None:
            return
        if any(reach != "text" or not each.refusal for each in waiting):
            with self.locked(patient=patient):
                self.push(parked=reach != "text")
        try:
            survey = self.pull.survey(bound.root, reach)
            if survey.changed or survey.missing:
                with self.locked(patient=patient):
                    self.pull.take(survey, bound.root, author, self.progress)
                    self.push()
        except BaseException:
            self.forget_looks()  # the survey has moved past changes that were not taken in
            raise
        if reach != "outline":
            self._looked = Looked(began, began if reach == "everything" else self._looked.everything)
            return
        self.forget_looks()
        with self._store.view(SYSTEM) as view:
            is_enough = outline.fits(view, survey.children)
        if not is_enough:
            self.look("everything", patient=patient, author=author)

    def mend(self, note_ids: Collection[str], *, patient: bool = True, author: Caller = OWNER) -> None:
        with self.locked(patient=patient):
            if not self.pull.mend(note_ids, author):
                self.look("everything", author=author)
            self.push()

    def pusher(self, seen: Mapping[str, Remote | None]) -> Push:
        return Push(self._store, self._etapi, self._fetcher, seen)

    def waiting(self, *, parked: bool = False) -> list[str]:
        with self._store.view(SYSTEM) as view:
            return [each.note_id for each in outbox.waiting(view) if parked or not each.refusal]

    def push(self, *, parked: bool = False) -> None:
        """Under the lock."""
        if note_ids := self.waiting(parked=parked):
            self.pusher({}).run(note_ids)

    def _blob(self, digest: str) -> bytes:
        with self._store.view(SYSTEM) as view:
            return view.blob(digest)
