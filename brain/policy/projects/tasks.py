"""Listing tasks: for `tasks`, and the most urgent for `start` and the briefing."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from brain.clock import add_days
from brain.document import headings
from brain.policy.core import markup, paging
from brain.policy.core.values import Count, Day, Positive
from brain.policy.projects.task_lines import Priority, Task, TaskRow, every_task
from brain.policy.projects.task_lists import body_of, section_of, task_lists
from brain.policy.projects.task_search import Wording
from brain.store import View
from brain.store.keys import title_key

_SHOWN_AT_START = 10
_DAYS_AHEAD = 7


class TaskList(TypedDict):
    noteId: NotRequired[str | None]
    sections: list[str]
    total: int
    tasks: list[TaskRow]
    nextOffset: NotRequired[int]


class DueTasks(TypedDict):
    total: int
    tasks: list[TaskRow]


def tasks(
    view: View,
    *,
    status: Literal["open", "done", "cancelled", "all"] = "open",
    section: str | None = None,
    due_by: Day | None = None,
    priority: Priority | None = None,
    query: str | None = None,
    limit: Positive = 100,
    offset: Count = 0,
) -> TaskList:
    lists = task_lists(view)
    html = markup.joined(*(body_of(view, each) for each in lists))
    named = section and section_of(html, section).text
    inside = [each for each in headings(html) if each.text == named]
    wording = Wording(view, query or "")
    found = [
        each
        for item, each in every_task(html)
        if status in ("all", each.status)
        and (not named or any(part.start <= item.start < part.end for part in inside))
        and (due_by is None or (each.due is not None and each.due <= due_by))
        and priority in (None, each.priority or "none")
        and (title_key(query or "") in title_key(each.text) or wording.fits(each))
    ]
    rows = paging.fitting(each.row(view.today) for each in found[offset : offset + limit])
    return {
        "noteId": lists[0].id if lists else None,
        "sections": list(dict.fromkeys(each.text for each in headings(html))),
        "total": len(found),
        "tasks": rows,
        **paging.more(len(found), offset, len(rows)),
    }


def _by_urgency(view: View) -> list[Task]:
    """The open tasks, by day, then priority, then time."""
    every = (task for note in task_lists(view) for _, task in every_task(body_of(view, note)))
    return sorted((task for task in every if task.status == "open"), key=Task.urgency)


def due(view: View) -> DueTasks | None:
    """The open tasks that are overdue or due in the coming week."""
    last_day = add_days(view.today, _DAYS_AHEAD)
    found = [task for task in _by_urgency(view) if task.due and task.due <= last_day]
    rows = [task.row(view.today) for task in found[:_SHOWN_AT_START]]
    return {"total": len(found), "tasks": rows} if found else None


def when(row: TaskRow) -> str:
    return " ".join(filter(None, (row.get("due"), row.get("time"))))
