"""Whether the brain can serve, answered cheaply enough to be asked by anyone."""

import asyncio
import math
import time
from collections.abc import Callable

from app.logs import log, log_fault
from brain.errors import BrainError

CHECK_SECONDS = 3.0
GOOD_FOR_SECONDS = 10
BAD_FOR_SECONDS = 5
FAULT_HOLD_SECONDS = 30 * 60


class Readiness:
    def __init__(
        self,
        check: Callable[[], None],
        now: Callable[[], float] = time.monotonic,
        timeout: float = CHECK_SECONDS,
    ) -> None:
        self._check = check
        self._now = now
        self._timeout = timeout
        self._running: asyncio.Task[bool] | None = None
        self._ready = False
        self._known_until = self._held_until = -math.inf

    def hold(self) -> None:
        """Report unavailable for a while after an unexpected error, so that a monitor notices it.

        A caller's mistake or a refused login is no such error.
        """
        self._held_until = self._now() + FAULT_HOLD_SECONDS

    async def is_ready(self) -> bool:
        if self._now() < self._held_until:
            return False
        if self._now() >= self._known_until:
            # A check that outlasts its time is waited for again, never joined by a second.
            if self._running is None or self._running.done():
                self._running = asyncio.create_task(asyncio.to_thread(self._passes))
            finished, _ = await asyncio.wait([self._running], timeout=self._timeout)
            self._ready = any(check.result() for check in finished)
            self._known_until = self._now() + (GOOD_FOR_SECONDS if self._ready else BAD_FOR_SECONDS)
        return self._ready

    def _passes(self) -> bool:
        try:
            self._check()
        except BrainError as error:
            log("unavailable", status=error.code)
            return False
        except Exception as error:  # noqa: BLE001
            log_fault(error, route="/ready")
            self.hold()
            return False
        return True
