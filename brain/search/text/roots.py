"""Roots, which join the forms of a word and the parts of a compound in languages other than English.

Every word is indexed by its English stem. A word in another language adds a token for each of its roots,
`¤root.language.stem`, so that the index's own vocabulary leads from a root to the stems that have it. The language is
thus told from a note, which has words enough for that, and a query's word is tried in every language.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from brain.search.text import snowball
from brain.search.text.english import stems
from brain.search.text.languages import LANGUAGES, Language, by_script, foreign_part
from brain.search.text.words import LONGEST_WORD, fold, spelled_words

MARK = "¤"  # no word can start with it
ANY_LANGUAGE = "any"
SHORTEST_PART = 4  # of a compound, in a language that makes them freely
SHORTEST_TAIL = 5  # in any other, where a word ends in another more often by chance

_SHORTEST_ROOT = 3
_HEAD = (
    "tatat"  # Snowball cuts more from a long word, so from the end of a compound than from that word alone
)
_LIKE_A_PARTICIPLE = re.compile("...ен")  # "домен" is no form of "дом"
_LONG_STEM = re.compile(r"(?<![^ ])[a-z]{9,40}(?![^ ])")
# Where a syllable can begin, but for the middle of "Preis" and "Tisch".
_JOINT = re.compile(
    "(?<=...)(?!(?<=[pk])r|(?<=c)[hk]|(?<=s)ch|(?<=[aeiou])[aeiou])"
    "(?=(?:s(?:ch|[kpt])?|pf|[bcdfgkptvz])?[hjlmnrvw]?[aeiouy]|qu)|(?<=...[ое])(?=[^аеиоуыэюя])"
)


class Root(NamedTuple):
    letters: str
    language: str  # with a "+" if the letters are only the end of a compound
    stem: str

    @property
    def token(self) -> str:
        return MARK + ".".join(self)


def root_tokens(text: str, stemmed: str) -> list[str]:
    """For a text, and its stems between spaces."""
    found, spoken = foreign_part(text, stemmed)
    tokens = [token for word in found for token in _tokens(word, by_script(word) or spoken)]
    tokens += [token for stem in _LONG_STEM.findall(stemmed) for token in _tails(stem, ANY_LANGUAGE, stem)]
    return list(dict.fromkeys(tokens))


def parsed(tokens: Iterable[str], name: str) -> list[Root]:
    """Those of one language."""
    tag = f".{name}"
    found = (Root(*token.removeprefix(MARK).split(".")) for token in tokens if tag in token)
    return [root for root in found if root.language.removesuffix("+") == name]


def roots_of(word: str, language: Language) -> set[str]:
    """Folded. The word is as it was written, since Snowball reads accents."""
    lower = word.replace("İ", "i").lower()
    is_stemmed = language.has_stemmer and not _LIKE_A_PARTICIPLE.fullmatch(lower)
    found = {fold(snowball.stem(language.name, lower) if is_stemmed else lower)}
    if word == lower or language.name != "german":  # its affixes are those of verbs
        for affix in language.affixes:
            found |= {affix.sub("", root) for root in found}
    return {root for root in found if len(root) >= _SHORTEST_ROOT and "." not in root}


def tails_of(word: str, name: str) -> set[str]:
    """What is left of a word at the end of a compound: "Wohnung" in "Mietwohnung"."""
    longer = _HEAD + word.lower()
    found = stems([fold(longer)]) if name == ANY_LANGUAGE else roots_of(longer.title(), LANGUAGES[name])
    return {root.removeprefix(_HEAD) for root in found}


def shortest_tail(name: str) -> int:
    return SHORTEST_PART if name in LANGUAGES and LANGUAGES[name].compounds else SHORTEST_TAIL


def as_written(text: str) -> dict[str, str]:
    """Its words by their folded forms."""
    return {fold(word): word for word in spelled_words(unicodedata.normalize("NFC", text))}


@lru_cache(50_000)
def _tokens(word: str, spoken: tuple[str, ...]) -> list[str]:
    folded, found = fold(word), []
    if len(folded) > LONGEST_WORD or spelled_words(folded) != [folded]:
        return []
    (stem,) = stems([folded])
    for language in map(LANGUAGES.__getitem__, spoken):
        for root in sorted(roots_of(word, language)) if folded not in language.grammar else ():
            found += [Root(root, language.name, stem).token, *_tails(root, language.name, stem)]
    return found


@lru_cache(10_000)
def _tails(root: str, name: str, stem: str) -> list[str]:
    least = shortest_tail(name)
    joints = (joint.start() for joint in _JOINT.finditer(root, least - 1))
    return [Root(root[at:], f"{name}+", stem).token for at in joints if len(root) - at >= least]
