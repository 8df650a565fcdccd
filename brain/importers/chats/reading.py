"""The conversations of a source, one at a time. What cannot be read is reported, and the rest goes on."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from brain.agents import transcripts
from brain.agents.folders import allows_capture
from brain.agents.records import record
from brain.errors import BrainError
from brain.formats import json_stream
from brain.formats.sources import Problem, Source
from brain.formats.text import Unreadable, as_text
from brain.home import Progress
from brain.importers.chats import chatgpt, claude_ai
from brain.importers.chats.detection import ChatFile
from brain.importers.chats.harvest import Harvest
from brain.policy.core.secrets import redacted
from brain.transcript import Transcript

CAPTURE_OFF = "sessions of projects with capture off"
_MEGABYTE = 10**6


def conversations(
    source: Source, files: list[ChatFile], harvest: Harvest, problems: list[Problem], progress: Progress
) -> Iterator[Transcript]:
    total, done = sum(each.member.size for each in files), 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress(-(-done // _MEGABYTE), -(-total // _MEGABYTE))

    allows = cache(allows_capture)

    def is_wanted(session: Transcript) -> bool:
        is_off = session.project is not None and not allows(session.project.path)
        harvest.left_out[CAPTURE_OFF] += is_off
        return not is_off

    readers: dict[str, claude_ai.Reader | chatgpt.Reader] = {
        claude_ai.SOURCE: claude_ai.Reader(harvest),
        chatgpt.SOURCE: chatgpt.Reader(harvest),
    }
    for file in files:
        if reader := readers.get(file.format):
            items = json_stream.items(file.member, file.prefix, advance)
            yield from _exported(file.member.path, items, reader.read, problems)
        else:
            yield from _session(source, file.member.path, is_wanted, problems)
            advance(file.member.size)
    for reader in readers.values():
        reader.finish()


def _exported(
    path: str,
    items: Iterator[Any],
    read: Callable[[str, dict[str, Any]], Transcript | None],
    problems: list[Problem],
) -> Iterator[Transcript]:
    number = 0
    try:
        for number, item in enumerate(map(record, items), 1):
            try:
                if transcript := read(path, item):
                    yield transcript
            except Unreadable as error:
                title = redacted(as_text(item.get("title") or item.get("name")))[0][:60]
                named = f"Entry {number:,}" + f" ({title})" * bool(title)
                problems.append(Problem(path, None, f"{named} was left out. {error.detail}"))
    except Unreadable as error:
        problems.append(Problem(path, None, f"{error.detail} Entries read before that point: {number:,}."))


def _session(
    source: Source, path: str, is_wanted: Callable[[Transcript], bool], problems: list[Problem]
) -> Iterator[Transcript]:
    def damaged(line: int) -> None:
        problems.append(Problem(path, line, "This line is not valid JSON. The rest was read."))

    try:
        if (transcript := transcripts.read(source.root / path, damaged)) and is_wanted(transcript):
            yield transcript
    except OSError as error:
        problems.append(Problem(path, None, f"It cannot be read ({error.strerror})."))
    except BrainError as error:
        problems.append(Problem(path, None, error.detail))
