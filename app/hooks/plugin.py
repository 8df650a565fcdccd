"""What differs when Claude Code runs a hook for the plugin, and how to tell our hooks in an agent's settings."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from app.about import NAME, TITLE

OPTION = "CLAUDE_PLUGIN_OPTION_"
CAPTURE_UNCHOSEN = (
    f"{TITLE} stores no session until you choose whether it may: run /plugin configure {NAME}@{NAME}"
)
# As setup writes it, in any shell's quotes, or as a person would.
_OURS = re.compile(rf"""(?:^(?:\S*[/\\]|"[^"]*[/\\])?|-m'? '?){NAME}['"]? '?hook'? '?([a-z-]+)""")


def command_line(handler: Mapping[str, Any]) -> str:
    return f"{handler.get('command', '')} {shlex.join(handler.get('args') or ())}".strip()


def our_event(handler: Mapping[str, Any]) -> str | None:
    """Which of our hooks it runs, such as `stop`."""
    return found[1] if (found := _OURS.search(command_line(handler))) else None


def is_in_settings(event: str, environ: Mapping[str, str]) -> bool:
    """Whether the user's own settings run this hook too. Claude Code would run both."""
    file = Path(environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"
    try:
        events = json.loads(file.read_bytes())["hooks"].values()
        return any(
            our_event(each) == event for groups in events for group in groups for each in group["hooks"]
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return False  # no hooks, or none that Claude Code could read either
