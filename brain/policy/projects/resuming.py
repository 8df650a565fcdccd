"""Questions such as "what was I doing?", which share no word with their answer: the project's hand-off."""

import re
from dataclasses import replace
from datetime import date

from brain.policy.past.timeframe import Timeframe
from brain.policy.projects.naming import HANDOFF_LABEL
from brain.search import pattern_scan
from brain.search.patterns import compile_pattern
from brain.search.results import Found, Hit, Match
from brain.search.text import dates
from brain.store import Where
from brain.store.keys import slug

_ASKING = re.compile(
    r"\b(?:what (?:was|were|am|are|have|had) (?:i|we|you) (?:been |last )?(?:doing|working on|up to)"
    r"|what did (?:i|we|you) (?:last )?(?:do|work on)"
    r"|where (?:did |had )?(?:i|we|you) (?:leave off|left off|stop(?:ped)?|get to|got to)"
    r"|where (?:was|were|am|are) (?:i|we)|where (?:do )?things stand"
    r"|what (?:is |s )?(?:next|left)(?: to do)?|what (?:should|do) (?:i|we) (?:do|work on) next"
    r"|next steps?|current (?:state|status|goal)|status|catch me up|pick up|hand ?off)\b"
)
_FILLER = re.compile(
    r"a|about|again|are|at|for|here|in|is|last|let|me|my|now|of|on|our|please|project|remind|s|so|the|this|time"
    r"|was|we|were|what|with"
)
_WORKING_STATE = re.compile("Goal|Next steps|In progress|Blockers")
# A stack lists names, and never says what kind of thing each is.
_USED = re.compile(
    r"\b(?:(?:what|which) (?:(?:\w+ ){0,2}"
    r"(?:lib|library|libraries|framework|package|dependency|tool|stack|database|db|orm|queue|manager|runner)s? )?"
    r"(?:did|were|was) (?:i|we) (?:use|using)(?: before| previously| earlier| originally))\b"
)
_CHOICES = re.compile("Stack|Decisions")
_MOST = 3
_DID = re.compile(
    r"^(?:what (?:was|were) (?:i|we|you) (?:doing|working on|up to)|what did (?:i|we|you) (?:do|work on)"
    r"|where did (?:i|we|you) (?:leave off|stop|get to))\b(?: (?:on )?((?:mon|tues|wednes|thurs|fri|satur|sun)day)\b)?",
    re.IGNORECASE,
)


def by_date(question: str, today: date) -> str:
    """A question such as "what did we work on yesterday?" seeks that day's notes, not the word "work"."""
    plain = _DID.sub(lambda found: "what did I do" + (f" last {found[1]}" if found[1] else ""), question)
    return plain if plain != question and any(dates.mentions(plain, today)) else question


def handoffs(time: Timeframe, where: Where, question: str) -> list[Match]:
    """The latest hand-offs among `where`, if the question asks only where a project stands, or what it once used."""
    text = slug(question).replace("-", " ")
    if matches := _asked(time, where, text, _ASKING):
        for match in matches:
            match.hits = _under(match, _WORKING_STATE) or match.hits
        return matches
    matches = [replace(each, hits=_under(each, _CHOICES)) for each in _asked(time, where, text, _USED)]
    found = time.sifted(Found([each for each in matches if each.hits]), by_score=False)
    return [each for each in found.matches if "past" in each.matched_by]


def _asked(time: Timeframe, where: Where, text: str, asking: re.Pattern[str]) -> list[Match]:
    """Any other word of the question must be in the project's name."""
    rest, asks = asking.subn(" ", text)
    if not asks:
        return []
    words = {word for word in rest.split() if not _FILLER.fullmatch(word)}
    found = time.view.find(replace(where, has_label=HANDOFF_LABEL), "updated desc")
    ids = [each.id for each in found if words <= set((each.domain or "").split("-"))][:_MOST]
    if not ids:
        return []
    matches = pattern_scan.scan(
        time.corpus, compile_pattern("."), replace(where, ids=ids), _MOST, "updated desc"
    ).matches
    for match in matches:
        match.matched_by, match.coverage, match.is_sure = {"handoff"}, 1.0, True
    return matches


def _under(match: Match, headings: re.Pattern[str]) -> list[Hit]:
    return [hit for hit in match.hits if headings.search(hit.passage.section)]
