"""The part of a message that is shown: sentences or clauses, round the words that were sought."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from brain.search.conversations.english import RETRACTION
from brain.search.conversations.tokens import spans
from brain.search.conversations.weights import WEIGHTS
from brain.search.excerpts import TAKES_BACK
from brain.store.conversations.reader import Conversation
from brain.store.conversations.search import Chunk

BRIEF, SHORT, USUAL, LONG = 130, 170, 260, 900  # characters of a passage

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.M)
_CLAUSE = re.compile(r".+?(?:[,;:](?=\s)|[，、；]|$)")
_LONGEST_PART = 110

Worths = Callable[[str], Sequence[float]]  # for each thing sought, its share of the whole if a text holds it


@dataclass
class Said:
    """A message that was found, in the chunk of it that matches best."""

    conversation: Conversation
    chunk: Chunk  # which has the message's key, speaker and time
    text: str  # of the chunk
    goes_on: bool  # whether the message does, after the chunk
    worths: Worths = lambda _: ()
    score: float = 0.0
    coverage: float = 0.0  # of the chunk and the conversation's title
    in_title: float = 0.0  # the coverage of the title alone
    likeness: float = 0.0  # in meaning, where that is known
    matched_by: frozenset[str] = frozenset()
    is_later: bool = False  # the user said it after the best message, on the same subject

    @property
    def close_coverage(self) -> float:
        """Words that stand far apart in a long message say little."""
        return max(self._best(2 * USUAL)[0], self.in_title)

    @property
    def strength(self) -> float:
        """How well it answers, on the scale of coverage."""
        return max(self.close_coverage, min(self.likeness * WEIGHTS.likeness_as_coverage, 1.0))

    def passage(self, size: int = USUAL) -> str:
        """With an ellipsis wherever the message has more, and with the user's last correction after it."""
        _, start, end = self._best(size)
        text = "…" * bool(self.chunk.start or self.text[:start].strip()) + self.text[start:end].strip()
        if self.chunk.speaker == "user" and (correction := self._correction(end)):
            gap = " … " if self.text[end : correction[0]].strip() else " "
            text, end = text + gap + self.text[slice(*correction)].strip(), correction[1]
        return text + "…" * bool(self.goes_on or self.text[end:].strip())

    def _correction(self, after: int) -> tuple[int, int] | None:
        """The extent of the last clause that takes something back, with what follows it in a short passage."""
        later = [(start, end) for start, end, _, _ in self._parts if start >= after]
        for start, end in reversed(later):
            clause = self.text[start:end].lstrip(" *(")
            if RETRACTION.match(clause) or TAKES_BACK.match(clause):
                return start, max(stop for _, stop in later if stop - start <= SHORT or stop == end)
        return None

    @cached_property
    def _parts(self) -> list[tuple[int, int, bool, Sequence[float]]]:
        return [
            (start, end, opens, self.worths(self.text[start:end])) for start, end, opens in _parts(self.text)
        ]

    def _best(self, size: int) -> tuple[float, int, int]:
        """The coverage and extent of the best run of parts. Of equals, the first that begins a sentence."""
        parts = self._parts
        best, rank, end = (0.0, 0, 0), (-1.0, False, False), 0
        for first, (start, _, opens, own) in enumerate(parts):
            end = max(end, first + 1)
            while end < len(parts) and parts[end][1] - start <= size:
                end += 1
            held = sum(map(max, zip(*(part[3] for part in parts[first:end]), strict=True)))
            # What follows a word says more of it than what comes before, so a run had best not end on it.
            is_whole = end == len(parts) or not any(parts[end - 1][3]) or any(own)
            if (held, opens, is_whole) > rank:
                best, rank = (held, start, parts[end - 1][1]), (held, opens, is_whole)
        return best


def _parts(text: str) -> Iterator[tuple[int, int, bool]]:
    """Sentences and lines, and the clauses of long ones, each with whether it begins one."""
    for sentence in _SENTENCE.finditer(text):
        is_short = len(sentence[0]) <= _LONGEST_PART
        for clause in [sentence] if is_short else _CLAUSE.finditer(text, *sentence.span()):
            for start, end in spans(clause[0], _LONGEST_PART):
                yield clause.start() + start, clause.start() + end, clause.start() + start == sentence.start()
