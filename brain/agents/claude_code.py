"""Claude Code's transcript: a tree of lines, each of which names its parent.

Parallel tool calls and hooks fork that tree too, so branches are told by prompts alone. A rewind shows as a
second prompt that follows the same turn.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from brain.agents.folders import project_of
from brain.agents.records import Record, moment, record, records, spoken, string, texts
from brain.transcript import Message, Transcript

SOURCE = "claude-code"
_ADDED = (
    r"system-reminder|task-notification|teammate-message|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|ide_\w+|[\w-]+-hook|command-(?:name|message|args|contents)"
)
_NOTICES = (
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
)
_REFUSAL = re.compile(
    r"The user doesn't want to proceed with this tool use\.[^\n]* the user said:\n"
    r"((?s:.*?))(?:\n\nNote: The user's next message|\Z)"
)
_NOT_SAID = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_BOOKKEEPING = ("summary", "file-history-snapshot")


@dataclass(eq=False)
class _Turn:
    parent: "_Turn | None"
    first: int  # the position of its prompt
    last: int = -1  # the position of the last message in it, and then in any turn that follows from it
    children: "list[_Turn]" = field(default_factory=list)
    is_abandoned: bool = False
    is_command: bool = False
    is_answered: bool = False


def recognises(line: Record) -> bool:
    if line.get("type") in _BOOKKEEPING:
        return "leafUuid" in line or "snapshot" in line
    return "sessionId" in line and "type" in line and bool(line.keys() & {"uuid", "operation", "message"})


def parse(lines: Iterable[Record], path: Path) -> Transcript | None:
    tree = _Tree()
    session = folder = ""
    titles: dict[str, str] = {}
    for number, line in enumerate(lines):
        if line.get("isSidechain"):
            continue
        if "message" in line and not string(line.get("uuid")):
            line["uuid"] = f"line {number}"
        titles |= {key: string(line[key]) for key in ("customTitle", "aiTitle") if key in line}
        if line.get("type") == "summary" and string(line.get("leafUuid")) in tree.turn_of:
            titles["summary"] = string(line.get("summary"))
        if string(line.get("uuid")):
            session = string(line.get("sessionId")) or session
            folder = folder or string(line.get("cwd"))
            tree.add(line)
    if not session:
        return None
    live, abandoned = tree.branches()
    return Transcript(
        SOURCE,
        # Lines that a resume has copied may keep the id of the session that they came from.
        path.stem if re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", path.stem) else session,
        live,
        titles.get("customTitle") or titles.get("aiTitle") or titles.get("summary"),
        project_of(folder) if folder else None,
        abandoned,
        is_copied=True,
    )


class _Tree:
    def __init__(self) -> None:
        self.turn_of: dict[str, _Turn] = {}
        self._turns = [_Turn(None, -1)]
        self._latest = self._turns[0]
        self._said: list[tuple[_Turn, Message]] = []
        self._first_telling: dict[Message, _Turn] = {}
        self._has_links = False

    def add(self, line: Record) -> None:
        if line["uuid"] in self.turn_of:
            return
        message = _message(line)
        is_prompt = message is not None and line.get("type") == "user" and not _objection(line)
        parent = string(line.get("parentUuid") or line.get("logicalParentUuid"))
        # Where the chain is broken, the order of the lines is all that is known.
        self._has_links |= bool(parent)
        is_restart = is_prompt and not parent and self._has_links
        turn = self._turns[0] if is_restart else self.turn_of.get(parent, self._latest)
        if message and message.at and message._replace(id="") in self._first_telling:
            turn = self._first_telling[message._replace(id="")]  # replayed after a compaction
        elif message:
            if is_prompt:
                turn = _Turn(turn, len(self._said), is_command=bool(_command(_parts(line))))
                self._turns.append(turn)
            self._first_telling[message._replace(id="")] = turn
            turn.is_answered |= message.speaker == "assistant"
            turn.last = len(self._said)
            self._said.append((turn, message))
        self.turn_of[line["uuid"]] = self._latest = turn

    def branches(self) -> tuple[list[Message], list[str]]:
        """The live messages, and the ids of the abandoned ones."""
        for turn in reversed(self._turns):
            if _is_plumbing(turn) and turn.last == turn.first:
                turn.last = -1
            elif turn.parent:
                turn.parent.last = max(turn.parent.last, turn.last)
                turn.parent.children.append(turn)
        for turn in self._turns:
            # A branch that went on after its sibling began is a second terminal's, and both are live.
            if turn.parent:
                siblings = turn.parent.children
                turn.is_abandoned = turn.parent.is_abandoned or bool(
                    siblings and turn.last < siblings[0].first
                )
        said = [(turn, message) for turn, message in self._said if not _is_plumbing(turn)]
        return (
            [message for turn, message in said if not turn.is_abandoned],
            [message.id for turn, message in said if turn.is_abandoned],
        )


def _is_plumbing(turn: _Turn) -> bool:
    """A command such as /model, which the assistant never answers."""
    return turn.is_command and not turn.is_answered


def _message(line: Record) -> Message | None:
    kind, attachment = line.get("type"), record(line.get("attachment"))
    if any(each.get(flag) for each in (line, attachment) for flag in _NOT_SAID):
        return None
    at = moment(line.get("timestamp"))
    if kind == "assistant":
        text = "" if record(line.get("message")).get("model") == "<synthetic>" else spoken(_parts(line))
        return Message(line["uuid"], "assistant", text, at) if text else None
    if kind == "user" and (objection := _objection(line)):
        parts = [objection]
    elif kind == "user" and "toolUseResult" not in line:
        parts = _parts(line)
    elif attachment.get("type") == "queued_command" and attachment.get("commandMode") in (None, "prompt"):
        parts = texts(attachment.get("prompt"))
    else:
        return None
    if record(line.get("origin") or attachment.get("origin")).get("kind") not in (None, "human"):
        return None
    text = _command(parts) or spoken([part for part in parts if not part.startswith(_NOTICES)], _ADDED)
    return Message(line["uuid"], "user", text, at) if text else None


def _parts(line: Record) -> list[str]:
    return texts(record(line.get("message")).get("content"))


def _objection(line: Record) -> str:
    """What the user typed in refusing a tool call, which the transcript has as that call's result."""
    results = (each for each in records(record(line.get("message")).get("content")) if each.get("is_error"))
    found = (_REFUSAL.match(text) for each in results for text in texts(each.get("content")))
    return next((each[1] for each in found if each), "")


def _command(parts: list[str]) -> str:
    """A slash command, as it was typed."""
    text = next((part for part in parts if part.lstrip().startswith("<command-")), "")
    name, arguments = (
        text.partition(f"<command-{tag}>")[2].partition(f"</command-{tag}>")[0] for tag in ("name", "args")
    )
    return f"/{name.strip().removeprefix('/')} {spoken([arguments])}".strip() if name else ""
