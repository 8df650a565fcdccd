"""What a query asks for. Any text is a valid query: nothing in it is syntax, except quotes round a phrase."""

import re
from dataclasses import dataclass, field
from datetime import date

from brain.search import dates
from brain.search.english import FRAMING_WORDS, QUESTION_WORDS, STOP_WORDS, stems
from brain.search.words import inner_words, is_unspaced, words

MAX_TERMS = 48

PHRASE_WEIGHT = 1.5
PART_WEIGHT = 0.6  # a word of a phrase or of an identifier, met alone
FRAMING_WEIGHT = 0.3
DATE_WORD_WEIGHT = 0.2

_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]+)["”“»」]')
_PIECE = re.compile(r"[^\s,;?!()]+(?:,\d{3})*")
_JOINED = re.compile(r"\w[-_./\\:@]+\w")
_HIRAGANA = re.compile("[\u3041-\u3096]+")
_ASKS_WHEN = re.compile(r"\s*(?:when|how long|(?:in |on )?(?:what|which) (?:date|day|month|year))\b", re.I)


@dataclass
class Term:
    stems: str  # several, between spaces, for a phrase
    word: str  # as it was written, folded
    weight: float
    quoted: bool = False
    named: bool = False  # a name or an identifier, which is worth finding even alone
    variants: dict[str, float] = field(default_factory=dict)  # other stems that count, and for how much
    corrected: bool = False  # no note holds it, and its variants are guesses at what was meant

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

    @property
    def is_exact(self) -> bool:
        """Whether it asks for these very words, and not for whatever means the same."""
        return self.titles_only or any(term.quoted for term in self.terms)


def parse(text: str, today: date, *, titles_only: bool = False) -> Query:
    terms: dict[str, Term] = {}

    def add(found: list[str], weight: float, *, quoted: bool = False, named: bool = False) -> None:
        key = " ".join(stems(found))
        if key and (key not in terms or terms[key].weight < weight):
            terms[key] = Term(key, " ".join(found), weight, quoted, named)

    phrases = _QUOTED.findall(text)
    for phrase in phrases:
        add(words(phrase), PHRASE_WEIGHT, quoted=True, named=True)
    loose = _QUOTED.sub(" ", text)
    mentions = list(dates.mentions(loose, today))
    everything = words(loose)
    for position, piece in enumerate(_PIECE.finditer(loose)):
        found = words(piece[0])
        dated = any(each.start < piece.end() and piece.start() < each.end for each in mentions)
        dated = dated and not any(map(is_unspaced, found))
        joined = len(found) > 1 and _JOINED.search(piece[0]) is not None
        named = not dated and _is_name(piece[0], opens=position == 0)
        if joined:
            add(found, 1.0, named=not dated)
        for word in found:
            # "IT", "US" and "Will" are no stop words when they are written as names.
            if word not in STOP_WORDS or (named and len(found) == 1 and not text.isupper()):
                weight = DATE_WORD_WEIGHT if dated else _weight(word, PART_WEIGHT if joined else 1.0)
                add([word], weight, named=named and not joined)
        for word in inner_words(piece[0]):
            if word not in STOP_WORDS:
                add([word], FRAMING_WEIGHT)
    if terms and everything:
        for word in (word for phrase in phrases for word in words(phrase) if word not in STOP_WORDS):
            add([word], FRAMING_WEIGHT)
    if not terms:
        add(everything, 1.0)  # "to be or not to be"
    if not mentions and not any(term.is_essential for term in terms.values()):
        for term in terms.values():
            term.weight = 1.0
    kept = sorted(terms.values(), key=lambda term: not term.is_essential)[:MAX_TERMS]
    return Query(
        text,
        kept,
        [span for mention in mentions[:4] for span in mention.spans],
        is_question=text.rstrip().endswith(("?", "？")) or not QUESTION_WORDS.isdisjoint(everything[:1]),
        asks_when=_ASKS_WHEN.match(text) is not None,
        ignored=len(terms) - len(kept),
        titles_only=titles_only,
    )


def _weight(word: str, usual: float) -> float:
    # Hiragana mostly spells Japanese grammar.
    return FRAMING_WEIGHT if word in FRAMING_WORDS or _HIRAGANA.fullmatch(word) else usual


def _is_name(piece: str, *, opens: bool) -> bool:
    if len(piece) < 2:
        return False
    return (piece[0].isupper() and not opens) or any(char.isupper() or char in "#+" for char in piece[1:])
