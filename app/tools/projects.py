"""Tools for tasks and for handing a project on."""

from app.toolkit.registry import Tool
from brain.policy.projects import handoff, task_edits, tasks


def _object(fields: str) -> dict[str, str | None]:
    return {"properties": None, "required": None, "description": f"{{{fields}}}"}


def _objects(fields: str) -> dict[str, object]:
    return {"items": {"type": "object"}, "description": f"[{{{fields}}}]"}


TOOLS = (
    Tool(
        "task",
        "Task",
        "write",
        "Add a task, or act on the one text names. Give section, due and priority only if the user did. "
        "cancel ends a series.",
        task_edits.task,
        choices=lambda grant: {} if grant.access == "full" else {"action": ["add"]},
        notes={
            "createSection": "If it is new",
            "due": "YYYY-MM-DD[ HH:MM|none], or none",
            "repeat": "every month on the 1st, etc., or none",
        },
        lean=("text", "action", "section", "createSection", "due", "repeat", "priority", "newText"),
        repeatable=True,
    ),
    Tool(
        "tasks",
        "List tasks",
        "read",
        "List tasks and sections.",
        tasks.tasks,
        lean=("status", "section", "dueBy", "query", "offset"),
    ),
    Tool(
        "handoff",
        "Hand-off",
        "write",
        "Save a project's state: steps replace, facts and decisions add. Only project: read. Nothing: list.",
        handoff.handoff,
        notes={
            "workstream": "Keeps parallel work apart",
            "remove": "Whole text of stale items, or a finished workstream",
            "activeState": _object("currentGoal,inProgress[],blockers[],recentlyCompleted[]"),
            "facts": _object("stack[],architecture,environment{},custom[]"),
            "decisions": _objects("what,why,when,reversible"),
            "keyFiles": _objects("path,role"),
            "knownIssues": _objects("issue,workaround,severity"),
            "preferences": _object("style,constraints[],communication"),
        },
        lean=(
            "project",
            "workstream",
            "activeState",
            "nextSteps",
            "facts",
            "decisions",
            "keyFiles",
            "knownIssues",
            "preferences",
            "remove",
            "replace",
        ),
        repeatable=True,
        only_reads=handoff.only_reads,
    ),
)
