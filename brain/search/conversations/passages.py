"""The part of a message that is shown: whole sentences, round the words that were sought."""

import re
from collections.abc import Callable, Iterator

from brain.search.conversations.tokens import spans

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.M)
_LONGEST_SENTENCE = 200

Span = tuple[int, int]


def sentences(text: str) -> Iterator[Span]:
    """A line ends one, and a long one is cut."""
    for found in _SENTENCE.finditer(text):
        at = found.start()
        yield from ((at + start, at + end) for start, end in spans(found[0], _LONGEST_SENTENCE))


def best_run(parts: list[Span], size: int, worth: Callable[[int, int], float]) -> tuple[float, int, int]:
    """The worth, first and end of the best run of sentences within `size` characters. Of equals, the earliest."""
    best, end = (-1.0, 0, 0), 0
    for first, (start, _) in enumerate(parts):
        end = max(end, first + 1)
        while end < len(parts) and parts[end][1] - start <= size:
            end += 1
        if (value := worth(first, end)) > best[0]:
            best = value, first, end
    return best
