"""One score for each passage and note, from words, meaning, dates and how current the note is."""

from collections.abc import Mapping

from brain.search import dates, keywords
from brain.search.chunks import Chunk
from brain.search.corpus import Corpus
from brain.search.query import Query
from brain.search.results import Hit, Match
from brain.store import Entry


def rank(
    corpus: Corpus, query: Query, chunks: list[Chunk], likeness: Mapping[int, list[float]], *, keep_weak: bool
) -> list[Match]:
    if not chunks:
        return []
    entries = corpus.entries({chunk.key for chunk in chunks})
    evidence = keywords.weigh(corpus, query, chunks)
    best = max(max(each.passages) for each in evidence) or 1.0
    best_whole = max(each.whole for each in evidence) or 1.0
    matches: dict[int, Match] = {}
    for chunk, each in zip(chunks, evidence, strict=True):
        match = matches.setdefault(chunk.key, Match(entries[chunk.key]))
        match.matched_by |= each.places
        match.coverage = max(match.coverage, each.coverage)
        for position, near in enumerate(_closeness(query, chunk, match.entry)):
            if own := each.passages[position] / best + 0.5 * near:
                score = own + 0.4 * each.whole / best_whole
                match.hits.append(Hit(score, chunk.id, position, chunk.passages[position]))
    found = [match for match in matches.values() if match.hits]
    for match in found:
        match.hits.sort(key=lambda hit: -hit.score)
        match.score = match.hits[0].score
    return sorted(found, key=lambda match: -match.score)


def _closeness(query: Query, chunk: Chunk, entry: Entry) -> list[float]:
    """How near each passage is to the days asked about."""
    if not query.days:
        return [0.0] * len(chunk.passages)
    whole = [dates.Span(first, last) for position, first, last in chunk.days if position < 0]
    whole = whole or [dates.Span(day, day) for day in (entry.created, entry.updated)]
    near = [max(dates.closeness(query.days, span) for span in whole)] * len(chunk.passages)
    for position, first, last in chunk.days:
        if position >= 0:
            near[position] = max(near[position], dates.closeness(query.days, dates.Span(first, last)))
    return near
