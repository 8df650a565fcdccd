"""Moving everything from one storage to another, so that at any moment one of them at most can be used.

The target is fenced first and opened last. Between the two the source is fenced, for good unless the move fails.
"""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from filecmp import cmp
from pathlib import Path
from shutil import copyfile

from app.storage import Storage, mark
from auth.inheritance import mark_claimed
from auth.store.schema import MIGRATIONS
from brain.backups.local import named
from brain.backups.offsite.workspace import Ledger
from brain.caller import FIRST
from brain.db.sql import Fence
from brain.edition import edition
from brain.errors import BrainError, Unavailable
from brain.home import TRILIUM_STATE, indexes
from brain.store import copying, snapshots
from brain.store.stored import Stored, StoredFile, fence_of, set_fence, standing

SIGN_INS = copying.Layout(MIGRATIONS)
# The first brain and the sign-in store. No other brain is reached without the second.
_ENTRANCES = (FIRST, None)
_FILES = "brain.db, auth.db, backups and brains"


@dataclass(frozen=True)
class Moved:
    brain: str | None  # None for the sign-in store
    rows: dict[str, int]  # by table
    backups: int


def migrate(source: Storage, target: Storage, report: Callable[[Moved], None]) -> None:
    with _alone(source), _alone(target):
        left, arriving = ([fence_of(each.stored(name)) for name in _ENTRANCES] for each in (source, target))
        was_killed_opening = arriving == [Fence.NONE, Fence.ARRIVING] and set(left) == {Fence.LEAVING}
        if not was_killed_opening:
            is_resumed = arriving[0] is Fence.ARRIVING
            # The source first: after a finished move, the advice to empty the target would lose the memory.
            _require_current(source, left, is_resumed=is_resumed)
            _require_whole(source)
            if not is_resumed:
                _require_empty(target, arriving)
            _fence(target, arriving)
            if not is_resumed and _is_used(target):  # by a server, a moment ago
                _open(target)
                raise _not_empty(target)
            _clear(target)
            try:
                _carry_all(source, target, report)
            except BaseException as error:
                _after_failure(source, error)
                raise
        mark((source if target.is_shared else target).folder(FIRST), in_postgres=target.is_shared)
        if not target.is_shared:
            mark_claimed(target.folder(FIRST))  # or the original's revoked tokens would be taken over again
        _open(target)
        set_fence(source.stored(FIRST), Fence.LEFT)  # so that no move that failed earlier can be resumed


def reopen(storage: Storage) -> bool:
    """Lifts the fence from what a move left behind. False if there was none."""
    with _alone(storage):
        return _reopen(storage)


def _reopen(storage: Storage) -> bool:
    stores = [storage.stored(each) for each in (*storage.others(), *_ENTRANCES)]
    fenced = [each for each in stores if fence_of(each) in (Fence.LEAVING, Fence.LEFT)]
    if fenced and not storage.is_shared:
        mark(storage.folder(FIRST), in_postgres=False)
    for each in fenced:
        set_fence(each, Fence.NONE)
    return bool(fenced)


def _after_failure(source: Storage, error: BaseException) -> None:
    outcome = "The source is as it was, and can be used. The target stays shut until a move to it succeeds."
    try:
        _reopen(source)
    except Unavailable:
        outcome = "Nothing is lost, but both stay shut until you run this again, or use --reopen."
    if isinstance(error, BrainError):
        error.detail = error.detail.removesuffix(" Nothing was changed.")
        is_unknown = error.code == "outcome_unknown"  # whose advice is for a call
        error.hint = f"{'Run this again.' if is_unknown else error.hint} {outcome}"


@contextmanager
def _alone(storage: Storage) -> Iterator[None]:
    with storage.lock("migrate") as is_mine:
        if not is_mine():
            hint = "Wait for it. If it was killed, try again in half a minute. Nothing was changed."
            raise Unavailable("busy", "Another `brainllm migrate` is at work there.", hint)
        yield


def _require_current(source: Storage, fences: list[Fence], *, is_resumed: bool) -> None:
    if not source.exists(FIRST) and not source.others():
        hint = "Check BRAINLLM_DATA_DIR and the URL. Nothing was changed."
        raise BrainError("not_found", "There is no brain to move.", hint)
    if Fence.ARRIVING in fences:
        raise BrainError("moved", "The source holds an unfinished move.", "Run that one again.")
    if Fence.LEFT in fences or (Fence.LEAVING in fences and not is_resumed):
        raise BrainError(
            "moved",
            "The source was moved before, and lacks whatever was written since.",
            "Move from where it went, or else first run `brainllm migrate --reopen`. Nothing was changed.",
        )
    if source.exists(FIRST):
        with source.stored(FIRST).unchecked() as connection:
            if snapshots.has_state(connection, TRILIUM_STATE):
                raise BrainError(
                    "bound_to_trilium",
                    "This brain is kept in Trilium, which cannot be used with PostgreSQL.",
                    "To leave Trilium, first run `brainllm sync --detach`. Nothing was changed.",
                )


def _require_whole(source: Storage) -> None:
    """A lost brain would arrive as an empty one, and its backups would be deleted with the source."""
    if not source.stored(None).exists():
        return
    with _upgraded(SIGN_INS, source.stored(None)) as sign_ins, sign_ins.unchecked() as connection:
        brains = [row[0] for table in ("people", "spaces") for row in SIGN_INS.rows(table, connection)]
    if lost := [each for each in brains if not source.exists(each) and source.has_backups(each)]:
        raise Unavailable(
            "brain_missing",
            f"These brains are missing, and there are backups of them: {', '.join(lost)}.",
            "Restore them first, as `brainllm doctor` advises. Nothing was changed.",
        )


def _require_empty(target: Storage, fences: list[Fence]) -> None:
    if any(fences):
        raise _not_empty(target, "what an earlier move left behind")
    if _is_used(target):
        raise _not_empty(target)


def _is_used(target: Storage) -> bool:
    """What a server makes by merely starting does not count."""
    if not target.workspace(FIRST).is_brain_blank() or target.others() or named(target.shelf(FIRST)):
        return True
    if not target.stored(None).exists():
        return False
    with _upgraded(SIGN_INS, target.stored(None)) as sign_ins, sign_ins.unchecked() as connection:
        rows = SIGN_INS.digests(connection)
    return bool(rows["connections"][0] or rows["spaces"][0] or rows["people"][0] > 1)


def _not_empty(target: Storage, what: str = "notes, backups or sign-ins") -> BrainError:
    in_files = f"Take {_FILES} out of {target.folder(FIRST)}, or choose a new BRAINLLM_DATA_DIR."
    hint = f"{'Choose a new database.' if target.is_shared else in_files} Nothing was changed."
    return BrainError("already_exists", f"The target is not empty: it holds {what}.", hint)


def _fence(target: Storage, fences: list[Fence]) -> None:
    for name, fence in zip(_ENTRANCES, fences, strict=True):
        if not fence:
            _make(target, name)
            set_fence(target.stored(name), Fence.ARRIVING)


def _open(target: Storage) -> None:
    for each in _ENTRANCES:
        set_fence(target.stored(each), Fence.NONE)


def _make(storage: Storage, brain: str | None) -> None:
    if brain:
        storage.database(brain).close()
    else:
        storage.sign_ins.prepare()


def _clear(target: Storage) -> None:
    """Of the brains and backups of an attempt that failed."""
    for brain in target.others():
        target.erase(brain)
    for backup in named(shelf := target.shelf(FIRST)):
        shelf.delete(backup)


def _carry_all(source: Storage, target: Storage, report: Callable[[Moved], None]) -> None:
    for each in _ENTRANCES:
        if not source.stored(each).exists():  # so that it can be fenced
            _make(source, each)
        set_fence(source.stored(each), Fence.LEAVING)
    report(Moved(None, _carry(SIGN_INS, source.stored(None), target.stored(None)), 0))
    done: set[str] = set()
    # A late call can make another brain.
    while waiting := [each for each in (FIRST, *source.others()) if each not in done]:
        for brain in waiting:
            set_fence(source.stored(brain), Fence.LEAVING)
        for brain in waiting:
            if brain != FIRST:
                _make(target, brain)
            rows = _carry(copying.BRAIN, source.stored(brain), target.stored(brain))
            with target.stored(brain).unchecked(writes=True) as connection:
                copying.rebuild(connection, indexes(), edition())
            report(Moved(brain, rows, _carry_backups(source, target, brain)))
            done.add(brain)


def _carry(layout: copying.Layout, source: Stored, target: Stored) -> dict[str, int]:
    """Both are read again once the rows are committed."""
    with _upgraded(layout, source) as current:
        with current.unchecked() as rows, target.unchecked(writes=True) as connection:
            layout.replace(rows, connection)
        with current.unchecked() as sent, target.unchecked() as arrived:
            ours, theirs = layout.digests(sent), layout.digests(arrived)
    if differing := [table for table in ours if ours[table] != theirs[table]]:
        raise _differs(f"The rows of {', '.join(differing)}")
    return {table: count for table, (count, _) in ours.items()}


@contextmanager
def _upgraded(layout: copying.Layout, store: Stored) -> Iterator[Stored]:
    """An earlier release's file is upgraded in a copy, so that that release can still open the source."""
    with store.unchecked() as connection:
        _, version = standing(connection)
    if version == len(layout.steps):
        yield store
    elif 0 < version < len(layout.steps) and isinstance(store, StoredFile):
        with snapshots.explained(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory() as folder:
            snapshots.copy(store.path, file := Path(folder, store.path.name), fenced=True)
            set_fence(copy := StoredFile(file), Fence.NONE)
            layout.upgrade(file)
            yield copy
    else:
        detail = f"A store there has format {version}, and this release moves format {len(layout.steps)}."
        raise Unavailable("newer_database", detail, "Use the release that last served it.")


def _carry_backups(source: Storage, target: Storage, brain: str) -> int:
    """The named ones. Copies off the machine go on in a new series of the same brain, as after a restore."""
    ours, theirs = source.shelf(brain), target.shelf(brain)
    with snapshots.explained(target.folder(brain)):
        for name, backup in (backups := named(ours)).items():
            with ours.opened(name) as file:
                with theirs.drafting(name, backup.at) as draft:
                    copyfile(file, draft)
                with theirs.opened(name) as arrived:
                    if not cmp(file, arrived, shallow=False):
                        raise _differs(f"The bytes of the backup {name}")
        if (ledger := source.workspace(brain).ledger()).series or ledger.restored:
            with (workspace := target.workspace(brain)).locked(wait=True):
                workspace.save(Ledger(ledger.brain, not_before=ledger.not_before, restored=ledger.restored))
    return len(backups)


def _differs(what: str) -> Unavailable:
    return Unavailable("not_verified", f"{what} did not arrive as they were sent.", "Run `brainllm doctor`.")
