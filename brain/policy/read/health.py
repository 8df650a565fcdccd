"""How large the brain is, and what weighs on it."""

from collections import Counter
from heapq import nlargest
from typing import NotRequired

from typing_extensions import TypedDict

from brain.store import View, Where

_SIZES = (("under2k", 2_000), ("under10k", 10_000), ("under40k", 40_000))
_MANY_REVISIONS = 200


class Counts(TypedDict):
    typed: int
    bySize: dict[str, int]


class LargeNote(TypedDict):
    id: str
    title: str
    chars: int
    revisions: int


class ConversationCounts(TypedDict):
    count: int
    messages: int


class Weight(TypedDict):
    notes: Counts
    conversations: NotRequired[ConversationCounts | None]
    estimatedSize: int
    heaviest: list[LargeNote]
    flags: list[str]


def weigh(view: View) -> Weight:
    notes = view.find(Where(archived=None, typed=True))
    heaviest = nlargest(5, notes, key=lambda each: each.size)
    sizes = Counter(next((name for name, top in _SIZES if each.size < top), "larger") for each in notes)
    chats = view.conversations.count()
    return {
        "notes": {"typed": len(notes), "bySize": dict(sizes)},
        "conversations": {"count": chats, "messages": view.conversations.message_count()} if chats else None,
        "estimatedSize": sum(each.size for each in notes),
        "heaviest": [
            {"id": e.id, "title": e.title, "chars": e.size, "revisions": e.version} for e in heaviest
        ],
        "flags": [
            f"{each.title} is large and has {each.version} revisions: split it."
            for each in heaviest
            if each.version >= _MANY_REVISIONS and each.size >= _SIZES[-1][1]
        ],
    }
