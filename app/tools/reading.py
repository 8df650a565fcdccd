"""Tools that read notes by id."""

from app.toolkit.registry import Tool
from brain.policy.read import inspection, reader

TOOLS = (
    Tool(
        "read",
        "Read notes",
        "read",
        "Read notes by id, as Markdown: whole, or one section. sizes lists headings instead. "
        "A long body comes in parts: pass its nextOffset as offset.",
        reader.read,
        lean=("ids", "section", "offset"),
        lean_description="Read notes by id, whole or a section. For more, pass nextOffset as offset.",
    ),
    Tool(
        "outline",
        "Outline",
        "read",
        "A note's headings and table keys, without its text.",
        inspection.outline,
    ),
    Tool(
        "inspect",
        "Inspect",
        "read",
        "A note's labels, relations, attachments and children. find counts matches before an edit.",
        inspection.inspect,
    ),
)
