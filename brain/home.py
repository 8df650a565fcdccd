"""An opened brain. Every read and write passes through here, so another home can stand around them."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from brain import backups
from brain.backups.keeper import Keeper
from brain.backups.local import named, set_aside_name
from brain.backups.offsite.workspace import forget_if_lost
from brain.caller import OWNER, SYSTEM, Caller
from brain.clock import Clock
from brain.config import read_ageing
from brain.edition import edition
from brain.errors import BrainError, Unavailable
from brain.extraction.extractor import Extractor
from brain.glance import DATABASE_NAME as DATABASE_NAME
from brain.glance import TRILIUM_STATE as TRILIUM_STATE
from brain.policy.conversations import retention
from brain.policy.conversations.erase import erase_batch
from brain.policy.core import layout
from brain.policy.history.erase import erase
from brain.policy.session import daily_log
from brain.policy.upkeep import traits
from brain.policy.write import uploads
from brain.search import Meaning, Models, Provenance, SearchIndex
from brain.search.conversations.index import MessageIndex
from brain.search.documents.index import DocumentIndex
from brain.search.text import names
from brain.status import BackupStatus, FollowerStatus, HomeStatus, SearchStatus
from brain.store import Index, Store, Transaction, View, integrity, sizes
from brain.store.access import rights
from brain.store.conversations.erasure import tally
from brain.store.conversations.reader import Among
from brain.store.database import Database
from brain.store.keys import new_id
from brain.store.links.index import LinkIndex
from brain.store.traits import TraitIndex
from brain.worker import Worker

CONFIG_NAME = "brainllm.json"
UNFINISHED_ERASURE = "unfinished_erasure"  # state: erased text may still lie in the files
_UNFINISHED_EXPIRY = "unfinished_expiry"  # state: so may that of conversations past their retention
_RETENTION_SECONDS = 3600
_NIGHTLY_SECONDS = 600
_QUICKLY_COMPACTED = 32 * 2**20  # bytes
_TURN_SECONDS = 0.01  # between batches: another process only polls for the write lock

T = TypeVar("T")
Progress = Callable[[int, int], None]  # how many are done, and of how many
# What a call is for, where a home that holds a copy must know. One that orients a conversation is served from a
# fresh copy, or else from a stale one. One that builds the brain may find that there is none yet.
Purpose = Literal["usual", "orient", "build"]


def open_store(data_dir: Path, clock: Clock, database: Database | None = None) -> Store:
    if database is None:
        forget_if_lost(data_dir / DATABASE_NAME)
    return Store(database or data_dir / DATABASE_NAME, clock, *indexes(), edition=edition())


def indexes() -> tuple[Index, ...]:
    return (
        SearchIndex(),
        MessageIndex(),
        Provenance(),
        TraitIndex(traits.traits_of, traits.basis_of, traits.FORMAT),
        LinkIndex(names.spelled),
        DocumentIndex(),
    )


def refuse_trilium(binding: object) -> None:
    if binding:
        raise BrainError(
            "bound_to_trilium",
            "That backup is of a brain in Trilium, and this one is not in Trilium.",
            "Import an export of it instead. Nothing was changed.",
        )


class Follower(Protocol):
    """Keeps something outside the store in step with it, such as the vault."""

    def start(self) -> None: ...

    def synchronise(self) -> None: ...

    def status(self, caller: Caller) -> FollowerStatus: ...

    def disagreements(self) -> list[str]: ...

    def restoring(self, backup: Store) -> AbstractContextManager[None]: ...

    def close(self) -> None: ...


class Home:
    """The embedded home, in which the brain's own database holds the truth."""

    def __init__(
        self,
        data_dir: Path,
        clock: Clock,
        config_path: Path | None = None,
        deletion_catchup_days: int | None = None,
        models: Models | None = None,
        database: Database | None = None,
    ) -> None:
        self.data_dir = data_dir
        self.clock = clock
        self._eraser = Worker("brainllm-erase", self._finish_erasure)
        self._erasing = threading.Lock()
        self.retention = Worker("brainllm-retention", self._apply_retention, _RETENTION_SECONDS)
        self.nightly = Worker("brainllm-nightly", self._end_days_and_back_up, _NIGHTLY_SECONDS)
        self.followers: list[Follower] = []
        self.max_bytes: Callable[[], int | None] = lambda: None  # its person's quota
        self.follow_zone: Callable[[], object] = lambda: (
            None
        )  # which its person may change on another replica
        self.config_path = config_path or data_dir / CONFIG_NAME
        self.ageing = read_ageing(self.config_path, deletion_catchup_days)
        backups.remove_drafts(data_dir)
        self.store = open_store(data_dir, clock, database)
        self.backups = Keeper(self.store, clock, self._write_backup)
        self.meaning = Meaning(self.store.database, models or Models())
        self.documents = Extractor(self.store)
        try:
            self._prepare()
        except BaseException:
            self.store.close()
            raise

    def start(self) -> None:
        """Begins the work that goes on in the background."""
        self.meaning.start()
        self.documents.start()
        self._resume_erasure()
        for follower in self.followers:
            follower.start()

    def catch_up(self, is_over: Callable[[], bool]) -> None:
        """Does a server's background work at once, for a home that was not started. Backlogs end with `is_over`."""
        with ExitStack() as steps:  # last first, and each whether or not another fails
            steps.callback(self.meaning.catch_up, is_over)
            steps.callback(self.documents.catch_up, is_over=is_over)
            steps.callback(self._end_days_and_back_up)
            steps.callback(self._apply_retention)
            steps.callback(self._finish_erasure)

    def is_whole(self) -> bool:
        """False while the store holds only a part of a brain that is kept elsewhere."""
        return True

    def read(
        self, caller: Caller, operation: Callable[[View], T], *, tool: str = "", purpose: Purpose = "usual"
    ) -> T:
        """With `tool`, the result goes to a caller: a home that holds a copy checks it, and may mark it."""
        with self.store.view(caller) as view:
            return operation(view)

    def write(
        self, caller: Caller, tool: str, operation: Callable[[Transaction], T], *, purpose: Purpose = "usual"
    ) -> T:
        """Runs `operation` in one transaction. It may run again, so it must have no effect outside it."""
        with self.store.transaction(caller, tool) as tx:
            return operation(tx)

    def synchronise(self, progress: Progress, *, build: bool = False) -> None:
        """Catches up with wherever else the brain is kept, however long that takes. `build` makes one if need be."""
        for follower in self.followers:
            follower.synchronise()

    def check(self) -> None:
        """Raises `Unavailable` unless the brain can serve."""
        self.read(SYSTEM, lambda view: view.require(layout.place(view, "root")))

    def disagreements(self) -> list[str]:
        """Where the database, its indexes and any copy do not agree, in sentences. Reads all of them."""
        with self.store.database.reading() as connection:
            found = integrity.problems(connection)
            found += [each for index in self.store.indexes for each in index.problems(connection)]
        return found + [each for follower in self.followers for each in follower.disagreements()]

    def rebuild_index(self) -> None:
        with self.store.database.writing() as connection:
            for index in self.store.indexes:
                index.rebuild(connection)

    def search_status(self, caller: Caller = SYSTEM) -> SearchStatus:
        """`pending` notes to embed, with the `model`, or the `reason` why keywords serve alone."""
        with self.store.view(caller) as view:
            return self.meaning.status(view)

    def status(self, caller: Caller) -> HomeStatus:
        """What `health` tells of the places where the brain is kept."""
        status: HomeStatus = {"home": "embedded"}
        for follower in self.followers:
            status = {**status, **follower.status(caller)}
        return status

    def _write_backup(self, name: str) -> BackupStatus:
        """Writes a snapshot, and returns what a receipt should add about it."""
        replaced = name in named(self.backups.shelf)
        if not replaced and name not in backups.ROLLING:
            self._check_room()
        backups.write(self.store.database, name, self.clock)
        return {
            "replaced": replaced or None,
            "keptIn": "database" if self.backups.shelf.in_database else None,
        }

    def _check_room(self, restored: int = 0) -> None:
        """Named backups, and the brains that a restore sets aside, are kept for good: no way round a quota."""
        if (limit := self.max_bytes()) is None:
            return
        allowed = f"your limit of {limit / 2**20:,.0f} MB"
        if sum(each.size for each in named(self.backups.shelf).values()) >= limit:
            detail = f"Your named backups have reached {allowed}. Nothing was changed."
            raise BrainError("over_quota", detail, "Delete some of them on the pages.")
        if restored > limit:
            detail = f"That backup is larger than {allowed}. Nothing was changed."
            raise BrainError("over_quota", detail, "Ask the server's owner for more room.")

    def check_backup(self, backup: Store) -> None:
        """Refuses one that this home could not open, or has no room for."""
        self._check_room(sizes.usage_of(backup.database.path).size)
        with backup.view(SYSTEM) as view:
            refuse_trilium(view.state(TRILIUM_STATE))

    def restore(self, backup: Store) -> str:
        """While the brain is in use. It may change `backup`. Returns the name that the replaced brain is kept by."""
        self.check_backup(backup)
        with backup.transaction(SYSTEM, "restore") as tx:
            uploads.end_links(tx)  # they may have been spent since
        kept = set_aside_name(self.clock.now())
        with ExitStack() as stack:
            for follower in self.followers:
                stack.enter_context(follower.restoring(backup))
            self._swap(backup, kept)
        self._eraser.wake()
        self.retention.wake()
        try:
            self._prepare()
            self.meaning.purge()  # which also has the embedder look at everything again
        except Unavailable as error:
            detail = f"The backup is restored, and the brain that it replaced is kept as {kept}."
            raise Unavailable(error.code, f"{detail} Then: {error.detail}", "Restart the server.") from error
        return kept

    def _swap(self, backup: Store, kept: str) -> None:
        self.backups.shelf.swap(self.store, backup.database, kept)

    def end_days(self) -> None:
        """Does for the days that are over what `close` does: the log and the seal."""
        if self.is_whole() and self.read(SYSTEM, daily_log.days_to_end):
            self.write(SYSTEM, "daily log", daily_log.end_days, purpose="orient")

    def _end_days_and_back_up(self) -> None:
        try:
            self._resume_erasure()
            self.follow_zone()
            self.end_days()
        finally:
            if self.is_whole():
                self.backups.make_if_due()

    def erase(self, note_id: str, caller: Caller = OWNER) -> list[str]:
        """Removes a note from the notes, their versions, the indexes and the files' free space."""
        return self.erase_with(lambda tx: erase(tx, note_id), "The note", caller)

    def erase_with(
        self, operation: Callable[[Transaction], T], what: str = "What you chose", caller: Caller = OWNER
    ) -> T:
        """Runs a person's erasure, and then clears the files of what it removed."""

        def erase_and_mark(tx: Transaction) -> T:
            rights.check_removes(caller.grant)
            tx.set_state(UNFINISHED_ERASURE, new_id())
            return operation(tx)

        erased = self.write(caller, "erase", erase_and_mark)
        self._remove_traces(f"{what} is erased, but traces of it are still on disk.")
        return erased

    def erase_conversations(self, among: Among) -> int:
        """For good, as `erase` does a note. Returns how many."""
        with self._erasing:  # a form that is sent twice must not split the count, or compact twice
            count = sum(self._remove_conversations(among, for_good=True))
            self._remove_traces("What you chose is erased, but traces of it are still on disk.")
        return count

    def expire_conversations(self, *, briefly: bool = False) -> None:
        """Applies this process's retention. `briefly` is for a hook, which leaves long work to the next one."""
        if days := self.store.conversation_days:
            with self.store.view(SYSTEM) as view:
                past = Among(ended_before=retention.cutoff(view, days))
            for _ in self._remove_conversations(past, for_good=False):
                if briefly or self.retention.is_stopped:
                    break
        if self.retention.is_stopped:
            return
        if not briefly:
            self._finish_erasure(_UNFINISHED_EXPIRY)
        elif self.store.database.size() < _QUICKLY_COMPACTED:
            self._compact(_UNFINISHED_EXPIRY)

    def _apply_retention(self) -> None:
        """Only a server wakes it, so that a command run with another setting removes nothing."""
        days = self.store.conversation_days
        if self.read(SYSTEM, lambda view: view.state(retention.SERVERS_DAYS)) != days:
            with self.store.transaction(SYSTEM, "retention") as tx:
                tx.set_state(retention.SERVERS_DAYS, days)
        with self.store.database.lock("retention") if days else nullcontext(lambda: True) as is_mine:
            if is_mine():
                self.expire_conversations()

    def _remove_conversations(self, among: Among, *, for_good: bool) -> Iterator[int]:
        """A batch at a time, with other writers in between. Straight to the store: no copy holds conversations."""
        while self.read(SYSTEM, lambda view: tally(view, among)).conversations:
            with self.store.transaction(SYSTEM, "erase") as tx:
                tx.set_state(UNFINISHED_ERASURE if for_good else _UNFINISHED_EXPIRY, new_id())
                count = erase_batch(tx, among, for_good=for_good)
            yield count
            time.sleep(_TURN_SECONDS)

    def _resume_erasure(self) -> None:
        """That of any process, which may have been killed since."""
        if self.read(SYSTEM, lambda view: view.state(UNFINISHED_ERASURE)):
            self._eraser.wake()

    def _remove_traces(self, failure: str) -> None:
        try:
            self._finish_erasure()
        except Unavailable as error:
            self._eraser.wake()
            raise Unavailable(
                "erase_unfinished",
                f"{failure} {error.detail}",
                f"{error.hint} The server keeps trying, and health flags it until they are gone.",
            ) from error

    def _finish_erasure(self, state: str = UNFINISHED_ERASURE) -> None:
        if not self._compact(state):
            raise Unavailable(
                "busy",
                "A backup, an export or another program is still reading the earlier state.",
                "Wait for it to end, or close it.",
            )

    def _compact(self, state: str) -> bool:
        """If `state` says that it is due. False if a reader is in the way."""
        due = partial(self.read, SYSTEM, lambda view: view.state(state))
        if due() is None:
            return True
        with self.store.database.lock("erasure", wait=True):
            if (mark := due()) is None:  # whoever had the lock did it
                return True
            if is_clean := self.store.database.compact():
                self.meaning.purge()
                with self.store.transaction(SYSTEM, "erase") as tx:
                    if tx.state(state) == mark:
                        tx.set_state(state, None)
        return is_clean

    def close(self) -> None:
        self.documents.close()
        self.retention.stop()
        self.nightly.stop()
        self._eraser.stop()
        self.backups.close()
        while self.followers:
            self.followers.pop().close()
        self._release()

    def _release(self) -> None:
        self.meaning.close()
        self.store.close()

    def _prepare(self) -> None:
        if bound := self.read(SYSTEM, lambda view: view.state(TRILIUM_STATE)):
            raise Unavailable(
                "bound_to_trilium",
                f"The brain in {self.data_dir} is a copy of the one in Trilium at {bound['url']}.",
                "Set TRILIUM_BASE_URL to that address, or run `brainllm sync --detach` to go on without Trilium.",
            )
        if not self.read(SYSTEM, layout.is_whole):
            self.write(SYSTEM, "bootstrap", layout.mend)
