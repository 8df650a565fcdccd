"""One score for each passage and note, from words, meaning and dates.

A passage's score is a log of odds: one more point makes it e times likelier to be the answer. A note's score is that of
its best passage. weights.py says what each sign counts for.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from brain.search.chunks import Chunk
from brain.search.corpus import Corpus
from brain.search.query import Query
from brain.search.ranking import bm25, noise
from brain.search.ranking.weights import WEIGHTS
from brain.search.results import Hit, Match
from brain.search.text import dates
from brain.store import Entry

Likeness = Mapping[int, list[float]]  # of each passage, by its chunk's digest
Signs = Mapping[str, Sequence[float]]  # of each passage, by the name of their weight
Sieve = Literal["strict", "lenient", "none"]  # for noise; lenient leaves the doubtful notes to the reranker

_SHORT, _AMPLE = 8, 50  # words in a passage


def rank(corpus: Corpus, query: Query, chunks: list[Chunk], likeness: Likeness, sieve: Sieve) -> list[Match]:
    entries = corpus.entries({chunk.key for chunk in chunks})
    chunks = [chunk for chunk in chunks if not noise.is_scaffolding(query, chunk, entries[chunk.key])]
    if not chunks:
        return []
    evidence = bm25.weigh(corpus, query, chunks)
    best = max(max(each.passages) for each in evidence) or 1.0
    best_whole = max(each.whole for each in evidence) or 1.0
    # Words that cover little of the query say little, even where nothing covers more.
    covered = min(1.0, max(each.coverage for each in evidence) / WEIGHTS.trusted_coverage)
    trust = WEIGHTS.words_beside_meaning * covered if likeness else 1.0
    # A note that waits to be embedded must not lose its place for that.
    alike_enough = max((max(each) for each in likeness.values()), default=0.0)
    is_own = noise.is_own(corpus, query)
    least = WEIGHTS.faintly_alike if sieve == "lenient" or alike_enough >= WEIGHTS.alike else WEIGHTS.alike
    is_chance = noise.is_chance(
        corpus, query, evidence, [chunk.digest in likeness for chunk in chunks], is_own
    )
    matches: dict[int, Match] = {}
    for chunk, words in zip(chunks, evidence, strict=True):
        entry = entries[chunk.key]
        near = _closeness(corpus, query, chunk, entry)
        alike = likeness.get(chunk.digest, [])
        if "" in chunk.stems:  # a bare heading answers nothing, however apt or recent it is
            near, alike = _unless_bare(chunk, near), _unless_bare(chunk, alike)
        is_sure = not is_chance and noise.is_sure(query, words, max(near))
        nearest = max(alike, default=None)
        may_answer = (
            (nearest or 0) >= least if is_chance else noise.may_answer(query, words, nearest, least, is_own)
        )
        if not (sieve == "none" or is_sure or may_answer):
            continue
        match = matches.setdefault(chunk.key, Match(entry))
        match.is_sure |= is_sure
        match.coverage = max(match.coverage, words.coverage)
        match.close_coverage = max(match.close_coverage, *words.nearby)
        match.matched_by |= words.places | ({"date"} if max(near) > WEIGHTS.close_in_time else set())
        if alike:
            match.likeness = max(*alike, match.likeness or 0.0)
            match.matched_by |= {"meaning"} if max(alike) >= least else set()
        count = len(chunk.passages)
        signs = {
            "passage_words": [trust * each / best for each in words.passages],
            "note_words": [trust * words.whole / best_whole] * count,
            "nearby_coverage": words.nearby,
            "days": near,
            **(
                _meaning(alike or [alike_enough * each / best for each in words.passages]) if likeness else {}
            ),
            "substance": [
                math.log(min(max(text.count(" "), _SHORT), _AMPLE) / _AMPLE) for text in chunk.stems
            ],
        }
        for position, score in enumerate(points(chunk, signs)):
            if words.passages[position] or near[position] or (alike and alike[position] >= least):
                match.hits.append(Hit(score, chunk.id, position, chunk.passages[position]))
    return best_first([match for match in matches.values() if match.hits])


def points(chunk: Chunk, signs: Signs) -> list[float]:
    """The score of each passage. benchmarks/fit.py listens here."""
    scores = [0.0] * len(chunk.passages)
    for name, values in signs.items():
        weight = getattr(WEIGHTS, name)
        scores = [score + weight * value for score, value in zip(scores, values, strict=False)]
    return scores


def best_first(matches: list[Match]) -> list[Match]:
    for match in matches:
        match.hits.sort(key=lambda hit: -hit.score)
        match.score = match.hits[0].score
    return sorted(matches, key=lambda match: -match.score)


def _unless_bare(chunk: Chunk, values: list[float]) -> list[float]:
    return [value if passage.text else 0.0 for passage, value in zip(chunk.passages, values, strict=False)]


def _meaning(alike: Sequence[float]) -> Signs:
    closest = sorted(alike)[-3:]
    return {
        "own_meaning": alike,
        "meaning_before": [alike[0], *alike[:-1]],
        "meaning_after": [*alike[1:], alike[-1]],
        "note_meaning": [sum(closest) / len(closest)] * len(alike),
    }


def _closeness(corpus: Corpus, query: Query, chunk: Chunk, entry: Entry) -> list[float]:
    """How near each passage is to the days asked about."""
    if not query.days:
        return [0.0] * len(chunk.passages)
    whole = [dates.Span(first, last) for position, first, last in chunk.days if position < 0]
    if not whole and (written := corpus.written(chunk, entry)):
        near = [max((dates.closeness(query.days, span) for span in each), default=0.0) for each in written]
    else:
        whole = whole or [dates.Span(day, day) for day in (entry.created, entry.updated)]
        near = [max(dates.closeness(query.days, span) for span in whole)] * len(chunk.passages)
    for position, first, last in chunk.days:
        if position >= 0:
            near[position] = max(near[position], dates.closeness(query.days, dates.Span(first, last)))
    return near
