"""The tools behind MCP's resources."""

from dataclasses import replace
from typing import NotRequired
from urllib.parse import unquote

from typing_extensions import TypedDict

from app.toolkit.registry import Tool
from brain.errors import BrainError
from brain.policy.read import plain
from brain.store import View, Where

PROFILE, TASKS, NOTE = "brainllm://profile", "brainllm://tasks", "brainllm://note/"

# Records and folders would crowd them out.
_ATTACHABLE = ("user", "information", "thread", "claim", "thought")
_MOST_TITLES = 101  # one more than a completion holds, which tells that there are more


class Resource(TypedDict):
    text: str


class Titled(TypedDict):
    id: str
    title: str
    domain: NotRequired[str | None]


class Titles(TypedDict):
    notes: list[Titled]


def _resource(view: View, *, uri: str) -> Resource:
    if uri.startswith(NOTE):
        page = plain.page(view, unquote(uri.removeprefix(NOTE)))
        return {"text": f"# {page.title}\n\n{page.text}"}
    if uri not in (PROFILE, TASKS):
        raise BrainError(
            "not_found", f"There is no resource {uri[:80]!a}.", f"Use {PROFILE}, {TASKS} or {NOTE}ID."
        )
    return {"text": plain.profile(view) if uri == PROFILE else plain.task_list(view)}


def _note_titles(view: View, *, typed: str = "") -> Titles:
    current = Where(kinds=_ATTACHABLE, unexpired_on=view.today)
    wanted = (
        [replace(current, id_prefix=typed), replace(current, title_contains=typed)] if typed else [current]
    )
    found = {
        each.id: each for where in wanted for each in view.find(where, "updated desc", limit=_MOST_TITLES)
    }
    rows = [
        Titled(id=each.id, title=plain.full_title(view, each)[:120], domain=each.domain or None)
        for each in found.values()
    ]
    return {"notes": rows[:_MOST_TITLES]}


TOOLS = (
    Tool("resource", "Read a resource", "read", "An MCP resource, as Markdown.", _resource, hidden=True),
    Tool(
        "note_titles",
        "Titles of notes",
        "read",
        "The latest notes whose title holds what was typed, or whose id begins with it.",
        _note_titles,
        hidden=True,
    ),
)
