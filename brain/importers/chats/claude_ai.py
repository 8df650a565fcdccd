"""claude.ai's data export: conversations, projects and memories.

The export does not mark the branch that a chat ended on, so the newest one is taken.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from brain.agents.records import listed, record, string
from brain.document.markdown.render_inline import fence_for
from brain.formats import frontmatter
from brain.formats.text import Unreadable, as_text
from brain.importers.chats.harvest import NEVER, Harvest, live_branch
from brain.importers.records import AccountRecord
from brain.store.keys import id_from
from brain.transcript import Message, Speaker, Transcript

SOURCE = "claude.ai"
_MEMORY_KEYS = {"conversations_memory", "project_memories", "memory_files"}
_ROOT = "00000000-0000-4000-8000-000000000000"
_SPEAKERS: dict[str, Speaker] = {"human": "user", "user": "user", "assistant": "assistant"}
_SPOKEN = ("text", "voice_note")
_UNSPOKEN = ("thinking", "tool_use", "tool_result", "injected_prompt_block", "token_budget", "image", "flag")
# In old exports, and in the flat text that stands for the blocks.
_NOT_SAID = re.compile(
    r"<antThinking>.*?(?:</antThinking>|\Z)\s*|```\nThis block is not supported on your current device yet\.\n```\s*",
    re.DOTALL,
)
_PROSE = ("", ".md", ".markdown", ".txt", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub")


def claims(keys: set[str]) -> bool:
    is_project = "uuid" in keys and bool(keys & {"docs", "prompt_template"})
    return "chat_messages" in keys or is_project or bool(keys & _MEMORY_KEYS)


@dataclass
class Reader:
    harvest: Harvest
    _projects: dict[str, str] = field(default_factory=dict)  # names by id
    _memories: list[tuple[str, dict[str, Any]]] = field(default_factory=list)  # they need the projects' names
    _latest: dict[str, datetime] = field(default_factory=dict)  # chat, by file

    def read(self, file: str, item: dict[str, Any]) -> Transcript | None:
        if isinstance(item.get("chat_messages"), list):
            return self._chat(file, item)
        if item.keys() & _MEMORY_KEYS:
            self._memories.append((file, item))
        elif item.keys() & {"docs", "prompt_template"}:
            self._project(file, item)
        else:
            raise Unreadable("It has no list of messages.")
        return None

    def finish(self) -> None:
        for file, item in sorted(self._memories, key=lambda each: self._exported(each[0]) or NEVER):
            for note in self._remembered(file, item):
                note.file_time = self._exported(file)
                self.harvest.add(note)

    def _exported(self, file: str) -> datetime | None:
        """Memories have no date, but are no older than the last chat of their export."""
        near = [(len(posixpath.commonpath([file, each])), when) for each, when in self._latest.items()]
        return max(near)[1] if near else None

    def _chat(self, file: str, chat: dict[str, Any]) -> Transcript:
        nodes = {
            as_text(each.get("uuid")) or str(place): each
            for place, each in enumerate(map(record, chat["chat_messages"]))
        }
        times = {key: self.harvest.time(each.get("created_at")) for key, each in nodes.items()}
        order = sorted(nodes, key=lambda key: times[key] or 0) if all(times.values()) else nodes
        parents = {key: string(nodes[key].get("parent_message_uuid")) for key in order}
        branch = live_branch(
            {key: None if parent == _ROOT else parent for key, parent in parents.items()},
            string(chat.get("current_leaf_message_uuid")),
        )
        messages = []
        for key in branch:
            self.harvest.left_out["attached files"] += len(listed(nodes[key].get("attachments")))
            if speaker := _SPEAKERS.get(string(nodes[key].get("sender"))):
                messages.append(Message(key, speaker, self._text(file, nodes[key], speaker), times[key]))
            else:
                self.harvest.remarks[file, "A message with no known sender was left out."] += 1
        if updated := self.harvest.moment(chat.get("updated_at")):
            self._latest[file] = max(updated, self._latest.get(file, NEVER))
        began, revised = (self.harvest.time(chat.get(each)) for each in ("created_at", "updated_at"))
        own_id = as_text(chat.get("uuid")) or id_from(str(began), *map(ascii, messages[:1]))
        abandoned = list(nodes.keys() - branch)
        return Transcript(
            SOURCE,
            own_id,
            messages,
            as_text(chat.get("name")),
            abandoned=abandoned,
            at=began,
            revised=revised,
        )

    def _text(self, file: str, message: dict[str, Any], speaker: Speaker) -> str:
        flat = string(message.get("text")) or string(message.get("content"))
        texts = []
        for block in map(record, listed(message.get("content")) or [{"type": "text", "text": flat}]):
            if block.get("type") in _SPOKEN:
                texts.append(string(block.get("text")))
            elif block.get("type") not in _UNSPOKEN:
                self.harvest.unknown(file, block.get("type"))
        if speaker == "assistant":
            texts = [_NOT_SAID.sub("", each).strip() for each in texts]
        return "\n\n".join(filter(str.strip, texts))

    def _project(self, file: str, project: dict[str, Any]) -> None:
        if project.get("is_starter_project") is True:
            self.harvest.left_out["example projects"] += 1
            return
        name = as_text(project.get("name")) or "Untitled project"
        own_id = as_text(project.get("uuid")) or name
        self._projects[own_id] = name

        def add(key: str, title: str, body: str, what: str, dated: dict[str, Any]) -> None:
            if body:
                note = _record(file, f"{own_id}/{key}", title, body, f"{what} of the project {name}", name)
                note.created = self.harvest.moment(dated.get("created_at"))
                note.updated = self.harvest.moment(dated.get("updated_at")) or note.created
                self.harvest.add(note)

        about = (as_text(project.get(each)) for each in ("description", "prompt_template"))
        add(
            "",
            f"Claude's instructions for {name}",
            "\n\n".join(filter(None, about)),
            "the instructions",
            project,
        )
        for document in map(record, listed(project.get("docs"))):
            title, body = as_text(document.get("filename")) or "Untitled", as_text(document.get("content"))
            suffix = posixpath.splitext(title)[1].lower()
            if body and suffix not in _PROSE and re.fullmatch(r"\.[a-z]\w*", suffix):
                body = f"{fence_for(body, 3)}{suffix[1:]}\n{body}\n{fence_for(body, 3)}"
            add(as_text(document.get("uuid")) or title, title, body, "a document", document)

    def _remembered(self, file: str, memory: dict[str, Any]) -> Iterator[AccountRecord]:
        account = as_text(memory.get("account_uuid"))
        if body := as_text(memory.get("conversations_memory")):
            yield _record(file, f"{account}/memory", "Claude's memory", body, "its memory of past chats")
        for project, text in record(memory.get("project_memories")).items():
            name = self._projects.get(project)
            title = f"Claude's memory of {name or f'project {project[:8]}'}"
            if body := as_text(text):
                yield _record(
                    file, f"{project}/memory", title, body, "its memory of a project", name or SOURCE
                )
        for each in map(record, listed(memory.get("memory_files"))):
            path = as_text(each.get("path"))
            fields, body = frontmatter.split(as_text(each.get("content")))
            name = as_text(fields.get("name")) or posixpath.splitext(posixpath.basename(path))[0]
            if body := "\n\n".join(filter(None, (as_text(fields.get("description")), body.strip()))):
                key, what = f"{account}/files/{path or name}", f"the memory file {path}".strip()
                note = _record(file, key, f"Claude's memory: {name}", body, what)
                note.updated = self.harvest.moment(each.get("updated_at"))
                yield note


def _record(
    file: str, key: str, title: str, body: str, what: str, domain: str | None = None
) -> AccountRecord:
    return AccountRecord.of(SOURCE, file, key, title, f"{body}\n\nFrom {SOURCE}: {what}.", domain)
