"""A server's long transfers. One runs at a time, on a thread of its own, so no request has to wait for it."""

import json
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from app.logs import log, log_fault
from brain.backups.local import spare_bytes
from brain.caller import OWNER, Caller
from brain.errors import BrainError, Unavailable
from brain.files import write_whole
from brain.home import DATABASE_NAME, Home, Progress
from brain.worker import Worker

Kind = Literal["import", "export", "backup", "restore"]

KEPT_SECONDS = 3600  # a finished job's files
SILENT_SECONDS = 120  # after which an upload counts as given up
_REPORT_SECONDS = 24 * 3600
_MOST_JOBS = 20
_STOP_PATIENCE = 10
_AFTER_A_STOP: dict[Kind, str] = {
    "import": "What had come in stays. Import the same file again to finish: nothing is added twice.",
    "export": "Start it again.",
    "backup": "Earlier backups are untouched. Start it again.",
    "restore": "The brain is whole: either as it was, or as in the backup. Activity shows which.",
}


class _Stopped(Exception):
    pass


@dataclass
class Job:
    """A "ready" one has had its trial, and waits for a decision. Reports stay in memory, since they name files."""

    kind: Kind
    caller: Caller
    folder: Path
    name: str = ""  # of its file
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["receiving", "running", "ready", "done", "failed"] = "receiving"
    asked: Any = None
    result: Any = None
    error: BrainError | None = None
    stages: dict[str, tuple[int, int]] = field(default_factory=dict)  # done, and of how many
    has_files: bool = True
    is_stopping: bool = False
    check: Callable[[], None] = lambda: None  # raises, at a step, if it may not go on
    touched: float = field(default_factory=time.time)
    thread: threading.Thread | None = None

    @property
    def file(self) -> Path:
        """What was uploaded, or is to be downloaded."""
        return self.folder / "file"

    @property
    def is_active(self) -> bool:
        return self.state in ("receiving", "running")

    def touch(self) -> None:
        self.touched = time.time()

    @contextmanager
    def stage(self, name: str) -> Iterator[Progress]:
        def report(done: int, total: int) -> None:
            if threading.current_thread() is self.thread:  # a home may call it again, for work of its own
                if self.is_stopping:
                    raise _Stopped
                self.check()
                self.stages = self.stages | {name: (done, total)}

        yield report


class Jobs:
    """Each kind has one folder, so a new job takes the place of the last one's files."""

    def __init__(self, data_dir: Path, home: Callable[[], Home]) -> None:
        self.home = home
        self.folder = data_dir / "transfers"
        self._running = self.folder / "running.json"
        self._jobs: dict[str, Job] = {}
        self.guard = threading.RLock()
        self._ours = FileLock(data_dir / "transfers.lock", mode=0o600, blocking=False, thread_local=False)
        self._tidier = Worker("brainllm-transfers", self.tidy, 30)
        if self.folder.exists():
            with suppress(BrainError):  # the next job tries again, and says why
                self._claim()

    def all(self) -> list[Job]:
        """Newest first."""
        with self.guard:
            return list(reversed(self._jobs.values()))

    def get(self, job_id: str) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise BrainError(
            "not_found", "The server no longer knows of that. It may have been restarted.", "Start it again."
        )

    def room(self) -> int:
        """In bytes, beyond what the brain needs for its own writes."""
        brain = self.folder.with_name(DATABASE_NAME)
        return max(spare_bytes(brain.parent, brain.stat().st_size if brain.exists() else 0), 0)

    def require_room(self, size: int) -> None:
        if size > (room := self.room()):
            raise BrainError(
                "too_large",
                f"The server's disk has too little room: this needs {size // 2**20 + 1:,} MB, "
                f"and {room // 2**20:,} MB can be spared.",
                "Enlarge the volume, or delete old backups.",
            )

    def require_idle(self) -> None:
        with self.guard:
            self._claim()
            self.tidy()
            if busy := next((job for job in self._jobs.values() if job.is_active), None):
                raise BrainError(
                    "blocked", f"The server is busy with another {busy.kind}.", "Wait for it to end."
                )

    def begin(self, kind: Kind, caller: Caller, name: str = "") -> Job:
        with self.guard:
            self.require_idle()
            for job in self._jobs.values():
                if job.kind == kind:
                    self._clear(job)
            job = Job(kind, caller, self.folder / kind, name)
            with explained():
                job.folder.mkdir(mode=0o700, exist_ok=True)
            self._jobs = dict([*self._jobs.items(), (job.id, job)][-_MOST_JOBS:])
            self._tidier.wake()
            return job

    def run(self, job: Job, work: Callable[[], Any], *, is_trial: bool = False) -> None:
        """A trial keeps its upload."""
        with self.guard:
            if job.state != "receiving":
                self.require_idle()
            if not job.has_files:
                raise BrainError("not_found", "The file is no longer on the server.", "Upload it again.")
            with explained():
                write_whole(self._running, json.dumps([job.id, job.kind, job.caller.id]).encode())
            job.state, job.result, job.error, job.stages = "running", None, None, {}
            job.thread = threading.Thread(
                target=self._work, args=(job, work, is_trial), name=f"brainllm-{job.kind}", daemon=True
            )
            job.thread.start()

    def drop(self, job: Job) -> None:
        """Stops it at its next step if it runs, and removes its files."""
        with self.guard:
            if job.state == "running":
                job.is_stopping = True
            else:
                self._clear(job)

    def tidy(self) -> None:
        with self.guard:
            for job in self.all():
                idle = time.time() - job.touched
                if job.state != "running" and idle > (SILENT_SECONDS if job.is_active else KEPT_SECONDS):
                    self._clear(job)
                    if idle > _REPORT_SECONDS:
                        del self._jobs[job.id]

    def close(self) -> None:
        self._tidier.stop()
        for job in self.all():
            note = self._running.read_bytes() if job.state == "running" and self._running.exists() else None
            self.drop(job)
            if job.thread:
                job.thread.join(_STOP_PATIENCE)
            if note and job.state == "failed":
                write_whole(self._running, note)  # for the next server to tell of
        self._ours.release(force=True)

    def _claim(self) -> None:
        """Takes the folder over from the last server, which may have been killed."""
        if self._ours.is_locked:
            return
        with explained():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                self._ours.acquire()
            except Timeout as error:
                detail = "Another server on this data directory does its transfers."
                raise BrainError("blocked", detail, "Use that one, or stop it.") from error
            if self._running.exists():
                job_id, kind, caller = json.loads(self._running.read_bytes())
                job = Job(kind, Caller(caller, OWNER.name), self.folder / kind, id=job_id, has_files=False)
                detail = f"The server was restarted during this {kind}."
                job.state, job.error = "failed", Unavailable("interrupted", detail, _AFTER_A_STOP[kind])
                self._jobs[job.id] = job
            shutil.rmtree(self.folder)
            self.folder.mkdir(mode=0o700)

    def _clear(self, job: Job) -> None:
        if job.has_files:
            job.has_files = False
            shutil.rmtree(job.folder, ignore_errors=True)  # what stays goes at the next start
        if job.state == "receiving":
            job.state = "failed"
            job.error = BrainError("incomplete", "The file did not arrive whole.", "Send it again.")

    def _work(self, job: Job, work: Callable[[], Any], is_trial: bool) -> None:
        try:
            with explained():
                job.check()
                job.result = work()
        except _Stopped:
            job.error = BrainError("stopped", f"The {job.kind} was stopped.", _AFTER_A_STOP[job.kind])
        except BrainError as error:
            job.error = error
        except Exception as error:  # noqa: BLE001 - logged, and shown as the job's end
            log_fault(error, tool=job.kind)
            detail = f"The server failed unexpectedly ({type(error).__name__}). Its log says where."
            job.error = Unavailable("internal_error", detail, _AFTER_A_STOP[job.kind])
        log("transfer", tool=job.kind, status=job.error.code if job.error else "ok")
        with self.guard:
            # An import that failed may be tried again, or in another way, with no new upload.
            is_wanted = job.kind == "import" if job.error else is_trial or job.kind == "export"
            if job.is_stopping or not is_wanted or (job.error and job.error.code == "forbidden"):
                self._clear(job)
            job.state = "failed" if job.error else "ready" if is_trial else "done"
            job.touch()
            self._running.unlink(missing_ok=True)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(
            "storage_unavailable",
            f"The server could not use its disk ({error.strerror}).",
            "Check the permissions and free space of the data directory.",
        ) from error
