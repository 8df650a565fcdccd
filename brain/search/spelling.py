"""Other stems that should count for a query's words: longer and inflected forms, and what a typo meant."""

import re
from string import ascii_lowercase

from rapidfuzz import process
from rapidfuzz.distance import OSA

from brain.search.forms import Forms, Vocabulary
from brain.search.query import Query, Term
from brain.search.text.english import STOP_WORDS, stems
from brain.search.text.words import is_unspaced

RELATED_WEIGHT = 0.5
CORRECTED_WEIGHT = 0.7
_MOST_VARIANTS = 4
_MOST_FORMS = 24  # of a number, or of a word that is not in Latin letters
_MOST_CORRECTIONS = 4
_NUMBER = re.compile(r"v?\d+|\d+(?:\.\d+)+")


def widen(query: Query, corpus: Vocabulary, fuzzy: bool | None, *, is_vast: bool = False) -> None:
    """With `fuzzy` unset, only a word that no note holds is taken for a typo.

    In a vast vocabulary, an English word that is held has longer forms by chance: "parti" of "particular".
    """
    if fuzzy is False:
        return
    tries, forms = _MOST_CORRECTIONS, Forms(query, corpus)
    for term in query.terms:
        if term.is_phrase or not term.is_essential or term.quoted:
            continue
        if _NUMBER.fullmatch(term.stems):
            term.variants = _held(corpus, term, _numbers(corpus, term.stems), RELATED_WEIGHT, _MOST_FORMS)
            continue
        if is_unspaced(term.stems):
            if len(term.stems) == 1:
                term.variants = _held(corpus, term, corpus.stems_from(term.stems), RELATED_WEIGHT)
            continue
        if len(term.stems) < 3 or any(char.isdigit() for char in term.stems):
            continue
        known = corpus.holds(term.stems)
        if not term.stems.isascii():
            term.variants = _held(corpus, term, _inflected(corpus, term.stems), RELATED_WEIGHT, _MOST_FORMS)
        elif len(term.stems) >= 4 and (fuzzy or not (known and is_vast)):
            term.variants = _held(corpus, term, _related(corpus, term, known), RELATED_WEIGHT)
        term.variants |= forms.of(term, is_known=known)
        if tries and len(term.stems) >= 4 and (fuzzy or not (known or term.variants)):
            tries -= 1
            meant = _held(corpus, term, _near(corpus, term), RELATED_WEIGHT if known else CORRECTED_WEIGHT)
            term.variants = meant | term.variants
            term.corrected = bool(meant) and not known
        term.variants = forms.parts_of(term) | term.variants


def _numbers(corpus: Vocabulary, number: str) -> list[str]:
    """The releases of a version, and a whole amount with or without its cents."""
    if number.isdigit():
        return [f"{number}.0", f"{number}.00"]
    if number.endswith(".00"):
        return [number.removesuffix(".00")]
    return corpus.stems_from(number.removeprefix("v") + ".")


def _inflected(corpus: Vocabulary, word: str) -> list[str]:
    """Most languages inflect at the end, whether or not Snowball knows them."""
    found = corpus.stems_from(word[: max(4, len(word) - 2)]) if len(word) >= 4 else []
    return [each for each in found if len(each) <= len(word) + 3]


def _related(corpus: Vocabulary, term: Term, known: bool) -> list[str]:
    stem = term.stems
    if known and len(stem) < 5:
        return []
    shorter = [stem[:length] for length in range(max(5, len(stem) - 4), len(stem))]
    return [*corpus.stems_from(stem), *shorter]


def _near(corpus: Vocabulary, term: Term) -> list[str]:
    """People seldom mistype a first letter, except by swapping it with the second."""
    word = term.word
    vocabulary = corpus.stems_from(word[0])
    swaps = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
    if len(word) < 5:
        return stems(swaps)
    if word.isascii():
        # A typo near the end changes the stem by more than a letter, so mend the word and stem that.
        edits = [word[:at] + word[at + 1 :] for at in range(1, len(word))]
        for at in range(1, len(word)):
            edits += [word[:at] + letter + word[at:] for letter in ascii_lowercase]
            edits += [word[:at] + letter + word[at + 1 :] for letter in ascii_lowercase if len(word) > 5]
        found = [*set(stems([*swaps, *edits])).intersection(vocabulary), *stems(swaps[:1])]
        if len(term.stems) < 8 or any(map(corpus.holds, found)):
            return found
    most = 1 if len(word) < 8 else 2
    near = process.extract(term.stems, vocabulary, scorer=OSA.distance, score_cutoff=most, limit=None)
    return [stem for stem, _, _ in near]


def _held(
    corpus: Vocabulary, term: Term, found: list[str], weight: float, most: int = _MOST_VARIANTS
) -> dict[str, float]:
    held: dict[str, float] = {}
    for stem in sorted(set(found), key=lambda stem: (OSA.distance(stem, term.stems), stem)):
        if stem != term.stems and stem not in STOP_WORDS and corpus.holds(stem):
            held[stem] = weight
            if len(held) == most:
                break
    return held
