"""What a prompt asks, and how well a text answers it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from brain.policy.conversations import cue_english as english
from brain.search import query
from brain.search.chunks import stemmed
from brain.search.query import Query, Term
from brain.search.text.english import STOP_WORDS

ENOUGH = 0.62  # of a question's weight, for a text to answer it
_EVERYDAY_WEIGHT = 0.4
_LEAST_WEIGHT = 1.3  # more than one word
_MOST_SENTENCES = 4
_LONGEST_SENTENCE = 500
_ENDS = 4000  # characters read at each end of a long text, where the person's own words are

_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_PASTED_LINE = re.compile(
    r"^(?:\s{2,}(?![-*\s]|\d+\.)|\t|[$>#@+{}<]|\W?\d[\d:/T-]{7}|\W?[A-Z]{4,}\b[]:]? +\W|E {2}|Traceback"
    r"|[\w.]*(?:Error|Exception|error|warning|fatal)\S*:)|[{};]\s*$"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[a-z]\.[a-z]\.)\s+|(?<=[。！？])")
_COMMAND = re.compile(r"\s*(?:/[\w:-]+(?:\s|$)|!)")
_QUOTES = re.compile('["“”„«»「」`]')


@dataclass(frozen=True)
class Ask:
    """One sentence of a prompt."""

    text: str
    query: Query  # its terms are those that an answer should hold, in the order written
    is_question: bool
    is_of_past: bool

    def held(self, stems: str) -> list[Term]:
        return [term for term in self.query.terms if any(f" {form} " in stems for form in term.forms)]

    def share(self, stems: str) -> float:
        return weight(self.held(stems)) / weight(self.query.terms)

    def is_answered_by(self, stems: str) -> bool:
        held = self.held(stems)
        is_enough = weight(held) >= _LEAST_WEIGHT or (self.share(stems) == 1 and any(t.named for t in held))
        return self.is_question and is_enough and self.share(stems) >= ENOUGH

    def names(self, subject: str) -> bool:
        """Whether it speaks of this very thing, given as stems: two words side by side, or a name."""
        held = self.held(subject)
        if (
            content(subject)
            - {each for term in held for form in term.forms for each in form.split()}
            - english.EVERYDAY
        ):
            return False
        pairs = (pair for pair in pairwise(self.query.terms) if all(term in held for term in pair))
        return any(weight(pair) >= _LEAST_WEIGHT for pair in pairs) or any(
            t.named and t.weight == 1 for t in held
        )


def asks(prompt: str, today: date) -> list[Ask]:
    """Questions come first. A command's name is no part of what it asks."""
    if command := _COMMAND.match(prompt):
        prompt = "" if "!" in command[0] else prompt[command.end() :]
    said = sentences(prompt)
    chosen = said if len(said) <= 2 * _MOST_SENTENCES else [*said[:_MOST_SENTENCES], *said[-_MOST_SENTENCES:]]
    found = (_ask(sentence, today) for sentence in chosen)
    return sorted((ask for ask in found if ask.query.terms), key=lambda ask: not ask.is_question)[
        :_MOST_SENTENCES
    ]


def sentences(text: str) -> list[str]:
    """Its prose, without pasted code and logs."""
    text = _FENCED.sub("", text.encode("utf-8", "replace").decode().replace("\0", " ").replace("’", "'"))
    if len(text) > 2 * _ENDS:
        text = f"{text[:_ENDS].rpartition(' ')[0]}\n{text[-_ENDS:].partition(' ')[2]}"
    lines = (line for line in text.strip().splitlines() if not _PASTED_LINE.search(line))
    found = (each.strip() for line in lines for each in _SENTENCE_END.split(line))
    return [each for each in found if 0 < len(each) <= _LONGEST_SENTENCE]


def stems_of(text: str) -> str:
    return stemmed([text])[0]


_EMPTY = english.FILLER.union(stems_of(" ".join(STOP_WORDS)).split())


def content(stems: str) -> set[str]:
    return set(stems.split()) - _EMPTY


def weight(terms: Iterable[Term]) -> float:
    return sum(term.weight for term in terms)


def _ask(sentence: str, today: date) -> Ask:
    parsed = query.parse(_QUOTES.sub(" ", sentence), today)
    terms = [_weighed(term) for term in parsed.terms if term.weight >= 1 and content(term.stems)]
    is_question = bool(english.QUESTION.search(sentence)) or (
        parsed.is_question and not english.ORDER.match(sentence)
    )
    is_of_past = bool(english.PAST.search(sentence))
    is_question &= is_of_past or not english.PRESENT.search(sentence)
    return Ask(sentence, replace(parsed, terms=terms, days=[]), is_question, is_of_past)


def _weighed(term: Term) -> Term:
    others = {each: 1.0 for group in english.SYNONYMS if term.stems in group for each in group - {term.stems}}
    is_everyday = term.stems in english.EVERYDAY or term.stems.isdigit()
    return replace(term, weight=_EVERYDAY_WEIGHT if is_everyday else 1.0, variants=term.variants | others)
