"""The last stage of ranking: the reranker reads the best few passages, and may find that none of them answers."""

from collections.abc import Callable, Mapping, Sequence
from heapq import nlargest

from brain.search.chunks import Chunk
from brain.search.ranking.scoring import best_first
from brain.search.ranking.weights import WEIGHTS
from brain.search.results import Hit, Match

# Gives None for a passage in a language that the reranker does not read, and in place of the list if it fails.
Judge = Callable[[Sequence[str]], list[float | None] | None]

_READ = 12  # passages
_NOTES = 7  # whose best passage is sure to be among them
_CONTEXT = 240  # characters of the passage before


def reconsidered(
    matches: list[Match], chunks: Mapping[int, Chunk], judge: Judge, unjudged: Callable[[], list[Match]]
) -> list[Match]:
    """`unjudged` gives what would be shown with no reranker. It cannot turn away those that it does not read."""
    read = [(match, 0) for match in matches[:_NOTES]]
    others = ((m, at) for nth, m in enumerate(matches) for at in range(nth < _NOTES, min(len(m.hits), _READ)))
    read += nlargest(_READ - len(read), others, key=lambda place: place[0].hits[place[1]].score)
    hits = [match.hits[at] for match, at in read]
    scores = judge([_text(chunks[hit.chunk], hit) for hit in hits]) if hits else None
    if scores is None:
        return matches
    foreign = {
        match.entry.id for (match, at), score in zip(read, scores, strict=True) if score is None and not at
    }
    known = sorted(score for score in scores if score is not None)
    judged = [match for match in matches if match.entry.id not in foreign]
    if not _answers(judged, known) and not any(match.is_sure for match in matches):
        return [match for match in unjudged() if match.entry.id in foreign] if foreign else []
    # A passage that was not read counts as a poor one of those that were.
    best_below = poor = known[len(known) // 4] if known else 0.0
    for (match, at), hit, score in sorted(
        zip(read, hits, scores, strict=True), key=lambda each: each[1].score
    ):
        score = best_below if score is None else score  # so that a foreign passage keeps its place
        best_below = max(best_below, score)
        match.hits[at] = hit._replace(score=hit.score + WEIGHTS.reranker * (score - poor))
    return best_first(matches)


def _answers(matches: list[Match], scores: list[float]) -> bool:
    if not (matches and scores):
        return False
    likeness = max(WEIGHTS.usual_likeness if match.likeness is None else match.likeness for match in matches)
    coverage = max(match.close_coverage for match in matches)
    support = WEIGHTS.likeness_as_score * likeness + WEIGHTS.coverage_as_score * coverage
    return max(scores) + support >= WEIGHTS.answers


def _text(chunk: Chunk, hit: Hit) -> str:
    section, text, lead = hit.passage
    before = chunk.passages[hit.position - 1]
    context = lead or (before.text[-_CONTEXT:] if hit.position and before.section == section else "")
    return ": ".join(filter(None, (chunk.domain, chunk.title, section, f"{context} {text}".strip())))
