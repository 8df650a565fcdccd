"""What a prompt asks, and how well a text answers it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise, product

from brain.policy.cues import english
from brain.search import query
from brain.search.chunks import stemmed
from brain.search.query import Query, Term
from brain.search.text.english import STOP_WORDS

ENOUGH = 0.62  # of a question's weight, for a text to answer it
_EVERYDAY_WEIGHT = 0.4
LEAST_WEIGHT = 1.3  # more than one word
_SUBJECT_SHARE = 0.2  # of a text's words, for it to be about them
_MOST_SENTENCES = 4
_LONGEST_SENTENCE = 500
_SHORTEST_IDENTIFIER = 13  # every project has a "created_at"
_ENDS = 4000  # characters read at each end of a long text, where the person's own words are

_FENCED = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_PASTED_LINE = re.compile(
    r"^(?:\s{2,}(?![-*\s]|\d+\.)|\t|[$>#@+{}<]|\W?\d[\d:/T-]{7}|\W?[A-Z]{4,}\b[]:]? +\W|E {2}|Traceback"
    r"|[\w.]*(?:Error|Exception|error|warning|fatal)\S*:)|[{};]\s*$"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[a-z]\.[a-z]\.)\s+|(?<=[。！？])")
_COMMAND = re.compile(r"\s*(?:/[\w:-]+(?:\s|$)|!)")
_IDENTIFIER = re.compile(r"\b[\w.-]+[_/][\w./-]+")
_QUOTES = re.compile('["“”„«»「」`]')


@dataclass(frozen=True)
class Ask:
    """One sentence of a prompt."""

    text: str
    query: Query  # its terms are those that an answer should hold, in the order written
    is_question: bool
    is_of_past: bool
    kinds: set[str]  # stems that say what kind of thing is sought

    @property
    def is_personal(self) -> bool:
        return self.is_question and bool(english.PERSONAL.search(self.text))

    @property
    def is_own(self) -> bool:
        """Whether it speaks of the user's affairs, and not of a subject at large."""
        return self.is_of_past or bool(english.OWN.search(self.text))

    def held(self, stems: str) -> list[Term]:
        return [term for term in self.query.terms if any(f" {form} " in stems for form in term.forms)]

    def share(self, stems: str) -> float:
        held = self.held(stems)
        missing = [term for term in self.query.terms if term not in held]
        spared = weight(term for term in missing if term.stems in self.kinds) * (1 - _EVERYDAY_WEIGHT)
        return weight(held) / (weight(self.query.terms) - spared)

    @property
    def is_open(self) -> bool:
        """Whether it wants more than a yes, a no or one of its own words."""
        return self.is_question and bool(english.QUESTION.search(self.text))

    def is_answered_by(self, stems: str) -> bool:
        held, share = self.held(stems), self.share(stems)
        is_enough = weight(held) >= LEAST_WEIGHT or (share == 1 and has_name(held))
        return self.is_question and is_enough and share >= ENOUGH

    def is_all_in(self, stems: str) -> bool:
        """A question as light as "When do we deploy?" is answered only by a text that is about just that."""
        held = self.held(stems)
        is_whole = all(term in held or term.stems in self.kinds for term in self.query.terms)
        is_definite = self.is_own or bool(english.DEFINITE.search(self.text))
        return (
            self.is_open
            and is_definite
            and is_whole
            and len(held) >= _SUBJECT_SHARE * len(content(stems)) > 0
        )

    def names(self, subject: str) -> bool:
        """Whether it speaks of this very thing, given as stems."""
        held = self.held(subject)
        covered = {stem for term in held for form in term.forms for stem in form.split()}
        return content(subject) <= covered | english.EVERYDAY and (
            has_name(held) or self.shares_phrase(subject)
        )

    def shares_phrase(self, stems: str, least: float = LEAST_WEIGHT) -> bool:
        """Whether both have two words side by side, in either order."""
        pairs = (pair for pair in pairwise(self.query.terms) if weight(pair) >= least)
        forms = (each for first, second in pairs for each in product(first.forms, second.forms))
        return any(f" {one} {two} " in stems or f" {two} {one} " in stems for one, two in forms)

    def shares_identifier(self, stems: str) -> bool:
        """A path, or a name from code."""
        written = (
            stems_of(each) for each in _IDENTIFIER.findall(self.text) if len(each) >= _SHORTEST_IDENTIFIER
        )
        return any(each in stems for each in written if content(each) - english.EVERYDAY)


def asks(prompt: str, today: date) -> list[Ask]:
    """Questions come first. A command's name is no part of what it asks."""
    if command := _COMMAND.match(prompt):
        prompt = "" if "!" in command[0] else prompt[command.end() :]
    said = sentences(prompt)
    chosen = said if len(said) <= 2 * _MOST_SENTENCES else [*said[:_MOST_SENTENCES], *said[-_MOST_SENTENCES:]]
    found = (_ask(sentence, today) for sentence in chosen)
    ordered = sorted((ask for ask in found if ask.query.terms), key=lambda ask: not ask.is_question)
    return ordered[:_MOST_SENTENCES]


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


def is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) or bool(english.QUESTION.match(sentence))


def has_name(terms: list[Term]) -> bool:
    return any(term.named and term.weight == 1 for term in terms)


def _ask(sentence: str, today: date) -> Ask:
    parsed = query.parse(_QUOTES.sub(" ", sentence), today)
    terms = [_weighed(term) for term in parsed.terms if term.weight >= 1 and content(term.stems)]
    is_asked = bool(english.QUESTION.search(sentence)) or (
        parsed.is_question and not english.ORDER.match(sentence)
    )
    is_of_past = bool(english.PAST.search(sentence))
    is_asked &= is_of_past or not english.PRESENT.search(sentence)
    if english.GENERAL.search(sentence) and not (is_of_past or english.OWN.search(sentence)):
        terms = []
    kinds = content(stems_of(" ".join(map("".join, english.SOUGHT_KIND.findall(sentence)))))
    return Ask(sentence, replace(parsed, terms=terms, days=[]), is_asked, is_of_past, kinds)


def _weighed(term: Term) -> Term:
    others = dict.fromkeys(english.alike(term.stems) - {term.stems}, 1.0)
    is_everyday = term.stems in english.EVERYDAY or term.stems.isdigit()
    return replace(term, weight=_EVERYDAY_WEIGHT if is_everyday else 1.0, variants=term.variants | others)
