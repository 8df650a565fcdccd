"""An Obsidian vault, or any folder of Markdown. The formats that build on one start from here too."""

import posixpath
import re
from collections.abc import Callable, Iterator
from datetime import datetime

from brain.formats import frontmatter
from brain.formats.dates import moment_in
from brain.formats.frontmatter import Fields
from brain.formats.sources import Source
from brain.formats.text import as_text
from brain.importers.linking import is_markdown, stem_of
from brain.importers.records import Reading, Record, title_from
from brain.policy.projects.task_lists import TASKS_LABEL
from brain.store import Label
from brain.store.keys import title_key

Dialect = Callable[[Record, Fields], None]  # takes the fields that it understands out of the mapping

_FIRST_HEADING = re.compile(r"\s*# +(.+)\n*")


def paths_in(source: Source) -> list[str]:
    found = filter(is_markdown, source.chosen)
    return [path for path in found if not any(part.startswith(".") for part in path.split("/")[:-1])]


def read(
    reading: Reading, dialect: Dialect | None = None, paths: list[str] | None = None
) -> Iterator[Record]:
    def one(path: str, text: str) -> Iterator[Record]:
        fields, body = frontmatter.split(text)
        name = as_text(stem_of(path))
        record = Record(path, 1, path, as_text(fields.pop("title", "")) or name, body, "information")
        record.domain = reading.source.name
        record.topics = path.split("/")[:-1][:1]
        record.path, record.properties = path, frontmatter.entries(text)
        (dialect or _second_brain)(record, fields)
        if (heading := _FIRST_HEADING.match(record.body)) and title_key(heading[1]) == title_key(
            record.title
        ):
            record.heading, record.body = heading[1], record.body[heading.end() :]
        reading.take_fields(record, fields)
        record.created = record.created or moment_in(
            name[:10] if re.match(r"\d{4}-\d\d-\d\d", name) else "", reading.zone
        )
        if seconds := reading.source.modified(path):
            record.file_time = datetime.fromtimestamp(max(seconds, 0), reading.zone)
        yield record

    return reading.files(paths_in(reading.source) if paths is None else paths, one)


def _second_brain(record: Record, _fields: Fields) -> None:
    if posixpath.dirname(record.file) == "raw/thoughts":
        record.kind, record.domain, record.topics = "thought", None, []
        record.title = title_from(record.body) if record.title == stem_of(record.file) else record.title
    elif record.file == "Tasks.md":
        record.labels.append(Label(TASKS_LABEL))
