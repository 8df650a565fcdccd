"""From a query to what was said: `find(view, parse(text, today))` gives passages of messages, best first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate

from brain.clock import add_days
from brain.search.conversations import passages
from brain.search.conversations.shortlist import Shortlist
from brain.search.conversations.tokens import tokens_of
from brain.search.conversations.weights import WEIGHTS
from brain.search.query import Query
from brain.search.text import dates
from brain.store import View
from brain.store.conversations.reader import Among, Conversation
from brain.store.conversations.search import ANY, Chunk, Scope
from brain.store.conversations.word_index import SPEAKERS
from brain.transcript import Speaker

PASSAGE_SIZE = 220  # characters
_PLACED = 8  # times as many chunks are placed as are read
_FOLLOWED = 2  # of the best messages, which bring the user's next if it takes them back
_RETRACTION = re.compile(
    r"\W*(?:(?:oh|ah|hm+|ok|okay)\W+)?(?:actually|correction|sorry|wait|oops|no[,.!]|nope|never ?mind|scratch that"
    r"|forget that|i meant|on second thought|make (?:that|it)|change of plan)",
    re.I,
)


@dataclass
class Said:
    """The part of one message that best matches."""

    conversation: Conversation
    chunk: Chunk  # which has the message's key, speaker and time
    text: str  # of the chunk
    goes_on: bool  # whether the message does, after the chunk
    start: int = 0  # of the passage, in the text
    end: int = 0
    score: float = 0.0
    coverage: float = 0.0  # the share of the query that the passage holds, the rare words counting more
    matched_by: frozenset[str] = frozenset()

    @property
    def passage(self) -> str:
        """With an ellipsis wherever the message has more."""
        before = "…" if self.chunk.start or self.text[: self.start].strip() else ""
        after = "…" if self.goes_on or self.text[self.end :].strip() else ""
        return before + self.text[self.start : self.end].strip() + after


def find(
    view: View,
    query: Query,
    scope: Scope = ANY,
    *,
    count: int = 20,
    least: float = 0.0,
    most: int | None = None,
    speakers: Sequence[Speaker] = SPEAKERS,
) -> list[Said]:
    """About `count` messages. Those that cover less than `least` of the query are passed over, which is much
    quicker, and with `most` so are all but that many of each speaker's latest."""
    search = view.said
    if not (search.size and query.terms):
        return []
    lists = {each: Shortlist(search, query, each, scope, least, most) for each in speakers}
    ranker = _Ranker(view, query, scope, lists)
    found = ranker.ranked(count)
    return ranker.with_later(found) if found else []


class _Ranker:
    def __init__(self, view: View, query: Query, scope: Scope, lists: dict[Speaker, Shortlist]) -> None:
        self._view = view
        self._search = view.said
        self._query = query
        self._scope = scope
        self._lists = lists
        self._needles = [[(f" {form} ", share) for form, share in term.forms.items()] for term in query.terms]
        self._conversations: dict[int, Conversation] = {}
        self._placed: list[Chunk] = []
        self._closeness = cache(lambda day: dates.closeness(query.days, dates.Span(day, day)))

    def ranked(self, count: int) -> list[Said]:
        chosen: list[Chunk] = []
        for speaker, shortlist in self._lists.items():
            wanted = 2 * count if speaker == "user" else count
            placed = self._place(shortlist.best_first(), _PLACED * wanted)
            self._placed += placed
            chosen += sorted(placed, key=lambda chunk: -self._rough(chunk))[:wanted]
        best: dict[int, Said] = {}
        for said in sorted(self._read(chosen), key=lambda said: -said.score):
            best.setdefault(said.chunk.message, said)
        found = list(best.values())
        if not found:
            return []
        self._add_context(best)
        found.sort(key=lambda said: (-said.score, -said.chunk.at))
        return found

    def with_later(self, found: list[Said]) -> list[Said]:
        return found

    def _place(self, ids: list[int], count: int) -> list[Chunk]:
        placed = self._first(ids, count, self._scope)
        if self._query.days and len(ids) > count:
            clock = self._view.clock
            since = clock.start_of(min(first for first, _ in self._query.days))
            before = clock.start_of(add_days(max(last for _, last in self._query.days), 1))
            then = replace(
                self._scope,
                since=max(since, self._scope.since or since),
                before=min(before, self._scope.before or before),
            )
            placed += self._first(ids[: 50 * count], count, then)
        return list(dict.fromkeys(placed))

    def _first(self, ids: list[int], count: int, scope: Scope) -> list[Chunk]:
        placed: list[Chunk] = []
        for start in range(0, len(ids), count):
            placed += self._search.chunks(ids[start : start + count], scope)
            if len(placed) >= count:
                break
        return placed

    def _rough(self, chunk: Chunk) -> float:
        held = self._lists[chunk.speaker].scores.get(chunk.id, 0.0)
        return held * _saturated(1, chunk.size) * (1 + WEIGHTS.days * self._near(chunk))

    def _near(self, chunk: Chunk) -> float:
        return self._closeness(self._view.clock.day(chunk.at)) if self._query.days else 0.0

    def _read(self, chunks: Sequence[Chunk]) -> list[Said]:
        if new := {chunk.conversation for chunk in chunks} - self._conversations.keys():
            self._conversations |= {each.key: each for each in self._view.conversations.find(Among(keys=new))}
        return [
            self._scored(Said(self._conversations[chunk.conversation], chunk, *self._search.text(chunk)))
            for chunk in chunks
        ]

    def _counts(self, text: str) -> list[float]:
        tokens = f" {tokens_of(text)} "
        return [sum(share * tokens.count(needle) for needle, share in forms) for forms in self._needles]

    def _scored(self, said: Said) -> Said:
        shortlist = self._lists[said.chunk.speaker]
        parts = list(passages.sentences(said.text))
        counts = [self._counts(said.text[start:end]) for start, end in parts]
        running = [[0.0, *accumulate(column)] for column in zip(*counts, strict=True)]
        held = [(worth, sums) for worth, sums in zip(shortlist.worths, running, strict=False) if sums[-1]]
        within, first, end = passages.best_run(
            parts,
            PASSAGE_SIZE,
            lambda first, end: sum(worth * min(sums[end] - sums[first], 1) for worth, sums in held),
        )
        titled = self._counts(said.conversation.title)
        whole = sum(
            worth * _saturated(sums[-1] + WEIGHTS.in_title * min(title, 1), said.chunk.size)
            for worth, sums, title in zip(shortlist.worths, running, titled, strict=False)
        )
        near = self._near(said.chunk)
        if parts:
            said.start, said.end = parts[first][0], parts[end - 1][1]
        said.coverage = within / shortlist.total
        said.score = (whole + WEIGHTS.passage * within) / shortlist.total * (1 + WEIGHTS.days * near)
        said.score *= 1.0 if said.chunk.speaker == "user" else WEIGHTS.assistant
        return said

    def _add_context(self, found: dict[int, Said]) -> None:
        own = {key: said.score for key, said in found.items()}
        replies = self._lists.get("assistant")
        for key, said in found.items():
            if said.chunk.speaker == "user" and replies:
                after = self._search.following(said.chunk, 1, self._scope)
                best = max((replies.scores.get(chunk.id, 0.0) for chunk in after), default=0.0)
                said.score += WEIGHTS.reply_for_user * best / replies.total
            else:
                said.score += WEIGHTS.question_for_reply * own.get(key - 1, 0.0)


def _saturated(count: float, size: int) -> float:
    """1 for one occurrence in a chunk of the usual size."""
    damping = 1 - WEIGHTS.damping + WEIGHTS.damping * size / WEIGHTS.usual_size
    return count * (WEIGHTS.saturation + 1) / (count + WEIGHTS.saturation * damping)
