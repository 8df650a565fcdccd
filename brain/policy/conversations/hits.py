"""What `recall` finds among conversations, and where that stands among the notes."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from brain.policy.core.domains import slug_of
from brain.search import breadth, spelling
from brain.search.conversations import english, finder, pattern_scan
from brain.search.conversations.nearness import Nearness
from brain.search.conversations.passages import Said
from brain.search.conversations.weights import WEIGHTS
from brain.search.corpus import Corpus
from brain.search.patterns import Pattern
from brain.search.query import Breadth, Query, parse
from brain.search.results import Match
from brain.search.semantic.meaning import Meaning
from brain.store import View
from brain.store.conversations.search import Scope

if TYPE_CHECKING:
    from brain.policy.recall import Search

KIND = "conversation"
_CHARS_PER_MESSAGE, _CHARS_PER_BRIEF = 200, 130  # of a reply
_MOST_MESSAGES = 200
# Beside a note that answers, a few messages are chosen from the latest that hold as much of the query.
_BESIDE_NOTE, _LATEST = 3, 50


@dataclass
class Hits:
    said: list[Said] = field(default_factory=list)  # best first
    ahead: int = 0  # how many of the notes come before them
    caveat: str | None = None
    breadth: Breadth | None = None


def are_sought(view: View, search: "Search") -> bool:
    return (not search.kinds or KIND in search.kinds) and bool(view.said.size)


def by_words(view: View, search: "Search", query: Query, notes: list[Match], meaning: Meaning | None) -> Hits:
    """`query` is as the notes' search left it, with the forms of its words that they hold."""
    scope, order = _scope(view, search), search.order or "updated desc"
    strengths = list(map(_strength, notes[: search.limit]))
    strongest = max(strengths, default=0.0)
    is_answered = strongest >= WEIGHTS.note_answers
    query = english.of_subject(query if is_answered else breadth.noted(parse(query.text, view.now.date())))
    if not any(term.is_essential for term in query.terms):  # "what did we discuss last week?"
        periods = (finder.on_days(scope, view.clock, *days) for days in query.days)
        chunks = [each for period in periods for each in view.said.openings(period, order, search.limit + 1)]
        return Hits(finder.load(view, list(dict.fromkeys(chunks))), len(notes))
    if not is_answered:
        spelling.widen(query, _Vocabulary(view), search.fuzzy, is_vast=True)
    near = Nearness(view.said, meaning, query, scope) if meaning else None
    if search.titles_only:
        said = finder.Finder(view, query, scope, 1.0, 1).by_title(order, search.limit + 1)
    elif search.order:
        said = finder.Finder(view, query, scope, 1.0, 1).in_order(order, search.limit + 1)
        if not (said or is_answered):
            said = finder.find(view, query, scope, count=2 * search.limit, least=strongest, near=near)
    else:
        chars = _CHARS_PER_BRIEF if query.breadth else _CHARS_PER_MESSAGE
        count = min(max(search.room // chars, search.limit + 1), _MOST_MESSAGES)
        least = WEIGHTS.same_subject * strongest
        if is_answered and not query.breadth:
            count = max(_BESIDE_NOTE, count // 6)
        most = _LATEST * count if is_answered else None
        said = finder.find(view, query, scope, count=count, least=least, most=most, near=near)
    best = max((each.strength for each in said[:_BESIDE_NOTE]), default=0.0)
    enough = min(WEIGHTS.note_answers, best - WEIGHTS.note_lead)
    ahead = max((at + 1 for at, each in enumerate(strengths) if each >= enough), default=0)
    return Hits(said, ahead, near.caveat if near else None, query.breadth)


def by_pattern(view: View, search: "Search", pattern: Pattern | None, notes: list[Match]) -> Hits:
    scope, order = _scope(view, search), search.order or "updated desc"
    if pattern is None:
        if not search.kinds:  # every session is a conversation, and they would bury the latest notes
            return Hits(caveat=f'kinds=["{KIND}"] lists the latest conversations.')
        return Hits(finder.load(view, view.said.openings(scope, order, search.limit + 1)), len(notes))
    said, unread = pattern_scan.scan(
        view, pattern, scope, order, search.limit, titles_only=search.titles_only
    )
    caveat = f"{unread} conversations were not searched: narrow it with since, until or domain."
    return Hits(said, len(notes), caveat if unread else None)


def _scope(view: View, search: "Search") -> Scope:
    domain = slug_of(view, search.domain) if search.domain else None
    last = min(filter(None, (search.until, search.as_of)), default=None)
    return finder.on_days(Scope(domain=domain), view.clock, search.since, last)


def _strength(note: Match) -> float:
    """How well a note answers, on the scale of coverage."""
    by_words = note.close_coverage * (WEIGHTS.guessed if "fuzzy" in note.matched_by else 1.0)
    return min(max(by_words, (note.likeness or 0.0) * WEIGHTS.likeness_as_coverage), 1.0)


class _Vocabulary:
    """A word that a note holds is no typo."""

    def __init__(self, view: View) -> None:
        self._notes = Corpus(view)
        self._said = view.said

    def holds(self, phrase: str) -> bool:
        return self._said.holds(phrase) or self._notes.holds(phrase)

    def stems_from(self, prefix: str) -> list[str]:
        return self._said.stems_from(prefix)
