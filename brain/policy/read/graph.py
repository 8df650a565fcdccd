"""The relations between notes: making them, walking them and drawing them."""

from collections import deque
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple, NotRequired, Required

from annotated_types import Le
from typing_extensions import TypedDict

from brain.errors import BrainError
from brain.hints import needing
from brain.kinds import SHARED_RECORDS, RelationName
from brain.policy.core import layout, paging, relations
from brain.policy.core.values import Count, Positive, needed
from brain.policy.read import backlinks
from brain.store import Entry, Transaction, View, Where
from brain.store.notes import Edge

Depth = Annotated[Positive, Le(50)]
Mode = Literal["links", "backlinks", "neighborhood", "path"]
_MOST_DRAWN = 500  # Mermaid's own limit on edges
_UNRESOLVED_ROOM = 2_000
_PLAIN = " .,-_'/()+:!?"


class Step(NamedTuple):
    note_id: str
    depth: int
    via: str | None
    from_id: str | None


class Connection(TypedDict):
    ok: Literal[True]
    action: NotRequired[Literal["created", "already-existed"]]
    edge: NotRequired[str]
    removed: NotRequired[str]


class Outlink(TypedDict):
    id: str
    via: str
    title: NotRequired[str | None]


class Backlink(TypedDict):
    noteId: str
    relationName: str
    title: NotRequired[str | None]
    thread: NotRequired[str | None]


class Hop(TypedDict):
    noteId: str
    title: NotRequired[str | None]
    via: NotRequired[str | None]


class Neighbour(Hop):
    depth: int
    fromNoteId: NotRequired[str | None]


class Exploration(paging.More, total=False):
    mode: Required[Mode]
    links: list[Outlink]
    unresolved: list[str] | None
    backlinks: list[Backlink]
    nodeCount: int
    nodes: list[Neighbour]
    found: bool
    hops: int
    path: list[Hop]
    hint: str


class Drawing(TypedDict):
    scope: str
    nodes: int
    edges: int
    graphNoteId: NotRequired[str | None]
    mermaid: str
    edgesOmitted: NotRequired[int | None]
    hint: NotRequired[str | None]


def connect(
    tx: Transaction, *, from_note_id: str, relation: RelationName, to_note_id: str, remove: bool = False
) -> Connection:
    edge = f"{from_note_id} ~{relation}→ {to_note_id}"
    if not remove:
        is_new = relations.link(tx, from_note_id, relation, to_note_id)
        return {"ok": True, "action": "created" if is_new else "already-existed", "edge": edge}
    tx.require(from_note_id)
    if not relations.unlink(tx, from_note_id, relation, to_note_id):
        if Edge(from_note_id, relation, to_note_id) in backlinks.edges(tx, from_note_id, None):
            hint = needing("revise", "It goes when revise(noteId, find, body) takes it out of the text.")
            raise BrainError("not_found", "That is a link in the note's text, not a relation.", hint)
        raise BrainError(
            "not_found",
            "There is no such relation to remove.",
            needing("explore", 'See them with explore(noteId, mode="links").'),
        )
    return {"ok": True, "removed": edge}


def explore(
    view: View,
    *,
    note_id: str,
    mode: Mode,
    to_note_id: str | None = None,
    depth: Depth | None = None,
    relation: str | None = None,
    offset: Count = 0,
) -> Exploration:
    note = view.require(note_id)
    relation = relation or None
    if mode == "path":
        return _path(view, note_id, needed(to_note_id, "toNoteId", "A path"), depth or 6, relation)
    found: Exploration = {"mode": mode}
    if mode == "links":
        edges = edges_of(view, source=note_id, name=relation)
        found["unresolved"] = paging.fitting(backlinks.unresolved(view, note), _UNRESOLVED_ROOM) or None
        found["links"] = paging.fitting(
            Outlink(id=e.target, via=e.name, title=_title(view, e.target)) for e in edges[offset:]
        )
        return {**found, **paging.more(len(edges), offset, len(found["links"]))}
    if mode == "backlinks":
        edges = edges_of(view, target=note_id, name=relation)
        found["backlinks"] = paging.fitting(
            Backlink(
                noteId=e.source,
                relationName=e.name,
                title=_title(view, e.source),
                thread=backlinks.thread_of(view, view.entry(e.source)),
            )
            for e in edges[offset:]
        )
        return {**found, **paging.more(len(edges), offset, len(found["backlinks"]))}
    steps = list(walk(view, note_id, depth or 2, relation, both_ways=True))
    nodes = paging.fitting(
        Neighbour(
            noteId=s.note_id, depth=s.depth, via=s.via, fromNoteId=s.from_id, title=_title(view, s.note_id)
        )
        for s in steps[offset:]
    )
    return {**found, "nodeCount": len(steps), "nodes": nodes, **paging.more(len(steps), offset, len(nodes))}


def graph(
    tx: Transaction, *, note_id: str | None = None, depth: Depth = 2, include_archived: bool = False
) -> Drawing:
    notes, edges = network(tx, note_id, depth, include_archived)
    mermaid = _mermaid(notes, edges[:_MOST_DRAWN], note_id)
    # A partial view must not replace the picture that everyone shares.
    saves = tx.caller.grant.access != "read" and not tx.caller.grant.limited
    # As the system: the picture is derived, so it is no client's change to list or to undo.
    saved = saves and tx.system.save(tx.require(layout.ensure_place(tx, "graph")).with_content(mermaid))
    part = paging.part(mermaid)
    is_cut = len(edges) > _MOST_DRAWN or "nextOffset" in part
    return {
        "scope": note_id or "brain",
        "nodes": len({end for edge in edges for end in (edge.source, edge.target)} | ({note_id} - {None})),
        "edges": len(edges),
        "graphNoteId": saved.id if saved else None,
        "mermaid": part["content"],
        "edgesOmitted": len(edges) - part["content"].count(" --> ") if is_cut else None,
        "hint": "Draw a part at a time, with noteId and depth." if is_cut else None,
    }


def network(
    view: View, around: str | None, depth: int, include_archived: bool
) -> tuple[dict[str, Entry], list[Edge]]:
    """The notes in scope by id, and the edges among them. The daily pairs of session and log are left out."""
    edges = edges_of(view)
    ids = {end for edge in edges for end in (edge.source, edge.target)}
    if around:
        ids = {step.note_id for step in walk(view, view.require(around).id, depth, None, both_ways=True)}
    notes = {
        each.id: each
        for each in view.find(Where(archived=None, ids=ids))
        if each.id == around or ((include_archived or not each.archived) and (around or each.kind != "log"))
    }
    edges = [edge for edge in edges if edge.source in notes and edge.target in notes]
    return notes, sorted(edges, key=lambda edge: notes[edge.source].kind in SHARED_RECORDS)


def edges_of(
    view: View, *, source: str | None = None, target: str | None = None, name: str | None = None
) -> list[Edge]:
    """From one note, to one, or all: the relations, then the links in the text that none of those covers."""
    stored = dict.fromkeys(view.edges(source=source, target=target, name=name))
    edges = [edge for edge in stored if relations.is_meaningful(edge.name)]
    related = {(edge.source, edge.target) for edge in edges}
    linked = backlinks.edges(view, source, target) if name in (None, backlinks.RELATION) else []
    return edges + [edge for edge in linked if (edge.source, edge.target) not in related]


def walk(view: View, start: str, depth: int, relation: str | None, *, both_ways: bool) -> Iterator[Step]:
    """Breadth first, so each note is reached by a shortest way."""
    seen, waiting = {start}, deque([Step(start, 0, None, None)])
    while waiting:
        yield (step := waiting.popleft())
        if step.depth == depth:
            continue
        onward = [(e.target, e.name) for e in edges_of(view, source=step.note_id, name=relation)]
        if both_ways:
            onward += [(e.source, f"←{e.name}") for e in edges_of(view, target=step.note_id, name=relation)]
        for note_id, via in onward:
            if note_id not in seen:
                seen.add(note_id)
                waiting.append(Step(note_id, step.depth + 1, via, step.note_id))


def _path(view: View, start: str, goal: str, depth: int, relation: str | None) -> Exploration:
    view.require(goal)
    reached: dict[str, Step] = {}
    for step in walk(view, start, depth, relation, both_ways=False):
        reached[step.note_id] = step
        if step.note_id == goal:
            way = [step]
            while way[0].from_id:
                way.insert(0, reached[way[0].from_id])
            path = [Hop(noteId=s.note_id, title=_title(view, s.note_id), via=s.via) for s in way]
            return {"mode": "path", "found": True, "hops": step.depth, "path": path}
    return {
        "mode": "path",
        "found": False,
        "hint": f"No way of up to {depth} outgoing relations leads there.",
    }


def _title(view: View, note_id: str) -> str | None:
    entry = view.entry(note_id)
    return entry.title if entry else None


def _mermaid(notes: dict[str, Entry], edges: list[Edge], around: str | None) -> str:
    lines, named = ["flowchart LR"], set()

    def name(note_id: str) -> None:
        if note_id not in named:
            named.add(note_id)
            lines.append(f'  {note_id}["{_as_text(notes[note_id].title[:80])}"]')

    if around:
        name(around)
    for edge in edges:
        name(edge.source)
        name(edge.target)
        lines.append(f"  {edge.source} -- {_as_text(edge.name)} --> {edge.target}")
    return "\n".join(lines)


def _as_text(text: str) -> str:
    return "".join(char if char.isalnum() or char in _PLAIN else f"#{ord(char)};" for char in text)
