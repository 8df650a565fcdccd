"""Which format a JSON or YAML file is in."""

import posixpath
import re
from itertools import islice
from typing import Any

from brain.formats.text import Unreadable, json_values
from brain.policy.projects.handoff_state import FIELDS

_TRIED = 100  # records, since the first may be a bad one
_WRAPPERS = 3
_AIGENTRY_KEYS = {"policy", "version_vector", "category", "confidence", "deleted"}
_BY_NAME = {"memory": "server-memory", "brain": "llm-brain", "profile": "aigentry-brain"}
# Only for a file in which nothing parses, so that its importer can say where the damage is.
_IN_DAMAGED = {
    "server-memory": r'"entityType"\s*:',
    "llm-brain": r'"(activeState|nextSteps)"\s*:',
    "mem0": r'"(memory|results)"\s*:',
    "aigentry-brain": r'"content"\s*:',
}


def format_of(path: str, text: str, *, is_alone: bool) -> str | None:
    by_name = _BY_NAME.get(posixpath.basename(path).partition(".")[0])
    if path.lower().endswith((".yaml", ".yml")):
        # Among other files, one with no entries is some program's settings.
        has_entries = is_alone or by_name == "aigentry-brain" or re.search(r'\bcontent"?\s*:', text)
        return "aigentry-brain" if has_entries else None
    is_damaged = True
    for _, value in islice(json_values(text), _TRIED):
        if found := _of_value(value, _WRAPPERS):
            return found
        is_damaged = is_damaged and isinstance(value, Unreadable)
    signs = (name for name, sign in _IN_DAMAGED.items() if is_damaged and re.search(sign, text[:200_000]))
    return next(signs, by_name)


def _of_value(value: Any, depth: int) -> str | None:
    """A record, a list of them, or a mapping that holds such a list."""
    if isinstance(value, list):
        return next(
            filter(None, (_of_record(each) for each in value[:_TRIED] if isinstance(each, dict))), None
        )
    if not isinstance(value, dict) or "brainSnapshot" in value:
        return None
    if found := _of_record(value):
        return found
    if isinstance(value.get("entities"), list):
        return "server-memory"
    inside = (_of_value(each, depth - 1) for each in (value.values() if depth else ()))
    return next(filter(None, inside), "mem0" if value.get("results") == [] else None)


def _of_record(record: dict[str, Any]) -> str | None:
    if isinstance(record.get("memory"), str):
        return "mem0"
    if record.keys() & {"entityType", "relationType"}:
        return "server-memory"
    if isinstance(record.get("content"), str):
        return "mem0" if "state" in record and not record.keys() & _AIGENTRY_KEYS else "aigentry-brain"
    if record.get("type") in ("entity", "relation"):
        return "server-memory"
    return "llm-brain" if "project" in record and record.keys() & FIELDS.keys() else None
