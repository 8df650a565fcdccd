"""Notes on a circle with their relations as chords. Labels point outward, so they never overlap."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from brain.store import Edge

_RADIUS, _LABEL_ROOM = 215, 185
_LONGEST_LABEL = 24
_HUES = 6
_FEW = 18  # up to here, level labels have room
_MOST_CHORDS = 200


class Spoke(NamedTuple):
    id: str
    title: str
    href: str
    weight: int
    group: str


def drawn(spokes: Sequence[Spoke], edges: Sequence[Edge], hub: Spoke | None) -> dict[str, Any]:
    """Coordinates for the template. The centre is at 0, 0."""
    groups = list(dict.fromkeys(each.group for each in spokes))
    heaviest, few = max((each.weight for each in spokes), default=1), len(spokes) <= _FEW
    places = {hub.id: (0.0, 0.0)} if hub else {}
    nodes = []
    for position, spoke in enumerate(sorted(spokes, key=lambda each: groups.index(each.group))):
        angle = 2 * math.pi * (position + 0.5) / len(spokes) - math.pi / 2
        x, y = places[spoke.id] = round(_RADIUS * math.cos(angle), 1), round(_RADIUS * math.sin(angle), 1)
        side = -1 if x < 0 else 1
        turn = 0 if few else math.degrees(angle) - 180 * (side < 0)
        label = spoke.title if len(spoke.title) <= _LONGEST_LABEL else spoke.title[: _LONGEST_LABEL - 1] + "…"
        size = round(4 + 7 * math.sqrt(spoke.weight / heaviest), 1)
        hue = groups.index(spoke.group) % _HUES
        nodes.append(
            {
                "spoke": spoke,
                "x": x,
                "y": y,
                "side": side,
                "turn": round(turn),
                "label": label,
                "size": size,
                "hue": hue,
            }
        )
    between = Counter(e for e in edges if e.source in places and e.target in places and e.source != e.target)
    strongest = max(between.values(), default=1)
    chords = []
    for edge, times in between.most_common(_MOST_CHORDS):
        (x1, y1), (x2, y2) = places[edge.source], places[edge.target]
        is_radius = hub is not None and hub.id in (edge.source, edge.target)
        pull = 0.5 if is_radius else 0.2
        chords.append(
            {
                "path": f"M{x1} {y1}Q{(x1 + x2) * pull:.0f} {(y1 + y2) * pull:.0f} {x2} {y2}",
                "width": round(1.3 + 3 * (times - 1) / strongest, 1),
                "name": edge.name or f"{times:,} relations",
                "caption": (round((x1 + x2) * 0.6), round((y1 + y2) * 0.6)) if is_radius and few else None,
            }
        )
    wide = _RADIUS + _LABEL_ROOM
    high = _RADIUS + 30 if few else wide
    box = f"{-wide} {-high} {2 * wide} {2 * high}"
    return {"nodes": nodes, "chords": chords, "hub": hub, "box": box, "undrawn": len(between) - len(chords)}
