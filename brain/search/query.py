"""What a query asks for. Any text is a valid query: nothing in it is syntax, except quotes round a phrase."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import dropwhile
from typing import Literal

from brain.search.text import dates, languages
from brain.search.text.english import (
    DETERMINERS,
    FRAMING_WORDS,
    NOUN_STOP_WORDS,
    QUESTION_WORDS,
    STOP_WORDS,
    stems,
)
from brain.search.text.words import accented_words, closed_compounds, fold, is_unspaced, parts, words

MAX_TERMS = 48

PHRASE_WEIGHT = 1.5
PART_WEIGHT = 0.6  # a word of a phrase or of an identifier, met alone
FRAMING_WEIGHT = 0.3
DATE_WORD_WEIGHT = 0.2
GRAMMAR_WEIGHT = 0.05  # a function word of a language other than English
RESPELLED_WEIGHT = 0.9  # "wifi" for "wi-fi"

_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]+)["”“»」]')
_PIECE = re.compile(r"[^\s,;?!()]+(?:,\d{3})*")
_JOINED = re.compile(r"\w[-_./\\:@]+\w")
_HIRAGANA = re.compile("[\u3041-\u3096]+")
_ASKS_WHEN = re.compile(r"\s*(?:when|how long|(?:in |on )?(?:what|which) (?:date|day|month|year))\b", re.I)
_MY = (  # folded, in English, German, French, Spanish and Russian
    r"my|our|(?:mein|unser)(?:e[mnrs]?)?|mon|ma|mes|notre|nos|mis?|nuestr[oa]s?"
    r"|мо(?:[иеюя]|и[мх]|е[им]|ему|его)|наш\w{0,3}"
)
_POSSESSIVE = re.compile(_MY)
_FIRST_PERSON = re.compile(rf"{_MY}|i|we|ich|wir|je?|nous|hemos|tengo|я|мы|меня|нас")

Breadth = Literal["list", "summary", "order"]


@dataclass
class Term:
    stems: str  # several, between spaces, for a phrase
    word: str  # as it was written, folded
    weight: float
    quoted: bool = False
    named: bool = False  # a name or an identifier, which is worth finding even alone
    variants: dict[str, float] = field(default_factory=dict)  # other stems that count, and for how much
    corrected: bool = False  # no note holds it, and its variants are guesses at what was meant
    is_subject: bool = False  # it follows "my" or "the", as the thing that is asked about does

    @property
    def is_phrase(self) -> bool:
        return " " in self.stems

    @property
    def is_essential(self) -> bool:
        return self.weight >= PART_WEIGHT

    @property
    def forms(self) -> dict[str, float]:
        return {self.stems: 1.0, **self.variants}


@dataclass
class Query:
    text: str
    terms: list[Term]
    days: list[dates.Span]
    is_question: bool
    asks_when: bool
    ignored: int  # terms beyond MAX_TERMS
    titles_only: bool = False
    is_foreign: bool = False  # it has the grammar of a language other than English
    languages: Sequence[str] = ()  # those whose grammar it has
    breadth: Breadth | None = None  # if it has many answers

    @cached_property
    def is_personal(self) -> bool:
        """Whether it is about the one who asks, and so no question of general knowledge."""
        return any(map(_FIRST_PERSON.fullmatch, words(self.text)))

    @property
    def names(self) -> list[str]:
        """What it may be the title of: all of it, or a question without the words that ask."""
        names = [text := unquoted(self.text)]
        if self.is_question:
            sought = {word for term in self.terms if term.is_essential for word in words(term.word)}
            rest = dropwhile(lambda piece: sought.isdisjoint(words(piece)), text.rstrip("?？").split())
            names += [" ".join(rest), " ".join(term.word for term in self.terms)]
        return list(dict.fromkeys(map(str.lower, names)))

    @property
    def is_exact(self) -> bool:
        """Whether it asks for these very words, and not for whatever means the same."""
        return self.titles_only or any(term.quoted for term in self.terms)


def parse(text: str, today: date, *, titles_only: bool = False) -> Query:
    phrases = _QUOTED.findall(text)
    loose = _QUOTED.sub(" ", text)
    everything = words(loose)
    mentions = list(dates.mentions(loose, today))
    grammar = languages.grammar_of(loose, everything)
    reader = _Reader(loose, mentions, grammar.words)
    terms = reader.terms
    for phrase in phrases:
        found = words(phrase)
        accented = accented_words(phrase) if len(found) == 1 else []
        reader.add(accented or found, PHRASE_WEIGHT, quoted=True, named=True)
    reader.read()
    if terms and everything:
        for word in (word for phrase in phrases for word in words(phrase) if word not in STOP_WORDS):
            reader.add([word], FRAMING_WEIGHT)
    if mentions and not terms:
        reader.add(everything, DATE_WORD_WEIGHT)  # "in May"
    if not mentions and not any(term.is_essential for term in terms.values()):
        reader.make_do(everything)
    kept = sorted(terms.values(), key=lambda term: not term.is_essential)[:MAX_TERMS]
    asks = text.rstrip().endswith(("?", "？")) or not QUESTION_WORDS.isdisjoint(everything[:1])
    return Query(
        text,
        kept,
        dates.days_asked(mentions[:4], today),
        is_question=asks or grammar.asks,
        asks_when=_ASKS_WHEN.match(text) is not None,
        ignored=len(terms) - len(kept),
        titles_only=titles_only,
        is_foreign=not grammar.words.isdisjoint(everything),
        languages=grammar.languages,
    )


def unquoted(text: str) -> str:
    return _QUOTED.sub(r"\1", text)


class _Reader:
    """Gathers the terms of the text outside quotes, a piece between spaces at a time."""

    def __init__(self, text: str, mentions: list[dates.Mention], grammar: frozenset[str]) -> None:
        self.terms: dict[str, Term] = {}
        self._text = text
        self._mentions = mentions
        self._grammar = grammar
        self._shouts = text.isupper()

    def add(
        self,
        found: list[str],
        weight: float,
        *,
        quoted: bool = False,
        named: bool = False,
        also: Sequence[str] = (),
    ) -> None:
        key = " ".join(stems(found))
        if key and (key not in self.terms or self.terms[key].weight < weight):
            self.terms[key] = Term(
                key, " ".join(found), weight, quoted, named, dict.fromkeys(also, RESPELLED_WEIGHT)
            )

    def read(self) -> None:
        pieces = list(_PIECE.finditer(self._text))
        before: list[str] = []
        nouns: list[str] = []
        for position, piece in enumerate(pieces):
            found = words(piece[0])
            if position and not self._text[pieces[position - 1].end() - 1 : piece.start()].rstrip().isalnum():
                before = []  # punctuation parts the two
            if (mention := self._mention_at(piece)) and not any(map(is_unspaced, found)):
                self._date(piece, found, mention)
            elif (
                before and len(found) == 1 and self._is_label(piece[0], before[-1], last=piece is pieces[-1])
            ):
                self.add([before[-1], *found], 1.0)  # alone, the "d" of "vitamin D" is also that of "I'd"
                found = []  # and the "A" of "plan A will" is no article
            else:
                self._words(piece[0], found, opens=position == 0)
                if before and found and before[-1] in DETERMINERS and found[0] in NOUN_STOP_WORDS:
                    nouns.append(found[0])
                if before and (before[-1] == "the" or _POSSESSIVE.fullmatch(before[-1])):
                    for term in self.terms.values():
                        term.is_subject |= term.word == " ".join(found)
            before = found
        self._nouns(nouns)

    def make_do(self, everything: list[str]) -> None:
        """With no essential word, the best of the rest must serve."""
        if lesser := [term for term in self.terms.values() if term.weight > GRAMMAR_WEIGHT]:
            for term in lesser:
                term.weight = 1.0
            return
        self.terms.clear()
        self._nouns([word for word in everything[1:] if word in NOUN_STOP_WORDS])
        self.add(everything, 1.0)  # "to be or not to be"

    def _mention_at(self, piece: re.Match[str]) -> dates.Mention | None:
        return next(
            (each for each in self._mentions if each.start < piece.end() and piece.start() < each.end), None
        )

    def _date(self, piece: re.Match[str], found: list[str], mention: dates.Mention) -> None:
        if len(found) > 1 and _JOINED.search(piece[0]):
            rest = self._text[piece.start() : mention.start] + self._text[mention.end : piece.end()]
            if not words(rest):
                self.add(found, DATE_WORD_WEIGHT)
                return
            self.add(found, 1.0)  # an identifier, such as INV-2026-05-17
        for word in found:
            if word not in STOP_WORDS:
                self.add([word], DATE_WORD_WEIGHT)

    def _is_label(self, piece: str, before: str, *, last: bool) -> bool:
        """Whether it is a letter that tells one of a kind from another, as in "plan A"."""
        letter = piece.rstrip(".:")
        if (
            len(letter) != 1
            or letter.lower() not in STOP_WORDS
            or before in STOP_WORDS
            or before in self._grammar
        ):
            return False
        return last or letter not in "aAiI" or (letter == "A" and not self._shouts)

    def _words(self, piece: str, found: list[str], *, opens: bool) -> None:
        is_capitals = piece.isupper() and not opens and not self._shouts
        grammar = frozenset() if is_capitals and piece.isascii() else self._grammar
        joined = len(found) > 1 and _JOINED.search(piece) is not None
        joined = joined and found[-1] not in grammar  # "habitons-nous"
        named = _is_name(piece.lstrip("¿¡"), opens=opens)
        if joined:
            closed = stems(closed_compounds(piece)) if len(found) == 2 else []
            self.add(found, 1.0, named=True, also=closed)
        accented = {fold(word): word for word in accented_words(piece)}
        for word in found:
            spelled = accented.get(word.removesuffix("s"), word)
            # "IT", "US" and "Will" are no stop words when they are written as names.
            if spelled in STOP_WORDS and not (named and len(found) == 1 and not self._shouts):
                continue
            if word in grammar:
                self.add([spelled], GRAMMAR_WEIGHT)
            else:
                self.add([spelled], _weight(word, PART_WEIGHT if joined else 1.0), named=named and not joined)
        for word in parts(piece):
            if word not in STOP_WORDS:
                self.add([word], GRAMMAR_WEIGHT if word in grammar else FRAMING_WEIGHT)

    def _nouns(self, nouns: list[str]) -> None:
        """Most notes that hold "will" mean the verb, so those with "the will" or "her will" come first."""
        alone = not any(term.is_essential for term in self.terms.values())
        for noun in nouns:
            self.add([noun], 1.0, named=alone)
            others = [" ".join(stems([each, noun])) for each in sorted(DETERMINERS - {"the"})]
            self.add(["the", noun], FRAMING_WEIGHT, also=others)


def _weight(word: str, usual: float) -> float:
    # Hiragana mostly spells Japanese grammar.
    return (
        FRAMING_WEIGHT
        if word in FRAMING_WORDS or word in languages.FRAMING_WORDS or _HIRAGANA.fullmatch(word)
        else usual
    )


def _is_name(piece: str, *, opens: bool) -> bool:
    if len(piece) < 2:
        return False
    return (piece[0].isupper() and not opens) or any(char.isupper() or char in "#+" for char in piece[1:])
