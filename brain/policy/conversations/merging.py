"""How notes and conversations share the places and the characters of one reply."""

from collections.abc import Callable
from itertools import takewhile
from typing import TYPE_CHECKING

from brain.policy.conversations import excerpts
from brain.policy.conversations.hits import Hits
from brain.policy.read.results import Shown
from brain.search.results import Match
from brain.store import View

if TYPE_CHECKING:
    from brain.policy.recall import Search

Fit = Callable[[int, int], Shown]  # given places and characters

_LESSER_SHARE = (
    4  # those that come second get one part in so many of the characters, and whatever the first leave
)
_LEAST_ROOM = 400  # characters, for those that come first
_LEAST_LIMIT = 3  # from which a later message has a place, however many notes answer


def merge(view: View, search: "Search", notes: list[Match], hits: Hits, of_notes: Fit, budget: int) -> Shown:
    if search.order:
        return _in_order(view, search, notes, hits, of_notes, budget)

    def of_said(places: int, budget: int) -> Shown:
        return excerpts.choose(
            view, hits.said, places, budget, order=None, verbose=search.verbose, breadth=hits.breadth
        )

    limit = search.limit
    if hits.ahead:
        # A note may be older than the user's last word on its subject.
        is_later = any(
            said.chunk.speaker == "user" and view.clock.day(said.chunk.at) >= notes[0].entry.updated
            for said in hits.said
        )
        places = max(limit - hits.ahead, int(is_later and limit >= _LEAST_LIMIT))
        noted, said = _shared(of_notes, of_said, limit, places, budget, budget // _LESSER_SHARE)
    else:
        said, noted = _shared(of_said, of_notes, limit, limit // 2, budget, budget // _LESSER_SHARE)
    results = [*noted.results[: hits.ahead], *said.results, *noted.results[hits.ahead :]]
    return Shown(results, noted.is_whole and said.is_whole)


def _shared(first: Fit, second: Fit, limit: int, places: int, budget: int, share: int) -> tuple[Shown, Shown]:
    """`places` and `share` are kept for the second."""

    def within(places: int, room: int) -> Shown:
        shown = second(places, room)
        return shown if shown.size <= room else Shown([], True)

    share = min(share, budget - _LEAST_ROOM)
    lesser = within(places, share)
    greater = first(limit - len(lesser.results), budget - lesser.size)
    if budget - greater.size > share or limit - len(greater.results) > places:
        lesser = within(limit - len(greater.results), budget - greater.size)
    return greater, lesser


def _in_order(
    view: View, search: "Search", notes: list[Match], hits: Hits, of_notes: Fit, budget: int
) -> Shown:
    assert search.order
    field, _, descending = search.order.partition(" ")
    keys = {
        each.entry.id: (each.entry.title.casefold() if field == "title" else getattr(each.entry, field), 0)
        for each in notes
    }
    for said in hits.said:
        chat = said.conversation
        moment = chat.first_at if field == "created" else chat.last_at
        keys[chat.id] = (chat.title.casefold(), 0) if field == "title" else (view.clock.day(moment), moment)
    ids = sorted(keys, key=keys.__getitem__, reverse=bool(descending))[: search.limit]
    wanted = set(ids)
    chosen = [said for said in hits.said if said.conversation.id in wanted]
    # Each conversation's best message comes before any one's second.
    firsts = {said.conversation.id: said for said in reversed(chosen)}
    ordered = [firsts[each] for each in ids if each in firsts]
    ordered += [said for said in chosen if said is not firsts[said.conversation.id]]

    def of_said(places: int, budget: int) -> Shown:
        return excerpts.choose(view, ordered, places, budget, order=search.order, verbose=search.verbose)

    first: Fit = of_notes
    second: Fit = of_said
    places = len(firsts)
    if ids[0] in firsts:
        first, second, places = of_said, of_notes, len(ids) - places
    both = _shared(first, second, len(ids), places, budget, budget * places // len(ids))
    results = {each["id"]: each for shown in both for each in shown.results}
    without_gaps = [results[each] for each in takewhile(results.__contains__, ids)]
    return Shown(without_gaps, all(shown.is_whole for shown in both))
