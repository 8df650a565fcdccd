"""The first stage: the coverage of every chunk of one speaker that holds a word of the query."""

from collections.abc import Collection
from itertools import accumulate

from brain.search.conversations.weights import WEIGHTS
from brain.search.corpus import rarity
from brain.search.query import Query, Term
from brain.store.conversations.search import MessageSearch, Scope
from brain.transcript import Speaker

_SAMPLE, _QUICK_SAMPLE = 5000, 100  # chunks that hold a word, beyond which their number is estimated
_FEW_TERMS = 3
_ROUNDING = 1e-9


class Shortlist:
    """Of the chunks that cover at least `least`; with `most`, only of so many that were stored last."""

    def __init__(
        self,
        search: MessageSearch,
        query: Query,
        speaker: Speaker,
        scope: Scope,
        least: float,
        most: int | None,
    ) -> None:
        counts = [
            search.count(speaker, term.forms, _QUICK_SAMPLE if least else _SAMPLE) for term in query.terms
        ]
        self.counts = counts  # of the chunks that hold each term
        among = max([search.size / 2, *counts]) + WEIGHTS.unseen
        worths = [term.weight * rarity(count, among) for term, count in zip(query.terms, counts, strict=True)]
        self.shares = [worth / sum(worths) for worth in worths]  # of each term
        self.scores: dict[int, float] = {}
        held = [(share, term) for share, term, n in zip(self.shares, query.terms, counts, strict=True) if n]
        spare = sum(share for share, _ in held) - least + _ROUNDING
        if spare < 0:
            return
        needed: list[Collection[str]] = [term.forms for term in query.terms if term.quoted]
        needed = [*needed, *_needed(held, spare, is_capped=bool(most))]
        pool = set(search.holding(speaker, needed, scope, most)) if needed else None
        score_of = self.scores.get
        for share, term in held if pool is None or pool else ():
            found: Collection[int] = pool or ()
            if term.forms not in needed:
                found = search.holding(speaker, [*needed, term.forms], scope, most)
            for chunk_id in pool.intersection(found) if pool else found:
                self.scores[chunk_id] = score_of(chunk_id, 0.0) + share
        if least:
            self.scores = {each: score for each, score in self.scores.items() if score + _ROUNDING >= least}

    def best_first(self) -> list[int]:
        """The last stored first among equals."""
        return sorted(sorted(self.scores, reverse=True), key=self.scores.__getitem__, reverse=True)


def _needed(held: list[tuple[float, Term]], spare: float, *, is_capped: bool) -> list[Collection[str]]:
    """A chunk can do without words worth `spare` in all. So it holds each that is worth more, or one of the rarest."""
    if each_of := [term.forms for share, term in held if share > spare]:
        return [*each_of]
    held = sorted(held, key=lambda each: -each[0])
    rare = held[: 1 + sum(lost <= spare for lost in accumulate(share for share, _ in held))]
    if len(rare) < len(held) and (is_capped or len(rare) <= _FEW_TERMS):
        return [[form for _, term in rare for form in term.forms]]
    return []
