"""Every tool, in the order that clients list them."""

from app.tools import editing, past, reading, recall, writing
from app.tools.registry import Tool

TOOLS: tuple[Tool, ...] = (
    *writing.TOOLS,
    *editing.TOOLS,
    *recall.TOOLS,
    *reading.TOOLS,
    *past.TOOLS,
)
