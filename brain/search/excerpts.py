"""Choosing which passages to show, within a budget of characters."""

import json
from collections.abc import Iterable, Sequence

from brain.search.results import Hit, Match

_ASSURED = 5  # notes that get their best passage before any note gets a second
_WEAKEST = 6.0  # points below its note's best passage
_CUT = "… [cut: raise maxChars]"


def json_size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def choose(
    matches: Sequence[Match], overheads: Sequence[int], budget: int, *, evenly: bool
) -> list[list[str]]:
    """The passages of the first notes that fit. An overhead is what a note's result costs when empty."""
    offers = [
        (0 if nth == 0 and (evenly or index < _ASSURED) else 1, -hit.score, index, hit)
        for index, match in enumerate(matches)
        for nth, hit in enumerate(match.hits[:200])
        if hit.score >= match.hits[0].score - _WEAKEST
    ]
    offers.sort(key=lambda offer: (offer[0], offer[0] and offer[1], offer[2]))
    chosen: list[list[Hit]] = []
    for _, _, index, hit in offers:
        opens = index == len(chosen) and hit is matches[index].hits[0]
        if not opens and index >= len(chosen):
            continue  # notes are shown without gaps in their order
        cost = overheads[index] + _cost(hit, ()) if opens else _cost(hit, chosen[index])
        if cost <= budget:
            budget -= cost
            if opens:
                chosen.append([])
            chosen[index].append(hit)
        elif not chosen:
            return [[_shortened(_render([hit])[0], budget - overheads[0])]] if _render([hit]) else [[]]
    return [_render(hits) for hits in chosen]


def _joins(first: Hit, second: Hit) -> bool:
    """Neighbours are shown as one passage, and so are the rows of a table, under one header."""
    one, other = first.passage, second.passage
    if (first.chunk, one.section, one.lead) != (second.chunk, other.section, other.lead):
        return False
    return bool(one.lead) or abs(first.position - second.position) == 1


def _opening(hit: Hit) -> str:
    section, _, lead = hit.passage
    return (f"[{section}] " if section else "") + (f"{lead}\n" if lead else "")


def _cost(hit: Hit, shown: Iterable[Hit]) -> int:
    if any(_joins(hit, other) for other in shown):
        return json_size(hit.passage.text)
    return json_size(_opening(hit) + hit.passage.text) + 1


def _render(hits: list[Hit]) -> list[str]:
    groups: list[list[Hit]] = []
    leads = {(hit.passage.section, hit.passage.lead) for hit in hits if hit.passage.lead}
    for hit in sorted(hits, key=lambda hit: (hit.chunk, hit.position)):
        if hit.passage[:2] in leads:
            continue  # it is shown above its list
        if groups and _joins(groups[-1][-1], hit):
            groups[-1].append(hit)
        else:
            groups.append([hit])
    groups.sort(key=lambda group: -max(hit.score for hit in group))
    texts = (_opening(group[0]) + "\n".join(hit.passage.text for hit in group) for group in groups)
    return [text.rstrip() for text in texts if text]


def _shortened(text: str, room: int) -> str:
    text = text[: max(room, 0)]
    while text and json_size(text + _CUT) > room:
        text = text[:-1]
    return text.rstrip() + _CUT
