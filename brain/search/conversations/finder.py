"""From a query to what was said: `find(view, parse(text, today))` gives messages, best first."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from brain.clock import Clock, add_days
from brain.search.conversations import english
from brain.search.conversations.nearness import Nearness
from brain.search.conversations.passages import Said
from brain.search.conversations.shortlist import Shortlist
from brain.search.conversations.tokens import tokens_of
from brain.search.conversations.weights import WEIGHTS
from brain.search.query import Query
from brain.search.text import dates
from brain.store import View
from brain.store.conversations.reader import Among
from brain.store.conversations.search import ANY, Chunk, Scope
from brain.store.conversations.word_index import SPEAKERS
from brain.store.where import Order
from brain.transcript import Speaker

_PLACED = 8  # times as many chunks are placed as are read
_PLACED_FOR_DAYS = 50  # times as many again are looked through for the days asked about
_JUDGED = 8  # of the best messages, one of which must answer
_FOLLOWED = 2  # of the best messages, which bring their answer and their retraction
_TITLED = 5
_FEW_TERMS = 4


def find(
    view: View,
    query: Query,
    scope: Scope = ANY,
    *,
    count: int = 20,
    least: float = 0.0,
    most: int | None = None,
    near: Nearness | None = None,
) -> list[Said]:
    """About `count` messages, or none if none answers.

    Those that cover less than `least` of the query are passed over, which is much quicker. With `most`, so are all
    but that many of each speaker's latest.
    """
    if not (view.said.size and query.terms):
        return []
    names = (term for term in query.terms if term.named and term.is_essential and not term.is_phrase)
    if least < WEIGHTS.without_name and any(not any(map(view.said.holds, term.forms)) for term in names):
        least = WEIGHTS.without_name
    return Finder(view, query, scope, least, most).best(count, near)


def load(view: View, chunks: Sequence[Chunk]) -> list[Said]:
    keys = {chunk.conversation for chunk in chunks}
    conversations = {each.key: each for each in view.conversations.find(Among(keys=keys))} if keys else {}
    return [Said(conversations[chunk.conversation], chunk, *view.said.text(chunk)) for chunk in chunks]


def on_days(scope: Scope, clock: Clock, first: str | None, last: str | None) -> Scope:
    since = [each for each in (scope.since, first and clock.start_of(first)) if isinstance(each, int)]
    before = [
        each for each in (scope.before, last and clock.start_of(add_days(last, 1))) if isinstance(each, int)
    ]
    return replace(scope, since=max(since, default=None), before=min(before, default=None))


class Finder:
    def __init__(
        self, view: View, query: Query, scope: Scope, least: float = 0.0, most: int | None = None
    ) -> None:
        self._view = view
        self._search = view.said
        self._query = query
        self._scope = scope
        self._least = least
        self._lists = {each: Shortlist(view.said, query, each, scope, least, most) for each in SPEAKERS}
        self._needles = [[(f" {form} ", share) for form, share in term.forms.items()] for term in query.terms]
        self._essential = [term.forms for term in query.terms if term.is_essential]
        self._closeness = cache(lambda day: dates.closeness(query.days, dates.Span(day, day)))
        self._asks_of_assistant = english.ASKS_OF_ASSISTANT.search(query.text) is not None

    def best(self, count: int, near: Nearness | None = None) -> list[Said]:
        users, replies = self._placed("user", 2 * count), self._placed("assistant", count)
        titled = (
            self._search.openings(self._scope, "updated desc", _TITLED, self._essential)
            if self._essential
            else []
        )
        alike = near.closest(count, self._least) if near else []
        found = self._read([*users[: 2 * count], *replies[:count], *titled, *alike])
        found = self._in_context(near.weighed(found) if near else found)
        enough = self._enough()
        if not any(_covers(said, enough) or "meaning" in said.matched_by for said in found[:_JUDGED]):
            return []
        found = [said for said in found if said.score >= WEIGHTS.weakest * found[0].score]
        if not self._query.is_exact:
            found = self._with_answers(found)
        return self._with_later(found, users)

    def in_order(self, order: Order, conversations: int) -> list[Said]:
        """Sorting needs a plain yes or no, so it takes those that hold every word."""
        ids = [
            each
            for speaker in SPEAKERS
            for each in self._search.holding(speaker, self._essential, self._scope)
        ]
        return self._in_context(self._read(self._search.in_order(ids, self._scope, order, conversations)))

    def by_title(self, order: Order, conversations: int) -> list[Said]:
        """Those whose titles hold every word, or else any."""
        quoted = [term.forms for term in self._query.terms if term.quoted]
        any_word = [*quoted, [form for forms in self._essential for form in forms]]
        chunks = self._search.openings(self._scope, order, conversations, self._essential)
        found = self._read(
            chunks or self._search.openings(self._scope, order, _PLACED * conversations, any_word)
        )
        return sorted(found, key=lambda said: -said.in_title)

    def _enough(self) -> float:
        """The coverage that shows a message to be no chance match."""
        size, users = self._search.size, self._lists["user"]
        enough = WEIGHTS.covered_if_long if len(self._essential) > _FEW_TERMS else WEIGHTS.covered
        enough *= 1 + WEIGHTS.for_each_tenfold * math.log10(max(size / WEIGHTS.long_history, 1))
        if self._query.is_question:
            counts = zip(users.shares, users.counts, self._lists["assistant"].counts, strict=True)
            unknown = sum(share for share, own, other in counts if not (own or other))
            enough += WEIGHTS.never_said * unknown * min(size / WEIGHTS.some_history, 1)
        return max(self._least, enough) - 1e-9

    def _placed(self, speaker: Speaker, count: int) -> list[Chunk]:
        """The best first, as far as that can be told without their text."""
        shortlist, count = self._lists[speaker], _PLACED * count
        ids = shortlist.best_first()
        placed = self._first(ids, count, self._scope)
        if (days := self._query.days) and len(ids) > count:
            then = on_days(self._scope, self._view.clock, min(days).first, max(last for _, last in days))
            placed += self._first(ids[: _PLACED_FOR_DAYS * count], count, then)
        return sorted(
            dict.fromkeys(placed),
            key=lambda chunk: -shortlist.scores[chunk.id] * _saturated(1, chunk.size) * self._timely(chunk),
        )

    def _first(self, ids: list[int], count: int, scope: Scope) -> list[Chunk]:
        placed: list[Chunk] = []
        for start in range(0, len(ids), count):
            placed += self._search.chunks(ids[start : start + count], scope)
            if len(placed) >= count:
                break
        return placed

    def _timely(self, chunk: Chunk) -> float:
        return 1 + WEIGHTS.days * self._closeness(self._view.clock.day(chunk.at)) if self._query.days else 1.0

    def _counts(self, text: str) -> list[float]:
        tokens = f" {tokens_of(text)} "
        return [sum([share * tokens.count(needle) for needle, share in forms]) for forms in self._needles]

    def _worths(self, speaker: Speaker, text: str) -> list[float]:
        return [
            share * bool(n) for share, n in zip(self._lists[speaker].shares, self._counts(text), strict=True)
        ]

    def _read(self, chunks: Sequence[Chunk]) -> list[Said]:
        found = load(self._view, list(dict.fromkeys(chunks)))
        titles = {title: self._counts(title) for title in {said.conversation.title for said in found}}
        for said in found:
            chunk, own, titled = said.chunk, self._counts(said.text), titles[said.conversation.title]
            shares = self._lists[chunk.speaker].shares
            for term, share, count, title in zip(self._query.terms, shares, own, titled, strict=True):
                if count or title:
                    said.score += share * _saturated(count + WEIGHTS.in_title * min(title, 1), chunk.size)
                    said.coverage += share
                    said.in_title += share * bool(title)
                    reasons = {"body": count, "title": title, "fuzzy": term.corrected}
                    said.matched_by |= {name for name, holds in reasons.items() if holds}
            said.score *= (timely := self._timely(chunk))
            said.matched_by |= {"date"} if timely > 1 + WEIGHTS.days / 2 else set()
            said.worths = partial(self._worths, chunk.speaker)
        return found

    def _in_context(self, chunks: list[Said]) -> list[Said]:
        """Each message once, scored by who said it and by the other half of its exchange."""
        found = {said.chunk.message: said for said in sorted(chunks, key=lambda said: said.score)}
        own = {said.chunk.message: said.score for said in found.values()}
        before: dict[int, float] = {}
        replies = self._lists["assistant"].scores
        for said in found.values():
            if said.chunk.speaker == "user":
                after = self._search.following(said.chunk, 1, self._scope)
                lent = WEIGHTS.message_for_reply * own[said.chunk.message]
                if self._asks_of_assistant:  # its reply is not embedded, and is about the same
                    lent += WEIGHTS.meaning_for_reply * said.likeness
                before |= {chunk.message: lent for chunk in after}
                said.score += WEIGHTS.reply_for_user * max(
                    (replies.get(each.id, 0) for each in after), default=0
                )
                said.score *= WEIGHTS.standing if english.STANDING.search(said.text) else 1.0
        share = 1.0 if self._asks_of_assistant else WEIGHTS.assistant
        for key, said in found.items():
            if said.chunk.speaker == "assistant":
                said.score = share * said.score + before.get(key, 0.0)
        return sorted(found.values(), key=lambda said: (-said.score, -said.chunk.at))

    def _with_answers(self, found: list[Said]) -> list[Said]:
        """An answer need not repeat the words of its question."""
        by_message = {said.chunk.message: said for said in found}
        for said in found[:_FOLLOWED]:
            if "?" in said.text or "？" in said.text:
                after = self._search.following(said.chunk, 1, self._scope)[:1]
                for answer in self._read([chunk for chunk in after if chunk.speaker != said.chunk.speaker]):
                    answer = by_message.setdefault(answer.chunk.message, answer)
                    answer.score = max(answer.score, WEIGHTS.answer * said.score)
                    answer.matched_by |= {"answer"}
        return sorted(by_message.values(), key=lambda said: -said.score)

    def _with_later(self, found: list[Said], users: list[Chunk]) -> list[Said]:
        """The user's last word on the subject comes second, as does whatever takes back one of the best."""
        best, scores = found[0], self._lists["user"].scores
        later: list[Said] = []
        for said in found[:_FOLLOWED]:
            after = self._search.following(said.chunk, 2, self._scope)
            following = self._read(
                [chunk for chunk in after if chunk.speaker == "user" and not chunk.start][:1]
            )
            later += [each for each in following if english.RETRACTION.match(each.text)]
        alike = [chunk for chunk in users if scores[chunk.id] >= WEIGHTS.same_subject * best.coverage]
        alike = [chunk for chunk in alike if _moment(chunk) > _moment(best.chunk)]
        later += self._read(sorted(alike, key=_moment)[-1:])
        for said in later:
            said.is_later = True
            said.score = best.score
            said.matched_by |= {"later"}
        merged: dict[int, Said] = {}
        for said in (best, *later, *found[1:]):
            merged.setdefault(said.chunk.message, said)
        return list(merged.values())


def _covers(said: Said, least: float) -> bool:
    least = (
        max(least, min(least * WEIGHTS.by_assistant, 0.99)) if said.chunk.speaker == "assistant" else least
    )
    return said.coverage >= least and said.close_coverage >= least


def _moment(chunk: Chunk) -> tuple[int, int]:
    return chunk.at, chunk.message


def _saturated(count: float, size: int) -> float:
    """1 for one occurrence in a chunk of the usual size."""
    damping = 1 - WEIGHTS.damping + WEIGHTS.damping * size / WEIGHTS.usual_size
    return count * (WEIGHTS.saturation + 1) / (count + WEIGHTS.saturation * damping)
