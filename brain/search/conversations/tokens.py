"""A message as the index holds it: in chunks, with the same stems as a note would have."""

import re
import threading
from collections.abc import Iterator
from itertools import islice

from brain.search.text.english import stems
from brain.search.text.roots import root_tokens
from brain.search.text.words import inner_words, words
from brain.store.conversations.word_index import NewChunk

CHUNK_SIZE = 2000  # characters at most, so that a search never reads the whole of a long paste

_BREAKS = (re.compile(r"\n\s*\n"), re.compile(r"\n"), re.compile(r"[.!?]\s|[。！？]"), re.compile(r"\s"))
_REMEMBERED = 50_000
_LONGEST_REMEMBERED = 40

# No word runs over a space, and most of what stands between spaces has been met before.
_outer: dict[str, str] = {}
_inner: dict[str, str] = {}
_lock = threading.Lock()


def chunks_of(text: str) -> list[NewChunk]:
    return [NewChunk(start, end - start, indexed(text[start:end])) for start, end in spans(text, CHUNK_SIZE)]


def indexed(text: str) -> str:
    """What FTS5 holds for a chunk. Deleting a row needs exactly the same text again."""
    tokens = tokens_of(text)
    return " ".join([tokens, *root_tokens(text, tokens)])


def tokens_of(text: str) -> str:
    """Stems between spaces: those of its words in order, and then those of the words inside them."""
    pieces = text.split()
    with _lock:
        if len(_outer) > _REMEMBERED:
            _outer.clear()
            _inner.clear()
        new = list(set(pieces).difference(_outer))
        if new:
            _learn(new)
        found = " ".join(filter(None, [*map(_outer.__getitem__, pieces), *map(_inner.get, pieces)]))
        for piece in new:
            if len(piece) > _LONGEST_REMEMBERED:
                del _outer[piece]
                _inner.pop(piece, None)
    return found


def spans(text: str, most: int) -> Iterator[tuple[int, int]]:
    """Stretches of at most so many characters, cut between paragraphs, lines, sentences or words."""
    start = 0
    while len(text) - start > most:
        latest = start + min(most, (len(text) - start) * 2 // 3)  # which leaves no scrap at the end
        earliest = (start + latest) // 2
        ends = ([found.end() for found in each.finditer(text, earliest, latest)] for each in _BREAKS)
        end = next((each[-1] for each in ends if each), latest)
        yield start, end
        start = end
    yield start, len(text)


def _learn(pieces: list[str]) -> None:
    found = [_words(piece) for piece in pieces]
    every = iter(stems([word for outer, inner in found for word in (*outer, *inner)]))
    for piece, (outer, inner) in zip(pieces, found, strict=True):
        _outer[piece] = " ".join(islice(every, len(outer)))
        if inner:
            _inner[piece] = " ".join(islice(every, len(inner)))


def _words(piece: str) -> tuple[list[str], list[str]]:
    return words(piece), inner_words(piece)
