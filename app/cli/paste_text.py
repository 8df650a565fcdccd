"""Text that carries the memory into and out of a chat by hand."""

import json
import re
from collections.abc import Callable
from typing import Any

from brain.errors import BrainError
from brain.importers.llm_brain import add_facts, known_fields
from brain.policy.projects.tasks import when

_SHAPE = {
    "activeState": {"currentGoal": "", "inProgress": [""], "blockers": [""], "recentlyCompleted": [""]},
    "nextSteps": [""],
    "facts": {"stack": [""], "architecture": "", "environment": {"name": "value"}, "custom": [""]},
    "decisions": [{"what": "", "why": "", "when": "YYYY-MM-DD", "reversible": True}],
    "keyFiles": [{"path": "", "role": ""}],
    "knownIssues": [{"issue": "", "workaround": "", "severity": "low, medium, high or critical"}],
    "preferences": {"style": "", "constraints": [""], "communication": ""},
}
_ABOUT_THE_FILE = (
    "version",
    "lastUpdated",
    "sessionCount",
    "noteId",
    "replace",
    "stale",
    "archived",
    "later",
    "correctedBy",
)
_OPTIONS = ("project", "workstream", "workstreams", "allowSecrets", "expectedVersion", "requestId")
_MOST_TRIES = 2000
_FIELD = rf"""\b(?:{"|".join(_SHAPE)})["'”’]?\s*:"""
_OPENING = re.compile(rf'\{{(?=\s*"|[^{{}}]{{0,300}}?{_FIELD})')
# A field before the code fence ends, or the way a snapshot starts, for one that was cut short.
_LIKE_A_SNAPSHOT = re.compile(rf'\{{(?:\s*"project"|(?:(?!```).){{0,5000}}?{_FIELD})', re.DOTALL)


def request(project: str | None) -> str:
    shape = json.dumps({"project": project or "the project's name", **_SHAPE}, indent=1, ensure_ascii=False)
    return (
        "Write down where this work stands, for an assistant that has not seen our conversation. Answer with one "
        "JSON object in a code fence, in the shape below. Leave out any field that you have nothing for: what is "
        'left out keeps its earlier value. If we worked on one workstream of several, add "workstream": its name. '
        "State only what we established, and no passwords or keys.\n\n"
        f"```json\n{shape}\n```"
    )


def snapshot_in(text: str, project: str | None) -> dict[str, Any]:
    """The last snapshot in a chat's text, as arguments for `handoff`."""
    decoder, found, end = json.JSONDecoder(strict=False), None, 0
    failures: list[tuple[int, Exception]] = []  # since the last good snapshot
    for opening in list(_OPENING.finditer(text))[-_MOST_TRIES:]:
        if opening.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError) as error:
            failures.append((opening.start(), error))
            continue
        if value.keys() & {*_SHAPE, "workstreams"}:
            found, failures = value, []
    # Saving an older snapshot in place of a broken one would pass old state off as new.
    broken = (error for start, error in failures if found is None or _LIKE_A_SNAPSHOT.match(text, start))
    if fault := next(broken, None):
        raise BrainError(
            "invalid_json",
            f"The last snapshot is not valid JSON: {fault}. Nothing was saved.",
            "Correct it, or ask the model to write it again.",
        )
    if found is None:
        raise BrainError(
            "invalid_json",
            "There is no snapshot in that text.",
            "`brainllm save --prompt` prints the request that makes a model write one.",
        )
    state = {name: value for name, value in found.items() if name not in _ABOUT_THE_FILE}
    if not (name := project or state.get("project")):
        raise BrainError("missing_param", "The snapshot names no project.", "Give one with --project.")
    return state | {"project": name}


def saves_of(snapshot: dict[str, Any]) -> tuple[list[dict[str, Any]], list[str]]:
    """The calls of `handoff` that save it, one for each workstream, and the unknown keys that became facts."""
    streams = snapshot.get("workstreams") or []
    if not isinstance(streams, list) or not all(
        isinstance(each, dict) and each.get("name") for each in streams
    ):
        raise BrainError(
            "invalid_value", "Each of workstreams needs a name. Nothing was saved.", "Correct it."
        )
    saves, extra = [], []
    for state, name in ((snapshot, snapshot.get("workstream")), *((each, each["name"]) for each in streams)):
        ours = _OPTIONS if state is snapshot else ("name",)
        fields, unknown = known_fields({k: v for k, v in state.items() if k not in ours and v is not None})
        add_facts(fields, unknown)
        extra += unknown
        if fields:
            saves.append(fields | {"project": snapshot["project"], "workstream": name})
    if not saves:
        raise BrainError("missing_param", "The snapshot is empty.", "Ask the model to write it again.")
    saves[0] |= {name: snapshot[name] for name in ("expectedVersion", "requestId") if name in snapshot}
    return [each | {"allowSecrets": snapshot.get("allowSecrets")} for each in saves], extra


def orientation(call: Callable[..., Any], project: str | None) -> str:
    state = call("handoff", project=project) if project else None
    start = call("start", depth="full")
    parts = [f"# My memory, as of {start['today']}", "These are my notes, for background."]
    parts += ["Trilium did not answer, so they may be out of date."] if start.get("stale") else []
    for note in (*start.get("master", ()), *start.get("llm", ())):
        if text := _filled_sections(note.get("summary", "")):
            parts.append(
                f"## {note['slot'].capitalize()}\n\n{text}"
                + ("\n\n(It goes on.)" if note.get("remainingChars") else "")
            )
    lists = {
        "Open threads": [each["title"] for each in start.get("activeThreads", ())],
        "Tasks due within a week": [
            f"{each['text']} ({when(each)})" for each in start.get("tasksDue", {}).get("tasks", ())
        ],
        "Projects with a hand-off": []
        if state
        else [each["project"] for each in call("handoff")["projects"]],
    }
    parts += [
        f"## {name}\n\n" + "\n".join(f"- {item}" for item in items) for name, items in lists.items() if items
    ]
    if last := start.get("lastSession"):
        parts.append(f"## The last session, {last['date']}\n\n{last.get('summary', '')}")
    if state:
        shown = {name: value for name, value in state.items() if name not in ("noteId", "version")}
        parts.append(
            f"## Where {state['project']} stands\n\n```json\n{json.dumps(shown, indent=1, ensure_ascii=False)}\n```"
        )
    return "\n\n".join(parts)


def _filled_sections(markdown: str) -> str:
    """Without headings that have nothing under them."""
    opening, *sections = re.split(r"^(?=## )", markdown, flags=re.MULTILINE)
    filled = [f"#{each.strip()}" for each in sections if each.strip().count("\n")]
    return "\n\n".join(filter(None, [opening.strip(), *filled]))
