"""llm-brain: one project's working state, which becomes its hand-off, and the summaries of its sessions."""

import posixpath
from collections.abc import Collection, Iterator
from typing import Any

from brain.importers.records import Reading, Record, needed_text
from brain.importers.text import as_list, as_text, json_values, moment_in
from brain.policy.handoff import FIELDS

_ABOUT_THE_FILE = ("version", "project", "lastUpdated", "sessionCount")


def read(reading: Reading, path: str) -> Iterator[Record]:
    def state(_path: str, line: int, item: Any) -> Iterator[Record]:
        project = needed_text(item, "project")
        fields = _as_handoff({key: value for key, value in item.items() if key not in _ABOUT_THE_FILE})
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
            yield Record(
                file, line, "", "", f"- {when.date() if when else as_text(item.get('session'))}: {said}\n"
            )

        return reading.each(((file, *each) for each in json_values(text)), one)

    return reading.each(((path, *each) for each in json_values(reading.source.text(path))), state)


def _as_handoff(state: dict[str, Any]) -> dict[str, Any]:
    """A field that a hand-off has no place for becomes one of its facts."""
    extra: list[str] = []

    def known(value: Any, names: Collection[str]) -> Any:
        if isinstance(value, list):
            return [known(each, names) for each in value]
        if not isinstance(value, dict):
            return value
        if isinstance(severity := value.get("severity"), str):
            value = value | {"severity": severity.strip().lower()}
        extra.extend(f"{key}: {as_text(each)}" for key, each in value.items() if key not in names and each)
        return {key: each for key, each in value.items() if key in names}

    kept = {name: known(value, FIELDS[name]) for name, value in known(state, FIELDS).items()}
    if extra and isinstance(facts := kept.setdefault("facts", {}), dict):
        facts["custom"] = [*as_list(facts.get("custom"), "\n"), *extra]
    return kept


def history_of(reading: Reading, path: str) -> list[str]:
    folder = posixpath.join(posixpath.dirname(path), "history/")
    return [each for each in reading.source.chosen if each.startswith(folder) and each.endswith(".json")]
