"""The links in notes' text, as a read shows them and as edges beside the stored relations."""

from typing import NotRequired

from typing_extensions import TypedDict

from brain.document import links
from brain.store import Edge, Entry, Note, View
from brain.store.links.index import places_in

RELATION = "references"  # what a link in the text counts as
_SHOWN = 8
_TITLE = 120


class Linked(TypedDict):
    id: str
    title: str
    kind: NotRequired[str | None]  # of a record, whose title is only a day
    thread: NotRequired[str | None]
    archived: NotRequired[bool | None]


class Links(TypedDict, total=False):
    links: list[Linked] | None
    moreLinks: int | None
    backlinks: list[Linked] | None
    moreBacklinks: int | None


def shown_links(view: View, note: Note) -> Links:
    """Where the text of `note` leads, and whose text leads to it."""
    targets = [each for each in dict.fromkeys(_targets(view, note).values()) if each and each.id != note.id]
    sources = view.links.sources(note.id)
    return {
        "links": [_linked(view, each) for each in targets[:_SHOWN]] or None,
        "moreLinks": len(targets[_SHOWN:]) or None,
        "backlinks": [_linked(view, each) for each in sources[:_SHOWN]] or None,
        "moreBacklinks": len(sources[_SHOWN:]) or None,
    }


def unresolved(view: View, note: Note) -> list[str]:
    """The names that it links to and that no note has."""
    targets = _targets(view, note)
    return [place for place in targets if not (targets[place] or links.note_of(place) or place[0] == "#")]


def edges(view: View, source: str | None, target: str | None) -> list[Edge]:
    """From one note, to one, or with neither all."""
    pairs = [(each.id, target) for each in view.links.sources(target)] if target else view.links.pairs(source)
    return [Edge(one, RELATION, other) for one, other in pairs]


def thread_of(view: View, entry: Entry | None) -> str | None:
    thread = view.entry(entry.parent) if entry and entry.kind == "threadEntry" and entry.parent else None
    return thread.title[:_TITLE] if thread else None


def _targets(view: View, note: Note) -> dict[str, Entry | None]:
    if not (places := places_in(note)):
        return {}
    reader, source = view.links, view.entry(note.id)
    return {place: reader.target(place, source) for place in places}


def _linked(view: View, entry: Entry) -> Linked:
    thread = thread_of(view, entry)
    return {
        "id": entry.id,
        "title": entry.title if len(entry.title) <= _TITLE else f"{entry.title[:_TITLE]}…",
        "kind": entry.kind if entry.is_record and not thread else None,
        "thread": thread,
        "archived": bool(entry.archived) or None,
    }
