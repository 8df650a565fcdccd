"""Conversations as results of `recall`, within a budget of characters.

For a summary or an order of events, they come oldest first.
"""

from collections.abc import Sequence

from brain.policy.conversations.hits import KIND
from brain.policy.read.results import Facts, Result, Shown
from brain.search.conversations.passages import BRIEF, LONG, SHORT, USUAL, Said
from brain.search.excerpts import json_size
from brain.search.query import Breadth
from brain.store import View
from brain.store.conversations.reader import StoredMessage
from brain.store.where import Order

_FULLER = 3  # of the best messages, which are shown at more length than the rest
_LEAST_TEXT = 30


def choose(
    view: View,
    found: Sequence[Said],
    places: int,
    budget: int,
    *,
    order: Order | None,
    verbose: bool,
    breadth: Breadth | None = None,
) -> Shown:
    """Many short passages first, since `read` gives the rest of any. The room that is left makes them longer."""
    results: dict[int, Result] = {}
    chosen: list[tuple[Said, str]] = []
    left_out: list[Said] = []
    for said in found:
        key = said.conversation.key
        if (key not in results and len(results) >= places) or (chosen and budget < SHORT // 2):
            left_out.append(said)
            continue
        result = results.get(key) or _result(view, said, order, verbose)
        overhead = 0 if key in results else json_size(result) + 1
        sizes = (BRIEF,) if breadth else (USUAL, SHORT) if len(chosen) < _FULLER else (SHORT,)
        texts = (_line(view, said, result, size) for size in sizes)
        text = next((each for each in texts if overhead + json_size(each) < budget), None)
        if text is None and not chosen and budget - overhead > _LEAST_TEXT:
            text = _cut(_line(view, said, result, budget - overhead - _LEAST_TEXT), budget - overhead - 1)
        if text is None:
            left_out.append(said)
            places = len(results) if overhead else places  # no gaps in their order
            continue
        results[key] = result
        chosen.append((said, text))
        budget -= overhead + json_size(text) + 1
    for size in (USUAL, LONG) if not any(said.conversation.key in results for said in left_out) else ():
        for at, (said, text) in enumerate(chosen):
            longer = _line(view, said, results[said.conversation.key], size)
            if 0 < (extra := json_size(longer) - json_size(text)) <= budget:
                chosen[at] = said, longer
                budget -= extra
    for said, text in sorted(chosen, key=lambda each: each[0].chunk.message):  # in the order said
        results[said.conversation.key]["passages"].append(text)
    shown = list(results.values())
    if breadth in ("order", "summary"):
        shown.sort(key=lambda result: result["date"])
    return Shown(shown, not any(said.conversation.key in results for said in left_out))


def _result(view: View, said: Said, order: Order | None, verbose: bool) -> Result:
    conversation, chunk = said.conversation, said.chunk
    moments = {"updated": conversation.last_at, "created": conversation.first_at}
    message = StoredMessage(chunk.message, chunk.conversation, chunk.speaker, chunk.at, "")
    result: Facts = {
        "id": conversation.id,
        "title": conversation.title,
        "kind": KIND,
        "date": view.clock.day(moments.get((order or "").partition(" ")[0], chunk.at)),
        "offset": view.conversations.offset_of(message),
    }
    if conversation.project:
        result["project"] = conversation.project
    if "fuzzy" in said.matched_by:
        result["fuzzy"] = True
    if verbose:
        result |= {"source": conversation.source, "score": round(said.score, 2)}
        if said.matched_by:
            result["matchedBy"] = sorted(said.matched_by)
    return {**result, "passages": []}


def _line(view: View, said: Said, result: Result, size: int) -> str:
    day = view.clock.day(said.chunk.at)
    when = "" if day == result["date"] else f", {day}"
    return f"{said.chunk.speaker.capitalize()}{when}: {said.passage(size)}"


def _cut(text: str, room: int) -> str:
    while json_size(text) > room:
        text = text[:-2] + "…"
    return text
