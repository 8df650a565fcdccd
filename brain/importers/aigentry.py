"""aigentry-brain's profile or export. What it has deleted or let expire stays gone, and what it guards is private."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from ruamel.yaml.error import YAMLError

from brain.formats.frontmatter import yaml_value
from brain.formats.text import Unreadable, as_text, is_true, json_values, unfenced
from brain.importers import plain
from brain.importers.records import Reading, Record, needed_text

_HOURS = {"h": 1, "d": 24, "w": 168, "y": 8760}
_OPEN = ("", "public", "internal")


def read(reading: Reading, path: str) -> Iterator[Record]:
    text = reading.source.text(path)

    def one(_path: str, line: int, item: Any) -> Iterator[Record]:
        content = needed_text(item, "content")
        policy = item["policy"] if isinstance(item.get("policy"), dict) else {}
        key = as_text(item.get("id")) or content
        record = Record(path, line, key, plain.title_of(content), plain.markdown_of(content))
        record.topics = [as_text(item.get("category"))]
        reading.take_fields(
            record,
            {k: v for k, v in item.items() if k not in ("content", "policy", "deleted", "version_vector")},
        )
        reading.take_fields(record, policy)
        # A list of allowed models cannot be kept here, so it must not become no limit at all.
        restricted = policy.get("allowed_models") not in (None, "", [], ["*"])
        record.private |= restricted or as_text(policy.get("sensitivity")).lower() not in _OPEN
        if (project := as_text(policy.get("project_id"))) not in ("", "default"):
            record.kind, record.domain = "information", project
        if (ttl := as_text(policy.get("retention_ttl")).lower()) not in (
            "",
            "null",
            "none",
            "forever",
            "permanent",
        ):
            span, since = (
                re.fullmatch(r"(\d{1,3}|\d{1,5}(?= ?[hd])) ?([hdwy])", ttl),
                record.created or record.updated,
            )
            if not (span and since):
                raise Unreadable(
                    f"Whether it has expired cannot be told from retention_ttl {ttl[:20]!r} and its dates."
                )
            record.expires = since + timedelta(hours=int(span[1]) * _HOURS[span[2]])
        if is_true(item.get("deleted")) or (record.expires and record.expires <= reading.now):
            reading.left_out += 1
        else:
            yield record

    return reading.each(((path, *each) for each in with_lines(text, _entries(path, text))), one)


def with_lines(text: str, items: list[Any]) -> Iterator[tuple[int, Any]]:
    """Parsers keep no positions, so an entry's line is that of its id."""
    position, line = 0, 1
    for item in items:
        key = as_text(item.get("id")) if isinstance(item, dict) else ""
        if key and (found := text.find(key, position, position + 100_000)) >= 0:
            position, line = found, line + text.count("\n", position, found)
        yield getattr(item, "line", None) or line, item


def _entries(path: str, text: str) -> list[Any]:
    if path.lower().endswith((".yaml", ".yml")):
        try:
            values = [yaml_value(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), unfenced(text)))]
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or error
            raise Unreadable(f"It is not valid YAML ({cause}).", mark and mark.line + 1) from error
    else:
        values = [value for _, value in json_values(text)]
    if (
        len(values) != 1
        or isinstance(values[0], Unreadable)
        or (isinstance(values[0], dict) and "content" in values[0])
    ):
        return values
    if (found := _list_in(values[0], 3)) is None:
        raise Unreadable("It is neither a list of entries nor a mapping that holds one.")
    return found


def _list_in(value: Any, depth: int) -> list[Any] | None:
    if isinstance(value, list):
        return value if any(isinstance(each, dict) and "content" in each for each in value) else None
    inside = (
        _list_in(each, depth - 1) for each in (value.values() if isinstance(value, dict) and depth else ())
    )
    return [item for found in inside for item in found or ()] or None
