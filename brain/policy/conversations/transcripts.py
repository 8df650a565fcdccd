"""A conversation as `read` shows it, a page at a time."""

from typing import TYPE_CHECKING

from brain.errors import BrainError
from brain.policy.core import paging
from brain.store import View
from brain.store.conversations.reader import Conversation

if TYPE_CHECKING:
    from brain.policy.read.reader import Shown

# An offset counts messages. One that is longer than a page is cut into slices, each of which adds a million.
_A_SLICE = 1_000_000
_SLICES = 900
_MOST_MESSAGES = 200
_USUAL_ROOM = 12_000  # most of a chat is beside the point, so a page is shorter than a note's


def page(view: View, conversation: Conversation, offset: int, room: int, measure: paging.Measure) -> "Shown":
    slices, first = divmod(offset, _A_SLICE)
    if first >= conversation.messages:
        raise BrainError(
            "invalid_value",
            f"The conversation has {conversation.messages} messages, and offset counts them from 0.",
            "Pass the offset that recall gave, a nextOffset, or none.",
        )
    room = min(room, _USUAL_ROOM) if measure is paging.weight else room
    turns: list[str] = []
    following = first
    for message in view.conversations.messages(conversation, offset=first, limit=_MOST_MESSAGES):
        opening = f"[{message.speaker}, {view.clock.stamp(message.at)}{', continued' * bool(slices)}]\n"
        step = len(message.text) // _SLICES + 1
        rest = message.text[slices * step :]
        part = paging.part(rest, 0, max(room - measure(opening), 1), measure)
        if "nextOffset" in part:
            if not turns:
                taken = max(part["nextOffset"] // step, 1)
                turns.append(opening + rest[: taken * step])
                following += (slices + taken) * _A_SLICE
            break
        turns.append(opening + rest)
        slices, following, room = 0, following + 1, room - measure(turns[-1]) - 2
    shown: Shown = {
        "id": conversation.id,
        "title": conversation.title,
        "kind": "conversation",
        "source": conversation.source,
        "project": conversation.project,
        "updated": view.clock.day(conversation.last_at),
        "messages": conversation.messages,
        "offset": offset or None,
        "content": "\n\n".join(turns),
    }
    return shown if following == conversation.messages else {**shown, "nextOffset": following}
