"""One score for each passage and note, from words, meaning and dates.

A passage's score is a log of odds: one more point makes it e times likelier to be the answer. A note's score is that of
its best passage. weights.py says what each sign counts for.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from brain.search.chunks import Chunk
from brain.search.corpus import Corpus
from brain.search.query import Query
from brain.search.ranking import bm25, cues
from brain.search.ranking.weights import WEIGHTS
from brain.search.results import Hit, Match
from brain.search.text import boilerplate, dates
from brain.store import Entry

Likeness = Mapping[int, list[float]]  # of each passage, by its chunk's digest
Sieve = Literal["strict", "lenient", "none"]  # for noise; lenient leaves the doubtful notes to the reranker


def rank(corpus: Corpus, query: Query, chunks: list[Chunk], likeness: Likeness, sieve: Sieve) -> list[Match]:
    entries = corpus.entries({chunk.key for chunk in chunks})
    chunks = [chunk for chunk in chunks if not _is_blank(chunk, entries[chunk.key]) or _names(query, chunk)]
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
    least = WEIGHTS.faintly_alike if sieve == "lenient" or alike_enough >= WEIGHTS.alike else WEIGHTS.alike
    matches: dict[int, Match] = {}
    for chunk, words in zip(chunks, evidence, strict=True):
        entry = entries[chunk.key]
        near = _closeness(corpus, query, chunk, entry)
        alike = likeness.get(chunk.digest, [])
        if "" in chunk.stems:  # a bare heading answers nothing, however apt or recent it is
            near, alike = _unless_bare(chunk, near), _unless_bare(chunk, alike)
        is_sure = _is_sure(query, words, max(near))
        if not (sieve == "none" or is_sure or _may_answer(query, words, max(alike, default=None), least)):
            continue
        match = matches.setdefault(chunk.key, Match(entry))
        match.is_sure |= is_sure
        match.coverage = max(match.coverage, words.coverage)
        match.close_coverage = max(match.close_coverage, *words.nearby)
        match.matched_by |= words.places | ({"date"} if max(near) > WEIGHTS.close_in_time else set())
        if alike:
            match.likeness = max(*alike, match.likeness or 0.0)
            match.matched_by |= {"meaning"} if max(alike) >= least else set()
        meant = _meaning(alike or [alike_enough * each / best for each in words.passages])
        shared = (
            trust * WEIGHTS.note_words * words.whole / best_whole + WEIGHTS.note_coverage * words.coverage
        )
        for position, cue in enumerate(cues.of(query, chunk)):
            own = (
                trust * WEIGHTS.passage_words * words.passages[position] / best
                + WEIGHTS.days * near[position]
            )
            if own or (alike and alike[position] >= least):
                nearby = WEIGHTS.nearby_coverage * words.nearby[position]
                score = shared + own + nearby + meant[position] + cue
                match.hits.append(Hit(score, chunk.id, position, chunk.passages[position]))
    return best_first([match for match in matches.values() if match.hits])


def best_first(matches: list[Match]) -> list[Match]:
    for match in matches:
        match.hits.sort(key=lambda hit: -hit.score)
        match.score = match.hits[0].score
    return sorted(matches, key=lambda match: -match.score)


def _is_blank(chunk: Chunk, entry: Entry) -> bool:
    return boilerplate.is_scaffold(entry) and not any(any(passage) for passage in chunk.passages)


def _names(query: Query, chunk: Chunk) -> bool:
    """Whether the query asks for this note itself, by its title."""
    essential = [[f" {form} " for form in term.forms] for term in query.terms if term.is_essential]
    title = chunk.head.partition("\n")[0]
    is_titled = any(form in title for forms in essential for form in forms)
    is_all = all(any(form in chunk.head for form in forms) for forms in essential)
    return query.titles_only or (is_titled and is_all and not query.is_question)


def _is_sure(query: Query, words: bm25.Evidence, near: float) -> bool:
    if query.titles_only:
        return not words.places.isdisjoint(("title", "topic"))
    if near > WEIGHTS.close_in_time and (words.telling or not any(term.is_essential for term in query.terms)):
        return True
    if words.named >= WEIGHTS.well_known or max(words.nearby) >= WEIGHTS.well_covered:
        return True
    return words.telling and not query.is_question and (bool(words.named) or len(query.terms) <= 2)


def _may_answer(query: Query, words: bm25.Evidence, alike: float | None, least: float) -> bool:
    if query.titles_only:
        return False
    if words.named or (words.telling and not query.is_question):
        return True
    if alike is None:
        return words.telling and max(words.nearby) >= (
            WEIGHTS.covered if len(query.terms) <= 4 else WEIGHTS.covered_if_long
        )
    return (
        alike >= least
        or words.coverage >= WEIGHTS.covered_if_unalike
        or alike + words.coverage * WEIGHTS.coverage_as_likeness >= WEIGHTS.covered_and_alike
    )


def _unless_bare(chunk: Chunk, values: list[float]) -> list[float]:
    return [value if passage.text else 0.0 for passage, value in zip(chunk.passages, values, strict=False)]


def _meaning(alike: Sequence[float]) -> list[float]:
    closest = sorted(alike)[-3:]
    whole = WEIGHTS.note_meaning * sum(closest) / len(closest)
    return [
        whole + WEIGHTS.own_meaning * own + WEIGHTS.meaning_before * before + WEIGHTS.meaning_after * after
        for before, own, after in zip([alike[0], *alike], alike, [*alike[1:], alike[-1]], strict=False)
    ]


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
