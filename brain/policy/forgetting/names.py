"""The names that are to be forgotten, and whether a text has one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from html import unescape
from urllib.parse import unquote

from brain.document.html.tags import TAG
from brain.errors import BrainError
from brain.search.text.english import STOP_WORDS
from brain.search.text.names import HONORIFICS, LEGAL_FORMS
from brain.search.text.words import fold, is_unspaced
from brain.store import EVERYTHING, View

MOST_NAMES = 20
_LONGEST = 200
_POSSESSIVE = re.compile(r"['’]s$")
_BETWEEN_WORDS = re.compile(r"[\s_.,'\"“”«»\[\]‐-―-]+")
_UMLAUT = re.compile("([äöüø])")
_LETTER = re.compile("[aou]e|.")
# An umlaut is written with an "e" or without one, but Michael is not Michal.
_SPELLINGS = {
    "a": "[aä]", "ae": "(?:[aä]e|ä)", "ä": "(?:ae?|ä)",
    "o": "[oöø]", "oe": "(?:[oöø]e|[öø])", "ö": "(?:oe?|[öø])", "ø": "(?:oe?|[öø])",
    "u": "[uü]", "ue": "(?:[uü]e|ü)", "ü": "(?:ue?|ü)",
}  # fmt: skip
_DISTINCT = 8  # letters of a name that no other word spells by chance, as Lina does Li Na


class Names:
    """A name counts as whole words, whatever their case and accents, and whatever punctuation parts them.

    A form of address before a full name, such as "Dr.", is ignored.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.each = list({tuple(_words(name)): name for name in reversed(list(names))}.values())[::-1]
        self._patterns = [pattern for name in self.each for pattern in _patterns(name)]

    def are_in(self, text: str) -> bool:
        return any(self.places(folded(text)))

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        """In a folded text."""
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                is_distinct = len(match[0]) >= _DISTINCT
                if all(_is_edge(text, at, is_distinct) for at in match.span()):
                    yield match.span()

    def parts(self) -> list[str]:
        """The words of longer names by which someone might be called."""
        words = dict.fromkeys(word for name in self.each for word in _BETWEEN_WORDS.split(name))
        return [
            word
            for word in words
            if is_usable(word) and folded(word) not in HONORIFICS | LEGAL_FORMS and not self.are_in(word)
        ]

    def blanked(self, text: str) -> str:
        """Folded, with spaces where the names stood."""
        text = folded(text)
        for start, end in list(self.places(text)):
            text = text[:start] + " " * (end - start) + text[end:]
        return text

    def may_be_in(self, html: str) -> bool:
        """A quick screen, which spares most bodies their parsing."""
        text = folded(unquote(unescape(f"{html} {TAG.sub('', html)} {TAG.sub(' ', html)}")))
        return any(pattern.search(text) for pattern in self._patterns)


def folded(text: str) -> str:
    """Blind to case and accents, but for those that can be written as an "e"."""
    if text.isascii():
        return text.lower()
    parts = _UMLAUT.split(unicodedata.normalize("NFC", text).lower())
    return "".join(part if at % 2 else fold(part) for at, part in enumerate(parts))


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


def _patterns(name: str) -> Iterator[re.Pattern[str]]:
    """Also with a middle initial, and with the surname first."""
    plain = _words(name)
    words = [_LETTER.sub(lambda each: _SPELLINGS.get(each[0], re.escape(each[0])), word) for word in plain]
    letters = "".join(plain)
    must_part = " " in name and len(letters) < _DISTINCT and letters.isascii() and letters.isalpha()
    gap = rf"[\W_]{{{int(must_part)},9}}"
    is_full_name = len(words) in (2, 3) and letters.isalpha()
    yield re.compile((gap + r"(?:[^\W\d_]\.\s?)?" * is_full_name).join(words))
    if is_full_name:
        yield re.compile(rf"{words[-1]}[,_]\s?{gap.join(words[:-1])}")
    if is_full_name and "," in name:
        yield re.compile(gap.join([*words[1:], words[0]]))


def _words(name: str) -> list[str]:
    words = list(filter(None, _BETWEEN_WORDS.split(folded(name))))
    while len(words) > 2 and words[0] in HONORIFICS:
        del words[0]
    return words


def _is_letter(char: str) -> bool:
    return unicodedata.category(char)[0] in "LMN"


def _is_edge(text: str, at: int, is_distinct: bool) -> bool:
    """A number may touch a distinct name, as in a file's name or an address."""
    if at in (0, len(text)):
        return True
    before, after = text[at - 1], text[at]
    is_joined = all(_is_letter(each) and not is_unspaced(each) for each in (before, after))
    return not is_joined or (is_distinct and before.isdigit() != after.isdigit())
