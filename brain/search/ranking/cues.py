"""What the form of a passage says about whether it is an answer, beyond how many words it shares with the query."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from brain.search.chunks import Chunk
from brain.search.query import Query
from brain.search.text.english import stems

Signs = Mapping[str, Sequence[float]]  # of each passage, by the name of their weight

_GAP = 10  # characters between two words of the query that still stand together
_SHORT, _AMPLE = 8, 50  # words
_TIME_WORDS = """
    ago last next recently since today tomorrow tonight week weekend month year yesterday
    monday tuesday wednesday thursday friday saturday sunday
"""


def _are_close(text: str, first: str, second: str) -> bool:
    before, _, after = text.partition(first)
    return second in f" {after[: len(second) + _GAP]}" or f"{before} ".endswith(second)


def of(query: Query, chunk: Chunk) -> Signs:
    pairs = list(pairwise(f" {term.stems} " for term in query.terms if term.is_essential))
    signs: dict[str, Sequence[float]] = {
        "substance": [math.log(min(max(text.count(" "), _SHORT), _AMPLE) / _AMPLE) for text in chunk.stems],
        "together": [
            min(
                sum(one in text and other in text and _are_close(text, one, other) for one, other in pairs), 2
            )
            for text in chunk.stems
        ],
    }
    if query.asks_when:
        time_stems = set(stems(_TIME_WORDS.split()))
        dated = {position for position, _, _ in chunk.days}
        signs["timed"] = [
            position in dated or not time_stems.isdisjoint(text.split())
            for position, text in enumerate(chunk.stems)
        ]
    return signs
