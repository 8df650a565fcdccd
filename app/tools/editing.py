"""Tools that change a note's text."""

from app.toolkit.registry import Tool
from brain.policy import revise
from brain.policy.read import templates
from brain.policy.write import split

_OBJECTS = {"items": {"type": "object"}}
_ADDING = ("append", "prepend", "before", "after")

TOOLS = (
    Tool(
        "revise",
        "Revise",
        "destructive",
        "Edit a note in Markdown. find+body replaces text copied from read (every match, or nth); with within, the "
        "row, item or block around it. section+body replaces that section, or as mode says. body alone adds an "
        "addendum (on a thread, today's entry); with mode=replace it rewrites the note. title renames. "
        "domain+find edits a whole domain, as a preview unless dryRun=false. More in template.",
        revise.revise,
        choices=lambda grant: {} if grant.access == "full" else {"mode": _ADDING},
        notes={
            "edits": _OBJECTS | {"description": "[{find,body,nth}]"},
            "append": {"properties": None, "required": None, "description": '{table:heading,row:"a | b"}'},
            "closure": {
                "properties": None,
                "description": "Where a removed row goes: {thread,body} or {note,table,row}",
            },
            "moves": _OBJECTS | {"description": "Several rows for closure: [{find,nth,row}]"},
            "identity": "Optional: LLM · environment · mode",
        },
        lean=("noteId", "body", "find", "section", "mode", "title", "expectedVersion"),
        lean_description="Edit a note in Markdown. find+body replaces text copied from read. section+body replaces "
        "a section, or as mode says. body alone adds an addendum (a thread's entry), or with mode=replace "
        "rewrites all. title renames.",
        repeatable=True,
    ),
    Tool(
        "split",
        "Split",
        "write",
        "Move sections of a long note into a new one titled into.",
        split.split,
        repeatable=True,
        least_access="full",
    ),
    Tool(
        "template",
        "Template",
        "read",
        "A kind's structure and rules, and the forms of revise.",
        templates.template,
    ),
)
