"""Notes and queries for the speed runs, the same for every server and every run."""

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, product
from typing import Any

Note = dict[str, Any]  # arguments for `remember`

_WORDS = 8000
_DOMAINS = 20
_SECTION_LENGTH = 370  # three of these make about 1.2 kB


class Zipf:
    """Made-up words, each as common as one over its rank."""

    def __init__(self) -> None:
        self._random = random.Random(1)
        syllables = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]
        self._words = [
            "".join(each) for each in self._random.sample(list(product(syllables, repeat=3)), _WORDS)
        ]
        self._weights = list(accumulate(1 / rank for rank in range(1, _WORDS + 1)))

    def words(self, number: int) -> str:
        return " ".join(self._random.choices(self._words, cum_weights=self._weights, k=number))

    def notes(self) -> Iterator[Note]:
        for number in count():
            sections = (f"## {self.words(1)} {each}\n\n{self.words(_SECTION_LENGTH // 7)}." for each in "abc")
            yield _note(number, self.words(2), "\n\n".join(sections))


def prose(paragraphs: Sequence[str]) -> Iterator[Note]:
    """Real paragraphs, dealt at random into notes of the same size."""
    chance = random.Random(2)
    for number in count():
        body = ""
        while len(body) < 3 * _SECTION_LENGTH:
            body += chance.choice(paragraphs) + "\n\n"
        yield _note(number, "Note", body)


def _note(number: int, title: str, body: str) -> Note:
    return {
        "kind": "information",
        "domain": f"Area {number % _DOMAINS}",
        "title": f"{title} n{number}x",
        "body": body,
    }
