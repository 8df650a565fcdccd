"""Notes that closely resemble one about to be created."""

from collections import Counter
from itertools import chain

from brain.kinds import SINGLETONS
from brain.search import chunks
from brain.search.corpus import Corpus
from brain.search.english import STOP_WORDS, stems
from brain.store import Entry, View, Where

_SAMPLE = 4000  # characters of the text
_PROBES = 12  # words that are looked up
_COMPARED = 6
_SAME_TEXT = 0.6
_SAME_TITLE = 0.75
_UNCOMPARED = (*SINGLETONS, "log", "domain", "sources")


def similar(
    view: View, title: str, text: str, *, exclude_id: str | None = None, limit: int = 3
) -> list[Entry]:
    """Live, maintained notes that share most of this one's words, the closest first. `text` is plain text."""
    named, said = map(_content, chunks.stemmed([title, text[:_SAMPLE]]))
    corpus = Corpus(view)
    # Long words tend to be rare, and rare words are quick to look up.
    probes = [chunks.IN_HEAD + stem for stem in _longest(named, _PROBES // 3)]
    probes += _longest(said, _PROBES - len(probes))
    held = sorted(filter(None, map(corpus.holding, probes)), key=len)
    votes = Counter(chain.from_iterable(held[: _PROBES * 2 // 3]))
    where = Where(records=False, typed=True, without_kinds=_UNCOMPARED, unexpired_on=view.today)
    ids = corpus.first([chunk_id for chunk_id, _ in votes.most_common()], where, _COMPARED)
    closeness: dict[int, float] = {}
    for chunk in chunks.load(view.connection, ids):
        titles = _overlap(named, _content(chunks.stemmed([chunk.title])[0]))
        texts = _overlap(said, _content("".join([*chunk.stems, *chunk.frames])))
        if (texts >= _SAME_TEXT and len(said) >= 3) or titles >= _SAME_TITLE or min(titles, texts) >= 0.45:
            closeness[chunk.key] = max(closeness.get(chunk.key, 0), titles + texts)
    entries = corpus.entries(closeness)
    found = (entries[key] for key in sorted(closeness, key=closeness.__getitem__, reverse=True))
    return [entry for entry in found if entry.id != exclude_id][:limit]


def _content(stemmed: str) -> set[str]:
    return set(stemmed.split()).difference(stems(tuple(STOP_WORDS)))


def _longest(found: set[str], count: int) -> list[str]:
    return sorted(found, key=lambda stem: (-len(stem), stem))[:count]


def _overlap(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second) or 1)
