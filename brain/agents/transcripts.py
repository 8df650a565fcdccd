"""A transcript file of any agent, told by its content.

Older formats, and rewinds in Codex and Gemini CLI, follow public descriptions and not real files.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from types import ModuleType
from typing import BinaryIO

from brain.agents import claude_code, codex, gemini_cli
from brain.agents.records import MessageIds, Record, spoken
from brain.errors import BrainError
from brain.transcript import Message, Transcript

_AGENTS = (claude_code, codex, gemini_cli)
SOURCES: tuple[str, ...] = tuple(agent.SOURCE for agent in _AGENTS)
_OPENING_LINES = 30  # within which a transcript shows whose it is
_OPENING_BYTES = 4_000_000


def is_transcript(path: Path) -> bool:
    """Reads only the start of the file. A subagent's transcript is one too."""
    return source_of(path) is not None


def source_of(path: Path) -> str | None:
    """The agent whose transcript it is, if it is one."""
    with path.open("rb") as file:
        start = file.read(200)
        if not start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            return None
        if _is_document(start):
            is_session = b'"sessionId"' in start and (b'"projectHash"' in start or b'"startTime"' in start)
            return gemini_cli.SOURCE if is_session else None
        lines = (start + file.read(_OPENING_BYTES)).split(b"\n", _OPENING_LINES)[:_OPENING_LINES]
    agent = _agent(_records(lines, lambda number: None))
    return agent.SOURCE if agent else None


def read(path: Path, on_damage: Callable[[int], None] | None = None) -> Transcript | None:
    """None if it is not a person's session. It may have no messages.

    `on_damage` gets the number of each line that is not JSON, and the rest is read. Without it, such a line
    is an error. A last line that is still being written is not damage, and waits for the next reading.
    """

    def refuse(number: int) -> None:
        raise BrainError("unreadable", f"Line {number} of {path} is not valid JSON.", "Repair or remove it.")

    with path.open("rb") as file:
        lines = _records(_lines(file), on_damage or refuse)
        opening = list(islice(lines, _OPENING_LINES))
        agent = _agent(opening)
        return agent.parse(chain(opening, lines), path) if agent else None


def missing_reply(transcript: Transcript, reply: str, at: int) -> Message | None:
    """The assistant's last words, if the transcript lags behind them. They may get another id there."""
    text, messages = spoken([reply]), transcript.messages
    start = max((index + 1 for index, each in enumerate(messages) if each.speaker == "user"), default=0)
    # An agent may join several parts of a reply in its own way.
    written = "".join("".join(each.text.split()) for each in messages[start:])
    if not start or "".join(text.split()) in written:
        return None
    return MessageIds().message(messages[start - 1], Message("", "assistant", text, at))


def _agent(lines: Iterable[Record]) -> ModuleType | None:
    return next((agent for line in lines for agent in _AGENTS if agent.recognises(line)), None)


def _is_document(start: bytes) -> bool:
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").partition(b"\n")[0].strip() == b"{"


def _lines(file: BinaryIO) -> Iterable[bytes]:
    start = file.read(200)
    file.seek(0)
    return [file.read().strip() + b"\n"] if _is_document(start) else file


def _records(lines: Iterable[bytes], on_damage: Callable[[int], None]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        try:
            value = json.loads(line) if line.strip() else {}
        except (ValueError, RecursionError):
            if line.endswith(b"\n"):
                on_damage(number)
            continue
        if value and isinstance(value, dict):
            yield value


def typed(prompt: str) -> str:
    """A hook's `prompt`, into which Gemini CLI puts what earlier hooks have added."""
    return spoken([prompt], "hook_context")
