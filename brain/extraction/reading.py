"""From a file's bytes to the rows of its index. This is what the capped process runs."""

import os
import sys
from collections.abc import Iterable, Iterator

from brain.errors import BrainError
from brain.extraction import limits, markup, pdf, plain
from brain.search import chunks
from brain.search.index import groups
from brain.search.text.passages import Passage
from brain.store.packing import packed
from brain.store.search.documents import NewChunk

_PART = 3_500  # characters, which is about a printed page
_NAMELESS = chunks.Names("", "", "")  # several notes may hold the file, each by another name
_READERS = {"docx": markup.docx, "html": markup.html, "csv": plain.table, "text": plain.text}


def read(data: bytes, format: str) -> tuple[list[NewChunk], int, str | None]:
    """The chunks, the number of pages, and a remark on what may be missing or wrong."""
    if sys.platform != "win32":
        os.nice(10)
    kind, _, encoding = format.partition(";")
    if kind == "pdf":
        pages, remark = pdf.pages(data)
    else:
        passages, remark = _READERS[kind](data, encoding or None)
        pages = list(_parts(passages))
    if not any(pages):
        raise BrainError("unreadable", "It has no text.", "")
    rows = []
    for number, page in enumerate(pages, 1):
        for group in groups(page):
            chunk = chunks.build(0, chunks.digest_of(group), _NAMELESS, group, ())
            rows.append(NewChunk(number, chunk.digest, chunk.body, packed(chunk.tokens(), 1)))
    return rows, len(pages), remark


def _parts(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """Pages for a format that has none. The same bytes always give the same ones."""
    part: list[Passage] = []
    size = total = 0
    for passage in passages:
        if size >= _PART:
            yield part
            part, size = [], 0
        part.append(passage)
        length = len(passage.text or passage.section)
        size, total = size + length, total + length
        limits.refuse_past(limits.CHARACTERS, total, "characters")
    yield part
