"""A job that runs in the background when it is woken, and again after a failure, with growing pauses."""

import threading
from collections.abc import Callable

_STOP_PATIENCE = 10.0


class Worker:
    """With `every`, it also runs by itself after that many seconds. `pauses` are the first and the longest."""

    def __init__(
        self,
        name: str,
        job: Callable[[], object],
        every: float | None = None,
        *,
        pauses: tuple[float, float] = (2.0, 300.0),
    ) -> None:
        self._job = job
        self._every = every
        self._pauses = pauses
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._starting = threading.Lock()
        self._woken = threading.Event()
        self.is_stopped = False
        self.attempts = 0
        self.failure: Exception | None = None  # of the last attempt, for whoever reports the state

    def wake(self) -> None:
        with self._starting:
            self._woken.set()
            if self._thread.ident is None and not self.is_stopped:
                self._thread.start()

    def stop(self, patience: float = _STOP_PATIENCE) -> None:
        with self._starting:
            self.is_stopped = True
            self._woken.set()
        if self._thread.ident is not None:
            self._thread.join(patience)

    def _run(self) -> None:
        first, longest = self._pauses
        pause = first / 2
        while True:
            self._woken.wait(pause if self.failure else self._every)
            self._woken.clear()
            if self.is_stopped:
                return
            try:
                self._job()
                self.failure, pause = None, first / 2
            except Exception as error:  # noqa: BLE001 - kept in `failure`, and the job is tried again
                self.failure, pause = error, min(2 * pause, longest)
            self.attempts += 1
