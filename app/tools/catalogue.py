"""Every tool, in the order that clients list them."""

from app.tools import (
    conversation,
    editing,
    linking,
    past,
    projects,
    reading,
    recall,
    safekeeping,
    surfaces,
    upkeep,
    writing,
)
from app.tools.registry import Tool

_MODULES = (
    conversation,
    recall,
    reading,
    writing,
    editing,
    projects,
    linking,
    past,
    upkeep,
    surfaces,
    safekeeping,
)
TOOLS: tuple[Tool, ...] = tuple(tool for module in _MODULES for tool in module.TOOLS)


def with_raw_tools() -> tuple[Tool, ...]:
    from app.tools import raw  # only full mode pays for importing the HTTP client

    return (*TOOLS, *raw.TOOLS)
