"""Advice for a caller. Each sentence knows the tools that it names, so no client is sent to one that it lacks."""

import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Self

Sentence = tuple[str, tuple[str, ...]]  # its text, and the tools that it needs
REWRITING = "rewriting"  # needed like a tool: the right to replace or remove text

_WORD = re.compile(r"(?:[^\W_](?!(?<=[a-z])[A-Z]))*[^\W_]")  # also those of a name in camel case


class Hint(str):
    """Reads as its sentences, joined. Formatting it into another string loses what they need."""

    sentences: tuple[Sentence, ...]

    def __new__(cls, sentences: Iterable[Sentence]) -> Self:
        sentences = tuple(sentences)
        hint = super().__new__(cls, " ".join(text for text, _ in sentences))
        hint.sentences = sentences
        return hint

    def __getnewargs__(self) -> tuple[tuple[Sentence, ...]]:  # type: ignore[override]
        return (self.sentences,)

    def within(self, is_offered: Callable[[str], bool]) -> "Hint":
        return Hint(each for each in self.sentences if all(map(is_offered, each[1])))


def needing(tools: str, sentence: str) -> Hint:
    """A sentence for callers who have these tools: one name, or several with spaces between."""
    return Hint([(sentence, tuple(tools.split()))])


def joined(*parts: str | None) -> Hint:
    """Leaves out empty parts. With none left it is empty, so `or None` drops it from a result."""
    return Hint(
        sentence
        for part in filter(None, parts)
        for sentence in (part.sentences if isinstance(part, Hint) else [(part, ())])
    )


def near_names(name: str, options: Iterable[str], most: int = 3) -> list[str]:
    """What a name may be a slip for, best first: a slightly different spelling, or one with all the other's words."""
    by_words = {_words(option): option for option in options if _words(option)}
    by_letters = {"".join(words): option for words, option in by_words.items()}
    wanted = _words(name)
    spelt = [by_letters[each] for each in get_close_matches("".join(wanted), by_letters, most, 0.75)]
    worded = [
        option
        for words, option in by_words.items()
        if wanted and ({*words} <= {*wanted} or {*wanted} <= {*words})
    ]
    return list(dict.fromkeys([*spelt, *sorted(worded, key=len)]))[:most]


def nearest(name: str, options: Iterable[str]) -> str | None:
    return next(iter(near_names(name, options)), None)


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(name[:200]))
