"""Which format a source is in."""

import posixpath
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from brain.errors import BrainError
from brain.formats import frontmatter
from brain.formats.encoding import legible
from brain.formats.sources import Source
from brain.formats.text import Unreadable, unfenced
from brain.importers import (
    aigentry,
    basic_memory,
    claude_code,
    documents,
    llm_brain,
    markdown,
    mem0,
    okf,
    server_memory,
    signs,
)
from brain.importers.linking import is_markdown, stem_of
from brain.importers.logseq import graph as logseq
from brain.importers.records import Reading, Record

_SAMPLE = 30
_FOLDERS: dict[str, Callable[[Reading], Iterator[Record]]] = {
    "markdown": markdown.read,
    "basic-memory": basic_memory.read,
    "okf": okf.read,
    "logseq": logseq.read,
    "claude-code": claude_code.read,
    "documents": documents.read,
}
_FILES: dict[str, Callable[[Reading, str], Iterator[Record]]] = {
    "server-memory": server_memory.read,
    "llm-brain": llm_brain.read,
    "aigentry-brain": aigentry.read,
    "mem0": mem0.read,
}
FORMATS = (*_FOLDERS, *_FILES)
WITH_FILES = tuple(name for name in _FOLDERS if name != "claude-code")  # which lies among a project's code
CHAT_FORMATS = ("claude.ai", "chatgpt", "claude-code-sessions", "codex", "gemini-cli")  # read by `chats`
_EVERY_FORMAT = (*FORMATS, *CHAT_FORMATS)
_DATA_FILES = (".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".jsonl.gz")


def check_format(chosen: str | None) -> None:
    if chosen and chosen not in _EVERY_FORMAT:
        raise BrainError(
            "invalid_value", f"There is no format {chosen!r}.", f"Choose one of: {', '.join(_EVERY_FORMAT)}."
        )


def holds_notes(source: Source) -> bool:
    """Whether `read` would find any, but for a README."""
    if claude_code.paths_in(source) or not all(map(_is_readme, markdown.paths_in(source))):
        return True
    data = [path for path in source.chosen if path.lower().endswith(_DATA_FILES)]
    return bool(data) and _holds_data(replace(source, chosen=data, problems=[]))


def read(reading: Reading, chosen: str | None, *, all_files: bool = False) -> tuple[str, list[Record]]:
    """The format's name, and the records. A file that cannot be read at all is reported like any record."""
    check_format(chosen)
    source = reading.source
    name = chosen or ("documents" if _is_documents(source, all_files) else _folder_format(source))
    if all_files and name not in WITH_FILES:
        hint = "Leave it out, or add --format documents."
        raise BrainError("invalid_value", f"--all-files is only for {', '.join(WITH_FILES)}.", hint)
    if name in _FOLDERS:
        notes = list(_FOLDERS[name](reading))
        if all_files:
            refused = {each.file for each in source.problems if each.is_loss}
            rest = [path for path in other_files(source, name) if path not in refused]
            notes += list(documents.unlinked(reading, notes, rest))
        elif source.is_file and name == "markdown" and not source.has_vault:
            for note in notes:  # such as AGENTS.md, which every project has
                note.folder = source.root.as_posix() if note.domain else None
        taken = (claude_code if name == "claude-code" else markdown).paths_in(source)
        taken += other_files(source, name) if all_files else []
        _report_unread(reading, [*taken, *filter(logseq.is_own, source.chosen if name == "logseq" else ())])
        return name, notes
    files = {path: found for path in _data_files(source) if (found := chosen or _file_format(source, path))}
    if not files:
        raise BrainError(
            "unknown_format",
            " ".join(
                [
                    f"Nothing in {source.root} is in a format that can be imported.",
                    *map(str, source.problems[:3]),
                ]
            ),
            f"These can be: an export of this brain, {', '.join(_EVERY_FORMAT)}. Name one with --format.",
        )

    def one(path: str, _line: int, name: str) -> Iterator[Record]:
        if not path.endswith(".gz") and not source.text(path).strip():
            raise Unreadable("It is empty.")
        return _FILES[name](reading, path)

    records = list(reading.each(((path, 1, name) for path, name in files.items()), one))
    _report_unread(
        reading, [*files, *(each for path in files for each in _read_with(reading, path, files[path]))]
    )
    return ", ".join(dict.fromkeys(files.values())), records


def other_files(source: Source, name: str) -> list[str]:
    """Those that a note may link to, or that may become a note each."""
    return [path for path in documents.files_in(source) if name != "logseq" or not logseq.is_own(path)]


def _is_documents(source: Source, all_files: bool) -> bool:
    """A README does not make them notes' attachments, and a picture beside a memory file is no reason to skip it."""
    paths = documents.files_in(source) if all_files else documents.paths_in(source)
    if not paths or (source.root / ".obsidian").is_dir() or logseq.is_graph(source) or holds_notes(source):
        return False
    is_text = len(source.chosen) == 1 and paths[0].lower().endswith(".txt") and source.size(paths[0]) < 2**25
    text = unfenced(legible(source.read(paths[0])).text).lstrip() if is_text else ""
    return not (text.startswith(("{", "[")) and signs.format_of(paths[0], text, is_alone=True))


def _read_with(reading: Reading, path: str, name: str) -> list[str]:
    """The other files that are part of this one's format."""
    if name == "llm-brain":
        return llm_brain.history_of(reading, path)
    return [path.removesuffix("l.gz")] if path.endswith("memories.jsonl.gz") else []


def _report_unread(reading: Reading, taken: Collection[str]) -> None:
    """A source is read in one format, so what another would have read must not go unmentioned."""
    source, known, reading.taken = reading.source, set(taken), set(taken)
    data = [path for path in source.chosen if path.lower().endswith(_DATA_FILES)]
    for paths, what, hint in (
        (markdown.paths_in(source), "Markdown", "import again with --format markdown"),
        (claude_code.paths_in(source), "Claude Code", "import again with --format claude-code"),
        (data, "data", f"give its path, or import again with --format ({', '.join(_FILES)})"),
    ):
        if unread := [path for path in paths if path not in known]:
            others = f", nor were {len(unread) - 1:,} more" if unread[1:] else ""
            remark = f"This {what} file was not read as memories{others}. If it holds any, {hint}."
            reading.report(unread[0], None, remark, is_loss=False)
            known.update(unread)


def _data_files(source: Source) -> list[str]:
    if len(source.chosen) == 1:
        return source.chosen
    found = [path for path in source.chosen if path.lower().endswith(_DATA_FILES) or _is_plugin_export(path)]
    if states := [path for path in found if posixpath.basename(path) == "brain.json"]:
        return states
    # OpenMemory's zip holds the same memories twice.
    return [path for path in found if path.endswith("memories.jsonl.gz")] or found[:1000]


def _is_plugin_export(path: str) -> bool:
    return is_markdown(path) and posixpath.basename(path).startswith("mem0-export")


def _text(source: Source, path: str) -> str:
    try:
        return source.text(path)
    except Unreadable:
        return ""  # whichever importer is chosen reports it


def _file_format(source: Source, path: str) -> str | None:
    if path.endswith(".gz") or is_markdown(path):
        return "mem0"
    return signs.format_of(path, _text(source, path), is_alone=len(source.chosen) == 1)


def _is_readme(path: str) -> bool:
    return stem_of(path).lower().partition(".")[0] == "readme"


def _is_claude_code(source: Source, paths: list[str]) -> bool:
    """Instructions in a hidden .claude folder say nothing about the notes around it."""
    if not (claude := set(claude_code.paths_in(source))) or (source.root / ".obsidian").is_dir():
        return False
    others = sum(path not in claude and not _is_readme(path) for path in paths)
    return source.name == ".claude" or not others or len(claude.intersection(paths)) > others


def _holds_data(source: Source) -> bool:
    return any(_file_format(source, path) for path in _data_files(source) if not is_markdown(path))


def _folder_format(source: Source) -> str:
    """Empty if its memories are not Markdown notes."""
    paths = markdown.paths_in(source)
    if logseq.is_graph(source):
        return "logseq"
    if any(path.endswith(".llm-brain/brain.json") for path in source.chosen):
        return ""
    if source.name != ".claude" and all(map(_is_readme, paths)) and _holds_data(source):
        return ""
    if _is_claude_code(source, paths):
        return "claude-code"
    texts = (
        [_text(source, path) for path in paths if stem_of(path) not in okf.RESERVED][:1]
        if len(paths) == 1
        else []
    )
    notes = [path for path in paths if not _is_readme(path)] or paths
    if all(map(_is_plugin_export, notes)) or any(len(mem0.PLUGIN_BLOCK.findall(text)) > 1 for text in texts):
        return ""
    concepts = [path for path in paths if stem_of(path) not in okf.RESERVED]
    pages = [frontmatter.split(_text(source, path)) for path in concepts[:: max(len(concepts) // _SAMPLE, 1)]]
    # Obsidian Publish and site generators read `permalink` too, but basic-memory writes it into every note.
    if 2 * sum(map(basic_memory.wrote, pages)) > len(pages):
        return "basic-memory"
    if source.has_vault:
        return "markdown"
    typed = sum("type" in fields for fields, _ in pages)
    if pages and 4 * typed >= 3 * len(pages) and not any("[[" in body for _, body in pages):
        return "okf"
    return "basic-memory" if any(basic_memory.is_typed(body) for _, body in pages) else "markdown"
