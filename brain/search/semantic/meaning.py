"""Search by meaning: loads the models, embeds in the background, and says why when it cannot."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from brain.db.sql import FairLock
from brain.errors import Unavailable
from brain.search.corpus import Corpus
from brain.search.documents.backlog import DOCUMENTS
from brain.search.query import Query
from brain.search.ranking.rerank import Judge
from brain.search.semantic.backlog import MESSAGES, NOTES, Backlog, sample_of
from brain.search.semantic.lazy_model import Slot, is_folder, shared
from brain.status import SearchStatus
from brain.store import EVERYTHING, View
from brain.store.database import Database
from brain.store.search.vector_file import FILE_NAME, Damaged
from brain.worker import Worker

if TYPE_CHECKING:
    from brain.search.semantic.cross_encoder import Reranker
    from brain.search.semantic.embedding import Model, Vector
    from brain.search.semantic.models import Network
    from brain.search.semantic.vectors import Vectors

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"

_EXTRA = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_SOURCES = (NOTES, MESSAGES, DOCUMENTS)  # in the order in which they are embedded
_RECIPE = 1  # raise it when the text that is embedded for a passage changes
_GRACE_SECONDS = 1.5  # a one-shot command is over by then, and a server has answered its first call
_RETRY_SECONDS = (30.0, 3600.0)  # the first pause and the longest
_SAMPLE = 60  # chunks, by which the notes' language is told
_FOREIGN_SHARE = 0.2  # of them, from which the model does not suit
_LONGEST_QUERY = 2000
_turns = FairLock()  # brains embed a batch each in turn, and a query waits for none of them


class Models(NamedTuple):
    """Each is a name on Hugging Face or a folder. Without `embedding`, keywords serve alone."""

    embedding: str | None = None
    reranking: str | None = None

    @classmethod
    def chosen(cls, embedding: str | None, reranking: str | None) -> "Models":
        """From the settings, in which None means the default."""
        embedding = embedding or DEFAULT_MODEL
        # Whoever gives a folder may have no network, and should not be made to use one.
        reranking = reranking or ("off" if is_folder(embedding) else DEFAULT_RERANKER)
        if embedding.lower() == "off":
            return cls()
        return cls(embedding, None if reranking.lower() == "off" else reranking)


@dataclass(frozen=True)
class Asked:
    """A query as a vector."""

    vector: "Vector"
    vectors: "Vectors"
    unrelated: float
    reads: Callable[[str], bool]  # whether the model knows a text's language

    def nearest(self) -> Iterable[int]:
        return self.vectors.nearest(self.vector)

    def likeness(self, digests: Collection[int]) -> dict[int, list[float]]:
        """For each passage of the embedded chunks: about 0 when unrelated, and 1 when the same."""
        zero, span = self.unrelated, 1 - self.unrelated
        found = self.vectors.cosines(self.vector, digests)
        return {digest: [(cosine - zero) / span for cosine in each] for digest, each in found.items()}


class _Embedder(NamedTuple):
    model: "Model"
    notes: "Vectors"
    messages: "Vectors"
    documents: "Vectors"


class _Unready(Exception):
    """Has a worker try again. The model's slot holds the reason."""


class Meaning:
    """Only the threads that `start` begins use the network, and nothing ever waits for them to."""

    def __init__(self, database: Database, models: Models) -> None:
        self._database = database
        installed = models.embedding is not None and all(map(find_spec, _EXTRA))
        embedding, reranking = models if installed else Models()
        self._embedder = Slot(embedding, self._open_embedder, lambda loaded: loaded.notes.store.close())
        self._reranker = Slot(reranking, _open_reranker)
        if models.embedding is None:
            self._embedder.reason = "BRAINLLM_EMBEDDING_MODEL is off."
        elif not installed:
            self._embedder.reason = (
                "The semantic extra is not installed. Install '.[semantic]' from the clone."
            )
        self._downloading = False
        self._working = threading.Lock()  # held around native code, which must not run while Python exits
        self._stopped = threading.Event()
        self._embedding = Worker("brainllm-embed", self._keep_embedding, pauses=_RETRY_SECONDS)
        self._fetcher = Worker("brainllm-fetch", self._fetch_reranker, pauses=_RETRY_SECONDS)

    def start(self) -> None:
        if self._embedder.name:
            self._downloading = True
            self._embedding.wake()

    def catch_up(self, is_over: Callable[[], bool]) -> None:
        """Embeds what waits, in this thread, if the model is at hand. It does one batch at least."""
        if loaded := self._embedder.get():
            for was_busy in self._batches(*loaded):
                if not was_busy or is_over():
                    return

    def close(self) -> None:
        self._stopped.set()
        for worker in (self._embedding, self._fetcher):
            worker.stop(patience=0)  # a download may take minutes
        with self._working:
            self._embedder.empty(for_good=True)
            self._reranker.empty(for_good=True)

    def ask(self, query: Query, *, of_messages: bool = False, of_documents: bool = False) -> Asked | None:
        if not (loaded := self._embedder.get()):
            return None
        model, text = loaded.model, query.text[:_LONGEST_QUERY]
        if not _reads(model.network, query):
            return None
        vectors = loaded.messages if of_messages else loaded.documents if of_documents else loaded.notes
        return Asked(model.query(text), vectors, model.unrelated, model.network.reads)

    def judge(self, query: Query) -> Judge | None:
        """Gives the reranker's score for each passage, if there is one that reads the query's language."""
        reranker = self._reranker.get()
        return (
            partial(self._scores, reranker, query) if reranker and _reads(reranker.network, query) else None
        )

    def _scores(
        self, reranker: "Reranker", query: Query, passages: Sequence[str]
    ) -> list[float | None] | None:
        try:
            read = list(filter(reranker.network.reads, passages))
            scores = dict(zip(read, reranker.scores(query.text[:_LONGEST_QUERY], read), strict=True))
        except Exception as error:  # noqa: BLE001 (the first ranking stands, and `status` tells of it)
            self._reranker.failed(error)
            return None
        self._reranker.reason = None
        return list(map(scores.get, passages))

    def status(self, view: View) -> SearchStatus:
        """`pending` counts the notes that wait to be embedded. `reason` says why keywords serve alone."""
        loaded, done, said = self._embedder.get(), set[int](), set[int]()
        if not (loaded or self._downloading):
            return {"pending": 0, "reason": self._embedder.reason}
        try:
            if loaded:
                done, said = loaded.notes.store.digests(), loaded.messages.store.digests()
        except Unavailable as error:
            self.failed(error)
        corpus = Corpus(view)
        status: SearchStatus = {
            "pending": len({key for digest, key in corpus.digests() if digest not in done})
        }
        if waiting := len(view.said.user_fingerprints() - said):
            status["pendingMessages"] = waiting
        if loaded:
            status["model"] = self._embedder.name
            if not loaded.model.network.is_multilingual and (advice := _advice(corpus, loaded.model.network)):
                status["advice"] = advice
        if self._embedder.reason:
            status["reason"] = self._embedder.reason
        if self._reranker.get():
            status["reranker"] = self._reranker.name
        if self._reranker.reason:
            status["rerankerReason"] = self._reranker.reason
        return status

    def failed(self, error: Exception) -> None:
        """Records a failure for `status`."""
        if isinstance(error, Damaged):
            self._embedder.empty()
        self._embedder.failed(error)

    def purge(self) -> None:
        """Leaves no trace of the vectors of text that is gone, whether or not a model is in use."""
        if not self._database.may_have_vectors():
            return
        # A damaged file is deleted whole, which leaves none either.
        with self._working, suppress(Damaged), closing(self._database.vectors("", 0)) as store:
            with self._database.reading() as connection:
                live = {each.table: each.newest_first(connection) for each in _SOURCES}
            for table, digests in live.items():
                store.at(table).keep_only(digests)
            store.compact()

    def _open_embedder(self, name: str) -> _Embedder:
        model: Model = shared("brain.search.semantic.embedding:Model", name)
        from brain.search.semantic.vectors import Vectors

        store = self._database.vectors(f"{model.identity}-{_RECIPE}", model.width)
        return _Embedder(model, *(Vectors(store.at(each.table), model.width) for each in _SOURCES))

    def _fetch_reranker(self) -> None:
        if not self._reranker.fetch(_prepare):
            raise _Unready

    def _keep_embedding(self) -> None:
        if not self._embedding.attempts:
            self._stopped.wait(_GRACE_SECONDS)
        while not self._stopped.is_set():
            self._downloading, loaded = True, None
            try:
                if loaded := self._embedder.fetch(_prepare):
                    if self._reranker.name:
                        self._fetcher.wake()
                    for was_busy in self._batches(*loaded):
                        self._stopped.wait(0 if was_busy else loaded.notes.store.poll_seconds)
            except Exception as error:  # noqa: BLE001 (`status` tells of it, and the work is tried again)
                self.failed(error)
            if not (loaded and loaded.notes.store.is_replaced()):
                self._downloading = False
                raise _Unready
            self._embedder.empty()  # a new file needs no long pause
            self._stopped.wait(loaded.notes.store.poll_seconds)

    def _batches(self, model: "Model", notes: "Vectors", *others: "Vectors") -> Iterator[bool]:
        """Whether each found work, from any process's writes. One process embeds at a time, for the others too."""
        from brain.search.semantic.models import release_memory

        every = dict(zip(_SOURCES, (notes, *others), strict=True))
        backlog = Backlog(self._database, model, every)
        with self._working:
            if not self._stopped.is_set():
                for vectors in every.values():
                    vectors.store.forget_other_models()
        while not notes.store.is_replaced():
            was_busy = False
            with _turns.held(), self._working:
                if self._stopped.is_set():
                    return
                if backlog.is_due():
                    with self._database.lock(FILE_NAME) as is_mine:  # it may be another process's turn
                        was_busy = is_mine() and backlog.embed_some(self._stopped.is_set)
                self._embedder.reason = None
                if was_busy:
                    release_memory()
            yield was_busy


def _reads(network: "Network", query: Query) -> bool:
    if network.is_multilingual:
        return True
    return not query.is_foreign and any(map(str.isalpha, query.text)) and network.reads(query.text)


def _advice(corpus: Corpus, network: "Network") -> str | None:
    """Judges by a sample of the notes."""
    ids = sorted(corpus.chosen(EVERYTHING))
    texts = (sample_of(chunk) for chunk in corpus.load(ids[:: max(1, len(ids) // _SAMPLE)]))
    known = [network.reads(text) for text in texts if text]
    if not known or (share := known.count(False) / len(known)) < _FOREIGN_SHARE:
        return None
    return (
        f"About {round(share, 1):.0%} of the notes are not in English, which is all that the model reads, so only"
        f" keywords find them. Set BRAINLLM_EMBEDDING_MODEL={MULTILINGUAL_MODEL}."
    )


def _prepare(name: str) -> None:
    from brain.search.semantic.models import prepare

    prepare(name)


def _open_reranker(name: str) -> "Reranker":
    reranker: Reranker = shared("brain.search.semantic.cross_encoder:Reranker", name)
    return reranker
