"""The English by which cues tell a question from an order, and a lasting fact from a passing remark."""

import re

from brain.search.text.english import stems


def _stems(text: str) -> frozenset[str]:
    return frozenset(stems(text.split()))


def _any(choices: str) -> str:
    """A pattern for any of these words. An underscore stands for a space."""
    return rf"\b(?:{'|'.join(each.replace('_', ' ') for each in choices.split())})\b"


_ORDERS = """
    add adjust analyse analyze apply build bump change check clean commit compare connect continue convert copy create
    debug delete deploy describe disable document draft drop enable ensure explain export extract find finish fix
    format generate give go handle help implement improve install investigate keep let lint list load log look make
    merge move open optimise optimize print push put read rebase refactor remove rename replace rerun restart return
    revert review rewrite run search see send set show simplify sort speed split start stop suggest summarise summarize
    switch take test tidy translate try turn undo update upgrade use verify wrap write
"""
# A small brain cannot show which words are common, so these are known to name no subject by themselves.
EVERYDAY = _stems(f"""{_ORDERS}
    app application argument bad best better big branch break bug call case class code command comment component data
    day default different directory doc empty end error example exception fail failure feature field file first folder
    function good hold import input issue item job key last line local long loop main message method missing module name
    new next null number object old one option output package page parameter part pass pr problem project python
    question repo request response result right same script second server service slow small step string time today
    two unit user value variable version week work wrong year
""")
# They say nothing of what is sought, so an answer need not hold them.
FILLER = _stems("""
    actually ago agree already anyway back btw called currently decide earlier exactly forget hello hey hi id like
    look maybe named need normally now ok okay pick previously quick quickly really recall remind right settle sorry
    still suppose sure thank usually want whats wheres yes yesterday choose always never ask
    especially since though although however probably specifically basically even yet
""")
_SYNONYMS = tuple(
    map(
        _stems,
        (
            "db database", "prod production", "repo repository", "config configuration", "env environment",
            "k8s kubernetes", "postgres postgresql", "auth authentication", "doc documentation", "dir directory folder",
            "dep dependency", "deploy deployment", "url address", "own owner", "max maximum", "min minimum",
        ),
    )
)  # fmt: skip


def alike(stem: str) -> frozenset[str]:
    """With its usual abbreviations."""
    return next((group for group in _SYNONYMS if stem in group), frozenset([stem]))


def _sign(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# Signs in a prompt.

_LEAD = rf"^\W*(?:{_any('ok okay now then next also and so but please just first great thanks good hey yes')}\W+)*"
ORDER = _sign(
    _LEAD
    + _any("(?:can|could|would|will)_(?:you|we) i_(?:want|need|would_like) i'd_like we_(?:need|should|want)"),
    _LEAD + _any(_ORDERS) + r"(?! (?:is|are|was|has)\b)",
)
QUESTION = _sign(
    rf"(?:{_LEAD}|[,:] ){_any('what whats which where who whose why how')}",
    _LEAD + _any("when_(?:is|are|do|does|did|was)"),
    _any("remind_me tell_me do_you_(?:remember|know|recall) i_forg[eo]t t_remember"),
)
GENERAL = _sign(_any("what(?:'s|_is)_(?:an?|the_difference) by_default in_general"))
# About what is on the screen, which no memory knows better.
PRESENT = _sign(
    _any(
        "this(?!_(?:project|repo|app|team|week|month|year)) these here above below anywhere (?:did|are|have)_you"
    )
)
PAST = _sign(
    _any(
        "did_(?:we|i) again earlier ago yesterday last_(?:time|week|month|session) remind remember recall was were"
    ),
    _any("we_had you_(?:said|told|found|suggested|recommended)"),
)
OWN = _sign(_any("my our we i(?<!how_do_i)(?<!how_can_i)(?<!should_i)"))
PERSONAL = _sign(_any("my"))
DEFINITE = _sign(_any("the"))
# "Which provider" is answered by a name, not by the word "provider".
SOUGHT_KIND = _sign(r"\b(?:which|what|how many) (\w+)", r"\b(version|number)\b")

# Signs in what was said.

RULE = _sign(
    _any(
        "always never(?<!ve_never) must from_now_on remember keep_in_mind fyi for_the_record note_that heads_up"
    ),
    _any("(?:has|have)_to only_accepts? (?:can'?t|cannot)_be"),
)
LASTING = _sign(_any("our we is_called is_named lives? belongs? owns? owned"))
# A number, an identifier, an address or a name.
VALUE = re.compile(r"\d|\w[_./@]\w\w|[`#]\w|(?<=[a-z,] )[A-Z]\w|\b(?:called|named) \w")
# How things stood at that moment.
PASSING = _sign(
    _any(r"(?:is|are|m|s|re|keeps?)_(?:not_|still_)?\w+ing"),
    _any(r"broken slow fail\w* wrong flaky down today seems? looks i_think too i'll"),
)
# An assistant's account of what it found or did, as against its advice.
REPORT = _sign(_any(r"because was were caused? (?:i|we)_\w+ed we(?!') our noted"))
IGNORANCE = _sign(
    _any("(?:don'?t|do_not)_(?:know|have|see|remember) not_sure no_idea (?:can|couldn)'?t_(?:find|tell)")
)
CHANGE = _sign(
    _any(
        r"now no_longer no_more any_?more instead actually (?:is|are)(?:_not|n't)(?!_\w+ing) (?:took|taken)_over"
    ),
    _any("moved changed renamed switched replaced migrated retired deleted removed dropped shut_down"),
    _any("decommissioned deprecated obsolete outdated gone stopped left"),
)
ORDERED_CHANGE = _sign(
    _LEAD + _any("change move rename switch replace migrate forget ignore stop_using (?:don'?t|do_not)_use")
)
RETRACTION = _sign(_any("i_meant scratch_that i_was_wrong make_that correction"))
SECOND_THOUGHT = _sign(r"^\W*" + _any("actually sorry oops wait no(?=[,.])"))
PRONOUN = _sign(r"^\W*" + _any("it its that they their he she his her"))
VERB = _sign(
    _any("is are lives? runs? uses? needs? requires? has have goes go must listens? takes? belongs?")
)
TELLING = _sign(
    _LEAD + r"(?:(?:can|could|will) you (?:please )?(?:remember|note) that|did you know(?: that)?) (.*?)\?*$"
)
# "Can you update the config, since we moved to port 6655?" states its reason.
REASON = _sign(r"^.*\b(?:since|because|now that|given that) ((?:we|i) .*)\?$")
# "It runs on port 5544, can you add that?" states something before it asks.
TRAILING_REQUEST = _sign(
    r"[,;—] *(?:(?:so|and|but) )?"
    + _any("(?:can|could|would|will)_(?:you|we) how what why should please do_you")
    + ".*"
)
