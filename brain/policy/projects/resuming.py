"""Questions such as "what was I doing?", which share no word with their answer: the project's hand-off."""

import re
from dataclasses import replace

from brain.policy.projects.naming import HANDOFF_LABEL
from brain.search import pattern_scan
from brain.search.corpus import Corpus
from brain.search.patterns import compile_pattern
from brain.search.results import Match
from brain.store import View, Where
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
_MOST = 3


def handoffs(view: View, corpus: Corpus, where: Where, question: str) -> list[Match]:
    """The latest hand-offs among `where`, if the question asks for nothing more than where a project stands."""
    rest, asks = _ASKING.subn(" ", slug(question).replace("-", " "))
    if not asks:
        return []
    words = {word for word in rest.split() if not _FILLER.fullmatch(word)}
    found = view.find(replace(where, has_label=HANDOFF_LABEL), "updated desc")
    ids = [each.id for each in found if words <= set((each.domain or "").split("-"))][:_MOST]
    if not ids:
        return []
    matches = pattern_scan.scan(
        corpus, compile_pattern("."), replace(where, ids=ids), _MOST, "updated desc"
    ).matches
    for match in matches:
        match.hits = [hit for hit in match.hits if _WORKING_STATE.search(hit.passage.section)] or match.hits
        match.matched_by, match.coverage, match.is_sure = {"handoff"}, 1.0, True
    return matches
