"""One score for each passage and note, from words, meaning, dates and how current the note is.

A passage's score is a log of odds: one more point makes it e times likelier to be the answer. A note's score is that of
its best passage. docs/recall.md says how the weights were chosen.
"""

from collections.abc import Mapping, Sequence

from brain.search import cues, dates, keywords
from brain.search.chunks import Chunk
from brain.search.corpus import Corpus
from brain.search.query import Query
from brain.search.results import Hit, Match
from brain.store import Entry

_PASSAGE_WORDS, _NOTE_WORDS, _DAYS = 4.5, 3.0, 4.5
_OWN_MEANING, _MEANING_BEFORE, _MEANING_AFTER, _NOTE_MEANING = 4.5, 2.0, 0.8, 3.5
_HISTORY, _ARCHIVED = -1.2, -1.5
# Below these a note is noise: alike in meaning alone, and for a question, in words and meaning together.
_ALIKE, _COVERED, _COVERED_AND_ALIKE = 0.28, 0.3, 0.32


def rank(
    corpus: Corpus, query: Query, chunks: list[Chunk], likeness: Mapping[int, list[float]], *, keep_weak: bool
) -> list[Match]:
    if not chunks:
        return []
    entries = corpus.entries({chunk.key for chunk in chunks})
    evidence = keywords.weigh(corpus, query, chunks)
    best = max(max(each.passages) for each in evidence) or 1.0
    best_whole = max(each.whole for each in evidence) or 1.0
    # Words that cover little of the query say little, even where nothing covers more.
    trust = min(1.0, 2 * max(each.coverage for each in evidence)) if likeness else 1.0
    # A note that waits to be embedded must not lose its place for that.
    alike_enough = max((max(each) for each in likeness.values()), default=0.0)
    matches: dict[int, Match] = {}
    for chunk, words in zip(chunks, evidence, strict=True):
        entry = entries[chunk.key]
        near = _closeness(query, chunk, entry)
        alike = likeness.get(chunk.digest, [])
        if not (keep_weak or _is_related(query, words, max(near), max(alike, default=None))):
            continue
        match = matches.setdefault(chunk.key, Match(entry))
        match.coverage = max(match.coverage, words.coverage)
        match.matched_by |= words.places | ({"date"} if max(near) > 0.5 else set())
        if alike and max(alike) >= _ALIKE:
            match.matched_by.add("meaning")
        meant = _meaning(alike or [alike_enough * each / best for each in words.passages])
        shared = trust * _NOTE_WORDS * words.whole / best_whole + _standing(query, entry)
        for position, cue in enumerate(cues.of(query, chunk)):
            own = trust * _PASSAGE_WORDS * words.passages[position] / best + _DAYS * near[position]
            if own or (alike and alike[position] >= _ALIKE):
                score = shared + own + meant[position] + cue
                match.hits.append(Hit(score, chunk.id, position, chunk.passages[position]))
    found = [match for match in matches.values() if match.hits]
    for match in found:
        match.hits.sort(key=lambda hit: -hit.score)
        match.score = match.hits[0].score
    _put_replacements_first(corpus, found)
    return sorted(found, key=lambda match: -match.score)


def _is_related(query: Query, words: keywords.Evidence, near: float, alike: float | None) -> bool:
    if query.titles_only:
        return not words.places.isdisjoint(("title", "topic"))
    if near > 0.5 and (words.coverage or not any(term.is_essential for term in query.terms)):
        return True
    if words.named or (words.coverage and not query.is_question):
        return True
    if alike is None:
        return words.coverage >= _COVERED * (0.5 if len(query.terms) > 4 else 1)
    return alike >= _ALIKE or words.coverage >= 0.5 or alike + words.coverage / 4 >= _COVERED_AND_ALIKE


def _meaning(alike: Sequence[float]) -> list[float]:
    closest = sorted(alike)[-3:]
    whole = _NOTE_MEANING * sum(closest) / len(closest)
    return [
        whole + _OWN_MEANING * own + _MEANING_BEFORE * before + _MEANING_AFTER * after
        for before, own, after in zip([alike[0], *alike], alike, [*alike[1:], alike[-1]], strict=False)
    ]


def _standing(query: Query, entry: Entry) -> float:
    """What is true now outranks what was once said, unless the question is about a time."""
    is_history = entry.is_record and not (query.days or query.asks_when)
    return _HISTORY * is_history + _ARCHIVED * bool(entry.archived)


def _put_replacements_first(corpus: Corpus, matches: list[Match]) -> None:
    by_id = {match.entry.id: match for match in matches}
    replacements = corpus.replacements(by_id)
    for old_id, new_id in replacements.items():
        by_id[old_id].replaced_by = new_id
    for old_id in replacements:
        current, seen = by_id[old_id], {old_id}
        while (newer := by_id.get(current.replaced_by or "")) and newer.entry.id not in seen:
            newer.score = max(newer.score, current.score + 0.01)
            current = newer
            seen.add(newer.entry.id)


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
