"""Works through the documents that wait, one process at a time for each brain.

The newest goes first. A file that crashes the parser or runs out of time is tried twice, and one whose reading is
killed three times is given up.
"""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from brain.caller import SYSTEM
from brain.capped import Cancelled, run_capped
from brain.errors import BrainError
from brain.extraction import limits
from brain.store import Store
from brain.store.search import documents
from brain.store.search.documents import Document, NewChunk
from brain.worker import Worker

_POLL_SECONDS = 0.5  # any process may attach a file
_ATTEMPTS = 3
_BATCH = 10  # chunks in one transaction
_TURN_SECONDS = 0.01  # between batches: another process only polls for the write lock
_PARTING_SECONDS = 5
_turns = threading.Semaphore(2)  # for all brains, of which each takes one at most


class Extractor:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.worker = Worker("brainllm-documents", self.catch_up, _POLL_SECONDS)
        self.is_brief = False  # the process runs one command, and so reads what waits as it ends

    def start(self) -> None:
        if not self.is_brief:
            self.worker.wake()

    def close(self) -> None:
        if self.is_brief and not self.worker.is_stopped:
            # The command has done its own work, and `health` shows what still waits.
            with suppress(BrainError, OSError):
                self.catch_up(seconds=_PARTING_SECONDS)
        self.worker.stop()

    def catch_up(
        self,
        progress: Callable[[int, int], None] | None = None,
        seconds: float | None = None,
        is_over: Callable[[], bool] = lambda: False,
    ) -> set[int]:
        """The ids of the documents that it tried: none, if another process is at it.

        With `seconds`, it begins none after that time, and leaves one that takes longer to a patient reader.
        """
        tried: set[int] = set()
        if not self._waiting():
            return tried
        began = time.monotonic()
        with suppress(Cancelled), self._store.database.lock("documents") as is_mine:
            while is_mine() and not self.worker.is_stopped and (waiting := self._waiting()):
                if seconds and (waiting[0].attempts or time.monotonic() - began > seconds):
                    break
                if progress:
                    progress(len(tried), len(tried | {each.id for each in waiting}))
                with _turns:
                    if self.worker.is_stopped:
                        break
                    self._extract(waiting[0], seconds or limits.SECONDS)
                tried.add(waiting[0].id)
                if is_over():
                    break
        return tried

    def _waiting(self) -> list[Document]:
        with self._store.database.reading() as connection:
            return documents.waiting(connection)

    def _extract(self, before: Document, seconds: float) -> None:
        if before.attempts >= _ATTEMPTS:
            self._advance(before, before._replace(pages=0, remark="Reading it was cut short three times."))
            return
        # Counted first, in case the file takes the whole container down.
        document = before._replace(attempts=before.attempts + 1)
        with self._store.view(SYSTEM) as view:
            data = view.has_blob(document.digest) and view.blob(document.digest)  # else `_advance` refuses
        if not self._advance(before, document):
            return
        try:
            chunks, pages, remark = run_capped(
                "brain.extraction.reading:read",
                data,
                document.format,
                seconds=seconds,
                megabytes=limits.MEGABYTES,
                is_cancelled=lambda: self.worker.is_stopped,
            )
        except (Cancelled, OSError):  # no fault of the file's
            self._advance(document, before)
            raise
        except BrainError as error:
            may_pass = error.code in ("too_slow", "crashed") and document.attempts == 1  # on a busy machine
            if not may_pass:
                self._advance(document, document._replace(pages=0, remark=error.detail))
            return
        while document.chunks < len(chunks):  # from where an interrupted attempt stopped
            batch = chunks[document.chunks : document.chunks + _BATCH]
            further = document._replace(chunks=document.chunks + len(batch), attempts=0)
            if not self._advance(document, further, batch) or self.worker.is_stopped:
                return
            document = further
            time.sleep(_TURN_SECONDS)
        self._advance(document, document._replace(pages=pages, remark=remark))

    def _advance(self, old: Document, new: Document, chunks: Sequence[NewChunk] = ()) -> bool:
        with self._store.database.writing() as connection:
            return documents.advance(connection, old, new, chunks)
