"""What the form of a passage says about whether it is an answer, beyond how many words it shares with the query."""

import math
from collections.abc import Mapping, Sequence

from brain.search.chunks import Chunk
from brain.search.query import Query

Signs = Mapping[str, Sequence[float]]  # of each passage, by the name of their weight

_SHORT, _AMPLE = 8, 50  # words


def of(query: Query, chunk: Chunk) -> Signs:
    sought = tuple(f" {term.stems} " for term in query.terms if term.is_essential)
    return {
        "substance": [math.log(min(max(text.count(" "), _SHORT), _AMPLE) / _AMPLE) for text in chunk.stems],
        "opening": [text.startswith(sought) for text in chunk.stems],
    }
