"""The brains that this process has open: one for each person and each space.

They share one copy of the search models. A space keeps the server's time zone, so that its members agree on what a
day holds.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from app.people.faults import explained
from app.people.rates import Rates
from app.people.rounds import Rounds
from app.people.targets import Target, targets_of
from app.storage import Storage
from app.storage.files import Files
from auth.people import FIRST_PERSON, People, Person
from brain.caller import FIRST, OWNER, Caller
from brain.db.outcome import housekeeping
from brain.errors import BrainError, Unavailable
from brain.home import Home
from brain.worker import Worker

MOST_OPEN = 32  # besides those in use at the moment
IDLE_SECONDS = 300.0
_SWEEP_SECONDS = 10.0


@dataclass
class _Place:
    """One for each brain that was ever asked for, open or not."""

    turn: threading.Lock = field(default_factory=threading.Lock)  # to open it, close it or count leases
    home: Home | None = None
    leases: int = 0
    used_at: float | None = None  # None while it has only been visited
    was_used: bool = False


class Brains:
    """A brain has the id of its person or its space. Without `people` there is only the first person's.

    `start` begins a home's background work. No lock is common to two brains.
    """

    def __init__(
        self,
        open_home: Callable[[str], Home],
        people: People | None = None,
        storage: Storage | None = None,
        start: Callable[[Home], None] = lambda _home: None,
    ) -> None:
        self.people = people
        self._open_home = open_home
        self.storage = storage or Files(self._folder_of_home)
        self._start = start
        self._places: dict[str, _Place] = {}
        self._sweeper = Worker("brainllm-idle", self.sweep, _SWEEP_SECONDS)
        self._closers = ThreadPoolExecutor(4, "brainllm-close")  # one may have to wait for a backup
        self._rates = Rates()
        self.rounds = Rounds(self.storage, self._unattended, self.visiting)
        self._is_looking_after = False

    @classmethod
    def only(cls, open_home: Callable[[], Home]) -> Self:
        return cls(lambda _brain: open_home())

    def targets(self, caller: Caller) -> list[Target]:
        """The caller's own brain, and then their spaces, as things stand now."""
        person = self._person(caller)
        if person and (home := self._place(person.id).home):  # one that opens later reads the zone itself
            home.clock.follow(person.zone)
        return targets_of(caller, person)

    def admit(self, caller: Caller) -> None:
        """Counts a call against its person's rate, and refuses one too many."""
        if (person := self._person(caller)) and person.calls_per_minute:
            self._rates.count(person.id, person.calls_per_minute)

    def look_after(self, *, everyone: bool = False) -> None:
        """From now on, does the background work of the brains that it has closed, or else of all closed ones."""
        self.rounds.is_for_everyone = everyone
        self._is_looking_after = True
        if everyone:
            self.rounds.worker.wake()

    def using(self, brain: str) -> AbstractContextManager[Home]:
        """The home may be closed once the block ends. `brain` must come from a `Target`."""
        return self._leased(brain, is_visit=False)

    def visiting(self, brain: str) -> AbstractContextManager[Home]:
        """For a job that goes through `stored`. It starts no background work, and closes what it opened."""
        return self._leased(brain, is_visit=brain != FIRST)

    def first(self) -> Home:
        """The first person's brain, which stays open. Never for a request: that must use its caller's target."""
        with self.using(FIRST) as home:
            return home

    def check(self) -> None:
        """Raises `Unavailable` unless the first person can be served."""
        self._person(OWNER)
        self.first().check()

    def stored(self) -> list[str]:
        """Every person's and space's brain that has been made, the first person's first."""
        return self.storage.existing(self._known())

    def has_files(self, brain: str) -> bool:
        """Also true of one whose database is lost, and whose backups are not."""
        return self.storage.exists(brain) or self.storage.folder(brain).exists()

    def size(self, brain: str) -> int:
        """In bytes, without backups, embeddings and free pages. It opens no home."""
        return self.storage.usage(brain).size

    def erase(self, brain: str) -> None:
        """Deletes all of it, local backups included, and its person or space if they are still there.

        Calls under way in it may fail. Any other process lets it go, and none makes it again.
        """
        if brain == FIRST or self.people is None:
            raise BrainError("forbidden", "The first person's brain cannot be erased.", "Erase its notes.")
        with explained():
            self.people.remove(brain)
            self.people.remove_space(brain)
        place = self._place(brain)
        with place.turn:
            if not place.leases:
                self._shut(brain, place)
            self.storage.erase(brain)

    def sweep(self) -> None:
        """Closes the brains that are idle, erased or too many, least recently used first."""
        now = time.monotonic()
        opened = [
            (place.used_at or 0, brain, home)
            for brain, place in self._places.copy().items()
            if (home := place.home) and brain != FIRST and not place.leases
        ]
        for rank, (used_at, brain, home) in enumerate(sorted(opened, reverse=True)):
            if rank >= MOST_OPEN or now - used_at > IDLE_SECONDS or _is_erased(home):
                self._closers.submit(self._shut_if_unused, brain, used_at).add_done_callback(self._closed)

    def close(self) -> None:
        self._sweeper.stop()
        self.rounds.close()
        self._closers.shutdown()
        for brain, place in self._places.copy().items():
            with place.turn:
                self._shut(brain, place)

    @contextmanager
    def _leased(self, brain: str, *, is_visit: bool) -> Iterator[Home]:
        """A failure to open is not kept, so the next call finds a cleared cause."""
        place = self._place(brain)
        with place.turn:
            if brain != FIRST and place.home and not place.leases and _is_erased(place.home):
                self._shut(brain, place)  # opening tells a lost brain from a removed one
            home = place.home or self._open(brain, place)
            if not is_visit:
                if place.used_at is None:
                    self._start(home)
                place.used_at, place.was_used = time.monotonic(), True
            place.leases += 1
        try:
            if brain != FIRST and _is_erased(home):
                raise _missing() if self._is_known(brain) else _removed()
            yield home
        finally:
            with place.turn:
                place.leases -= 1
                if place.used_at is not None and not is_visit:
                    place.used_at = time.monotonic()
                if brain != FIRST and not place.leases and (place.used_at is None or _is_erased(home)):
                    self._shut(brain, place)

    def _person(self, caller: Caller) -> Person | None:
        with explained():
            return self.people.find(caller.person) if self.people else FIRST_PERSON

    def _unattended(self) -> list[str]:
        return [
            brain
            for brain in self._known()
            if brain != FIRST
            and (place := self._place(brain)).used_at is None
            and (place.was_used or self.rounds.is_for_everyone)
        ]

    def _place(self, brain: str) -> _Place:
        return self._places.get(brain) or self._places.setdefault(brain, _Place())

    def _open(self, brain: str, place: _Place) -> Home:
        if not self._is_known(brain):
            raise _removed()
        with housekeeping():
            place.home = home = self._open_home(brain)
        if not self._is_known(brain):  # it was erased meanwhile, so opening may have made it again
            self._shut(brain, place)
            self.storage.erase(brain)
            raise _removed()
        if brain != FIRST:
            self._sweeper.wake()
        return home

    def _shut_if_unused(self, brain: str, used_at: float) -> None:
        place = self._place(brain)
        with place.turn:
            if not place.leases and (place.used_at or 0) == used_at:
                self._shut(brain, place)

    def _closed(self, closing: Future[None]) -> None:
        if error := closing.exception():
            from app.logs import log_fault  # which would slow every command's start

            log_fault(error)
        if self._is_looking_after:
            self.rounds.worker.wake()

    def _shut(self, brain: str, place: _Place) -> None:
        home, place.home, place.used_at = place.home, None, None
        if home:
            home.close()
            # Being unknown is not enough: so is everyone, once the sign-in store has been lost.
            if _is_erased(home) and not self._is_known(brain):
                self.storage.erase(brain)  # what its workers wrote late

    def _known(self) -> list[str]:
        if self.people is None:
            return [FIRST]
        with explained():
            return [each.id for each in self.people.everyone()] + [each.id for each in self.people.spaces()]

    def _is_known(self, brain: str) -> bool:
        with explained():
            return brain == FIRST or (self.people is not None and self.people.has_brain(brain))

    def _folder_of_home(self, brain: str) -> Path:
        with self.visiting(brain) as home:
            return home.data_dir


def _is_erased(home: Home) -> bool:
    return home.store.database.is_gone()


def _missing() -> Unavailable:
    return Unavailable("brain_missing", "This brain is missing.", "Ask the server's owner to restore it.")


def _removed() -> BrainError:
    return BrainError("forbidden", "That account or space has been removed.", "Ask the server's owner.")
