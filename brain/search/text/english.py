"""What search knows of English. Other languages pass through it unharmed, as notes and queries meet the same rules."""

from collections.abc import Iterable
from functools import lru_cache

from brain.search.text import snowball


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


QUESTION_WORDS = _set(
    "what when where which who whom whose why how do does did is are was were has have had can could would should"
)
STOP_WORDS = QUESTION_WORDS | _set("""
    a about above after again all also am an and any anything as at be because been before being between both but
    by d didnt doesnt doing done dont during each either else ever for from having he her here hers herself him
    himself his i if in into isnt it its itself just ll m many may me might more most much must my myself no nor
    not of off on once only onto or other our ours ourselves out over re s shall she so some something such t than
    that the their theirs them themselves then there these they this those through to too until up upon us ve very
    wasnt we whether while will with within wont you your yours yourself
""")
# Stop words that are also nouns, and the words that show them to be so. The "s" is that of "Dad's".
NOUN_STOP_WORDS = _set("can may might must will")
DETERMINERS = _set("a her his my our s the their your")
# Words that frame a request more often than they name its subject.
FRAMING_WORDS = _set("""
    according describe described discuss discussed get gets getting give go going got happen happened kind kinds
    know likely long made make mention mentioned often please recent recently regard regarding regards remember
    said say says sort take tell thing things think told type types use used way ways went
""")

# Questions use the base form ("when did we buy") and notes the past ("we bought"), which no suffix rule joins.
_IRREGULAR = """
    become became; begin began begun; bite bitten; blow blew blown; break broke broken; bring brought; build built;
    buy bought; catch caught; child children; choose chose chosen; come came; deal dealt; dig dug; draw drew drawn;
    dream dreamt; drink drank drunk; drive drove driven; eat ate eaten; fall fell fallen; feed fed; feel felt;
    fight fought; find found; fly flew flown; foot feet; forget forgot forgotten; freeze froze frozen;
    get got gotten; give gave given; go went gone goes; grow grew grown; hang hung; hear heard; hide hid hidden;
    hold held; index indices; keep kept; know knew known; lead led; learn learnt; leave left; lend lent; lose lost;
    make made; man men; mean meant; meet met; mouse mice; pay paid; person people; ride rode ridden; run ran;
    say said; see saw seen; seek sought; sell sold; send sent; shoot shot; show shown; sing sang sung; sit sat;
    sleep slept; speak spoke spoken; spend spent; stand stood; steal stole stolen; stick stuck; swim swam swum;
    take took taken; teach taught; tell told; think thought; throw threw thrown; tooth teeth;
    understand understood; wake woke woken; wear wore worn; wife wives; win won; woman women; write wrote written
"""
_BASE_FORMS = {form: forms[0] for forms in map(str.split, _IRREGULAR.split(";")) for form in forms[1:]}


def stems(words: Iterable[str]) -> list[str]:
    """One stem for each folded word. Only words of plain letters change."""
    return list(map(_stem, words))


@lru_cache(50_000)
def _stem(word: str) -> str:
    is_plain = word.isascii() and word.isalpha()
    return snowball.stem("english", _BASE_FORMS.get(word, word)) if is_plain else word
