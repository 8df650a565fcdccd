"""Named locks, by which one process at a time does a job. This has those in files; see also `postgres_locks`.

    with database.lock("documents") as is_mine:
        while is_mine() and (document := next_one()):
            ...

A holder that froze can lose its lock in the middle of a step, so a step must be harmless when it is done twice.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

# Gives whether the lock is held: never if another had it, and no longer once it is lost. It is not re-entrant.
Lock = AbstractContextManager[Callable[[], bool]]


@contextmanager
def file_lock(folder: Path, name: str, *, wait: bool = False) -> Iterator[Callable[[], bool]]:
    from filelock import FileLock, Timeout  # a process that only reads need not load it

    lock = FileLock(folder / f"{name}.lock", mode=0o600, blocking=wait, thread_local=False)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lambda: lock.is_locked
    finally:
        lock.release()
