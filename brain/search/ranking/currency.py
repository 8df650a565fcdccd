"""What is true now outranks what was once said: notes come before records, and replacements before the old."""

import math
from collections.abc import Callable, Collection

from brain.search.corpus import Corpus
from brain.search.query import Query
from brain.search.ranking.weights import WEIGHTS
from brain.search.results import Match
from brain.search.text.boilerplate import is_scaffold


def weigh(query: Query, matches: list[Match]) -> None:
    """A record loses more where a maintained note holds as much of the query, and nothing if a time is asked about."""
    kept_up = [each.coverage for each in matches if not (each.entry.is_record or each.entry.archived)]
    rival = max(kept_up, default=0.0)
    for match in matches:
        loss = WEIGHTS.archived * (match.entry.archived and match.entry.status != "superseded")
        if match.entry.is_record and not (query.days or query.asks_when):
            loss += WEIGHTS.outdone_record if 0 < match.coverage <= rival else WEIGHTS.record
        if loss:
            _add(match, -loss)


def lead_with(named: Collection[int], matches: list[Match]) -> None:
    """Puts the notes of these chunks above those that only mention them, unless the server alone wrote them."""
    own = [
        each
        for each in matches
        if any(hit.chunk in named and (hit.passage.text or not is_scaffold(each.entry)) for hit in each.hits)
    ]
    rival = max((each.score for each in matches if each not in own), default=-math.inf)
    if own and (lead := rival + WEIGHTS.replaced - own[-1].score) > 0:
        for match in own:
            _add(match, lead)


def _add(match: Match, points: float) -> None:
    match.score += points
    match.hits = [hit._replace(score=hit.score + points) for hit in match.hits]


def with_replacements(
    corpus: Corpus, matches: list[Match], bring: Callable[[str], Match | None]
) -> list[Match]:
    """Best first. `bring` gives a replacement that did not match by itself, if the filters allow it."""
    by_id = {match.entry.id: match for match in matches}
    for old_id, chain in corpus.replacements(by_id).items():
        current = by_id[old_id]
        current.replaced_by = chain[0]
        for new_id in chain:
            if newer := by_id.get(new_id) or bring(new_id):
                above = current.score + WEIGHTS.replaced
                newer.score = max(newer.score, above) if new_id in by_id else above
                newer.coverage = max(newer.coverage, current.coverage)
                newer.close_coverage = max(newer.close_coverage, current.close_coverage)
                newer.matched_by.add("replacement")
                newer.replaces = newer.replaces or current.entry.id
                current = by_id[new_id] = newer
    return sorted(by_id.values(), key=lambda match: -match.score)
