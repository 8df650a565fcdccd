"""The first stage: a cheap score for every chunk of one speaker that holds a word of the query."""

from collections.abc import Collection
from itertools import accumulate

from brain.search.conversations.weights import WEIGHTS
from brain.search.corpus import rarity
from brain.search.query import Query
from brain.store.conversations.search import MessageSearch, Scope
from brain.transcript import Speaker

_SAMPLE, _QUICK_SAMPLE = 5000, 100  # chunks that hold a word, beyond which their number is estimated
_FEW_TERMS = 3


class Shortlist:
    """Of the chunks that cover at least `least` of the query; with `most`, only of so many that were stored last."""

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
        among = max([search.size / 2, *counts]) + WEIGHTS.unseen
        self.worths = [
            term.weight * rarity(count, among) for term, count in zip(query.terms, counts, strict=True)
        ]
        self.total = sum(self.worths) or 1.0
        self.scores: dict[int, float] = {}
        held = sorted(
            (
                (worth, term)
                for worth, term, count in zip(self.worths, query.terms, counts, strict=True)
                if count
            ),
            key=lambda each: -each[0],
        )
        # A chunk can do without words that are worth this much in all. So it must hold one of the rarest few.
        spare = sum(worth for worth, _ in held) - least * self.total + 1e-9
        needed: list[Collection[str]] = [term.forms for term in query.terms if term.quoted]
        if spare < 0 or not held:
            return
        needed += [term.forms for worth, term in held if worth > spare]
        rare = held[: 1 + sum(lost <= spare for lost in accumulate(worth for worth, _ in held))]
        if not needed and len(rare) < len(held) and (most or len(rare) <= _FEW_TERMS):
            needed = [[form for _, term in rare for form in term.forms]]
        pool = set(search.holding(speaker, needed, scope, most)) if needed else None
        score_of = self.scores.get
        for worth, term in held if pool is None or pool else ():
            if pool and term.forms in needed:
                found: Collection[int] = pool
            else:
                found = search.holding(speaker, [*needed, term.forms], scope, most)
            for chunk_id in pool.intersection(found) if pool else found:
                self.scores[chunk_id] = score_of(chunk_id, 0.0) + worth
        floor = least * self.total - 1e-9
        self.scores = (
            {each: score for each, score in self.scores.items() if score >= floor} if least else self.scores
        )

    def best_first(self) -> list[int]:
        """The last stored first among equals."""
        return sorted(sorted(self.scores, reverse=True), key=self.scores.__getitem__, reverse=True)
