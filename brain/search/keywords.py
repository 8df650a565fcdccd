"""The second stage of ranking: BM25 for each passage of the shortlist, read together with what surrounds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

from brain.search.chunks import Chunk
from brain.search.corpus import Corpus, rarity
from brain.search.query import Query, Term
from brain.search.shortlist import holders

_PLACES = ("title", "topic", "body", "fuzzy")
W = {
    "k": 1.2,
    "b": 0.4,
    "p1": 0.5,
    "p2": 0.25,
    "n1": 0.3,
    "n2": 0.15,
    "frame": 0.8,
    "title": 1.0,
    "subj": 0.5,
    "nb": 0.5,
    "ask": 0.0,
    "askself": 1.0,
    "nk": 1.2,
    "mix": 0.0,
    "pair": 0.0,
    "lab": 0.0,
    "burst": 0.0,
}


@dataclass
class Evidence:
    """What a query's words say for one chunk."""

    passages: list[float]
    whole: float = 0.0
    coverage: float = 0.0  # the share of the query's words that it holds, the rare ones counting more
    named: bool = False
    places: set[str] = field(default_factory=set)


def _counts(texts: Sequence[str], term: Term) -> dict[int, float]:
    found: dict[int, float] = {}
    for stem, share in term.forms.items():
        needle = f" {stem} "
        for position in [position for position, text in enumerate(texts) if needle in text]:
            found[position] = found.get(position, 0) + share * texts[position].count(needle)
    return found


def weigh(corpus: Corpus, query: Query, chunks: list[Chunk]) -> list[Evidence]:
    found = [Evidence([0.0] * len(chunk.passages)) for chunk in chunks]
    lengths = [[text.count(" ") for text in chunk.stems] for chunk in chunks]
    passages = sum(map(len, lengths))
    usual = max(sum(map(sum, lengths)) / passages, 1)
    usual_chunk = usual * passages / len(chunks)
    k = W["k"]
    total = 0.0
    for term in query.terms:
        held = len(holders(corpus, term))
        chunk_worth = term.weight * corpus.rarity(held)
        total += chunk_worth
        if not held:
            continue
        counts = [_counts(chunk.stems, term) for chunk in chunks]
        spread = max(sum(map(len, counts)), 1) / max(sum(map(bool, counts)), 1)
        worth = term.weight * rarity(held * spread, corpus.size * passages / len(chunks))
        for each, chunk, own, sizes in zip(found, chunks, counts, lengths, strict=True):
            head = _counts(chunk.head.split("\n"), term)
            framed = _counts(chunk.frames, term)
            if not (own or head or framed):
                continue
            each.coverage += chunk_worth
            each.places.update(compress(_PLACES, (0 in head, 1 in head, own or framed, term.corrected)))
            each.named |= term.named
            base = W["title"] * min(head.get(0, 0), 1) + W["subj"] * min(head.get(1, 0), 1)
            weights = [base] * len(sizes)
            for position, count in framed.items():
                weights[position] += W["frame"] * min(count, 1)
            for position, count in own.items():
                count /= 1 - W["b"] + W["b"] * sizes[position] / usual
                weights[position] += count
                section = chunk.passages[position].section
                for step, share in ((1, W["p1"]), (2, W["p2"]), (-1, W["n1"]), (-2, W["n2"])):
                    near = position + step
                    if 0 <= near < len(sizes) and chunk.passages[near].section == section:
                        weights[near] += share * count
            each.passages = [s + worth * w / (w + k) for s, w in zip(each.passages, weights, strict=True)]
            count = (sum(own.values()) + bool(framed)) / (1 - W["nb"] + W["nb"] * sum(sizes) / usual_chunk)
            count += 3 * base
            each.whole += chunk_worth * count / (count + W["nk"])
    for each in found:
        each.coverage /= total or 1.0
    return found
