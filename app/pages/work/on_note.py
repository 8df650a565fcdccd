"""What a note of some kinds has on its own page, besides what every note has."""

from typing import Any

from app.pages.visit import Visit
from app.pages.work import inbox, tasks, threads
from brain.policy.projects.task_lists import TASKS_LABEL, task_lists
from brain.store import Note, View


def context(visit: Visit, view: View, note: Note) -> dict[str, Any]:
    """Laid over the page's own, so it can replace `can_add`, `body` or `children`. None hides the last two.

    `above` and `below` name templates that stand before and after the text.
    """
    if note.protected:
        return {}
    if note.kind == "thread":
        return threads.on_note(visit, view, note)
    if note.kind == "thought" and not note.archived:
        return inbox.on_note(view, note)
    if note.has(TASKS_LABEL) and note.id in (each.id for each in task_lists(view)):
        return tasks.on_note(visit, view, note)
    return {}
