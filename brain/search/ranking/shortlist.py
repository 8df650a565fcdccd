"""The first stage of ranking: a cheap score for the chunks that hold a word or a day of the query."""

import sys
from collections.abc import Collection, Iterator
from typing import NamedTuple

from brain.clock import add_days, days_between
from brain.search.chunks import IN_HEAD, STRONG, STRONGER, day_token
from brain.search.corpus import Corpus
from brain.search.query import Query, Term
from brain.search.ranking.weights import WEIGHTS

FIRST = 96  # chunks that are ranked at once, which is enough unless a filter passes few
_DEEPER = 16
_COMMON = 2000  # chunks that hold a word, up to which it is quickest to score them all
_ROUNDING = 1e-9
_MARK_GAINS = {
    STRONG: WEIGHTS.frequent_word,
    STRONGER: WEIGHTS.very_frequent_word,
    IN_HEAD: WEIGHTS.head_word,
}
_DAYS_AFTER = 7


class _Gain(NamedTuple):
    """Points for each chunk that holds any of the phrases."""

    points: float
    phrases: tuple[str, ...]
    most: int  # no more chunks than this hold them


class Shortlist:
    """Iterates over chunks, best first and newest first among equals, and scores only as deep as it is read.

    The order is that of scoring them all. Once the leaders are so far ahead that the remaining words could not lift a
    newcomer among them, those words are looked up only for the chunks that are still in the running (MaxScore).
    """

    def __init__(self, corpus: Corpus, query: Query) -> None:
        self._corpus = corpus
        self._gains = sorted(_gains(corpus, query), key=lambda gain: (gain.most > _COMMON, -gain.points))
        self._dated = on_days(corpus, query) if query.days else set()
        self._allowed = _allowed(corpus, query)
        self._known: list[int] = []
        self._is_whole = False

    def __iter__(self) -> Iterator[int]:
        given = 0
        while given < len(self._known) or not self._is_whole:
            if given == len(self._known):
                self._rank(max(FIRST, _DEEPER * given))
            batch = self._known[given:]
            yield from batch
            given += len(batch)

    def whole(self) -> list[int]:
        if not self._is_whole:
            self._rank(sys.maxsize)
        return self._known

    def _rank(self, depth: int) -> None:
        """Finds at least so many, or else all."""
        corpus = self._corpus
        for_days = WEIGHTS.shortlist_days * corpus.rarity(len(self._dated))
        scores = dict.fromkeys(_among(self._dated, self._allowed), for_days)
        is_closed = False  # to newcomers
        entered: list[str] = []  # each chunk in `scores` holds one of these phrases, or is dated
        for position, (points, phrases, most) in enumerate(self._gains):
            if most > _COMMON and depth <= len(scores) < most:
                to_come = sum(gain.points for gain in self._gains[position:]) + _ROUNDING
                if (needed := sorted(scores.values())[-depth] - to_come) > 0:
                    scores = {chunk_id: score for chunk_id, score in scores.items() if score >= needed}
                    is_closed = True
            if not is_closed:
                entered += phrases
                ids = _among(corpus.holding(*phrases), self._allowed)
            elif self._dated:
                ids = scores.keys() & corpus.holding(*phrases)
            else:
                ids = scores.keys() & corpus.holding_both(phrases, entered)
            scores = _added(scores, ids, points)
        ranked = sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)
        self._known, self._is_whole = ranked[:depth] if is_closed else ranked, not is_closed


def holders(corpus: Corpus, term: Term) -> Collection[int]:
    return corpus.holding(*term.forms)


def _gains(corpus: Corpus, query: Query) -> Iterator[_Gain]:
    for term in query.terms:
        if not (held := corpus.count(*term.forms)):
            continue
        worth = term.weight * corpus.rarity(held)
        share = max(term.variants.values(), default=1.0)
        yield _Gain(worth * share, tuple(term.forms), held)
        if share < 1:
            yield _Gain(worth * (1 - share), (term.stems,), held)
        if not term.is_phrase:
            for mark, gain in _MARK_GAINS.items():
                yield _Gain(worth * gain, tuple(mark + stem for stem in term.forms), held)


def _allowed(corpus: Corpus, query: Query) -> set[int] | None:
    """None unless the query asks for exact words."""
    lists = [holders(corpus, term) for term in query.terms if term.quoted]
    if query.titles_only:
        titled = (IN_HEAD + stem for term in query.terms for form in term.forms for stem in form.split())
        lists.append(corpus.holding(*titled))
    return set(lists.pop()).intersection(*lists) if lists else None


def _among(ids: Collection[int], allowed: set[int] | None) -> Collection[int]:
    return ids if allowed is None else allowed.intersection(ids)


def _added(scores: dict[int, float], ids: Collection[int], points: float) -> dict[int, float]:
    """Loops over the shorter of the two, since a common word's list is most of the brain."""
    longer, shorter = scores, dict.fromkeys(ids, points)
    if len(shorter) > len(longer):
        longer, shorter = shorter, longer
    for chunk_id, more in shorter.items():
        longer[chunk_id] = longer.get(chunk_id, 0.0) + more
    return longer


def on_days(corpus: Corpus, query: Query) -> set[int]:
    """Chunks that name the days asked about, or whose note was written then."""
    tokens: set[str] = set()
    for first, last in query.days:
        length = days_between(first, last) + 1
        days = [add_days(first, step) for step in range(min(length + _DAYS_AFTER, 400))]
        tokens.update(map(day_token, days), (day_token(day[:7]) for day in days[:length]))
    return {*corpus.holding(*sorted(tokens)), *corpus.written_within(query.days)}


def fullest(corpus: Corpus, query: Query, among: set[int]) -> set[int]:
    """Those of some chunks that hold every word of the query, as far as that leaves any."""
    found = [holders(corpus, term) for term in query.terms if term.is_essential]
    if query.days:
        found.append(on_days(corpus, query))
    for each in sorted(found, key=len):
        among = among.intersection(each) or among
    return among
