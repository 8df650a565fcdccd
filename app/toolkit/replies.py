"""A handler's result as the text that the caller gets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from app.statuses import status_of
from brain.errors import BrainError
from brain.hints import Hint
from brain.policy.core.paging import MOST_CHARS, USUAL_BYTES, Measure, compact, length, weight

__all__ = ["Reply", "advised", "compact", "rendered", "without_nulls"]

_ROOM_TO_EXPLAIN = 1000
_MOST_FIELDS = 50  # an object with more is a collection, and is cut as a list is


@dataclass(frozen=True)
class Reply:
    text: str
    error: str | None = None  # the code
    fault: Exception | None = None  # an error that is ours, not the caller's
    status: int = 200  # for HTTP
    is_bare: bool = False  # a note's own text, not JSON
    is_structured: bool = False  # for a client that wants structured content too

    @classmethod
    def refusing(cls, error: BrainError, fault: Exception | None = None) -> "Reply":
        return cls(rendered(error.as_reply()), error.code, fault, status_of(error))


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: without_nulls(each) for name, each in value.items() if each is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list | tuple) else value


def advised(result: Any, is_offered: Callable[[str], bool]) -> Any:
    """Drops from `hint` and `next` the advice that needs a tool which the caller was not shown."""

    def usable(advice: str) -> str:
        return advice.within(is_offered) if isinstance(advice, Hint) else advice

    if isinstance(result, dict) and result.get("hint"):
        fallback = "Correct the call and repeat it." if "error" in result else None
        result["hint"] = usable(result["hint"]) or fallback
    if isinstance(result, dict) and result.get("next"):
        result["next"] = list(filter(None, map(usable, result["next"]))) or None
    return result


def rendered(result: Any, *, asked_for_more: bool = False) -> str:
    """Compact JSON that a client can take. Tools page their own replies; this is the last resort."""
    measure, most = (length, MOST_CHARS) if asked_for_more else (weight, USUAL_BYTES)
    result = without_nulls(result)
    # A picture has a limit of its own, and a part of one is no use.
    if (isinstance(result, dict) and "image" in result) or measure(result) <= most:
        return compact(result)
    result = result if isinstance(result, dict) else {"result": result}
    missing: dict[str, int] = {}
    while (excess := measure(result) + _ROOM_TO_EXPLAIN - most) > 0:
        size, holder, key = max(_cuttable(result, measure), key=lambda each: each[0])
        value = holder[key]
        kept = min(len(value) - 1, int(len(value) * max(1 - excess / size, 0.5)))
        name = str(key)[:20]
        missing[name] = missing.get(name, 0) + len(value) - kept
        holder[key] = dict(list(value.items())[:kept]) if isinstance(value, dict) else value[:kept]
        if key == "content" and "nextOffset" in holder:  # or the next part would skip what was cut
            holder["nextOffset"] -= len(value) - kept
            holder["remainingChars"] = holder.get("remainingChars", 0) + len(value) - kept
    hint = (
        "The reply was too long, and cut counts the items or characters left out. "
        "Ask for less at a time, or read(ids) a note in parts."
    )
    hint = f"{result['hint']} {hint}" if "hint" in result else hint
    return compact(result | {"cut": dict(list(missing.items())[:8]), "hint": hint})


def _cuttable(holder: Any, measure: Measure) -> Iterator[tuple[int, Any, Any]]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if not isinstance(value, str | list | dict):
            continue
        if isinstance(value, str) or len(value) > (1 if isinstance(value, list) else _MOST_FIELDS):
            yield measure(value), holder, key
        else:
            yield from _cuttable(value, measure)
