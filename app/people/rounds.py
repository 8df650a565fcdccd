"""The background work of closed brains, which are visited one at a time.

They take turns at embedding, so that one person's large import holds up nobody else.
"""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

from app.storage import Storage
from brain.errors import BrainError
from brain.home import Home
from brain.worker import Worker

_ROUND_SECONDS = 30
_TURN_SECONDS = 10.0  # for one brain's backlog, before the next has its turn
_REVISIT_SECONDS = 3600  # if nothing is written: days end, and conversations grow old
_RETRY_SECONDS = 600


class Rounds:
    """`unattended` gives the brains whose own workers are not running in this process."""

    def __init__(
        self,
        storage: Storage,
        unattended: Callable[[], list[str]],
        visiting: Callable[[str], AbstractContextManager[Home]],
    ) -> None:
        self._storage = storage
        self._unattended = unattended
        self._visiting = visiting
        self._visits: dict[str, tuple[int, float]] = {}  # its mark, and when it is next due
        self._turn = ExitStack()
        self._is_mine: Callable[[], bool] = lambda: False
        self.is_for_everyone = False
        self.worker = Worker("brainllm-rounds", self.make, _ROUND_SECONDS)

    def make(self) -> None:
        if not ((unattended := self._unattended()) and self._has_turn()):
            return
        marks = self._storage.written(unattended)
        self._visits = {brain: each for brain, each in self._visits.items() if brain in marks}
        for brain, mark in marks.items():
            seen, due = self._visits.get(brain, (0, 0.0))
            if (mark != seen or time.monotonic() >= due) and not self.worker.is_stopped and self._has_turn():
                pause = self._visit(brain)
                # A visit changes a file's mark by itself. A replica's write meanwhile must not pass for that.
                seen = mark if self._storage.is_shared else self._storage.written([brain]).get(brain, 0)
                self._visits[brain] = seen, time.monotonic() + pause

    def close(self) -> None:
        self.worker.stop()
        self._turn.close()

    def _has_turn(self) -> bool:
        """One server keeps it for as long as it lives, since only that one knows which brains have had a visit."""
        if self.is_for_everyone and not self._is_mine():
            self._turn.close()
            self._is_mine = self._turn.enter_context(self._storage.lock("rounds"))
        return self._is_mine() or not self.is_for_everyone

    def _visit(self, brain: str) -> float:
        """Returns how long the brain can now wait."""
        from app.logs import log, log_fault  # which would slow every command's start

        ends = time.monotonic() + _TURN_SECONDS

        def is_over() -> bool:
            return self.worker.is_stopped or time.monotonic() > ends

        try:
            with self._visiting(brain) as home:
                home.catch_up(is_over)
        except BrainError as error:
            log("upkeep_failed", error=error.code)
            return _RETRY_SECONDS
        except Exception as error:  # noqa: BLE001 - logged, and the other brains still have their turn
            log_fault(error)
            return _RETRY_SECONDS
        if not is_over():
            return 0 if self._storage.is_at_work(brain) else _REVISIT_SECONDS
        self.worker.wake()
        return 0
