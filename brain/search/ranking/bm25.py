"""The second stage of ranking: BM25 for each passage of the shortlist, read together with what surrounds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, pairwise

from brain.search.chunks import Chunk
from brain.search.corpus import Corpus, rarity
from brain.search.query import GRAMMAR_WEIGHT, Query, Term
from brain.search.ranking.weights import WEIGHTS
from brain.search.text.words import fold

_LONG = 8  # letters, at which a near spelling is seldom another word
_PLACES = ("title", "topic", "body", "fuzzy")
_IN_HEAD = (WEIGHTS.in_title, WEIGHTS.in_subjects, WEIGHTS.in_thread)  # by line of a chunk's head
_SPILL = (
    (1, WEIGHTS.spill_to_next),
    (2, WEIGHTS.spill_to_second_next),
    (-1, WEIGHTS.spill_to_previous),
    (-2, WEIGHTS.spill_to_second_previous),
)
_SPILL_FROM_QUESTION = ((1, WEIGHTS.spill_to_answer), *_SPILL[1:])


@dataclass
class Evidence:
    """What a query's words say for one chunk."""

    passages: list[float]
    nearby: list[float]  # the coverage of each passage, together with what surrounds it
    whole: float = 0.0
    coverage: float = 0.0  # the share of the query's words that it holds, the rare ones counting more
    named: int = 0  # if it holds a name from the query, how many chunks do
    essential: int = 0  # how many of the essential terms it holds
    is_only: bool = False  # whether it alone holds one of those, and not as a guess at a short word's typo
    has_subject: bool = False  # whether it holds the thing that is asked about, as it was spelt
    telling: bool = False  # whether it holds more of the query than its grammar
    places: set[str] = field(default_factory=set)


def _counts(texts: Sequence[str], term: Term) -> dict[int, float]:
    found: dict[int, float] = {}
    for stem, share in term.forms.items():
        needle = f" {stem} "
        for position in [position for position, text in enumerate(texts) if needle in text]:
            found[position] = found.get(position, 0) + share * texts[position].count(needle)
    return found


def weigh(corpus: Corpus, query: Query, chunks: list[Chunk]) -> list[Evidence]:
    found = [Evidence([0.0] * len(chunk.passages), [0.0] * len(chunk.passages)) for chunk in chunks]
    lengths = [[text.count(" ") for text in chunk.stems] for chunk in chunks]
    per_chunk = sum(map(len, lengths)) / len(chunks)
    usual = max(sum(map(sum, lengths)) / sum(map(len, lengths)), 1)
    saturation = WEIGHTS.saturation
    names, total = _known_names(corpus, query), 0.0
    for term in query.terms:
        held = corpus.count(*term.forms)
        chunk_worth = term.weight * corpus.rarity(held)
        total += chunk_worth
        if not held:
            continue
        counts = [_counts(chunk.stems, term) for chunk in chunks]
        spread = max(sum(map(len, counts)), 1) / max(sum(map(bool, counts)), 1)
        worth = term.weight * rarity(held * spread, corpus.size * per_chunk)
        for each, chunk, own, sizes in zip(found, chunks, counts, lengths, strict=True):
            head = _counts(chunk.head.split("\n"), term)
            framed = _counts(chunk.frames, term)
            if not (own or head or framed):
                continue
            each.coverage += chunk_worth
            each.places.update(
                compress(_PLACES, (0 in head, 1 in head, own or framed or 2 in head, term.corrected))
            )
            each.named = max(each.named, held * (term.stems in names))
            each.essential += term.is_essential
            each.is_only |= (
                term.is_essential and held == 1 and (corpus.holds(term.stems) or len(term.stems) >= _LONG)
            )
            each.has_subject |= term.is_essential and term.is_subject and not term.corrected
            each.telling |= term.weight > GRAMMAR_WEIGHT
            base = sum(_IN_HEAD[line] * min(count, 1) for line, count in head.items())
            weights = [base] * len(sizes)
            for position, count in framed.items():
                weights[position] += WEIGHTS.in_heading * min(count, 1)
            for position, count in own.items():
                damping = _damping(WEIGHTS.passage_damping, sizes[position] / usual)
                _spill(weights, chunk, position, count / damping)
            each.passages = [
                score + worth * weight / (weight + saturation)
                for score, weight in zip(each.passages, weights, strict=True)
            ]
            each.nearby = [
                share + chunk_worth if weight else share
                for share, weight in zip(each.nearby, weights, strict=True)
            ]
            damping = _damping(WEIGHTS.chunk_damping, sum(sizes) / (usual * per_chunk))
            count = (sum(own.values()) + bool(framed)) / damping + WEIGHTS.head_for_chunk * base
            each.whole += chunk_worth * count / (count + saturation)
    for each in found:
        each.coverage /= total or 1.0
        each.nearby = [share / (total or 1.0) for share in each.nearby]
    return found


def _known_names(corpus: Corpus, query: Query) -> set[str]:
    """A name does not count if it is only a guess at a typo, or half of a name such as "Silk Road"."""
    named = [term for term in query.terms if term.named]
    names, text = (
        {term.stems for term in named if not (term.corrected and query.is_question)},
        fold(query.text),
    )
    for pair in pairwise(named):
        if " ".join(term.word for term in pair) in text and not all(
            corpus.count(*term.forms) for term in pair
        ):
            names -= {term.stems for term in pair}
    return names


def _damping(strength: float, relative_length: float) -> float:
    return 1 - strength + strength * relative_length


def _spill(weights: list[float], chunk: Chunk, position: int, count: float) -> None:
    weights[position] += count
    passage = chunk.passages[position]
    for step, share in _SPILL_FROM_QUESTION if passage.text.endswith("?") else _SPILL:
        near = position + step
        if 0 <= near < len(weights) and chunk.passages[near].section == passage.section:
            weights[near] += share * count
