"""Plain text and CSV."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from brain.errors import BrainError
from brain.extraction import limits
from brain.formats.encoding import ASSUMED, checked_encoding, decoded
from brain.formats.text import Unreadable
from brain.policy.core.secrets import redacted
from brain.search.text.passages import Passage, plain_blocks

Read = tuple[Iterator[Passage], str | None]  # with a remark

_PASSAGE = 400  # characters, up to which short paragraphs are joined
_OPENING = 20  # lines, which show a table's shape
_PARAGRAPH_END = re.compile(r"(?<=[.!?。！？]\n)|(?<=\n\n)")
_SEPARATOR_LINE = re.compile(r"sep=(.)\n")  # Excel's
_VALUE = re.compile(r"[-+]?\d+([-.,/]\d+)+")  # a date or an amount, which shows that there is no header
_NAME_IT = 'Save it as UTF-8, or attach it with its encoding, as in mime="text/plain; charset=cp1251".'


def text(data: bytes, encoding: str | None) -> Read:
    whole, remark = characters(data, encoding)
    limits.refuse_past(limits.CHARACTERS, len(whole), "characters")
    return paragraphs(whole), remark


def table(data: bytes, encoding: str | None) -> Read:
    whole, remark = characters(data, encoding)
    limits.refuse_past(limits.CHARACTERS, len(whole), "characters")
    return (passage for row in _rows(whole.lstrip("\n")) for passage in _cut(redacted(row)[0])), remark


def characters(data: bytes, encoding: str | None) -> tuple[str, str | None]:
    try:
        whole, is_assumed = decoded(data, checked_encoding(encoding))
    except Unreadable as error:
        raise BrainError(
            "unreadable", f"It is not text, or not in a known encoding. {_NAME_IT}", ""
        ) from error
    return (
        whole,
        is_assumed and f"It is not Unicode, so it was read as {ASSUMED}. If that is wrong: {_NAME_IT}",
    )


def paragraphs(whole: str) -> Iterator[Passage]:
    waiting = ""
    for paragraph in _PARAGRAPH_END.split(redacted(whole)[0]):
        if len(waiting) + len(paragraph) > _PASSAGE and len(waiting) > _PASSAGE // 4:
            yield from _cut(waiting)
            waiting = ""
        waiting += paragraph
    yield from _cut(waiting)


def _cut(whole: str) -> Iterator[Passage]:
    return (block.passages[0] for block in plain_blocks(whole))


def _rows(whole: str) -> Iterator[str]:
    """Each with its columns' names, from the first row that is mostly filled: a bank puts a title above it."""
    if declared := _SEPARATOR_LINE.match(whole):
        whole, delimiter = whole[declared.end() :], declared[1]
    else:
        try:
            delimiter = csv.Sniffer().sniff("\n".join(whole[:4000].split("\n")[:_OPENING]), ",;\t|").delimiter
        except csv.Error:  # its rows differ in length, or it has one column
            delimiter = max(",;\t|", key=whole[:4000].count)
    csv.field_size_limit(limits.CHARACTERS)
    rows = (
        [" ".join(cell.split()) for cell in row]
        for row in csv.reader(io.StringIO(whole), delimiter=delimiter)
    )
    opening = list(islice(rows, _OPENING))
    width = max((sum(map(bool, row)) for row in opening), default=0)
    names: list[str] = []
    for row in filter(any, chain(opening, rows)):
        yield " | ".join(
            f"{name}: {cell}" if name else cell for name, cell in zip_longest(names, row) if cell
        )
        if not names and sum(map(bool, row)) > width // 2:
            names = [""] if any(map(_VALUE.fullmatch, row)) else row
