"""The graph at three distances: folders, one folder's notes, and one note's neighbours."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from starlette.responses import Response

from app.links import link
from app.pages import wheel
from app.pages.visit import Page, Visit
from app.pages.wheel import Spoke
from brain.policy.read import graph
from brain.store import Edge, Entry, View, Where

_A_PAGE = 48


def _graph(visit: Visit) -> Response:
    around, folder, offset = visit.text("around"), visit.text("folder"), visit.number("offset")

    def gather(view: View) -> dict[str, Any]:
        edges = graph.edges_of(view)
        ends = {end for edge in edges for end in (edge.source, edge.target)}
        notes = {each.id: each for each in view.find(Where(ids=ends, without_kinds=["log"]))}
        edges = [edge for edge in edges if edge.source in notes and edge.target in notes]
        related = {end for edge in edges for end in (edge.source, edge.target)}
        focus = view.require(around or folder) if around or folder else None
        if around:
            near = {
                e.source if e.target == around else e.target for e in edges if around in (e.source, e.target)
            }
            chosen = [notes[each] for each in near - {around}]
        else:
            chosen = [
                each
                for each in notes.values()
                if each.id in related and (not folder or each.parent == folder)
            ]
        by_folder = not focus and len(chosen) > _A_PAGE
        if by_folder:
            spokes = _folders(view, chosen)
            edges = [Edge(notes[e.source].parent or "", "", notes[e.target].parent or "") for e in edges]
        else:
            spokes = _notes(chosen, edges)
        hub = Spoke(focus.id, focus.title, link("notes", focus.id), 1, "") if focus and around else None
        return {
            "picture": wheel.drawn(spokes[offset : offset + _A_PAGE], edges, hub),
            "focus": focus,
            "by_folder": by_folder,
            "total": len(spokes),
            "related": len(related),
        }

    return visit.show("graph", gather, around=around, folder=folder, offset=offset, size=_A_PAGE)


def _folders(view: View, notes: Iterable[Entry]) -> list[Spoke]:
    held = Counter(each.parent or "" for each in notes)
    folders = sorted(view.find(Where(archived=None, ids=held)), key=lambda each: (-held[each.id], each.title))
    return [
        Spoke(e.id, f"{e.title} · {held[e.id]:,}", link("graph", folder=e.id), held[e.id], e.id)
        for e in folders
    ]


def _notes(notes: list[Entry], edges: list[Edge]) -> list[Spoke]:
    """The best connected first."""
    degree = Counter(end for edge in edges for end in (edge.source, edge.target))
    notes = sorted(notes, key=lambda each: (-degree[each.id], each.title, each.id))
    return [Spoke(e.id, e.title, link("graph", around=e.id), degree[e.id], e.parent or "") for e in notes]


MENU = ((60, "Graph", "graph"),)
PAGES: tuple[Page, ...] = (("GET", "/graph", _graph),)
