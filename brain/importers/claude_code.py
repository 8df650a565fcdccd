"""Claude Code's memory folders and instruction files. An `@path` stays text, since it may lead anywhere."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from brain.formats.frontmatter import Fields
from brain.formats.sources import Source
from brain.formats.text import as_text
from brain.importers import markdown
from brain.importers.linking import is_markdown
from brain.importers.records import Reading, Record

_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md")
_INDEX = "MEMORY.md"


def paths_in(source: Source) -> list[str]:
    indexed = {posixpath.dirname(path) for path in source.chosen if posixpath.basename(path) == _INDEX}

    def belongs(path: str) -> bool:
        folder, name = posixpath.split(f"{source.name}/{path}")
        in_memory = posixpath.dirname(path) in indexed or (
            "projects/" in folder and folder.endswith("/memory")
        )
        is_plugin = ".claude/plugins/" in f"{folder}/"
        return not is_plugin and (name in _INSTRUCTIONS or in_memory or ".claude/rules/" in f"{folder}/")

    return [path for path in source.chosen if is_markdown(path) and belongs(path)]


def _project_folder(source: Source, path: str) -> str | None:
    """None for what holds in every project: the owner's own .claude folder, or a copy of it, as in a zip."""
    file = source.root / path
    own = next((each for each in file.parents if each.name == ".claude"), None)
    is_rule = own is not None and (file.parent == own or file.is_relative_to(own / "rules"))
    folder = own if own and is_rule else file.parent
    if source.archive or not (is_rule or file.name in _INSTRUCTIONS):
        return None
    if folder == Path.home().resolve() / ".claude" or any(folder.glob("projects/*/memory")):
        return None
    return (folder.parent if is_rule else folder).as_posix()


def read(reading: Reading) -> Iterator[Record]:
    def dialect(record: Record, fields: Fields) -> None:
        if isinstance(nested := fields.get("metadata"), dict):
            del fields["metadata"]
            fields |= {str(key): value for key, value in nested.items()}
        parts = (*reading.source.root.parts, *record.file.split("/"))
        project = parts[-3].strip("-") if parts[-4:-3] == ("projects",) else None
        record.domain = f"Claude Code: {project}" if project else "Claude Code"
        record.folder, record.path = None if project else _project_folder(reading.source, record.file), None
        record.title = as_text(fields.pop("name", "")) or {_INDEX: "Memory index"}.get(
            parts[-1], record.title
        )
        record.topics = [as_text(fields.get("type"))]
        if record.topics == ["user"]:
            record.kind, record.domain, record.folder = "user", None, None
        if (description := as_text(fields.pop("description", ""))) and description not in record.body:
            record.body = f"{description}\n\n{record.body}"

    return markdown.read(reading, dialect, paths_in(reading.source))
