"""How much text one call may bring. docs/notes.md has the table."""

from collections.abc import Iterator
from typing import Any

from app.toolkit.schema import Parameter
from brain.errors import BrainError
from brain.hints import joined, needing
from brain.policy.core.bodies import MAX_BODY

MOST_TOPICS = 200
_NAMES = """
    title into thread project domain subject section sections identity client name icon mime expires due
    since until at block relation id ids noteId fromNoteId toNoteId supersedes supersededBy attachmentId
    claimId revisionId ack repair kind shape format mode within date workstream repeat
"""
# In characters; for a list, of each item. Every other argument counts towards the call's MAX_BODY.
LONGEST = {
    **dict.fromkeys(("requestId", "conversation", "topics"), 500),
    **dict.fromkeys(_NAMES.split(), 2_000),
    **dict.fromkeys(("text", "newText"), 20_000),
    "query": 100_000,
    "find": 200_000,
}
_FILE = "content"  # has a limit in bytes, which is checked once it is decoded


def check_total(given: dict[str, Any]) -> None:
    """For arguments as they came, so that too much is refused before any of it is read."""
    total = 0
    for size in _sizes([value for name, value in given.items() if name not in LONGEST and name != _FILE]):
        if (total := total + size) > MAX_BODY:
            raise BrainError(
                "too_large",
                f"The texts of one call may have {MAX_BODY:,} characters together. Nothing was changed.",
                joined(
                    "Divide them among several calls.",
                    needing("attach", "Or store a file with attach(noteId, title, content)."),
                ),
            )


def check_each(parameters: dict[str, Parameter], arguments: dict[str, Any]) -> None:
    """For validated arguments."""
    if len(topics := arguments.get("topics", ())) > MOST_TOPICS:
        raise _too_long("topics", f"has {len(topics):,} items; the most is {MOST_TOPICS}")
    for name in parameters.keys() & LONGEST:
        if (size := max(_sizes([arguments.get(parameters[name].name)]), default=0)) > LONGEST[name]:
            raise _too_long(name, f"has a text of {size:,} characters; the most is {LONGEST[name]:,}")


def _sizes(pending: list[Any]) -> Iterator[int]:
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield len(value)
        elif isinstance(value, dict):
            pending += [*value, *value.values()]
        elif isinstance(value, list | tuple):
            pending += value


def _too_long(name: str, problem: str) -> BrainError:
    return BrainError("invalid_value", f"{name} {problem}.", f"Shorten {name} and repeat the call.")
