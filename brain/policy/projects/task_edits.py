"""`task`: adding one task, or acting on the one that some words name."""

import re
from datetime import date, timedelta
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from brain.clock import WEEKDAYS, is_day
from brain.document import Item, list_items, match_section, remove_item, to_inline
from brain.errors import BrainError
from brain.policy.core import domains
from brain.policy.core.bodies import Intake, check_version, save_content
from brain.policy.core.values import needed
from brain.policy.projects import recurrence, task_series
from brain.policy.projects.task_lines import (
    Found,
    Priority,
    Task,
    TaskRow,
    as_listed,
    every_task,
    parsed,
    rewritten,
)
from brain.policy.projects.task_lists import body_of, new_list, placed, task_lists
from brain.policy.projects.task_search import Action, matching
from brain.store import Note, Transaction, View
from brain.store.keys import title_key

Outcome = Literal[
    "added",
    "completed",
    "reopened",
    "moved",
    "changed",
    "cancelled",
    "removed",
    "unchanged",
    "already_written",
]

_OUTCOMES: dict[Action, Outcome] = {
    "add": "added",
    "complete": "completed",
    "reopen": "reopened",
    "move": "moved",
    "change": "changed",
    "cancel": "cancelled",
    "remove": "removed",
}
_DUE = re.compile(r"([\d-]{10}|[A-Za-z]+)(?:[ T]((?:[01]?\d|2[0-3]):[0-5]\d|none)(?::00)?)?")
_UNREAD_RULE = re.compile(r" ?🔁\ufe0f? ?every(?: [\w,:-]+)*", re.IGNORECASE)  # still in the text
_TAG_START = re.compile(r"(\\.|`[^`]++`)|<(?=/?[A-Za-z][A-Za-z0-9]*+[ />])")  # but for escapes and code


class Effects(TypedDict, total=False):
    nextTask: TaskRow
    subtasks: list[str] | None  # that were removed with it
    hint: str


class TaskReceipt(Effects):
    action: Outcome
    noteId: str
    task: TaskRow
    version: NotRequired[int]


class Change(NamedTuple):
    """What is None stays as it is, and "none" clears it."""

    action: Action
    section: str | None = None
    create_section: bool = False
    day: str | None = None
    time: str | None = None
    repeat: str | None = None
    priority: Priority | None = None
    new_text: str | None = None
    first_line: bool = False  # the new text replaces no more than that


def task(
    tx: Transaction,
    *,
    text: str,
    action: Action = "add",
    section: str | None = None,
    create_section: bool = False,
    due: str | None = None,
    repeat: str | None = None,
    priority: Priority | None = None,
    new_text: str | None = None,
    expected_version: int | None = None,
) -> TaskReceipt:
    domains.check_unconfined(tx, "the task list")
    text = _one_line(needed(text, "text", "task"))
    day, time = day_and_time(due, tx.now.date())
    if action == "move" and day and not section:  # to another day
        action = "change"
    if action == "move":
        needed(section, "section", "move")
    note = _list_for(tx, text, action, section, day) or new_list(tx)
    check_version(note, expected_version)
    change = Change(action, section, create_section, day, time, repeat, priority, new_text)
    return carry_out(tx, note, text, change)


def carry_out(tx: Transaction, note: Note, which: str | int, change: Change) -> TaskReceipt:
    """`which` is a task's words, or its position among those of the list."""
    action, section, create_section, day, time, repeat, priority, new_text, first_line = change
    before = body_of(tx, note)
    present = every_task(before)
    section = named.text if section and (named := match_section(before, section)) else section

    def receipt(outcome: Outcome, shown: Task, html: str, effects: Effects) -> TaskReceipt:
        version = save_content(tx, note, html, tx.today).version
        return {
            "action": outcome,
            "noteId": note.id,
            "task": shown.row(tx.today),
            **effects,
            "version": version,
        }

    if action == "add":
        assert isinstance(which, str)
        new = _changed(_given(which, "text"), day, time, repeat, priority, new_text, tx.today)
        if twin := _open_twin(present, new, section, any_day=bool(new.repeat and not day)):
            return {"action": "already_written", "noteId": note.id, "task": twin.row(tx.today)}
        may_rewrite = tx.caller.grant.access == "full"
        html, section = placed(before if may_rewrite else note.content, new.item(), section, create_section)
        return receipt("added", new._replace(section=section), html, _beside(present, new))

    item, was = (
        present[which] if isinstance(which, int) else matching(tx, present, which, action, section, day)
    )
    if action == "remove":
        inside = [each.markdown for each in list_items(before, item.start + 1, item.end)]
        return receipt("removed", was, remove_item(before, item), {"subtasks": inside or None})
    if action == "complete" and not day and (done := task_series.completed_today(present, was, tx.today)):
        hint = "It was completed today. To complete the next one too, give its due."
        return receipt("unchanged", done, note.content, {"nextTask": was.row(tx.today), "hint": hint})

    now = _changed(was, day, time, repeat, priority, new_text, tx.today, first_line)
    html, effects = before, Effects()
    if section and title_key(section) != title_key(was.section or ""):
        html, item, section = _moved(html, item, section, create_section)
        now = now._replace(section=section)
    if action == "complete":
        html, now, effects = _completed(html, item, was, now, present, tx.today)
    elif action == "reopen" and was.status != "open":
        html, now, effects = _reopened(html, item, was, now)
    elif action == "cancel" and was.status != "cancelled":
        now = now._replace(status="cancelled", closed_on=tx.today)
        html = rewritten(html, item, now)
        if now.repeat and was.status == "open":
            effects["hint"] = "Its series has ended. To skip only this one, reopen it with a later due."
    elif now._replace(section=was.section) != was:
        html, effects = rewritten(html, item, now), _drift(was, now)
    if html == before:
        return receipt("unchanged", now, note.content, effects)
    return receipt(_OUTCOMES[action], now, html, effects)


def _beside(present: list[Found], new: Task) -> Effects:
    """Adding a task again is how a caller may try to postpone it."""
    name = title_key(as_listed(new.text))
    for _, each in present:
        if each.status == "open" and title_key(each.text) == name and each.due != new.due:
            return {"hint": f"Another open task says the same, due {each.due or 'on no day'}. Both are kept."}
    return {}


def _drift(was: Task, now: Task) -> Effects:
    """Postponing one task of a series that names no day moves all the later ones."""
    if not (was.repeat and was.due and now.due and was.repeat == now.repeat):
        return {}
    rule = recurrence.pinned(was.repeat, was.due)
    if rule == recurrence.pinned(was.repeat, now.due):
        return {}
    return (
        {"hint": f'Later ones move with it. If only this one should, give repeat="{rule}".'} if rule else {}
    )


def _moved(html: str, item: Item, section: str, create: bool) -> tuple[str, Item, str]:
    source = html[item.start : item.end]
    html, section = placed(remove_item(html, item), source, section, create)
    there = [each for each, task in every_task(html) if task.section == section]
    return html, next(each for each in reversed(there) if html.startswith(source, each.start)), section


def _completed(
    html: str, item: Item, was: Task, now: Task, present: list[Found], today: str
) -> tuple[str, Task, Effects]:
    if was.status != "done":
        now = now._replace(status="done", closed_on=today)
    if now._replace(section=was.section) != was:
        html = rewritten(html, item, now)
    if (was.status, was.repeat) == (now.status, now.repeat):
        return html, now, {}
    if (after := task_series.following(now, today)) is None:
        hint = "No next task was made, since its rule cannot be followed. For one, complete it again with repeat. "
        repeats = now.repeat or "🔁" in now.text or "repeat::" in now.text
        return html, now, {"hint": hint + recurrence.EXAMPLES} if repeats else {}
    if made := task_series.existing(present, was, after):
        return html, now, {"nextTask": made.row(today)}
    effects: Effects = {"nextTask": after.task.row(today)}
    if missed := after.skipped:
        days = missed[0] if len(missed) == 1 else f"{len(missed):,} dates from {missed[0]} to {missed[-1]}"
        effects["hint"] = f"The series skips {days}, in the past. Add a task for any that is still to do."
    return html[: item.start] + after.task.item() + html[item.start :], now, effects


def _reopened(html: str, item: Item, was: Task, now: Task) -> tuple[str, Task, Effects]:
    """A series keeps one open task that repeats."""
    now = now._replace(status="open", closed_on=None)
    if was.status != "done" or not was.repeat:
        return rewritten(html, item, now), now, {}
    made = task_series.made_by(every_task(html), was)
    if made is None or list_items(html, made[0].start + 1, made[0].end):
        now = now._replace(repeat=None) if now.repeat == was.repeat else now
        hint = "Its series has moved on or ended, so this one does not repeat."
        return rewritten(html, item, now), now, {} if now.repeat else {"hint": hint}
    changed = rewritten(html, item, now)
    start = made[0].start + (len(changed) - len(html)) * (made[0].start > item.start)
    taken_back = next(each for each in list_items(changed) if each.start == start)
    return (
        remove_item(changed, taken_back),
        now,
        {"hint": "The next one is taken back until this is completed."},
    )


def day_and_time(due: str | None, today: date) -> tuple[str | None, str | None]:
    if due in (None, "none"):
        return due, None
    # Today's own weekday is left out, since it may mean next week's.
    named = {WEEKDAYS[day.weekday()]: day for day in (today + timedelta(ahead) for ahead in range(1, 7))}
    named |= {"today": today, "tomorrow": today + timedelta(1)}
    said = _DUE.fullmatch(due or "")
    if not said or not is_day(day := str(named.get(said[1].lower(), said[1]))):
        raise BrainError(
            "invalid_value",
            "due is not a date.",
            'Write YYYY-MM-DD, with HH:MM after it for a time in the user\'s zone, or "none" to clear it.',
        )
    return day, said[2] if said[2] in (None, "none") else said[2].zfill(5)


def _one_line(text: str) -> str:
    try:
        line = " ".join(Intake().text(text).split())
    except BrainError as error:
        if error.code != "secret_detected":
            raise
        hint = "A task cannot hold one, even if it is harmless. Say where it is kept, or put it in a note."
        raise BrainError(error.code, error.detail, hint) from error
    # HTML that would be dropped is being talked about.
    return _TAG_START.sub(lambda it: it[1] or r"\<", line) if to_inline(line).sanitized else line


def _given(text: str, name: str) -> Task:
    given = parsed(text)
    if not given.text:
        raise BrainError("missing_param", f"{name} has only a date or a priority.", "Say what is to be done.")
    if _UNREAD_RULE.search(given.text):
        raise BrainError("invalid_value", f"The 🔁 rule in {name} cannot be read.", recurrence.EXAMPLES)
    return given


def _changed(
    was: Task,
    day: str | None,
    time: str | None,
    repeat: str | None,
    priority: Priority | None,
    new_text: str | None,
    today: str,
    first_line: bool = False,
) -> Task:
    if new_text is not None:
        new = _given(_one_line(needed(new_text, "newText", "change")), "newText")
        was = was._replace(
            text=new.text + ("".join(was.text.partition("\n")[1:]) if first_line else ""),
            due=new.due or was.due,
            time=new.time or was.time,
            repeat=new.repeat or was.repeat,
            priority=new.priority or was.priority,
        )
    if day:
        time = None if "none" in (day, time) else time or was.time
        was = was._replace(due=None if day == "none" else day, time=time)
    if priority:
        was = was._replace(priority=None if priority == "none" else priority)
    if repeat:
        text = _UNREAD_RULE.sub("", was.text)
        was = was._replace(text=text, repeat=None if repeat == "none" else recurrence.checked_rule(repeat))
        if not was.due and (rule := recurrence.rule_of(was.repeat or "")):
            was = was._replace(due=rule.first(today))
    return was


def _open_twin(present: list[Found], new: Task, section: str | None, *, any_day: bool) -> Task | None:
    wanted = new._replace(text=title_key(as_listed(new.text)))
    for _, each in present:
        same_place = not section or title_key(section) == title_key(each.section or "")
        due = new.due if any_day else each.due
        if same_place and each._replace(section=None, text=title_key(each.text), due=due, box=None) == wanted:
            return each
    return None


def _list_for(view: View, text: str, action: Action, section: str | None, day: str | None) -> Note | None:
    """The list that holds the task which `text` names, or else the first."""
    lists = task_lists(view)
    if action == "add" or len(lists) < 2:
        return next(iter(lists), None)
    holders = [(found, note) for note in lists for found in every_task(body_of(view, note))]
    item, _ = matching(view, [found for found, _ in holders], text, action, section, day)
    return next(note for found, note in holders if found[0] is item)
