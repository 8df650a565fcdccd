"""Repeating tasks. Nothing links one to the next, so a series is known by its text, rule, time and section."""

import re
from typing import NamedTuple

from brain.clock import add_days, days_between, is_day
from brain.document import list_items
from brain.policy.projects.recurrence import rule_of
from brain.policy.projects.task_lines import DAY, Found, Task, as_listed, every_task, rewritten
from brain.store.keys import title_key

_SCHEDULED, _STARTS = re.compile(f"[⏳⌛]{DAY}"), re.compile(f"🛫{DAY}")
_MOVING_DAY = re.compile(f"[⏳⌛🛫⏰]{DAY}")
# The day it was created, its id, and the ids that it waits for.
_NOT_INHERITED = re.compile(rf" ?(?:➕{DAY}|[🆔⛔]\ufe0f? ?[a-zA-Z0-9_-]+(?: ?, ?[a-zA-Z0-9_-]+)*)")


class Following(NamedTuple):
    task: Task
    skipped: list[str]  # the days between the two, which had passed


def following(task: Task, done_on: str) -> Following | None:
    """The next of its series, on the rule's first day that has not passed.

    Its scheduled and start dates move along with the due day. Subtasks stay with the completed one.
    """
    if (rule := rule_of(task.repeat or "")) is None:
        return None
    own, skipped = _day(task), list[str]()
    for day in rule.after(done_on if rule.when_done or own is None else own):
        if day >= done_on:
            text = _shifted(_NOT_INHERITED.sub("", task.text), days_between(own or day, day))
            due = day if task.due or own is None else None
            return Following(
                task._replace(text=text, status="open", due=due, closed_on=None, anchor=None, box=None),
                skipped,
            )
        skipped.append(day)
    return None


def existing(present: list[Found], task: Task, after: Following) -> Task | None:
    """The next one, if the task was completed before and a person has cleared its checkbox."""
    days = {_day(after.task), *after.skipped}
    floats = (task.repeat or "").lower().endswith("when done")
    return next(
        (
            each
            for each in _members(present, task)
            if each is not task and (_day(each) in days or (floats and each.status == "open"))
        ),
        None,
    )


def made_by(present: list[Found], done: Task) -> Found | None:
    """The open task that completing this one made, unless it has been changed since."""
    after = following(done, done.closed_on) if done.closed_on and is_day(done.closed_on) else None
    wanted = after and after.task._replace(text=as_listed(after.task.text))
    return next((each for each in present if each[1] == wanted), None)


def completed_today(present: list[Found], task: Task, today: str) -> Task | None:
    """The task whose completion made this one today."""
    done = (each for each in _members(present, task) if (each.status, each.closed_on) == ("done", today))
    return next((each for each in done if (made := made_by(present, each)) and made[1] is task), None)


def continued(html: str, ticked_on: str) -> str:
    """With the next task of each series whose checkbox a person ticked, which leaves no done date.

    The ticked one gives up its rule, so that it cannot make another when the next is renamed or removed.
    """
    if "🔁" not in html:
        return html
    repeating = [(item, task) for item, task in every_task(html) if task.repeat]
    in_order = sorted((task for _, task in repeating), key=lambda t: (t.status == "open", _day(t) or ""))
    newest = {_series(task): task for task in in_order}
    for item, task in reversed(repeating):
        if task.status == "done" and not task.closed_on:
            if item.node.named({"ul", "ol"}):  # a subtask that was rewritten has moved its end
                item = list_items(html, item.start)[0]
            html = rewritten(html, item, task._replace(repeat=None))
            if newest[_series(task)] is task and (after := following(task, ticked_on)):
                html = html[: item.start] + after.task.item() + html[item.start :]
    return html


def name_of(task: Task) -> str:
    """What the tasks of one series share of their text."""
    return title_key(_MOVING_DAY.sub("", _NOT_INHERITED.sub("", task.text)))


def _series(task: Task) -> tuple[str | None, ...]:
    return name_of(task), (task.repeat or "").lower(), task.time, task.section


def _members(present: list[Found], task: Task) -> list[Task]:
    wanted = _series(task)
    return [each for _, each in present if each.repeat and _series(each) == wanted]


def _day(task: Task) -> str | None:
    """The day that its rule counts from."""
    days = [task.due, *_SCHEDULED.findall(task.text), *_STARTS.findall(task.text)]
    return next((day for day in days if day and is_day(day)), None)


def _shifted(text: str, days: int) -> str:
    return _MOVING_DAY.sub(
        lambda mark: mark[0].replace(mark[1], add_days(mark[1], days)) if is_day(mark[1]) else mark[0], text
    )
