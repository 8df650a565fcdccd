"""Reading documents at the end of a command or an import that brought them in."""

import time

from brain.caller import SYSTEM
from brain.home import Home, Progress
from brain.store import EVERYTHING

_POLL_SECONDS = 0.2


def documents_of(home: Home, *, waiting: bool) -> set[int]:
    files = home.read(SYSTEM, lambda view: view.documents.files(EVERYTHING))
    return {file.document for file in files if (file.pages is None) == waiting}


def read_documents(home: Home, progress: Progress, read_before: set[int] | None = None) -> list[str]:
    """Names those that cannot be searched, in whole or in part.

    A server reads them by itself as they arrive. With `read_before`, this waits for that, and tells of those too.
    """
    tried = home.documents.catch_up(progress)
    if read_before is not None:
        while (waiting := documents_of(home, waiting=True)) and not home.documents.worker.failure:
            progress(len(tried - waiting), len(tried := tried | waiting))
            time.sleep(_POLL_SECONDS)
        tried = documents_of(home, waiting=False) - read_before
    return [
        f"{file.title}: {'' if file.pages else 'Kept, but it cannot be searched. '}{file.remark}"
        for file in (home.read(SYSTEM, lambda view: view.documents.files(EVERYTHING)) if tried else ())
        if file.document in tried and file.remark
    ]
