"""Gemini CLI's chat: one JSON document, or lines that add, replace and rewind messages."""

from collections.abc import Iterable
from pathlib import Path

from brain.agents.folders import project_of
from brain.agents.records import MessageIds, Record, moment, record, records, spoken, string, texts
from brain.transcript import Message, Project, Transcript

SOURCE = "gemini-cli"
_ADDED = "hook_context|session_context|state_snapshot"
_FILES = "--- Content from referenced files ---"
_NOTICES = ("This is the Gemini CLI. We are setting up", "System: Please continue.", "[Function Response:")
_SCRIPTED = ("Got it. Thanks for the additional context!", "Got it. Thanks for the context!")


def recognises(line: Record) -> bool:
    return "sessionId" in line and "type" not in line and ("startTime" in line or "projectHash" in line)


def parse(lines: Iterable[Record], path: Path) -> Transcript | None:
    head: Record = {}
    drafts: dict[str, Message] = {}  # by Gemini's id; one with no text may still be rewound to
    rewound: set[str] = set()
    for line in lines:
        if fields := line if recognises(line) else record(line.get("$set")):
            head |= fields
            # Compression sets a shorter history, in which what it keeps may have new ids. The rest was still said.
            known = {(each.speaker, each.text) for each in drafts.values()}
            for draft in map(_message, records(fields.get("messages"))):
                if (draft.speaker, draft.text) not in known:
                    drafts.setdefault(draft.id, draft)
        elif (target := string(line.get("$rewindTo"))) in drafts:
            order = list(drafts)
            rewound.update(order[order.index(target) :])
        elif "type" in line:
            draft = _message(line)
            drafts[draft.id] = draft if draft.text else drafts.get(draft.id, draft)
    if head.get("kind") == "subagent" or not string(head.get("sessionId")):
        return None
    live: list[Message] = []
    abandoned: list[str] = []
    ids, prompt = MessageIds(), None
    for draft in drafts.values():
        if not draft.text:
            continue
        message = draft if draft.speaker == "user" else ids.message(prompt, draft)
        prompt = message if draft.speaker == "user" else prompt
        if draft.id in rewound:
            abandoned.append(message.id)
        else:
            live.append(message)
    title, began = string(head.get("summary")) or None, moment(head.get("startTime"))
    return Transcript(SOURCE, head["sessionId"], live, title, _project(path), abandoned, began)


def _message(line: Record) -> Message:
    parts = texts(line.get("displayContent") or line.get("content"))
    at = moment(line.get("timestamp"))
    name = string(line.get("id")) or MessageIds().message(None, Message("", "user", f"{at}{parts}")).id
    if line.get("type") == "user":
        text = spoken(["\n".join(parts).partition(_FILES)[0]], _ADDED)
        return Message(name, "user", "" if text.startswith(_NOTICES) else text, at)
    text = spoken(["".join(parts)], _ADDED) if line.get("type") in ("gemini", "model") else ""
    return Message(name, "assistant", "" if text in _SCRIPTED else text, at)


def _project(path: Path) -> Project | None:
    """The chat holds only a hash of its folder, which newer releases name in a file nearby."""
    marker = path.parent.parent / ".project_root"
    folder = marker.read_text("utf-8", "replace").strip() if marker.is_file() else ""
    return project_of(folder) if folder else None
