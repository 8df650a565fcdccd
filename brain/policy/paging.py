"""Replies that fit, and that say what they left out."""

import json
from collections.abc import Iterable
from typing import Any

from brain.policy.values import Receipt

USUAL_CHARS = 50_000  # unless the caller asks for more
MOST_CHARS = 140_000
ROOM = USUAL_CHARS - 5_000  # for a reply's main list or body; the rest is for what stands around it


def weight(value: Any) -> int:
    """Characters in a reply."""
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def fitting(rows: Iterable[Receipt], room: int = ROOM) -> list[Receipt]:
    """The first rows that fit, and at least one. Later rows are never built."""
    kept: list[Receipt] = []
    for row in rows:
        room -= weight(row) + 1
        if room < 0 and kept:
            break
        kept.append(row)
    return kept


def more(total: int, offset: int, shown: int) -> Receipt:
    """The fields that end a page which is not the last."""
    return {"total": total, "nextOffset": offset + shown} if offset + shown < total else {}


def part(text: str, offset: int = 0, room: int = ROOM) -> Receipt:
    """`content` from `offset` on. A part that is not the last ends at a line where it can."""
    piece = text[offset : offset + room]
    while (excess := weight(piece) - 2 - room) > 0 and len(piece) > 1:
        piece = piece[: max(len(piece) - excess, len(piece) // 2)]
    if offset + len(piece) >= len(text):
        return {"content": piece}
    piece = piece[: piece.rfind("\n", len(piece) // 2) + 1 or None]
    end = offset + len(piece)
    return {"content": piece, "nextOffset": end, "remainingChars": len(text) - end}
