"""Search by meaning: loads the model, embeds in the background, and says why when it cannot."""

import sqlite3
import threading
from collections.abc import Collection
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brain.errors import BrainError
from brain.search import chunks
from brain.search.corpus import Corpus
from brain.store import View
from brain.store.database import Database

if TYPE_CHECKING:
    from brain.search.embedding import Model, Vector
    from brain.search.vectors import Vectors

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
FILE_NAME = "embeddings.db"

_EXTRA = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_RECIPE = 1  # raise it when the text that is embedded for a passage changes
_GRACE_SECONDS = 1.5  # a one-shot command is over by then, and a server has answered its first call
_POLL_SECONDS = 0.5
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 30.0, 3600.0
_BATCH = 64  # chunks between looks for newer writes


@dataclass(frozen=True)
class Asked:
    """A query as a vector."""

    vector: "Vector"
    vectors: "Vectors"
    unrelated: float

    def nearest(self) -> list[int]:
        return self.vectors.nearest(self.vector)

    def likeness(self, digests: Collection[int]) -> dict[int, list[float]]:
        """For each passage of the embedded chunks: about 0 when unrelated, and 1 when the same."""
        zero, span = self.unrelated, 1 - self.unrelated
        found = self.vectors.cosines(self.vector, digests)
        return {digest: [(cosine - zero) / span for cosine in each] for digest, each in found.items()}


class Meaning:
    """Only the thread that `start` begins uses the network, and nothing ever waits for it to."""

    def __init__(self, database: Database, model: str | None) -> None:
        self._database = database
        self._path = database.path.with_name(FILE_NAME)
        self._name = model or ""
        self._reason: str | None = None
        if model is None:
            self._reason = "BRAINLLM_EMBEDDING_MODEL is off."
        elif not all(map(find_spec, _EXTRA)):
            self._reason = "The semantic extra is not installed: pip install 'brainllm[semantic]'."
        self._possible = self._reason is None
        self._loaded: tuple[Model, Vectors] | None = None
        self._tried = self._downloading = False
        self._loading = threading.Lock()
        self._working = threading.Lock()  # held around native code, which must not run while Python exits
        self._stopped = threading.Event()

    def start(self) -> None:
        if self._possible:
            self._downloading = True
            threading.Thread(target=self._run, name="brainllm-embed", daemon=True).start()

    def close(self) -> None:
        self._stopped.set()
        with self._working, self._loading:
            if self._loaded:
                self._loaded[1].close()
            self._loaded, self._tried = None, True

    def ask(self, text: str) -> Asked | None:
        if not (loaded := self._load()):
            return None
        model, vectors = loaded
        text = text[:2000].encode("utf-8", "replace").decode("utf-8")
        return Asked(model.query(text), vectors, model.unrelated) if model.reads(text) else None

    def status(self, view: View) -> dict[str, Any]:
        """`pending` counts the notes that wait to be embedded. `reason` says why keywords serve alone."""
        loaded = self._load()
        if not (loaded or self._downloading):
            return {"pending": 0, "reason": self._reason}
        done = loaded[1].digests() if loaded else set()
        pending = len({key for digest, key in Corpus(view).digests() if digest not in done})
        if not loaded:
            return {"pending": pending, "reason": self._reason}
        return {"pending": pending, "model": self._name} | ({"reason": self._reason} if self._reason else {})

    def failed(self, error: Exception) -> None:
        """Records a failure for `status`."""
        first_line = next(iter(str(error).splitlines()), "")[:200]
        said = isinstance(error, BrainError)
        self._reason = str(error) if said else f"{self._name} failed ({type(error).__name__}: {first_line})."

    def _load(self) -> "tuple[Model, Vectors] | None":
        with self._loading:
            if self._possible and not self._tried:
                self._tried = True
                try:
                    self._loaded = self._open()
                    self._reason = None
                except Exception as error:  # noqa: BLE001 (the runtimes raise many kinds; `status` tells of it)
                    self.failed(error)
            return self._loaded

    def _open(self) -> "tuple[Model, Vectors]":
        from brain.search.embedding import Model, locate
        from brain.search.vectors import Vectors

        model = Model(self._name, locate(self._name))
        arguments = self._path, f"{model.identity}-{_RECIPE}", model.width
        try:
            return model, Vectors(*arguments)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        return model, Vectors(*arguments)

    def _run(self) -> None:
        delay = _FIRST_RETRY_SECONDS
        self._stopped.wait(_GRACE_SECONDS)
        while not self._stopped.is_set():
            try:
                if loaded := self._load() or self._fetch():
                    self._follow(*loaded)
            except Exception as error:  # noqa: BLE001 (`status` tells of it, and the work is tried again)
                self.failed(error)
            self._downloading = False
            self._stopped.wait(delay)
            delay = min(2 * delay, _LAST_RETRY_SECONDS)

    def _fetch(self) -> "tuple[Model, Vectors] | None":
        from brain.search.embedding import download

        self._downloading = True
        download(self._name)
        with self._loading:
            self._tried = self._stopped.is_set()
        return self._load()

    def _follow(self, model: "Model", vectors: "Vectors") -> None:
        """Keeps up with every process's writes. One process embeds at a time, and the others read its work."""
        from filelock import FileLock, Timeout

        turn = FileLock(f"{self._path}.lock", timeout=0)
        settled = None
        with self._working:
            if not self._stopped.is_set():
                vectors.forget_other_models()
        while not self._stopped.is_set():
            with self._working:
                if self._stopped.is_set():
                    return
                with self._database.reading() as connection:
                    state = connection.execute(
                        "SELECT (SELECT max(id) FROM search_chunks), (SELECT count(*) FROM search_chunks)"
                    ).fetchone()
                try:
                    if state != settled:
                        with turn:
                            if self._embed_batch(model, vectors):
                                continue
                        settled, self._reason = state, None
                except Timeout:
                    pass  # it is another process's turn
            self._stopped.wait(_POLL_SECONDS)

    def _embed_batch(self, model: "Model", vectors: "Vectors") -> bool:
        """Newest first. True if there was anything to do."""
        done = vectors.digests()
        with self._database.reading() as connection:
            ids = dict(connection.execute("SELECT digest, id FROM search_chunks"))
            waiting = sorted((ids[digest] for digest in ids.keys() - done), reverse=True)
            batch = chunks.load(connection, waiting[:_BATCH])
        if gone := done - ids.keys():
            vectors.forget(gone)
        for chunk in reversed(batch):
            if self._stopped.is_set():
                break
            vectors.save(chunk.digest, model.passages(texts_of(chunk)))
        return bool(batch)


def texts_of(chunk: chunks.Chunk) -> list[str]:
    """Each passage as the model reads it."""
    return [
        ": ".join(filter(None, (chunk.title, passage.section, passage.lead, passage.text)))
        for passage in chunk.passages
    ]
