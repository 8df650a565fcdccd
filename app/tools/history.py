"""Tools on the change log."""

from app.toolkit.registry import Tool
from brain.policy.history import diffs, timeline, undo

TOOLS = (
    Tool(
        "diff",
        "Diff",
        "read",
        "Lines changed in a note since its last revision or another. since (today, a date or a time) "
        "also works for the whole brain.",
        diffs.difference,
    ),
    Tool(
        "history",
        "History",
        "read",
        "Who changed what and when, newest first. With noteId and at or version: the note as it stood. "
        "Times: today, YYYY-MM-DD [HH:mm], or 2h, 7d ago. upkeep=false hides the server's own changes.",
        timeline.history,
        notes={"upkeep": "The server's changes"},
        lean=("noteId", "since", "upkeep", "at", "offset"),
        lean_description="Who changed what, newest first. noteId+at: the note as it stood. Times: a date, or 7d.",
    ),
    Tool(
        "undo",
        "Undo",
        "destructive",
        "Revert one change (changeId, from history), or all that a client did since a time. Later edits by "
        "others stay; conflicts are reported; records get a retraction. Can itself be undone. "
        "After a dryRun, only what it showed.",
        undo.undo,
        unlisted=("through",),
        repeatable=True,
        least_access="full",
    ),
)
