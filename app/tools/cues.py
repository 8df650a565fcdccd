"""The tool behind the `prompt` hook, for a hosted brain."""

from collections.abc import Sequence

from app.toolkit.registry import Tool
from app.tools.hooks import Address, Id, Source
from brain.caller import Caller
from brain.home import Home
from brain.policy.cues.choice import Cues, cues
from brain.store.keys import conversation_id
from brain.transcript import Project


def _hook_prompt(
    home: Home,
    caller: Caller,
    *,
    prompt: str,
    path: Address | None = None,
    remote: Address | None = None,
    source: Source = "claude-code",
    session: Id = "",
    shown: Sequence[Id] = (),
) -> Cues:
    project = Project(path, remote) if path else None
    if not home.is_whole():
        return {"text": "", "shown": []}
    with home.store.view(caller) as view:  # not `home.read`, which would wait for Trilium
        return cues(
            view, prompt=prompt, project=project, session=conversation_id(source, session), shown=shown
        )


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
