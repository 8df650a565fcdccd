"""The tool behind the `prompt` hook, for a hosted brain."""

from collections.abc import Sequence

from app.toolkit.registry import Tool
from brain.policy.conversations.cues import Cues, cues
from brain.store import View
from brain.transcript import Project


def _hook_prompt(
    view: View,
    *,
    prompt: str,
    path: str | None = None,
    remote: str | None = None,
    session: str = "",
    shown: Sequence[str] = (),
) -> Cues:
    project = Project(path, remote) if path else None
    return cues(view, prompt=prompt, project=project, session=session, shown=shown)


TOOLS = (
    Tool(
        "hook_prompt",
        "Cues for a prompt",
        "read",
        "What the prompt hook recalls for a prompt, if it is sure of anything.",
        _hook_prompt,
        hidden=True,
    ),
)
