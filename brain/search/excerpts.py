"""Choosing which passages to show, within a budget of characters."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from brain.search.results import Hit, Match

_ASSURED = 5  # notes that get their best passage before any note gets a second
_WEAKEST = 9.0  # points below its note's best passage
_SHORTEST = 260  # characters of a passage that is cut to make room for others
_CUT = "… [cut: raise maxChars]"
# A passage that takes back its own words would mislead if it were cut.
TAKES_BACK = re.compile(
    r"\b(?:(?:correction|update|edit|korrektur|nachtrag|mise à jour|corrección|actualización|поправка)\W{0,3}[:(]"
    r"|actually|no longer|any ?more|nicht mehr|ya no|больше не)(?!(?<=\w)\w)",
    re.I,
)


def json_size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


class Excerpts(NamedTuple):
    passages: list[list[str]]  # of the first notes
    is_whole: bool  # whether those notes have no other passage worth showing
    hits: list[list[Hit]]  # that the passages show, each note's best first


def choose(
    matches: Sequence[Match],
    overheads: Sequence[int],
    budget: int,
    sought: Sequence[str],
    *,
    evenly: bool,
    briefly: bool = False,
) -> Excerpts:
    """What fits. An overhead is what a note's result costs when empty. A cut keeps the first `sought` word."""
    whole = {(hit.chunk, hit.position): hit for match in matches for hit in match.hits[:1]}
    if briefly and matches:
        matches = _levelled(matches, (budget - sum(overheads)) // len(matches), sought)
    # After the assured ones, passages go by their odds for each character.
    offers = [
        (
            0 if nth == 0 and (evenly or index < _ASSURED) else 1,
            math.log(cost(hit, False) + overheads[index] * (nth == 0)) - hit.score,
            index,
            hit,
        )
        for index, match in enumerate(matches)
        for nth, hit in enumerate(match.hits)
        if hit.score >= match.hits[0].score - _WEAKEST
    ]
    offers.sort(key=lambda offer: (offer[0], offer[0] and offer[1], offer[2]))
    chosen: list[list[Hit]] = []
    joined: set[object] = set()
    for _, _, index, hit in offers:
        opens = index == len(chosen) and hit is matches[index].hits[0]
        if (not opens and index >= len(chosen)) or (chosen and len(hit.passage.text) > budget):
            continue  # notes are shown without gaps in their order
        price = cost(hit, not joined.isdisjoint(joints(hit))) + overheads[index] * opens
        if price <= budget:
            budget -= price
            if opens:
                chosen.append([])
            chosen[index].append(hit)
            joined.update(joints(hit))
        elif not chosen:
            # Its opening may say that it no longer holds, so that stays if any text fits beside it.
            room = budget - overheads[0]
            shorter = cut(hit, room - 1, sought, 2 * len(_CUT))
            texts = render([shorter]) if shorter else [_shortened(text, room, ()) for text in render([hit])]
            return Excerpts([texts], True, [[whole[hit.chunk, hit.position]]])
    is_whole = sum(map(len, chosen)) == sum(offer[2] < len(chosen) for offer in offers)
    uncut = [[whole.get((hit.chunk, hit.position), hit) for hit in hits] for hits in chosen]
    return Excerpts([render(hits) for hits in chosen], is_whole, uncut)


def _levelled(matches: Sequence[Match], share: int, sought: Sequence[str]) -> Sequence[Match]:
    """If their best passages do not all fit, the long ones are cut, so that none takes the room of several notes."""
    if sum(cost(match.hits[0], False) - share for match in matches) <= 0:
        return matches
    room = max(share, _SHORTEST)
    bests = (match.hits[0] for match in matches)
    cuts = (
        hit
        if cost(hit, False) <= room or TAKES_BACK.search(hit.passage.text)
        else cut(hit, room - 1, sought, room // 2) or hit
        for hit in bests
    )
    return [replace(match, hits=[hit, *match.hits[1:]]) for match, hit in zip(matches, cuts, strict=True)]


def joints(hit: Hit) -> set[object]:
    """Passages that share one are shown as one: neighbours, and the rows of a table under their header."""
    section, _, lead = hit.passage
    return {(hit.chunk, section, each) for each in ([lead] if lead else [hit.position, hit.position + 1])}


def _opening(hit: Hit) -> str:
    section, _, lead = hit.passage
    return (f"[{section}] " if section else "") + (f"{lead}\n" if lead else "")


def cost(hit: Hit, joins: bool) -> int:
    if joins:
        return json_size(hit.passage.text)
    return json_size(_opening(hit) + hit.passage.text) + 1


def render(hits: list[Hit]) -> list[str]:
    groups: list[list[Hit]] = []
    leads = {(hit.passage.section, hit.passage.lead) for hit in hits if hit.passage.lead}
    for hit in sorted(hits, key=lambda hit: (hit.chunk, hit.position)):
        if hit.passage[:2] in leads:
            continue  # it is shown above its list
        if groups and joints(groups[-1][-1]) & joints(hit):
            groups[-1].append(hit)
        else:
            groups.append([hit])
    groups.sort(key=lambda group: -max(hit.score for hit in group))
    texts = (_opening(group[0]) + "\n".join(hit.passage.text for hit in group) for group in groups)
    return [text.rstrip() for text in texts if text]


def cut(hit: Hit, room: int, sought: Sequence[str], least: int) -> Hit | None:
    """Shortened to cost no more than `room`, unless that leaves fewer than `least` characters for its text."""
    if (room := room - json_size(_opening(hit)) + 1) < least:
        return None
    return hit._replace(passage=hit.passage._replace(text=_shortened(hit.passage.text, room, sought)))


def _shortened(text: str, room: int, sought: Sequence[str]) -> str:
    lowered = text.lower()
    at = next((lowered.find(word) for word in sought if word in lowered), 0)
    if at > (half := (room - len(_CUT)) // 2) > 0:
        text = "…" + text[text.find(" ", at - half, at) + 1 or at - half :]
    text = text[: max(room, 0)]
    while text and json_size(text + _CUT) > room:
        text = text[:-1]
    return text.rstrip() + _CUT
