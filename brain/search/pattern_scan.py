"""From a pattern to notes and their passages, by reading each one."""

import re
from collections.abc import Iterable
from itertools import groupby

from brain.search import chunks
from brain.search.corpus import Corpus
from brain.search.patterns import Pattern
from brain.search.results import Found, Hit, Match
from brain.store import Where
from brain.store.where import Order

_MARKED = re.compile(r"[\\[*`~]")


def scan(
    corpus: Corpus,
    pattern: Pattern | None,
    where: Where,
    limit: int,
    order: Order,
    *,
    titles_only: bool = False,
) -> Found:
    """Notes in order, with the passages that match the pattern. Without one, every note matches."""
    found: dict[int, list[Hit]] = {}
    for key, group in groupby(corpus.every(where, order), key=lambda chunk: chunk.key):
        if hits := _matching(list(group), pattern, titles_only):
            found[key] = hits
            if len(found) > limit:
                break
    entries = corpus.entries(found)
    reasons = ["regex"] if pattern else []
    return Found([Match(entries[key], 1.0, hits, set(reasons)) for key, hits in found.items()])


def _readings(markdown: str) -> str:
    """A caller may have the Markdown in mind, or the text without it."""
    if _MARKED.search(markdown) is None:
        return markdown
    return "\n".join(dict.fromkeys((markdown, chunks.unescaped(markdown), chunks.unmarked(markdown))))


def _matching(note: list[chunks.Chunk], pattern: Pattern | None, titles_only: bool) -> list[Hit]:
    def hits(chunk: chunks.Chunk, positions: Iterable[int]) -> list[Hit]:
        return [Hit(1.0, chunk.id, position, chunk.passages[position]) for position in positions]

    found: list[Hit] = []
    for chunk in note if pattern and not titles_only else ():
        texts = [_readings("\n".join(filter(None, passage))) for passage in chunk.passages]
        if pattern and pattern.search("\n".join(texts)):
            found += hits(chunk, (position for position, text in enumerate(texts) if pattern.search(text)))
    if not found and (pattern is None or pattern.search(note[0].title)):
        return hits(note[0], [0])
    return found
