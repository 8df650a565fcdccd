"""One brain's backups: making them when asked or due, and telling how they stand."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Protocol

from brain.backups import local
from brain.backups.shelves import ROLLING, Backup, Shelf, shelf_of
from brain.backups.standing import WHO_MAKES_ONE, Concern, Standing, Status
from brain.caller import SYSTEM
from brain.clock import Clock
from brain.db.outcome import housekeeping
from brain.errors import BrainError, Unavailable
from brain.glance import glance
from brain.status import BackupStatus
from brain.store import Store, snapshots
from brain.store.database import Database

if TYPE_CHECKING:
    from brain.backups.offsite.sender import Sender

_FAILURE = "backup_failure"  # state: why the last one failed
STALE_SECONDS = 2 * 24 * 3600


def _past(backups: list[Backup], clock: Clock) -> list[Backup]:
    """One that was made while the clock was ahead would pass for the last, however old it is."""
    return [each for each in backups if each.at < clock.seconds() + 60]


def is_due(shelf: Shelf, mark: snapshots.Mark | None, clock: Clock) -> bool:
    """Whether the brain, which is at `mark`, has changed since its last automatic backup, made before today."""
    last = next(iter(_past(local.automatic(shelf), clock)), None)
    if last and clock.day(int(last.at * 1000)) == clock.now().date().isoformat():
        return False
    return last is None or shelf.mark(last.name) != mark


def failure_in(database: Database, clock: Clock) -> str | None:
    """Why the last backup failed, of a brain that need not be open."""
    with glance(database, clock, SYSTEM) as view:
        return view.state(_FAILURE) if view else None


class Others(Protocol):
    """The backups of the server's other brains, which the first brain's keeper starts and stops."""

    def start(self) -> None: ...

    def send(self) -> int: ...

    def concerns(self) -> list[Concern]: ...

    def stopping(self) -> AbstractContextManager[None]: ...


class Keeper:
    def __init__(self, store: Store, clock: Clock, write: Callable[[str], BackupStatus]) -> None:
        self.offsite: Sender | None = None
        self.others: Others | None = None
        self.most_named: int | None = None
        self._store = store
        self._clock = clock
        self._write = write
        self.shelf = shelf_of(store.database)
        self._background = ThreadPoolExecutor(1, "brainllm-backup")
        self._waiting: Future[BackupStatus] | None = None
        self._unrecorded: str | None = None  # a full disk cannot take even the reason

    def start(self) -> None:
        """Copies of the other brains leave whether those are open or not, so only the first starts any."""
        if self.offsite and self.offsite.is_first:
            self.offsite.start()
            if self.others:
                self.others.start()

    def make(self, name: str | None = None) -> BackupStatus:
        """A named backup, or else the day's. Returns what a receipt should add about it."""
        name = local.checked_name(name or self._slot())
        if name not in ROLLING and name not in local.named(self.shelf):
            self.require_place()
        try:
            receipt = self._write(name)
        except BrainError as error:
            if name in ROLLING:
                self._record(f"{error.detail} {error.hint}")
            raise
        if name in ROLLING:
            self._record(None)
        return receipt

    def require_place(self) -> None:
        """For one more that is kept for good, on a disk that others share."""
        if self.most_named is not None and len(local.named(self.shelf)) >= self.most_named:
            raise BrainError(
                "too_large",
                f"This brain may keep {self.most_named} named backups, with those made before a restore.",
                "Delete one on the Data page. Nothing was changed.",
            )

    def make_later(self) -> str:
        """Returns its name. Closing waits for it, and calls that come while one waits its turn share it."""
        if self._waiting is None or self._waiting.running() or self._waiting.done():
            self._waiting = self._background.submit(self.make)
        return self._slot()

    def make_if_due(self) -> None:
        """Or if the last one failed, which `status` tells. Of several processes, one does it."""
        with self._store.database.lock("backups") as is_mine:
            if not is_mine():
                return
            with self._store.database.reading() as connection:
                mark = snapshots.mark_in(connection)
            if self._failure() or is_due(self.shelf, mark, self._clock):
                with suppress(BrainError):
                    self._background.submit(self.make).result()
            else:
                local.make_room(self.shelf, snapshots.size(self._store.database))

    def status(self) -> Status:
        files = self.shelf.listed()
        marked = ((each, self.shelf.mark(each.name)) for each in _past(files, self._clock))
        last, saved = next((each for each in marked if each[1]), (None, None))
        since = snapshots.unsaved_since(self._store.database, saved, last.at if last else 0)
        is_stale = since is not None and self._clock.seconds() - since > STALE_SECONDS
        here = Standing(last.at if last else None, since, is_stale, self._failure())
        concerns, away = self._concerns(here, "backup"), None
        if self.offsite:
            away = self.offsite.standing(self._store.database)
            told = [*self._concerns(away, "copy off the machine"), *self.offsite.concerns()]
            if not self.offsite.is_first:  # the address and its cures are the owner's
                told = [Concern(each.text, "Tell the server's owner.") for each in told]
            concerns += told
        return Status(files, here, away, self.shelf.in_database, concerns)

    def others_concerns(self) -> list[Concern]:
        """For the owner's pages and `doctor`, and never for a tool."""
        return self.others.concerns() if self.others else []

    def close(self) -> None:
        with self.others.stopping() if self.others else nullcontext():
            if self.offsite:
                self.offsite.close()
        self._background.shutdown()

    def _concerns(self, standing: Standing, what: str) -> list[Concern]:
        found = []
        if standing.is_stale and standing.unsaved_since:
            since = self._clock.stamp(int(standing.unsaved_since * 1000))
            fix = "" if standing.failure else WHO_MAKES_ONE
            found.append(Concern(f"No {what} holds the changes made since {since}.", fix))
        if standing.failure:
            found.append(Concern(f"The last {what} failed.", standing.failure))
        return found

    def _slot(self) -> str:
        return local.rolling_name(self._clock.now().date().isoformat())

    def _failure(self) -> str | None:
        with self._store.view(SYSTEM) as view:
            return self._unrecorded or view.state(_FAILURE) or None

    def _record(self, failure: str | None) -> None:
        self._unrecorded = None
        try:
            if failure != self._failure():
                with housekeeping(), self._store.transaction(SYSTEM, "backup") as tx:
                    tx.set_state(_FAILURE, failure)
        except Unavailable:
            self._unrecorded = failure
