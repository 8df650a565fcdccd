"""Which of a source's files hold chats, and whether they are what it was given for."""

import posixpath
import re
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from brain.agents import transcripts
from brain.agents.records import listed, record
from brain.errors import BrainError
from brain.formats import json_stream
from brain.formats.members import Member, members
from brain.formats.sources import Problem, Source
from brain.formats.text import Unreadable, as_text
from brain.importers import claude_code, detection
from brain.importers.chats import chatgpt, claude_ai
from brain.importers.linking import is_markdown

EXPORTS = (claude_ai.SOURCE, chatgpt.SOURCE)
_CLAUDE_CODE = "claude-code-sessions"  # "claude-code" is the format of its memory folders
_ZIPPED = "zipped"  # a transcript, which is read only from a folder
_MANIFEST = "manifest"
# Files that come with an export, and hold nothing that was said. A folder with one is an export's own.
_ACCOUNT_FILE = re.compile(
    r"chat\.html|(users?|user_settings|login_history|message_feedback|model_comparisons|shared_conversations"
    r"|export_manifest|conversation_asset_file_names|library_files)\.json"
)
_BESIDE_SESSIONS = re.compile(r"(^|/)(subagents/|tool-results/|session-memory/|sessions-index\.json$)")
_TRANSCRIPT_KEYS = (
    {"sessionId", "parentUuid"},
    {"timestamp", "type", "payload"},
    {"sessionId", "projectHash"},
)
_UPLOAD = re.compile(r"(^|/)file[-_][^/]*$")  # as ChatGPT names what was attached to a chat
_PART = re.compile(r"(conversations|projects|memories)[^/]*\.(json|zip)$|(projects|memories)/[^/]+\.json$")


class ChatFile(NamedTuple):
    member: Member
    format: str
    prefix: str = ""  # where its items are


@dataclass
class Chats:
    files: list[ChatFile]
    problems: list[Problem] = field(default_factory=list)
    memory: Source | None = None  # Claude Code's memory folders, which lie among its transcripts


def find(source: Source, chosen: str | None, stack: ExitStack) -> Chats | None:
    """None if the source is to be read as notes. Any chats in it are then mentioned among its problems."""
    detection.check_format(chosen)
    problems: list[Problem] = []
    every = list(members(source, stack, problems))
    found = [each for member in every if (each := _identified(source, member, problems))]
    manifests = [each.member for each in found if each.format == _MANIFEST]
    zipped = [each.member.path for each in found if each.format == _ZIPPED]
    files = [each for each in found if each.format not in (_MANIFEST, _ZIPPED)]
    # A resumed session copies messages, which belong to the earlier one.
    files.sort(key=lambda each: 0 if each.format in EXPORTS else source.modified(each.member.path) or 0)
    others = replace(source, chosen=_others(source, found, every))
    if zipped:
        detail, hint = "Agents' transcripts are not read from a zip.", "Unpack it, and import the folder."
        if not files and chosen not in detection.FORMATS and (chosen or not detection.holds_notes(others)):
            raise BrainError("unknown_format", detail, hint)
        source.problems.append(Problem(zipped[0], None, f"{detail} {hint}", is_loss=False))
    if chosen not in detection.CHAT_FORMATS and (chosen or not _is_for_chats(source, files, others)):
        if manifests and not chosen and not files and not detection.holds_notes(others):
            raise _only_a_manifest(manifests[0])
        source.problems += [each for each in problems if _PART.search(each.file)]
        _mention(source, files)
        if found and not chosen:
            _set_aside(source, found, others)
        return None
    chats = Chats([each for each in files if chosen in (None, each.format)], problems)
    if not chats.files:
        hint = (
            f"Leave out --format, or choose {files[0].format}."
            if files
            else "Give the export's zip or folder."
        )
        detail = " ".join([f"Nothing in {source.root} is in the format {chosen}.", *map(str, problems[:3])])
        raise BrainError("unknown_format", detail, hint)
    _mention(source, [each for each in files if chosen not in (None, each.format)])
    if not chosen and detection.holds_notes(others):
        chats.memory = others
    if any(each.format in EXPORTS for each in chats.files):
        problems += _unread(every, found, problems) + _missing(manifests, every)
    else:
        problems += _unknown([path for path in _unclaimed(every, found, problems) if path.endswith(".jsonl")])
    return chats


def _identified(source: Source, member: Member, problems: list[Problem]) -> ChatFile | None:
    if not member.path.lower().endswith((".json", ".jsonl")) and source.chosen != [member.path]:
        return None
    if _BESIDE_SESSIONS.search(member.path):
        return None
    is_on_disk = not source.archive and (source.root / member.path).is_file()
    try:
        if is_on_disk and (agent := transcripts.source_of(source.root / member.path)):
            return ChatFile(member, _CLAUDE_CODE if agent == "claude-code" else agent)
        prefix, keys = json_stream.outline(member)
    except OSError as error:
        problems.append(Problem(member.path, None, f"It cannot be read ({error.strerror})."))
        return None
    except Unreadable as error:
        problems.append(Problem(member.path, None, error.detail))
        return None
    for reader in (claude_ai, chatgpt):
        if reader.claims(keys):
            return ChatFile(member, reader.SOURCE, prefix)
    if (
        not prefix
        and "data_files" in keys
        and keys & {"total_files", "instructions", "created_at", "version"}
    ):
        return ChatFile(member, _MANIFEST)
    if not is_on_disk and not prefix and any(keys >= each for each in _TRANSCRIPT_KEYS):
        return ChatFile(member, _ZIPPED)
    return None


def _others(source: Source, found: list[ChatFile], every: list[Member]) -> list[str]:
    """The files that are no part of an export or of a session."""
    taken = {each.member.path for each in found}
    accounts = {posixpath.dirname(each.path) for each in every if _is_account_file(each.path)}
    exports = accounts & {posixpath.dirname(each.member.path) for each in found if each.format in EXPORTS}
    has_sessions = any(each.format in (_CLAUDE_CODE, _ZIPPED) for each in found)

    def is_owned(path: str) -> bool:
        parts = path.split("/")
        if path in taken or (has_sessions and _BESIDE_SESSIONS.search(path)):
            return True
        return any("/".join(parts[:depth]) in exports for depth in range(len(parts)))

    return [path for path in source.chosen if not is_owned(path)]


def _is_for_chats(source: Source, files: list[ChatFile], others: Source) -> bool:
    """A source with notes is imported for those, but Claude Code's projects are for both."""
    if not files or source.name == ".claude" or (source.root / ".obsidian").is_dir():
        return False
    if not detection.holds_notes(others):
        return True
    is_projects = all(each.format == _CLAUDE_CODE and each.member.path.count("/") <= 1 for each in files)
    return is_projects and (
        bool(claude_code.paths_in(others)) or any("memory/" in each for each in others.chosen)
    )


def _set_aside(source: Source, found: list[ChatFile], others: Source) -> None:
    """Lines of a transcript, and Claude Code's lists of tasks, would pass for another tool's memories."""
    if source.name == ".claude" and not any(map(is_markdown, others.chosen)):
        hint = f"To bring in its transcripts, import {source.root / 'projects'}."
        raise BrainError("unknown_format", f"{source.root} holds no memory files and no CLAUDE.md.", hint)
    taken = {each.member.path for each in found}
    source.chosen = [
        path for path in source.chosen if path not in taken and not _BESIDE_SESSIONS.search(path)
    ]


def _is_account_file(path: str) -> bool:
    return bool(_ACCOUNT_FILE.fullmatch(posixpath.basename(path)))


def _mention(source: Source, files: list[ChatFile]) -> None:
    for name in dict.fromkeys(each.format for each in files):
        paths = [each.member.path for each in files if each.format == name]
        what = "export file" if name in EXPORTS else "transcript"
        some = f"This and {len(paths) - 1:,} more {what}s were" if paths[1:] else f"This {what} was"
        remark = f"{some} not read. To bring in those conversations, import again with --format {name}."
        source.problems.append(Problem(paths[0], None, remark, is_loss=False))


def _unclaimed(every: list[Member], found: list[ChatFile], problems: list[Problem]) -> list[str]:
    known = {each.member.path for each in found} | {each.file for each in problems}
    return [
        each.path
        for each in every
        if each.path.lower().endswith((".json", ".jsonl")) and each.path not in known
        if not (_is_account_file(each.path) or _BESIDE_SESSIONS.search(each.path) or _is_empty(each))
    ]


def _unknown(paths: list[str]) -> list[Problem]:
    others = f", nor were {len(paths) - 1:,} more" if paths[1:] else ""
    remark = f"This file is in no known form, and was not read{others}."
    return [Problem(path, None, remark, is_loss=False) for path in paths[:1]]


def _unread(every: list[Member], found: list[ChatFile], problems: list[Problem]) -> list[Problem]:
    unread = _unclaimed(every, found, problems)
    lost = "It is named as a part of an export, but is damaged or in an unknown form."
    said = [Problem(path, None, lost) for path in unread if _PART.search(path)]
    said += _unknown([path for path in unread if not _PART.search(path)])
    pages = (each.path for each in every if is_markdown(each.path))
    if page := next((path for path in pages if not _UPLOAD.search(path)), None):
        remark = "Markdown files were not read. If they are notes, import again with --format markdown."
        said.append(Problem(page, None, remark, is_loss=False))
    return said


def _is_empty(member: Member) -> bool:
    with member.open() as file:
        return b"".join(file.read(20).split()) in (b"[]", b"{}") or (
            not member.size and member.path.endswith(".jsonl")
        )


def _wanted(manifest: Member) -> list[str]:
    """The zips that can be imported. Their links are credentials, and are never shown."""
    value = record(next(json_stream.items(manifest, ""), None))
    names = (as_text(record(each).get("filename")) for each in listed(value.get("data_files")))
    return [name for name in names if _PART.match(name)]


def _only_a_manifest(manifest: Member) -> BrainError:
    zips = ", ".join(_wanted(manifest)) or "the conversations, projects and memories zips"
    return BrainError(
        "unknown_format",
        f"{manifest.path} is the manifest of a claude.ai export, and holds only links.",
        f"Open each export_url in it with a browser that is signed in, to download {zips}."
        " Put those in one folder, and import the folder. The links expire after a day.",
    )


def _missing(manifests: list[Member], every: list[Member]) -> list[Problem]:
    present = {part.removesuffix(".zip") for each in every for part in each.path.split("/")}
    return [
        Problem(
            manifest.path, None, f"It lists {', '.join(absent)}: download and import what you lack.", False
        )
        for manifest in manifests
        if (absent := [name for name in _wanted(manifest) if name.removesuffix(".zip") not in present])
    ]
