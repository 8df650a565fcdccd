"""A handler's result as the text that the caller gets."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from app.statuses import status_of
from brain.errors import BrainError
from brain.policy.paging import MOST_CHARS

_SENTENCE_END = re.compile(r"(?<=[.?])\s+")
_TOOL_MENTION = re.compile(r"\b([a-z_]+)\(")
_ROOM_TO_EXPLAIN = 1000


@dataclass(frozen=True)
class Reply:
    text: str
    error: str | None = None  # the code
    fault: Exception | None = None  # an error that is ours, not the caller's
    status: int = 200  # for HTTP
    is_bare: bool = False  # a note's own text, not JSON

    @classmethod
    def refusing(cls, error: BrainError, fault: Exception | None = None) -> "Reply":
        return cls(rendered(error.as_reply()), error.code, fault, status_of(error))


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: without_nulls(each) for name, each in value.items() if each is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list | tuple) else value


def without_mentions(result: Any, unlisted: Collection[str]) -> Any:
    """Drops advice that names, as `tool(...)`, a tool that the caller was not shown."""

    def usable(advice: Any) -> bool:
        return not any(name in unlisted for name in _TOOL_MENTION.findall(str(advice)))

    if isinstance(result, dict) and isinstance(result.get("hint"), str):
        result["hint"] = " ".join(filter(usable, _SENTENCE_END.split(result["hint"])))
        if not result["hint"]:
            result["hint"] = "Correct the call and repeat it." if "error" in result else None
    if isinstance(result, dict) and isinstance(result.get("next"), list):
        result["next"] = list(filter(usable, result["next"])) or None
    return result


def rendered(result: Any) -> str:
    """Compact JSON that a client can take. Tools page their own replies; this is the last resort."""
    result = without_nulls(result)
    text = compact(result)
    if len(text) <= MOST_CHARS:
        return text
    result = result if isinstance(result, dict) else {"result": result}
    missing: dict[str, int] = {}
    while (excess := len(compact(result)) + _ROOM_TO_EXPLAIN - MOST_CHARS) > 0:
        size, holder, key = max(_cuttable(result), key=lambda each: each[0])
        value = holder[key]
        kept = min(len(value) - 1, int(len(value) * max(1 - excess / size, 0.5)))
        missing[str(key)] = missing.get(str(key), 0) + len(value) - kept
        holder[key] = value[:kept]
    hint = "The reply was too long, and cut counts the items or characters left out. Ask for less at a time."
    return compact(result | {"cut": dict(list(missing.items())[:10]), "hint": hint})


def _cuttable(holder: Any) -> Iterator[tuple[int, Any, Any]]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if isinstance(value, str) or (isinstance(value, list) and len(value) > 1):
            yield len(compact(value)), holder, key
        elif isinstance(value, dict | list):
            yield from _cuttable(value)
