"""Notes on a circle with their relations as chords. Labels point outward, so they never overlap."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from brain.policy.core import relations
from brain.store import Edge

_RADIUS, _LABEL_ROOM, _NUMBER_ROOM = 215, 185, 42
_LONGEST_LABEL = 24
_HUES, _DASHES = 10, 5  # as many as graph.css has
_FEW = 18  # up to here, level labels have room
_MOST_CHORDS = 200
_FAN = 46  # between the bends of chords that join the same two notes
_ARROW_SETBACK = 34


class Spoke(NamedTuple):
    id: str
    title: str
    href: str
    weight: int
    group: str  # its name in the legend


def drawn(spokes: Sequence[Spoke], edges: Sequence[Edge], hub: Spoke | None) -> dict[str, Any]:
    """Coordinates for the template. The centre is at 0, 0, and a point is a complex number."""
    groups = list(dict.fromkeys(each.group for each in spokes))
    heaviest, few = max((each.weight for each in spokes), default=1), len(spokes) <= _FEW
    places = {hub.id: 0j} if hub else {}
    nodes = []
    for position, spoke in enumerate(sorted(spokes, key=lambda each: groups.index(each.group))):
        angle = 2 * math.pi * (position + 0.5) / len(spokes) - math.pi / 2
        at = places[spoke.id] = _RADIUS * complex(math.cos(angle), math.sin(angle))
        label = spoke.title if len(spoke.title) <= _LONGEST_LABEL else spoke.title[: _LONGEST_LABEL - 1] + "…"
        nodes.append(
            {
                "spoke": spoke,
                "at": _written(at),
                "side": -1 if at.real < 0 else 1,
                "turn": 0 if few else _upright(at),
                "label": label,
                "number": position + 1,
                "number_at": _written(at / _RADIUS * 26),
                "size": round(4 + 7 * math.sqrt(spoke.weight / heaviest), 1),
                "group": groups.index(spoke.group),
            }
        )
    between = Counter(e for e in edges if e.source in places and e.target in places and e.source != e.target)
    # The hub's own are never left out.
    ranked = sorted(between, key=lambda e: (places[e.source] * places[e.target] != 0, -between[e]))
    names = [name for name, _ in Counter(e.name for e in ranked[:_MOST_CHORDS]).most_common()]
    dashes = {name: min(at, _DASHES - 1) for at, name in enumerate(names)}
    pairs, strongest = defaultdict(list), max(between.values(), default=1)
    for edge in ranked[:_MOST_CHORDS]:
        pairs[frozenset((edge.source, edge.target))].append(edge)
    chords = [
        {
            **_chord(
                places[edge.source],
                places[edge.target],
                (nth - (len(pair) - 1) / 2) * (1 if edge.source < edge.target else -1),
            ),
            "width": round(1.3 + 3 * (between[edge] - 1) / strongest, 1),
            "name": _in_words(edge.name, between[edge]),
            "dash": dashes[edge.name],
        }
        for pair in pairs.values()
        for nth, edge in enumerate(pair)
    ]
    wide = _RADIUS + _LABEL_ROOM
    return {
        "nodes": nodes,
        "chords": chords,
        "hub": hub,
        "few": few,
        "box": _box(wide, _RADIUS + 30 if few else wide),
        "small_box": _box(_RADIUS + _NUMBER_ROOM, _RADIUS + _NUMBER_ROOM),
        "groups": [(name, at % _HUES) for at, name in enumerate(groups)],
        "lines": [(dash, _in_words(name, 1)) for name, dash in dashes.items() if name],
        "relations": [(edge, _in_words(edge.name, between[edge])) for edge in ranked],
        "undrawn": len(between) - len(chords),
    }


def _chord(start: complex, end: complex, bend: float) -> dict[str, Any]:
    """A curve that is moved aside by `bend` steps, its arrowhead and, if it is a radius, its caption."""
    is_radius = not (start and end)
    control = (start + end) * (0.5 if is_radius else 0.2) + 1j * (end - start) / abs(
        end - start
    ) * bend * _FAN

    def point(t: float) -> complex:
        return (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end

    def from_hub(share: float) -> float:
        return 1 - share if start else share

    t = from_hub(0.84) if is_radius else max(0.6, 1 - _ARROW_SETBACK / (2 * abs(end - control)))
    ahead = point(t + 0.01) - point(t)
    caption = f"translate({_written(point(from_hub(0.52)))}) rotate({_upright(start + end)})"
    return {
        "path": f"M{_written(start)}Q{_written(control)} {_written(end)}",
        "arrow": f"translate({_written(point(t))}) rotate({_degrees(ahead)})",
        "caption": caption if is_radius else None,
    }


def _in_words(name: str, times: int) -> str:
    """Between folders, relations have no name."""
    return relations.in_words(name) or f"{times:,} relation{'s' * (times != 1)}"


def _degrees(way: complex) -> int:
    return round(math.degrees(math.atan2(way.imag, way.real)))


def _upright(way: complex) -> int:
    return _degrees(-way if way.real < 0 else way)


def _written(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"


def _box(wide: int, high: int) -> str:
    return f"{-wide} {-high} {2 * wide} {2 * high}"
