"""What `recall` does for a question with many answers: the rest of a domain, and the order of time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from brain.search.finder import Finder
from brain.search.ranking.weights import WEIGHTS
from brain.search.results import Match
from brain.search.text import dates
from brain.store import View, Where

_SMALL = 10  # notes in a domain
_MOST_PER_MATCH = 3  # notes in a domain, for it to be about the question
_ROOM_FOR_ADVICE = 600  # characters of a reply


def with_siblings(
    brains: Sequence[tuple[View, Finder, Where]], matches: list[Match], limit: int
) -> list[Match]:
    """If most of the best notes are of one domain, and it is small or they make up much of it, its other notes may
    answer too, and come before the weak matches from elsewhere. A domain is one in all the brains.
    """
    best = _strong(matches[:limit])
    if not (domain := _domain_of(best)):
        return matches
    most = max(_MOST_PER_MATCH * sum(each.entry.domain == domain for each in best), _SMALL)
    siblings = [
        (nth, finder, where, entry.id)
        for nth, (view, finder, where) in enumerate(brains)
        for entry in view.find(
            replace(where, domain=domain, without_kinds=("domain", "sources"), records=False), limit=most + 1
        )
    ]
    if len(siblings) > most:
        return matches
    found = {(each.brain, each.entry.id) for each in matches}
    last, rest = matches[-1].score - WEIGHTS.among_best, matches[len(best) :]
    for nth, finder, where, note_id in siblings:
        if (nth, note_id) not in found and (match := finder.of_note(where, note_id)):
            rest.append(replace(match, score=last, matched_by={"topic"}, brain=nth))
    return [*best, *sorted(rest, key=lambda each: each.entry.domain != domain)]


def in_time_order(matches: list[Match], limit: int) -> list[Match]:
    """The strong ones and the rest of their domain, oldest first, and then the others.

    They go by the day on which they were created or, if over a third of them name a date, by those dates.
    """
    best = {each.entry.id for each in _strong(matches)}
    domain = _domain_of(_strong(matches))
    # Where meaning is known, a note that came only for its domain is known to be far from the question.
    is_judged = any(each.likeness is not None for each in matches)
    related = (each for each in matches if not (is_judged and each.likeness is None))
    best |= {each.entry.id for each in related if domain and each.entry.domain == domain}
    events = [each for each in matches if each.entry.id in best][:limit]
    named = {each.entry.id: day for each in events if (day := _day_named(each))}
    if len(named) > max(1, len(events) // 3):  # where events are dated, the other notes are no events
        events = [each for each in events if each.entry.id in named]
    events.sort(key=lambda each: (named.get(each.entry.id, each.entry.created), each.entry.created_at))
    return [*events, *(each for each in matches if each not in events)]


def advice(matches: Sequence[Match], room: int) -> str:
    if room < _ROOM_FOR_ADVICE:
        return "There may be more."
    domains = Counter(each.entry.domain for each in matches if each.entry.domain).most_common(1)
    listing = "".join(f', or query="*" with domain="{domain}"' for domain, _ in domains)
    return f"There may be more, in other words: try those{listing}."


def _day_named(match: Match) -> str | None:
    """In its title or its best passage."""
    text = " ".join([match.entry.title, *(hit.passage.text for hit in match.hits[:1])])
    return next((each.spans[0].first for each in dates.mentions(text, None)), None)


def _domain_of(best: list[Match]) -> str | None:
    """That of at least half of them."""
    counts = Counter(each.entry.domain for each in best if each.entry.domain).most_common(1)
    return next((domain for domain, count in counts if count >= len(best) / 2), None)


def _strong(matches: list[Match]) -> list[Match]:
    return [each for each in matches if each.score >= matches[0].score - WEIGHTS.among_best]
