"""A chunk is a run of passages that is indexed as one row. Most notes are a single chunk."""

import hashlib
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple, Self

from brain.deferral import deferrable
from brain.search.text import boilerplate, dates
from brain.search.text.english import STOP_WORDS, stems
from brain.search.text.passages import Block, Passage, html_blocks, plain_blocks
from brain.search.text.roots import root_tokens
from brain.search.text.words import inner_words, words
from brain.store.packing import packed
from brain.store.search.tables import ChunkRow

# Beside its stems, a chunk's row holds marked tokens. No word can start with one of these marks.
IN_HEAD, STRONG, STRONGER, DAY = "§", "†", "‡", "¶"

_USUAL_LENGTH = 200  # words; fixed, so that one note's weight never depends on another's
_ESCAPE = re.compile(r"\\(?=[\[\]*_`<~|#&])")
_LINK = re.compile(r"\]\(([^()\s]*)\)")
_MARKS = re.compile(r"\\([\[\]*_`<~|#&])|[\[\]*`]|~~")
_LONGEST_DATE_LINE = 80


class Names(NamedTuple):
    """What a note is found by, besides its text."""

    titles: str  # its own, then its aliases, a line each
    subjects: str
    thread: str
    domain: str = ""  # which is also among the subjects


class Chunk(NamedTuple):
    id: int
    key: int  # of its note
    digest: int
    title: str  # after its thread's, for an entry
    head: (
        str  # three lines of stems: of the title and aliases, of topics and domain, and of an entry's thread
    )
    passages: list[Passage]
    stems: list[str]  # of each passage, with a space at both ends
    frames: list[str]  # stems of each passage's section and lead, likewise
    days: list[tuple[int, str, str]]  # passage (-1 for the whole note), first day, last day
    domain: str = ""  # "Lisbon: four nights" is a trip only to a model that is told of "travel"

    @classmethod
    def from_row(cls, row: ChunkRow) -> Self:
        chunk_id, key, digest, body = row
        title, head, passages, *rest = json.loads(zlib.decompress(body))
        return cls(chunk_id, key, digest, title, head, list(map(Passage._make, passages)), *rest)

    @property
    def body(self) -> bytes:
        # Uncompressed, chunks would be half of the database and of every backup.
        return packed(json.dumps(self[3:], ensure_ascii=False, separators=(",", ":")), 1)

    def tokens(self) -> str:
        """What FTS5 holds for this chunk. Deleting a row needs exactly the same text again."""
        text = "".join([*dict.fromkeys(self.frames), *self.stems])
        counts = Counter(text.split())
        damping = 0.4 + 0.6 * counts.total() / _USUAL_LENGTH
        marked = [IN_HEAD + stem for stem in dict.fromkeys(self.head.split())]
        least = 1.6 * damping
        for stem, count in counts.items():
            if count >= least and stem not in STOP_WORDS:
                marked.append((STRONGER if count >= 3.5 * damping else STRONG) + stem)
        for _, first, last in self.days:
            if first[:7] == last[:7]:
                marked.append(day_token(first if first == last else first[:7]))
        written = "\n".join(
            [self.title, *dict.fromkeys(map(_frame, self.passages)), *(each.text for each in self.passages)]
        )
        return " ".join([self.head, *marked, text, *root_tokens(written, self.head + text)])


@deferrable
def passage_blocks(body: str, is_html: bool) -> list[Block]:
    return list((html_blocks if is_html else plain_blocks)(body))


def day_token(day_or_month: str) -> str:
    return DAY + day_or_month.replace("-", "")


def digest_of(*parts: object) -> int:
    text = json.dumps(parts).encode("ascii")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "big", signed=True)


def unescaped(markdown: str) -> str:
    return _ESCAPE.sub("", markdown)


def unmarked(markdown: str) -> str:
    """Roughly as a reader sees it: without emphasis, and without the addresses of links."""
    return _MARKS.sub(lambda mark: mark[1] or "", _LINK.sub("", markdown))


def _with_addresses_last(markdown: str) -> str:
    """So that a phrase can run on past a link."""
    return " ".join([_LINK.sub("", markdown), *_LINK.findall(markdown)]) if "](" in markdown else markdown


def stemmed(texts: Iterable[str]) -> list[str]:
    plain = (unescaped(_with_addresses_last(text)) for text in texts)
    found = [[*words(text), *inner_words(text)] for text in plain]
    every = iter(stems([word for each in found for word in each]))  # one trip to the stemmer
    return [f" {' '.join(islice(every, len(each)))} " if each else "" for each in found]


def build(key: int, digest: int, names: Names, passages: list[Passage], earlier: Iterable[Chunk]) -> Chunk:
    """An edit leaves most passages as they were in the note's `earlier` chunks, whose stems are used again."""
    known: dict[str, str] = {}
    for chunk in earlier:
        known.update(zip((passage.text for passage in chunk.passages), chunk.stems, strict=True))
        known.update(zip(map(_frame, chunk.passages), chunk.frames, strict=True))
    texts, frames = [passage.text for passage in passages], list(map(_frame, passages))
    new = [text for text in dict.fromkeys([*names, *texts, *frames]) if text not in known]
    known.update(zip(new, stemmed(new), strict=True))
    title = names.titles.partition("\n")[0]
    return Chunk(
        0,
        key,
        digest,
        f"{names.thread} {title}".lstrip(),
        "\n".join(known[name] for name in names[:3]),
        passages,
        [known[text] for text in texts],
        [known[frame] for frame in frames],
        _days(title, passages),
        names.domain,
    )


def _frame(passage: Passage) -> str:
    return f"{boilerplate.unstamped(passage.section)} {passage.lead}"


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
