"""The names that are to be forgotten, and whether a text has one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from html import unescape
from urllib.parse import unquote

from brain.document.html.tags import TAG
from brain.errors import BrainError
from brain.search.text.english import STOP_WORDS
from brain.search.text.words import fold, is_unspaced
from brain.store import EVERYTHING, View

MOST_NAMES = 20
_LONGEST = 200
_POSSESSIVE = re.compile(r"['’]s$")
_BETWEEN_WORDS = re.compile(r"[\s_.,'\"“”«»\[\]‐-―-]+")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Names:
    """A name counts as whole words, whatever their case and accents, and whatever punctuation parts them."""

    def __init__(self, names: Iterable[str]) -> None:
        self.each = list({tuple(_words(name)): name for name in reversed(list(names))}.values())[::-1]
        self._patterns = [
            re.compile(r"[\W_]{0,9}".join(map(re.escape, _words(spelling))))
            for name in self.each
            for spelling in {name.lower(), unicodedata.normalize("NFC", name).lower().translate(_UMLAUTS)}
        ]

    def are_in(self, text: str) -> bool:
        return any(self.places(fold(text)))

    def places(self, folded: str) -> Iterator[tuple[int, int]]:
        for pattern in self._patterns:
            for match in pattern.finditer(folded):
                if _is_edge(folded, match.start()) and _is_edge(folded, match.end()):
                    yield match.span()

    def may_be_in(self, html: str) -> bool:
        """A quick screen, which spares most bodies their parsing."""
        folded = fold(unquote(unescape(f"{html} {TAG.sub('', html)}")))
        return any(pattern.search(folded) for pattern in self._patterns)


def checked(given: Iterable[str]) -> Names:
    names = [_POSSESSIVE.sub("", " ".join(each.split())) for each in given if each.strip()]
    if not names:
        raise BrainError("missing_param", "No name was given.", "Say whom or what to forget.")
    if len(names) > MOST_NAMES or max(map(len, names)) > _LONGEST:
        limit = f"Give up to {MOST_NAMES} names, of up to {_LONGEST} characters each."
        raise BrainError("too_large", "That is more than can be looked for at once.", limit)
    if vague := next((name for name in names if not is_usable(name)), None):
        detail = f'"{vague}" is too short or too common a word to forget by.'
        raise BrainError("invalid_value", detail, "Give the full name.")
    return Names(names)


def with_aliases(view: View, names: Names) -> Names:
    """Also the other names of each note that is called by one of these."""
    wanted, others = [_words(name) for name in names.each], []
    aliases = view.label_values("alias")
    for entry in view.find(EVERYTHING) if aliases else ():
        called = [entry.title, *aliases.get(entry.id, ())]
        if called[1:] and any(_words(name) in wanted for name in called):
            others += [name for name in called if is_usable(name)]
    return Names([*names.each, *others])


def is_usable(name: str) -> bool:
    return sum(map(_is_letter, fold(name))) > 1 and not STOP_WORDS.issuperset(_words(name))


def _words(name: str) -> list[str]:
    return list(filter(None, _BETWEEN_WORDS.split(fold(name))))


def _is_letter(char: str) -> bool:
    return unicodedata.category(char)[0] in "LMN"


def _is_edge(text: str, at: int) -> bool:
    return at in (0, len(text)) or not all(
        _is_letter(each) and not is_unspaced(each) for each in text[at - 1 : at + 1]
    )
