"""What the agents' transcripts have in common. None has a schema, so any field may be absent or of another type."""

import hashlib
import re
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from brain.transcript import Message

Record = dict[str, Any]

MEMORY_TAG = "brainllm-memory"  # around all that the hooks add to a conversation
_TEXT_BLOCKS = (None, "text", "Text", "input_text", "output_text")


class MessageIds:
    """Names messages by their text, where the agent gives them no lasting id."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def message(self, after: Message | None, draft: Message) -> Message:
        """`after` is the prompt that it answers."""
        said = f"{after.id if after else ''}\n{draft.speaker}\n{draft.text}"
        key = hashlib.blake2b(said.encode(errors="replace"), digest_size=12).hexdigest()
        self._counts[key] += 1
        return draft._replace(id=f"{key}-{self._counts[key]}")


def record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Record]:
    return [each for each in listed(value) if isinstance(each, dict)]


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def texts(content: object) -> list[str]:
    """Of a string, a block or a list of either, leaving out thoughts, tools and images."""
    blocks = content if isinstance(content, list) else [content]
    return [
        string(each.get("text")) if isinstance(each, dict) else string(each)
        for each in blocks
        if record(each).get("type") in _TEXT_BLOCKS and not record(each).get("thought")
    ]


def spoken(parts: list[str], tags: str = MEMORY_TAG) -> str:
    """The parts as one text, without the elements that a program added. `tags` is a pattern for their names."""
    return "\n\n".join(filter(None, (_without(part, f"{MEMORY_TAG}|{tags}").strip() for part in parts)))


def moment(value: object) -> int | None:
    """An unreadable time is no reason to lose a message, which then takes its neighbour's."""
    try:
        at = datetime.fromisoformat(string(value))
        return round(at.replace(tzinfo=at.tzinfo or UTC).timestamp() * 1000)
    except (ValueError, OverflowError):
        return None


def _without(text: str, tags: str) -> str:
    """Programs begin such an element on a new line, or after another. One within a sentence is a mention."""
    opening = re.compile(rf"(?m)(?:^[ \t]*|(?<=>)|(?=<{MEMORY_TAG}>\n))<({tags})(?: [^<>\n]*)?>")
    kept, start, unclosed = [], 0, set()
    for found in opening.finditer(text):
        closing = f"</{found[1]}>"
        if found.start() < start or closing in unclosed:
            continue
        if (end := text.find(closing, found.end())) < 0:
            unclosed.add(closing)
            continue
        kept.append(text[start : found.start()])
        start = end + len(closing)
    return "".join(kept) + text[start:]
