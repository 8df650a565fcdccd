"""The backups of every brain but the first, open or not: their copies off the machine, and what the owner is told."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from app.environment import folder_at_address
from app.runtime import open_people
from app.settings import Settings
from auth.errors import AuthError
from auth.people import People
from brain.backups.keeper import STALE_SECONDS, failure_in
from brain.backups.offsite import copies
from brain.backups.offsite.places import Part, Place
from brain.backups.standing import LAST_COPY_SECONDS, WHO_MAKES_ONE, Concern
from brain.caller import FIRST
from brain.clock import Clock
from brain.errors import BrainError, Unavailable
from brain.store import snapshots
from brain.worker import Worker

if TYPE_CHECKING:
    from brain.backups.offsite.sender import Sender

MOST_NAMED_BACKUPS = 10
_LANES = 3  # so that one large upload holds up no other brain's
_MOST_NAMES = 5


class _Look(NamedTuple):
    mark: snapshots.Mark | None
    is_saved: bool  # by its last backup
    failure: str | None  # of the last attempt


class OtherBackups:
    """It opens no home. Their backups on the machine are the nightly work of each."""

    def __init__(self, settings: Settings, *, serving: bool = False) -> None:
        self._settings = settings
        self._storage = settings.storage
        self._serving = serving
        self._clock = Clock(settings.zone)
        self._window = settings.backup_minutes * 60
        self._lanes = [Worker("brainllm-offsite", self._send_due, self._window / 30) for _ in range(_LANES)]
        self._tidier = Worker("brainllm-offsite", self._tidy, self._window / 3)
        self._tried: dict[str, float] = {}  # when each may be tried again; never, while it is being sent
        self._looked_for: set[str] = set()
        self._looks: dict[str, tuple[object, _Look]] = {}  # each with how the brain and its backups stood
        self._cleared: set[str] = set()
        self._is_started = False

    def sender(self, brain: str) -> "Sender | None":
        url, key = self._settings.backup_url, self._settings.backup_key
        if not (url and key):
            return None
        from app.offsite import sender_of  # which would slow every command's start

        return sender_of(self._settings, url, key, serving=self._serving, brain=brain, address=self._address)

    def start(self) -> None:
        self._is_started = True
        for each in (*self._lanes, self._tidier):
            each.wake()

    @contextmanager
    def stopping(self) -> Iterator[None]:
        """A server sends last copies meanwhile, if time allows."""
        for each in (*self._lanes, self._tidier):
            each.stop(0)
        senders: Iterator[Sender] = iter(())
        with suppress(AuthError, Unavailable):  # `doctor` tells of it
            senders = iter([sender for _, sender in self._senders()] if self._is_started else ())
        deadline = time.monotonic() + LAST_COPY_SECONDS
        threads = [
            threading.Thread(target=_send_each, args=(senders,), name="brainllm-last-copy", daemon=True)
            for _ in range(_LANES * self._is_started)
        ]
        for thread in threads:
            thread.start()
        yield
        for thread in threads:
            thread.join(deadline - time.monotonic())

    def send(self) -> int:
        """Now. Returns how many brains had something new. `concerns` tells of those that failed."""
        count = _send_each(iter([sender for _, sender in self._senders()]))
        self._tidy()
        return count

    def concerns(self) -> list[Concern]:
        """They name a person or a space and a cause, and nothing that is in the brain."""
        try:
            stored = sorted(self._storage.others())  # first, since one may be added
            names = self._people.other_brains()
            known = names.keys() | self._people.removals.by_brain()
        except AuthError as error:
            is_shared = bool(self._storage.others())
            return [Concern("Nobody else's brain is being backed up.", error.detail)] if is_shared else []
        struck: dict[Concern, list[str]] = {}
        written = self._storage.written(list(names))
        for brain, name in names.items():
            for each in self._troubles(brain, written.get(brain)):
                struck.setdefault(each, []).append(name)
        found = [Concern(f"{_some(who)}: {each.text}", each.fix) for each, who in struck.items()]
        if unknown := [self._storage.where(each) for each in stored if each not in known]:
            text = f"{_some(unknown)} belongs to no person or space, as happens when the sign-ins are lost."
            found.append(Concern(text, self._storage.reclaiming))
        if failure := next((each.failure for each in (self._tidier, *self._lanes) if each.failure), None):
            cause = failure.detail if isinstance(failure, BrainError) else f"({type(failure).__name__})"
            found.append(Concern("The other brains' copies are not being looked after.", cause))
        return found

    def require_not_lost(self, brain: str) -> None:
        """Before a brain is opened. An empty one in a lost one's place would push its backups out."""
        if self._storage.exists(brain):
            return
        with suppress(Unavailable):  # then its sender leaves the copies alone, and flags them
            self._mark_if_lost(brain)
        if self._storage.has_backups(brain):
            raise Unavailable(
                "brain_missing",
                "This brain is missing, and there are backups of it. Nothing was changed.",
                "Ask the server's owner to restore it.",
            )

    @cached_property
    def _people(self) -> People:
        return open_people(self._settings)

    @cached_property
    def _address(self) -> Place | None:
        if not self._settings.backup_url:
            return None
        from app.offsite import place_of

        return place_of(self._settings.backup_url, self._settings)

    def _senders(self) -> Iterator[tuple[str, "Sender"]]:
        for brain in self._storage.existing(list(self._people.other_brains())):
            if sender := self.sender(brain):
                yield brain, sender

    def _send_due(self) -> None:
        """Each lane passes over a brain that another is sending, or that was tried a moment ago."""
        for brain, sender in self._senders():
            if self._tidier.is_stopped:
                return
            if time.monotonic() < self._tried.get(brain, 0):
                continue
            if wait := sender.due_in():
                self._tried[brain] = time.monotonic() + min(wait, self._window / 3)
            else:
                self._tried[brain] = math.inf
                try:
                    with suppress(BrainError):  # it is in the log and the ledger
                        sender.send(wait=False, if_due=True)
                finally:
                    self._tried[brain] = time.monotonic() + self._window / 10

    def _tidy(self) -> None:
        """Finds the brains that are lost, and deletes the copies of those that were removed."""
        if self._address is None:
            return
        for brain in self._people.other_brains().keys() - self._looked_for:
            self._mark_if_lost(brain)
            self._looked_for.add(brain)
        for brain in self._people.removed() - self._cleared:
            place = Part(self._address, folder_at_address(brain))
            there = copies.among(place.sizes())
            if there and (first := self.sender(FIRST)):
                first.send()  # so that the latest sign-ins never name someone whose copies have gone
            for each in reversed(there):
                place.delete(each.name)
            if not there and self._tried.get(brain) != math.inf:
                self._cleared.add(brain)

    def _mark_if_lost(self, brain: str) -> None:
        address = self._address
        if address and not self._storage.exists(brain) and address.sizes(folder_at_address(brain)):
            self._storage.workspace(brain).note_copies()

    def _look(self, brain: str, written: int) -> _Look:
        shelf = self._storage.shelf(brain)
        last = shelf.listed()[:1]
        if brain not in self._looks or self._looks[brain][0] != (written, last):
            try:
                failure = failure_in(self._storage.database(brain, upgrade=False), self._clock)
            except Unavailable as error:
                failure = None if error.code == "upgrade_pending" else f"{error.detail} {error.hint}"
            mark = self._storage.workspace(brain).mark()
            is_saved = any(shelf.mark(each.name) == mark for each in last)
            self._looks[brain] = (written, last), _Look(mark, is_saved, failure)
        return self._looks[brain][1]

    def _troubles(self, brain: str, written: int | None) -> Iterator[Concern]:
        if written is None:
            if self._storage.has_backups(brain):
                fix = f"Run `brainllm restore` with --user or --space{self._with_no_shell}."
                yield Concern("The brain's file is missing.", fix)
            return
        mark, is_saved, failure = self._look(brain, written)
        if failure:
            yield Concern("The last backup failed.", failure)
        elif mark and not is_saved and self._clock.seconds() - mark.changed_at / 1000 > STALE_SECONDS:
            yield Concern("No backup holds the latest changes.", WHO_MAKES_ONE)
        if mark and (sender := self.sender(brain)) and (trouble := sender.trouble(mark)):
            yield trouble

    @property
    def _with_no_shell(self) -> str:
        return ", or set BRAINLLM_RESTORE=latest and the secret key" if self._settings.backup_url else ""


def _send_each(senders: Iterator["Sender"]) -> int:
    count = 0
    for each in senders:
        with suppress(BrainError):  # it is in the log and the ledger
            count += bool(each.send())
    return count


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
