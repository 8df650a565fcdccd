"""A chunk is a run of passages that is indexed as one row. Most notes are a single chunk."""

import hashlib
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple, Self

from brain.search import dates
from brain.search.english import STOP_WORDS, stems
from brain.search.passages import Passage
from brain.search.words import inner_words, words

# Beside its stems, a chunk's row holds marked tokens. No word can start with one of these marks.
IN_HEAD, STRONG, STRONGER, DAY = "§", "†", "‡", "¶"

_USUAL_LENGTH = 200  # words; fixed, so that one note's weight never depends on another's
_ESCAPE = re.compile(r"\\(?=[\[\]*_`<~|#&])")
_LONGEST_DATE_LINE = 80


class Chunk(NamedTuple):
    id: int
    key: int  # of its note
    digest: int
    title: str
    head: str  # stems of the title and aliases, then of topics and domain, on two lines
    passages: list[Passage]
    stems: list[str]  # of each passage, with a space at both ends
    frames: list[str]  # stems of each passage's section and lead, likewise
    days: list[tuple[int, str, str]]  # passage (-1 for the whole note), first day, last day

    @classmethod
    def from_row(cls, row: tuple[int, int, int, str]) -> Self:
        chunk_id, key, digest, body = row
        title, head, passages, stemmed, frames, days = json.loads(body)
        return cls(
            chunk_id, key, digest, title, head, list(map(Passage._make, passages)), stemmed, frames, days
        )

    @property
    def body(self) -> str:
        return json.dumps(self[3:], ensure_ascii=False, separators=(",", ":"))

    def tokens(self) -> str:
        """What FTS5 holds for this chunk. Deleting a row needs exactly the same text again."""
        text = "".join([*dict.fromkeys(self.frames), *self.stems])
        counts = Counter(text.split())
        damping = 0.4 + 0.6 * counts.total() / _USUAL_LENGTH
        marked = [IN_HEAD + stem for stem in dict.fromkeys(self.head.split())]
        for stem, count in counts.items():
            if count >= 1.6 * damping and stem not in STOP_WORDS:
                marked.append((STRONGER if count >= 3.5 * damping else STRONG) + stem)
        for _, first, last in self.days:
            if first[:7] == last[:7]:
                marked.append(day_token(first if first == last else first[:7]))
        return " ".join([self.head, *marked, text])


def day_token(day_or_month: str) -> str:
    return DAY + day_or_month.replace("-", "")


def digest_of(*parts: object) -> int:
    text = json.dumps(parts).encode("ascii")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "big", signed=True)


def unescaped(markdown: str) -> str:
    return _ESCAPE.sub("", markdown)


def stemmed(texts: Iterable[str]) -> list[str]:
    found = [[*words(text), *inner_words(text)] for text in map(unescaped, texts)]
    stems([word for each in found for word in each])  # one trip to the stemmer for all that is new
    return [f" {' '.join(stems(each))} " if each else "" for each in found]


def build(key: int, digest: int, title: str, head: str, passages: list[Passage]) -> Chunk:
    frames = list(dict.fromkeys((passage.section, passage.lead) for passage in passages))
    found = stemmed([*(passage.text for passage in passages), *map(" ".join, frames)])
    framed = dict(zip(frames, found[len(passages) :], strict=True))
    return Chunk(
        0,
        key,
        digest,
        title,
        head,
        passages,
        found[: len(passages)],
        [framed[passage.section, passage.lead] for passage in passages],
        _days(title, passages),
    )


def load(connection: sqlite3.Connection, ids: Collection[int]) -> list[Chunk]:
    """In the order given."""
    found = connection.execute(
        "SELECT c.id, c.key, digest, body FROM json_each(?) wanted CROSS JOIN search_chunks c ON c.id = wanted.value",
        (json.dumps(list(ids)),),
    )
    return list(map(Chunk.from_row, found))


def _days(title: str, passages: list[Passage]) -> list[tuple[int, str, str]]:
    def spans(text: str) -> list[dates.Span]:
        return [mention.spans[0] for mention in dates.mentions(text, None)]

    whole = spans(title)
    if (
        not whole
        and len(passages) > 1
        and len(passages[0].text) <= _LONGEST_DATE_LINE
        and not passages[0].lead
    ):
        whole = spans(passages[0].text)  # a letter's or a meeting's date line
    sections = {section: spans(section) for section in {passage.section for passage in passages}}
    found = [(-1, *span) for span in whole]
    for position, passage in enumerate(passages):
        found += [(position, *span) for span in (*sections[passage.section], *spans(passage.text))]
    return list(dict.fromkeys(found))
