"""llm-brain: one project's working state, which becomes its hand-off, and the summaries of its sessions."""

import posixpath
from collections.abc import Callable, Collection, Iterator
from typing import Any

from brain.errors import BrainError
from brain.formats.dates import moment_in
from brain.formats.text import as_list, as_text, json_values
from brain.importers import plain
from brain.importers.records import Reading, Record, needed_text
from brain.policy.projects.handoff_state import FIELDS

_ABOUT_THE_FILE = ("version", "project", "lastUpdated", "sessionCount")
_ROW_NAMES = {"decisions": "what", "keyFiles": "path", "knownIssues": "issue"}
_NOTHING: tuple[Any, ...] = (None, "", [], {})
_MAPPINGS = (("activeState",), ("facts",), ("facts", "environment"), ("preferences",))


def read(reading: Reading, path: str) -> Iterator[Record]:
    def state(_path: str, line: int, item: Any) -> Iterator[Record]:
        project = needed_text(item, "project")
        fields, extra = known_fields({key: each for key, each in item.items() if key not in _ABOUT_THE_FILE})
        fields, refused = _valid(fields, reading.checked_state)
        for fact, cause in refused:
            reading.report(path, line, f"{cause} It is kept as a fact: {fact[:60]!r}.", is_loss=False)
        add_facts(fields, [*extra, *(fact for fact, _ in refused)])
        when = moment_in(item.get("lastUpdated"), reading.zone)
        yield Record(path, line, project, "Handoff", "", "information", project, created=when, handoff=fields)
        if summaries := list(reading.files(history_of(reading, path), summary)):
            body = "".join(each.body for each in summaries)
            yield Record(
                path,
                line,
                f"{project}/history",
                "Session history",
                body,
                "information",
                project,
                created=when,
            )

    def summary(file: str, text: str) -> Iterator[Record]:
        def one(_file: str, line: int, item: Any) -> Iterator[Record]:
            said, when = needed_text(item, "summary"), moment_in(item.get("timestamp"), reading.zone)
            day = when.date() if when else as_text(item.get("session"))
            yield Record(file, line, "", "", plain.item_of(f"{day}: {said}"))

        return reading.each(((file, *each) for each in json_values(text)), one)

    return reading.each(((path, *each) for each in json_values(reading.source.text(path))), state)


def known_fields(state: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The fields that a hand-off has a place for, and the others as facts."""
    extra: list[str] = []

    def known(value: Any, names: Collection[str]) -> Any:
        if isinstance(value, list):
            return [known(each, names) for each in value]
        if not isinstance(value, dict):
            return value
        if isinstance(severity := value.get("severity"), str):
            value = value | {"severity": severity.strip().lower()}
        extra.extend(
            f"{key}: {as_text(each)}"
            for key, each in value.items()
            if key not in names and each not in _NOTHING
        )
        return {key: each for key, each in value.items() if key in names}

    kept = {name: known(value, FIELDS[name]) for name, value in known(state, FIELDS).items()}
    return kept, extra


def add_facts(fields: dict[str, Any], extra: list[str]) -> None:
    if extra and isinstance(facts := fields.setdefault("facts", {}), dict):
        facts["custom"] = [*as_list(facts.get("custom"), "\n"), *map(as_text, extra)]


def _valid(
    state: dict[str, Any], check: Callable[[dict[str, Any]], object]
) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """What a hand-off accepts, item by item. Each other item comes back as a fact, with why it was refused."""
    refused = []

    def fault(path: tuple[str, ...], value: Any) -> str | None:
        if path == ("facts",):
            return "facts must be an object."
        if path[0] in _ROW_NAMES:
            row, name = value[0] if isinstance(value, list) else value, _ROW_NAMES[path[0]]
            if isinstance(row, dict) and not as_text(row.get(name)):
                return f"One of {path[0]} has no {name}."
        for name in reversed(path):
            value = {name: value}
        try:
            check(value)
        except BrainError as error:
            return error.detail.replace("[0]", "", 1)  # it was checked alone, so that is not its place
        return None

    def accepts(path: tuple[str, ...], item: Any, *, in_list: bool = False) -> bool:
        if item is None or item == {}:
            return False
        if cause := fault(path, [item] if in_list else item):
            refused.append((f"{'.'.join(path)}: {as_text(item)}", cause))
        return cause is None

    def kept(path: tuple[str, ...], value: Any) -> Any:
        if isinstance(value, list):
            items = [each for each in value if accepts(path, each, in_list=True)]
            # An empty list clears a section, so it counts only if it was given, and where a list belongs.
            return items or (None if value or path[0] in _ROW_NAMES or fault(path, []) else [])
        if isinstance(value, dict) and (not path or path in _MAPPINGS):
            inside = ((name, kept((*path, name), each)) for name, each in value.items())
            return {name: each for name, each in inside if each is not None}
        return value if accepts(path, value) else None

    return kept((), state), refused


def history_of(reading: Reading, path: str) -> list[str]:
    folder = posixpath.join(posixpath.dirname(path), "history/")
    return [each for each in reading.source.chosen if each.startswith(folder) and each.endswith(".json")]
