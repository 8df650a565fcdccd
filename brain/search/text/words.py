"""Text to words, in any script. Notes and queries go through the same steps."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

from brain.search.text.english import STOP_WORDS

LONGEST_WORD = 64

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# Scripts that put no space between words (or, in Korean, before endings), so are indexed as pairs of letters.
_UNSPACED = (
    f"{_HAN}\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
)
# Accents of Latin, Greek and Cyrillic, the optional vowels of Hebrew and Arabic, and what draws nothing.
_OPTIONAL = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u00ad\u200b-\u200d\u2060\ufe0e\ufe0f\ufeff]"
)
_SPELLINGS = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
_SPELLED = re.compile(f"[{''.join(_SPELLINGS)}]")
_NUMBER = r"v?\d+(?:\.\d+)+"  # a version, a decimal or an address is one word
_SUFFIX = r"(?:#(?!\w)|\+\+)?"  # C, C# and C++ are three words
_ASCII_WORD = re.compile(rf"{_NUMBER}|[a-z0-9]+{_SUFFIX}")
_VERSION_MARK = re.compile(r"v(?<![a-z0-9]v)(?=\d+\.\d)")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_CAMEL_JOINT = re.compile(r"[A-Z](?:(?<=[a-z0-9][A-Z])|(?<=[A-Z][A-Z])(?=[a-z]{2}))")
_IDENTIFIER = re.compile(r"[A-Za-z0-9]+")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_DECIMAL = re.compile(r"\.\d")
_NAME_AND_VERSION = re.compile(r"(?<![a-z0-9])([a-z]{2,32})(\d{1,8}(?:\.\d{1,8})+)")
_COMPOUND = re.compile(r"(?<![\w-])([^\W\d_]{1,30})-([^\W_]{1,30})(?![\w-])")
_ACCENT = re.compile("[\u00c0-\u024f\u0300-\u036f]")
_LETTERS = re.compile(r"[^\W\d_]+")
# Latin, Greek, Cyrillic, Hebrew, Arabic and Devanagari letters, with their marks.
_SPELLED_WORD = re.compile(
    "[A-Za-zÀ-ÖØ-öø-ɏ\u0300-\u036f\u0386\u0388-\u052f"
    "\u05b0-\u05bd\u05d0-\u05ea\u0620-\u065f\u0900-\u0963\u1e00-\u1fff]+"
)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_SINGLES = re.compile(f"[{_HAN}\uac00-\ud7a3]")


def fold(text: str) -> str:
    """Blind to case, accents and width."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text.replace("™", " ")).casefold())
    return unicodedata.normalize("NFC", _SPELLED.sub(lambda found: _SPELLINGS[found[0]], bare))


def words(text: str) -> list[str]:
    """Folded, and in the order written."""
    folded = _THOUSANDS.sub("", _VERSION_MARK.sub("", fold(text))).replace("n't", "nt")
    if folded.isascii():
        return [word[:LONGEST_WORD] for word in _ASCII_WORD.findall(folded)]
    any_word, letter = _patterns()
    found: list[str] = []
    for word in any_word.findall(folded):
        if is_unspaced(word):
            found += [first + second for first, second in pairwise(letter.findall(word))] or [word]
        else:
            found.append(word[:LONGEST_WORD])
    return found


def inner_words(text: str) -> list[str]:
    """What else a text is found by, beside its `words`."""
    return [*parts(text), *closed_compounds(text), *accented_words(text)]


def parts(text: str) -> list[str]:
    """Of `getUserId` and `python3.11`, and Chinese or Korean words of one character."""
    found = [] if text.isascii() else _SINGLES.findall(fold(text))
    if _CAMEL_JOINT.search(text):
        for name in _IDENTIFIER.findall(text):
            if len(name) <= LONGEST_WORD and _CAMEL_JOINT.search(name):
                found += [hump.lower() for hump in _HUMP.findall(name) if len(hump) > 1]
    if _DECIMAL.search(text):
        found += [part for both in _NAME_AND_VERSION.findall(text.lower()) for part in both]
    return found


def closed_compounds(text: str) -> list[str]:
    """`wifi` for "Wi-Fi". A query cannot guess at the hyphen: "notable" is not "not able"."""
    text = text.replace("\u2010", "-").replace("\u2011", "-")
    if "-" not in text:
        return []
    hyphenated = " ".join([piece for piece in text.split() if "-" in piece])
    closed = (fold(head + tail) for head, tail in _COMPOUND.findall(hyphenated))
    return [word for word in closed if word.isalnum() and word not in STOP_WORDS and not is_unspaced(word)]


def accented_words(text: str) -> list[str]:
    """Those that only an accent tells from an English stop word, such as "thé", with the accent kept."""
    if text.isascii() or not _ACCENT.search(text):
        return []
    written = _LETTERS.findall(unicodedata.normalize("NFC", text).lower())
    singular = (word.removesuffix("s") for word in written if not word.isascii())
    return [word for word in singular if len(word) > 1 and fold(word) in STOP_WORDS]


def spelled_words(text: str) -> list[str]:
    """Runs of letters as they were written, in the scripts that have roots."""
    return _SPELLED_WORD.findall(text)


def is_unspaced(word: str) -> bool:
    return _IS_UNSPACED(word) is not None


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    # To `re` a combining mark is no letter, which would cut every Hindi or Thai word to pieces.
    marks = "".join(char for char in map(chr, range(0x0900, 0x1E00)) if unicodedata.category(char)[0] == "M")
    spaced = rf"[^\W_{_UNSPACED}]"
    emoji = "[\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"
    any_word = rf"{_NUMBER}|[{_UNSPACED}]+|{spaced}+(?:[{marks}]+{spaced}*)*{_SUFFIX}|{emoji}"
    return re.compile(any_word), re.compile(f".[{marks}]*")
