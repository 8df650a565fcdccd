"""When two titles are one name in two spellings: Krüger, Krueger and Крюгер, or "Krüger, Tobias"."""

import re
import unicodedata

from anyascii import anyascii

from brain.search.text.words import is_unspaced, words

HONORIFICS = frozenset({"dr", "prof", "mr", "mrs", "ms", "herr", "frau"})
LEGAL_FORMS = frozenset({"gmbh", "ag", "kg", "ltd", "llc", "llp", "inc", "plc", "corp", "bv", "sarl"})
# A word that tells one of a series from the next, and so must be exact.
_SERIAL = re.compile(r"[ivx]+|.{1,2}|.*[^a-z].*")
_SOUNDS = {
    "ae": "a", "oe": "o", "ue": "u", "yu": "u", "ju": "u", "iu": "u", "ou": "u", "y": "i", "j": "i",
    "sch": "sh", "ch": "ch", "kh": "h", "ph": "f", "th": "t", "dt": "t",
    "c": "k", "q": "k", "x": "ks", "w": "v", "z": "s",
}  # fmt: skip
_SOUND = re.compile("|".join(_SOUNDS))
_SILENT = re.compile(r"(.)(?=\1)|(?<=[aeiou])h(?![aeiou])")
_SHORTEST_NEAR = 5  # letters of a word in which one may differ
_SHORTEST_NEAR_ALONE = 7  # and where no other word agrees: Beans are not Bears


def spelled(name: str) -> tuple[str, str]:
    """Its initials, which near spellings share, and its words in plain letters. Both are sorted."""
    found = words(re.sub("['’]", "", unicodedata.normalize("NFC", name)))
    if found[1:] and found[-1] in LEGAL_FORMS:
        found = found[:-1]
    plain = sorted(_plain(word) for word in found if word[0].isalnum() and word not in HONORIFICS)
    return " ".join(word[0] if word.isalpha() else word for word in plain), " ".join(plain)


def are_near(spelling: str, other: str) -> bool:
    """Whether they differ by at most one letter, in a word that is long enough to be the same."""
    from rapidfuzz.distance import OSA  # slow to load, and a hook needs none of it

    ours, theirs = spelling.split(), other.split()
    differing = [each for each in ours if each not in theirs] + [each for each in theirs if each not in ours]
    shortest = _SHORTEST_NEAR if ours[1:] else _SHORTEST_NEAR_ALONE
    return not differing or (
        len(differing) == 2
        and max(map(len, differing)) >= shortest
        and not any(map(_SERIAL.fullmatch, differing))
        and OSA.distance(*differing) == 1
    )


def _plain(word: str) -> str:
    # Many Chinese names sound alike, and are not the same.
    if not word.isascii() and not is_unspaced(word):
        word = anyascii(word.replace("ου", "ou")).lower().replace("'", "") or word
    if _SERIAL.fullmatch(word):
        return word
    return _SILENT.sub("", _SOUND.sub(lambda found: _SOUNDS[found[0]], word))
