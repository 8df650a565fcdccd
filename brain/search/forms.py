"""The indexed words that share a root with a query's word: its inflections, its compounds and its parts."""

from collections.abc import Iterator
from functools import cache
from typing import Protocol

from brain.search.query import Query, Term
from brain.search.text.english import STOP_WORDS, stems
from brain.search.text.languages import LANGUAGES, by_script
from brain.search.text.roots import (
    ANY_LANGUAGE,
    MARK,
    SHORTEST_PART,
    Root,
    as_written,
    parsed,
    roots_of,
    shortest_tail,
    tails_of,
)

INFLECTED_WEIGHT = 0.8
COMPOUND_WEIGHT = 0.5
PART_WEIGHT = 0.4
_MOST_FORMS = 24
_LONG = 8  # letters, in which words seldom agree by chance
_SHORTEST_REST = 3  # of a compound, beside the part that is sought
_LONGEST_COMPOUND = 40
_LATIN = [name for name, language in LANGUAGES.items() if language.script == "LATIN"]
_COMPOUNDING = [name for name, language in LANGUAGES.items() if language.compounds]

_Found = tuple[float, str, str]  # a weight, a stem, and the token that the caller must be able to see


class Vocabulary(Protocol):
    def holds(self, phrase: str) -> bool:
        """Whether any text that the caller may see does."""

    def stems_from(self, prefix: str) -> list[str]:
        """Hidden ones included."""


class Forms:
    """Each method gives stems that the caller may see, with what they count for."""

    def __init__(self, query: Query, corpus: Vocabulary) -> None:
        self._corpus = corpus
        self._stems_from = cache(corpus.stems_from)
        self._spoken = query.languages
        self._written = as_written(query.text)
        self._is_lookup = len(query.terms) <= 2 and not query.is_question
        self._is_english = not query.is_foreign and not STOP_WORDS.isdisjoint(self._written)

    def of(self, term: Term, *, is_known: bool) -> dict[str, float]:
        """Its inflections, and the compounds that hold it."""
        found: dict[str, float] = {}
        word = self._written.get(term.word, term.word)
        is_long = len(term.stems) >= _LONG
        # An English sentence's short words are English, whatever they look like.
        may_be_foreign = not self._is_english or term.named or not word.isascii() or is_long
        names = (by_script(word) or _LATIN) if may_be_foreign else []
        sought = [each for name in names for each in self._sharing(word, name)]
        if is_long or (self._is_lookup and not is_known):  # "board" for "whiteboard"
            sought += self._ending_in({term.stems, *tails_of(word, ANY_LANGUAGE)}, ANY_LANGUAGE)
        for weight, stem, token in sorted(sought, key=lambda each: (-each[0], len(each[1]), each[1:])):
            is_new = stem != term.stems and stem not in found and stem not in STOP_WORDS
            if is_new and len(found) < _MOST_FORMS and self._corpus.holds(token):
                found[stem] = weight
        return found

    def parts_of(self, term: Term) -> dict[str, float]:
        """Of a compound: a long part that is its greater half, or both parts if the notes hold both."""
        word = term.word
        if not (word.isascii() and 2 * SHORTEST_PART <= len(word) <= _LONGEST_COMPOUND):
            return {}
        if self._is_english and len(term.stems) < _LONG + _SHORTEST_REST:
            return {}
        found: list[str] = []
        for joint in range(_SHORTEST_REST, len(word) - _SHORTEST_REST + 1):
            lesser, greater = sorted((word[:joint], word[joint:]), key=len)
            if held := self._part(greater):
                other = self._part(lesser) if len(greater) < _LONG or len(lesser) >= _LONG else []
                found += [*held, *other] if other or len(greater) >= _LONG else []
        return {stem: PART_WEIGHT for stem in found[:_MOST_FORMS] if stem != term.stems}

    def _sharing(self, word: str, name: str) -> Iterator[_Found]:
        language = LANGUAGES[name]
        roots = roots_of(word, language)
        for root in roots:
            is_part = language.compounds and len(root) >= SHORTEST_PART
            found = [(each, each.token) for each in self._roots_from(root + ("" if is_part else "."), name)]
            if name in self._spoken and len(root) >= SHORTEST_PART:  # a note may be too terse to show it
                bare = (stem for stem in self._stems_from(root) if stem.isalpha())
                found += [(Root(own, name, stem), stem) for stem in bare for own in roots_of(stem, language)]
            for each, token in found:
                if each.letters == root:
                    yield INFLECTED_WEIGHT if each.language == name else COMPOUND_WEIGHT, each.stem, token
                elif is_part and len(each.letters) - len(root) >= _SHORTEST_REST:
                    yield COMPOUND_WEIGHT, each.stem, token
        yield from self._ending_in(tails_of(word, name) - roots, name)

    def _ending_in(self, tails: set[str], name: str) -> Iterator[_Found]:
        for tail in tails:
            prefix = tail + ("" if len(tail) >= _LONG else ".")
            for each in self._roots_from(prefix, name) if len(tail) >= shortest_tail(name) else ():
                if each.language != name:
                    yield COMPOUND_WEIGHT, each.stem, each.token

    def _part(self, letters: str) -> list[str]:
        found = [stem for stem in stems([letters]) if len(stem) >= _LONG and self._corpus.holds(stem)]
        for name in _COMPOUNDING:
            for root in roots_of(letters.title(), LANGUAGES[name]):
                indexed = self._roots_from(f"{root}.", name) if len(root) >= SHORTEST_PART else []
                found += [
                    each.stem for each in indexed if each.language == name and self._corpus.holds(each.token)
                ]
        return sorted(found)

    def _roots_from(self, prefix: str, name: str) -> list[Root]:
        return parsed(self._stems_from(MARK + prefix), name)
