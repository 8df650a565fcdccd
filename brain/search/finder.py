"""From a query or a pattern to notes and their passages."""

from collections.abc import Iterable
from itertools import groupby

from brain.search import chunks, ranking, shortlist, spelling
from brain.search.corpus import Corpus
from brain.search.meaning import Asked, Meaning
from brain.search.patterns import Pattern
from brain.search.query import Query
from brain.search.results import Found, Hit, Match
from brain.store import View, Where
from brain.store.where import Order

SHORTLIST = 24  # chunks
_BY_MEANING = 12
_ROUGHLY_NEAR = 100


class Finder:
    def __init__(self, view: View, query: Query, meaning: Meaning | None, fuzzy: bool | None) -> None:
        self._corpus = Corpus(view)
        self._query = query
        self._meaning = meaning
        spelling.widen(query, self._corpus, fuzzy)
        self._ranked = shortlist.by_words(self._corpus, query)

    def best(self, where: Where, limit: int) -> Found:
        ids = list(self._corpus.first(self._ranked, where, max(SHORTLIST, 2 * limit + 2)))
        caveat = None
        likeness: dict[int, list[float]] = {}
        if self._meaning and not self._query.is_exact:
            try:
                if asked := self._meaning.ask(self._query.text):
                    near = self._by_meaning(asked, where)
                    likeness = asked.likeness(self._corpus.digests_of([*ids, *near]))
                    ids += [chunk_id for chunk_id in near if chunk_id not in ids]
            except Exception as error:  # noqa: BLE001 (keywords can still answer, and the reply says so)
                self._meaning.failed(error)
                caveat = "Search by meaning failed, so these are keyword matches only."
        return Found(self._rank(ids, likeness), caveat)

    def best_by_words(self, where: Where, count: int) -> list[Match]:
        """A quick look at the first chunks, for a hint."""
        return self._rank(list(self._corpus.first(self._ranked[: 4 * SHORTLIST], where, count)), {})

    def in_order(self, where: Where, limit: int, order: Order) -> Found:
        """Sorting needs a plain yes or no for each note, so it takes those that hold the most of the query."""
        rows = self._corpus.ordered(shortlist.fullest(self._corpus, self._query), where, order)
        ids: list[int] = []
        for taken, (_, group) in enumerate(groupby(rows, key=lambda row: row[1])):
            if taken > limit:
                break
            ids += [chunk_id for chunk_id, _ in group][-4:]
        position = {chunk_id: at for at, chunk_id in enumerate(ids)}
        matches = self._rank(ids, {}, keep_weak=True)
        return Found(sorted(matches, key=lambda match: position[match.hits[0].chunk]))

    def _by_meaning(self, asked: Asked, where: Where) -> list[int]:
        rough = self._corpus.first(asked.nearest(), where, _ROUGHLY_NEAR, by="digest")
        best = {digest: max(each) for digest, each in asked.likeness(rough.values()).items()}
        return sorted(rough, key=lambda chunk_id: -best.get(rough[chunk_id], 0))[:_BY_MEANING]

    def _rank(self, ids: list[int], likeness: dict[int, list[float]], keep_weak: bool = False) -> list[Match]:
        loaded = chunks.load(self._corpus.view.connection, ids)
        return ranking.rank(self._corpus, self._query, loaded, likeness, keep_weak=keep_weak)


def scan(
    view: View, pattern: Pattern | None, where: Where, limit: int, order: Order, *, titles_only: bool = False
) -> Found:
    """Notes in order, with the passages that match the pattern. Without one, every note matches."""
    corpus = Corpus(view)
    found: dict[int, list[Hit]] = {}
    for key, group in groupby(corpus.every(where, order), key=lambda chunk: chunk.key):
        if hits := _matching(list(group), pattern, titles_only):
            found[key] = hits
            if len(found) > limit:
                break
    entries = corpus.entries(found)
    reasons = ["regex"] if pattern else []
    return Found([Match(entries[key], 1.0, hits, set(reasons)) for key, hits in found.items()])


def _matching(note: list[chunks.Chunk], pattern: Pattern | None, titles_only: bool) -> list[Hit]:
    def hits(chunk: chunks.Chunk, positions: Iterable[int]) -> list[Hit]:
        return [Hit(1.0, chunk.id, position, chunk.passages[position]) for position in positions]

    found: list[Hit] = []
    for chunk in note if pattern and not titles_only else ():
        texts = [chunks.unescaped("\n".join(filter(None, passage))) for passage in chunk.passages]
        if pattern and pattern.search("\n".join(texts)):
            found += hits(chunk, (position for position, text in enumerate(texts) if pattern.search(text)))
    if not found and (pattern is None or pattern.search(note[0].title)):
        return hits(note[0], [0])
    return found
