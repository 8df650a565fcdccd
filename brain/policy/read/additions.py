"""A body as the parts that it came in, each with its date, and which parts came after which.

An addendum has the date in its heading. Other text has the day on which the server first saw it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from brain.document import heading_key, to_text
from brain.policy.core import markup
from brain.policy.past.earlier import Earlier
from brain.policy.past.timeline import Timeline, is_marked
from brain.search import chunks, provenance
from brain.search.past import edits
from brain.search.text.passages import Passage
from brain.store import During, Entry, View, Where
from brain.store.search.spans import SpanRow

_HEADING = re.compile(r"<h([1-6])\b[^<>]*>")
# What the server writes before an addition. These date a note that came without its history, too.
_MARKER = re.compile(
    r"<h[1-6]\b[^<>]*>(?:<\w+>|\s)*(?:Addendum(?:\s|&nbsp;)*[—–-]|(?:Withdrawn|Recovered|Reopened) — "
    rf"|(?P<resolution>{markup.RESOLUTION})(?=<))(?P<when>[^<]*)"
    r"|<p><strong>(?P<checked>\d{4}-\d\d-\d\d) — (?:HOLDS|BROKEN)<"
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_WORD = re.compile(r"[^\W_]{2,}|\d")
_WORDS_TRIED = 12
_TAGS_ALONE = re.compile(r"(?:\s|<(?!img\b)[^<>]*>)*+")
_NUMBERING = re.compile(r"^\s*\d+\.", re.MULTILINE)


class Placed(NamedTuple):
    start: int
    end: int
    passage: Passage


@dataclass(frozen=True, eq=False)
class Part:
    body: "Body" = field(repr=False)
    start: int
    end: int
    day: str | None  # None if it came while this caller could not see the note
    first: tuple[int, int]  # the change that brought it, then its place among what came together
    last: tuple[int, int]  # likewise, when it was last added to
    is_original: bool

    @property
    def recency(self) -> tuple[str, tuple[int, int], int]:
        return self.day or "", self.last, -self.start

    def follows(self, other: "Part") -> bool:
        """By when it came or by its date, which differ for one that was back-dated."""
        is_dated_later = bool(self.day and other.day and self.day > other.day)
        came_together = (self.first, self.last) == (other.first, other.last)
        return is_dated_later or (self.last > other.first and not came_together)

    def passages(self) -> Iterator[Placed]:
        return self.body.passages(self.start, self.end)


class _Batch:
    """Notes that are read together. What one of them needs is fetched for all."""

    def __init__(self, view: View, ids: list[str]) -> None:
        self._view, self._ids = view, ids

    @cached_property
    def spans(self) -> dict[str, list[SpanRow]]:
        return self._view.search.span_rows(self._ids)

    @cached_property
    def referenced(self) -> set[str]:
        return self._view.targets(self._ids, "references")


class Body:
    """Parses only the sections that are asked for, so a long note costs little more than a short one."""

    def __init__(self, view: View, entry: Entry, content: str, batch: _Batch | None = None) -> None:
        self.view, self.entry, self.content = view, entry, content
        self._batch = batch or _Batch(view, [entry.id])
        self._is_html = entry.type in ("text", "book")
        self._sections: dict[int, list[Placed]] = {}

    @cached_property
    def parts(self) -> list[Part]:
        """Those that hold text, in the body's order."""
        entry, content = self.entry, self.content
        rows, is_earlier = self._batch.spans[entry.id], isinstance(self.view, Earlier)
        spans = provenance.spans_of(self.view, entry.id, rows, content, self._is_html, is_earlier=is_earlier)
        markers = [
            each
            for each in (_MARKER.finditer(content) if self._is_html else ())
            if not each["resolution"] or entry.kind == "thread" or entry.archived
        ]
        # Changes are compared across the notes of a thread, so there the note's making needs its own id.
        made = self._making() if entry.kind in ("thread", "threadEntry") else 0
        days = self._days() if spans else {}
        starts = [each.start() for each in markers]
        top = len(markup.split_header(content)[0]) if self._is_html else 0
        edges = {top, len(content), *starts, *(at for span in spans for at in span[:2])}
        cuts = sorted(at for at in edges if at >= top)
        parts = []
        for start, end in pairwise(cuts):
            if not self.has_text(start, end):
                continue
            stamp = provenance.stamp_at(spans, start)
            nth = bisect_right(starts, start)
            if nth and provenance.stamp_at(spans, markers[nth - 1].end() - 1).first != stamp.first:
                nth = 0  # it stands under a marker, but did not come with it
            day = days.get(stamp.last) if stamp.last else None if self.left_behind else entry.created
            if nth and stamp.first == stamp.last:
                day = self._marked_day(markers[nth - 1], day, bool(stamp.last))
            first, last = (stamp.first or made, nth), (stamp.last or made, nth)
            parts.append(Part(self, start, end, day, first, last, not (nth or stamp.last)))
        return parts

    @property
    def additions(self) -> list[Part]:
        return [part for part in self.parts if not part.is_original]

    @cached_property
    def left_behind(self) -> list[Part]:
        """Of a note that `split` made, the addenda that stayed in its source and may be about its text."""
        view, note_id = self.view, self.entry.id
        if note_id not in self._batch.referenced:
            return []
        if (change := view.log.split_that_made(note_id)) is None:
            return []
        ids = [each.note_id for each in view.log.revisions(During(change_id=change, action="updated"))]
        return [
            part
            for source in bodies_of(view, view.find(Where(archived=None, ids=ids)))
            for part in (*source.additions, *source.left_behind)
            if part.first[1] and part.first[0] < change
        ]

    @cached_property
    def edited_on(self) -> dict[int | None, str]:
        """By digest, the day on which a passage took another's place. A new name or number leaves it in its part."""
        timeline = Timeline(self.view, self.entry.id)
        rows = (row for row in reversed(timeline.rows) if row.last_day <= self.view.today)
        return {row.successor: row.last_day for row in rows if timeline.counts(row)}

    @property
    def may_be_outdated(self) -> bool:
        return bool(self.entry.kind in ("thread", "threadEntry") or self.additions or self.left_behind)

    def within(self, start: int, end: int) -> list[Part]:
        first = bisect_right(self.parts, start, key=lambda part: part.end)
        return self.parts[first : bisect_left(self.parts, end, key=lambda part: part.start)]

    def passages(self, start: int, end: int) -> Iterator[Placed]:
        for index in range(self._section_at(start), self._section_at(end - 1) + 1):
            placed = self._section(index)
            for at in range(bisect_right(placed, start, key=lambda each: each.end), len(placed)):
                if placed[at].start >= end:
                    break
                if placed[at].passage.text or not self._is_frame(placed[at]):
                    yield placed[at]

    def locate(self, passage: Passage) -> Placed | None:
        """Parses only the sections that hold the passage's rarest word."""
        words = set(_WORD.findall(_NUMBERING.sub("", passage.text))[:_WORDS_TRIED])
        counts = {word: count for word in words if (count := self.content.count(word))}
        word, at = min(counts, key=counts.__getitem__, default=""), 0
        while 0 <= (at := self.content.find(word, at)) < len(self.content):
            index = self._section_at(at)
            if found := next((each for each in self._section(index) if each.passage == passage), None):
                return found
            at = self._bounds(index)[1]
        return None

    def section_around(self, position: int) -> tuple[int, int]:
        return self._bounds(self._section_at(position))

    def section_name(self, position: int) -> tuple[str, int] | None:
        """The heading above a position, and how many of that name and level there are up to it."""
        if not (index := self._section_at(position)):
            return None
        name, level = to_text(self._heading(index)), self._headings[index][1]
        word = max(_WORD.findall(name), key=len, default="").casefold()
        rivals = [self._heading(at) for at in range(1, index + 1) if self._headings[at][1] == level]
        keys = {html: heading_key(to_text(html)) for html in set(rivals) if word in html.casefold()}
        return name, sum(keys.get(html) == heading_key(name) for html in rivals)

    def has_text(self, start: int, end: int) -> bool:
        if start >= end or (self._is_html and _TAGS_ALONE.fullmatch(self.content, start, end)):
            return False
        opening = self.content.rfind("<", max(start - 200, 0), start) if self._is_html else -1
        start = opening if opening >= 0 and _HEADING.fullmatch(self.content, opening, start) else start
        units = provenance.units(self.content, start, end, self._is_html)
        # A heading with nothing under it may be the whole of what was said.
        return any(not unit.is_heading for unit in units) or any(self.passages(start, end))

    def _is_frame(self, heading: Placed) -> bool:
        """A marker, or the identity under one, which a section's name leaves out."""
        innermost = heading.passage.section.rpartition(" > ")[2]
        return bool(
            not innermost or markup.marker_of(innermost) or _MARKER.match(self.content, heading.start)
        )

    def _marked(self, passage: Passage) -> Passage:
        return self.view.marked(self.entry, passage) if isinstance(self.view, Earlier) else passage

    def _making(self) -> int:
        made = self.view.log.revisions(During(note_id=self.entry.id), newest_first=False, limit=1)
        return made[0].change_id if made else 0

    def _days(self) -> dict[int, str]:
        edits = self.view.log.revisions(During(note_id=self.entry.id, edited=True))
        days = {each.change_id: each.day for each in edits}
        if not self.entry.is_record:
            return days
        written = self.view.clock.day(
            self.entry.created_at
        )  # a back-dated record's blocks are of its own day
        return {change: self.entry.created if day == written else day for change, day in days.items()}

    def _marked_day(self, marker: re.Match[str], day: str | None, is_known: bool) -> str | None:
        if written := _DAY.search(marker["when"] or marker["checked"] or ""):
            return written[0]
        return self.entry.updated if marker["resolution"] and not is_known else day

    @cached_property
    def _headings(self) -> list[tuple[int, int]]:
        """Where each section starts, and its level. The first is the text before any heading."""
        found = _HEADING.finditer(self.content) if self._is_html else ()
        return [(0, 0), *((each.start(), int(each[1])) for each in found)]

    def _section_at(self, position: int) -> int:
        return max(bisect_right(self._headings, position, key=lambda heading: heading[0]) - 1, 0)

    def _bounds(self, index: int) -> tuple[int, int]:
        is_last = index + 1 == len(self._headings)
        return self._headings[index][0], len(self.content) if is_last else self._headings[index + 1][0]

    def _heading(self, index: int) -> str:
        start, end = self._bounds(index)
        closer = f"</h{self._headings[index][1]}>"
        return self.content[start:end].partition(closer)[0] + closer

    def _section(self, index: int) -> list[Placed]:
        if index not in self._sections:
            start, end = self._bounds(index)
            above, level = "", self._headings[index][1]
            for at in range(index - 1, 0, -1):
                if self._headings[at][1] < level:
                    above, level = self._heading(at) + above, self._headings[at][1]
            shift = start - len(above)
            found = chunks.passage_blocks(above + self.content[start:end], self._is_html)
            has_subsection = any(
                each[1] > self._headings[index][1] for each in self._headings[index + 1 : index + 2]
            )
            self._sections[index] = [
                Placed(first + shift, last + shift, self._marked(passage))
                for block in found
                for (first, last), passage in zip(block.extents, block.passages, strict=True)
                if block.start >= len(above) and (passage.text or not has_subsection)
            ]
        return self._sections[index]


class Later(NamedTuple):
    parts: list[Part]  # newest first
    unread: list[Entry]  # of a long thread, the later entries that were not opened


def bodies_of(view: View, entries: Iterable[Entry]) -> list[Body]:
    ids = [entry.id for entry in entries if entry.type not in ("file", "image")]
    batch, texts = _Batch(view, ids), view.bodies(Where(archived=None, ids=ids))
    found = {entry.id: Body(view, entry, text, batch) for entry, text in texts}
    return [found[note_id] for note_id in ids if note_id in found]


def later_than(body: Body, shown: list[Part], *, most_entries: int | None) -> Later:
    """What was added after any of these parts: to their note and, in a thread, to the thread and its days."""
    view, entry = body.view, body.entry
    candidates, days = [*body.additions, *body.left_behind], []
    thread = view.entry(entry.parent) if entry.kind == "threadEntry" and entry.parent else None
    if thread and thread.kind == "thread":
        candidates += [part for each in bodies_of(view, [thread]) for part in each.additions]
    if most_entries and (entry.kind == "thread" or (thread and entry.is_record)):
        inside = Where(archived=entry.archived and None, parent=(thread or entry).id, records=True)
        days = [
            each
            for each in view.find(inside, "created desc")
            if each.id != entry.id
            and (not thread or each.created > entry.created or each.modified_at >= entry.created_at)
        ]
        days.sort(key=lambda each: max(each.created, each.updated), reverse=True)
        candidates += [part for each in bodies_of(view, days[:most_entries]) for part in each.parts]
    earliest = (
        [min(shown, key=lambda part: part.first), min(shown, key=lambda part: part.day or "9")]
        if shown
        else []
    )
    parts = [part for part in candidates if not shown or any(map(part.follows, earliest))]
    return Later(newest_first(parts), days[most_entries:])


def newest_first(parts: Iterable[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: part.recency, reverse=True)


def dated(part: Part, passage: Passage, label: str | None = None) -> Passage:
    """The passage with its date before its section, unless the section's name says it."""
    if label is None and is_marked(passage.section):
        return passage
    edited = part.body.edited_on.get(edits.digest(passage), "") if part.body.edited_on else ""
    if part.day and edited > part.day:
        passage = passage._replace(section=", ".join(filter(None, (f"edited {edited}", passage.section))))
    if label is None and part.day and not part.is_original and part.day in passage.section:
        return passage
    is_first = part.is_original and not part.body.entry.is_record
    words = label or ("First written" if is_first else "Added")
    when = f"{words} {part.day}" if part.day else words if label or is_first else "Added later"
    return passage._replace(section=", ".join(filter(None, (when, passage.section))))


def read_call(*note_ids: str, more: str = "") -> str:
    listed = ", ".join(f'"{each}"' for each in note_ids)
    return f"read(ids=[{listed}]{more and f', {more}'})"
