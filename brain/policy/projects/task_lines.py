"""One task as a list item, with the markers that Obsidian Tasks reads."""

import re
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

from brain.document import Item, build_item, build_list, headings, list_items, section_at, to_inline
from brain.policy.projects.recurrence import rule_of

Priority = Literal["highest", "high", "medium", "none", "low", "lowest"]
Status = Literal["open", "done", "cancelled"]

DAY = r"\ufe0f? ?(\d{4}-\d\d-\d\d)"
_SIGNS: dict[Priority, str] = {"highest": "🔺", "high": "⏫", "medium": "🔼", "low": "🔽", "lowest": "⏬"}
_URGENCY = ("highest", "high", "medium", None, "low", "lowest")
_OTHER_SIGNS = "⏳⌛🛫➕🆔⛔🏁"  # these markers stay in the text
_BEFORE_OTHER_MARKERS = re.compile(f"(?= [{_OTHER_SIGNS}])|$")
_CANCELLED_BOX = re.compile(r"\\?\[-\\?\] ")
_MARKERS = {
    "anchor": re.compile(r" (\^[a-zA-Z0-9-]+)$"),
    "repeat": re.compile(r" ?🔁\ufe0f?\s?([a-zA-Z0-9,\s]*[a-zA-Z0-9])(?=\s*(?:$|[#\u2300-\U0001faff]))"),
    "due": re.compile(f" ?[📅📆🗓]{DAY}"),
    "priority": re.compile(f" ?([{''.join(_SIGNS.values())}])\ufe0f?"),
    "done": re.compile(f" ?✅{DAY}"),
    "cancelled": re.compile(f" ?❌{DAY}"),
    "time": re.compile(r" ?⏰\ufe0f? ?((?:[01]?\d|2[0-3]):[0-5]\d)(?!\S| ?(?i:[ap]\.?m\b))"),
}


class TaskRow(TypedDict):
    text: str
    section: NotRequired[str | None]
    due: NotRequired[str | None]
    time: NotRequired[str | None]
    repeat: NotRequired[str | None]
    priority: NotRequired[Priority | None]
    done: NotRequired[bool | None]
    cancelled: NotRequired[bool | None]
    overdue: NotRequired[bool | None]


class Task(NamedTuple):
    text: str  # Markdown, without the markers below
    status: Status = "open"
    due: str | None = None
    time: str | None = None
    repeat: str | None = None  # a rule that cannot be read stays in the text
    priority: Priority | None = None
    closed_on: str | None = None
    section: str | None = None
    anchor: str | None = None  # Obsidian's block id, which must end the line

    def html(self) -> str:
        """The item's content. HTML has no cancelled checkbox, so that one is text."""
        # Obsidian Tasks reads markers from the end of the line up to one that it does not know, such as a time.
        text = _BEFORE_OTHER_MARKERS.sub(f" ⏰ {self.time}", self.text, 1) if self.time else self.text
        cancelled = self.status == "cancelled"
        parts = [
            "[-]" if cancelled else None,
            to_inline(text).html,
            _SIGNS.get(self.priority or "none"),
            self.repeat and f"🔁 {self.repeat}",
            self.due and f"📅 {self.due}",
            self.closed_on and f"{'❌' if cancelled else '✅'} {self.closed_on}",
            self.anchor,
        ]
        return " ".join(filter(None, parts))

    def item(self, sublists: str = "") -> str:
        item = build_item(self.html(), None if self.status == "cancelled" else self.status == "done")
        return f"{item.removesuffix('</li>')}{sublists}</li>"

    def row(self, today: str) -> TaskRow:
        return {
            "text": self.text,
            "section": self.section,
            "due": self.due,
            "time": self.time,
            "repeat": self.repeat,
            "priority": self.priority,
            "done": self.status == "done" or None,
            "cancelled": self.status == "cancelled" or None,
            "overdue": bool(self.due and self.due < today and self.status == "open") or None,
        }

    def urgency(self) -> tuple[str, int, str]:
        """Sorts the most urgent first."""
        return self.due or "9999", _URGENCY.index(self.priority), self.time or "24"


Found = tuple[Item, Task]


def parsed(text: str, status: Status = "open", section: str | None = None) -> Task:
    marks: dict[str, str] = {}
    for name, pattern in _MARKERS.items():
        last = next(reversed(list(pattern.finditer(text))), None)
        if last and (name != "repeat" or rule_of(last[1])) and (name != "cancelled" or status == name):
            marks[name] = " ".join(last[1].split())
            text = text[: last.start()] + text[last.end() :]
    return Task(
        text.strip(),
        status,
        due=marks.get("due"),
        time=marks.get("time", "").zfill(5) if "time" in marks else None,
        repeat=marks.get("repeat"),
        priority=next((name for name, sign in _SIGNS.items() if sign == marks.get("priority")), None),
        closed_on=marks.get("cancelled") or marks.get("done"),
        section=section,
        anchor=marks.get("anchor"),
    )


def every_task(html: str) -> list[Found]:
    every, found = headings(html), []
    for item in list_items(html):
        section = heading.text if (heading := section_at(every, item.start)) else None
        box = _CANCELLED_BOX.match(item.markdown)
        # An editor may give every item of a to-do list a checkbox.
        if box and (item.done is None or _MARKERS["cancelled"].search(item.markdown)):
            found.append((item, parsed(item.markdown[box.end() :], "cancelled", section)))
        elif item.done is not None:
            found.append((item, parsed(item.markdown, "done" if item.done else "open", section)))
    return found


def rewritten(html: str, item: Item, task: Task) -> str:
    """Its sublists stay."""
    sublists = "".join(html[node.start : node.end] for node in item.node.named({"ul", "ol"}))
    return html[: item.start] + task.item(sublists) + html[item.end :]


def as_listed(text: str) -> str:
    """Markdown as it reads back from the note, where `_this_` has become `*this*`."""
    return list_items(build_list([build_item(to_inline(text).html)]))[0].markdown
