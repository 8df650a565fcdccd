"""Logseq's task markers as the checkboxes and signs that Obsidian Tasks, and a brain's task lists, read."""

import re

_BOXES = {"TODO": "[ ]", "LATER": "[ ]", "DONE": "[x]", "WAIT": "[ ] Waiting:", "WAITING": "[ ] Waiting:"}
_BOXES |= dict.fromkeys(("NOW", "DOING", "IN-PROGRESS"), "[/]") | dict.fromkeys(
    ("CANCELED", "CANCELLED"), "[-]"
)
_PRIORITIES = {"A": "⏫", "B": "🔼", "C": "🔽"}
_UNITS = {"d": "day", "w": "week", "m": "month", "y": "year"}
_MARKER = re.compile(rf"({'|'.join(_BOXES)}) +(?:\[#([ABC])\] *)?")
_DATE = re.compile(
    r"[ \t]*(SCHEDULED|DEADLINE): <(\d{4}-\d\d-\d\d)(?: [^\s\d>+]+)?(?: (\d\d?:\d\d))?(?: ([.+]?)\+(\d+)([dwmy]))?>"
)


def with_checkbox(text: str) -> str:
    """A block that is no task stays as it is."""
    if not (marker := _MARKER.match(text)):
        return text
    first, *rest = text[marker.end() :].split("\n")
    signs, kept = [_PRIORITIES.get(marker[2], "")], []
    for line in rest:
        if not _DATE.match(line) or _DATE.sub("", line).strip():
            kept.append(line)
            continue
        for kind, day, time, counted, number, unit in _DATE.findall(line):
            signs.insert(0, time and f"⏰ {time}")
            if unit:
                span = _UNITS[unit] if number == "1" else f"{number} {_UNITS[unit]}s"
                signs.append(f"🔁 every {span}{' when done' * (counted == '.')}")
            signs.append(f"{'📅' if kind == 'DEADLINE' else '⏳'} {day}")
    return "\n".join([" ".join(filter(None, [_BOXES[marker[1]], first.strip(), *signs])), *kept])
