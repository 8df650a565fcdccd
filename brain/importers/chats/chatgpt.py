"""ChatGPT's data export. Its memories and custom instructions have no file, and are found inside the chats."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from brain.agents.records import listed, record, string
from brain.formats.text import Unreadable, as_text
from brain.importers import plain
from brain.importers.chats.harvest import NEVER, Harvest, live_branch
from brain.importers.records import AccountRecord
from brain.policy.core.secrets import redacted
from brain.store.keys import id_from
from brain.transcript import Message, Transcript

SOURCE = "chatgpt"
_SPOKEN = ("text", "multimodal_text")
_UNSPOKEN = ("thoughts", "reasoning_recap", "code", "execution_output", "system_error", "computer_output")
# A name that the page shows as a link. Other markers stand for citations, images and widgets.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue201]*", ?"([^"\ue201]*)"[^\ue200\ue201]*\ue201')
_MARKER = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]| ?【[^【】†]*†[^【】]*】")
_LISTED_MEMORY = re.compile(r"(?:^|\n)\d+\. \[(\d{4}-\d\d-\d\d)\]\.? ")
_INSTRUCTIONS = (
    ("About the user", "about_user_message", "user_profile"),
    ("How to respond", "about_model_message", "user_instructions"),
)


def claims(keys: set[str]) -> bool:
    return "mapping" in keys and bool(keys & {"create_time", "current_node", "conversation_id", "title"})


class _Memory(NamedTuple):
    at: datetime
    text: str
    file: str


@dataclass
class Reader:
    harvest: Harvest
    _saved: set[_Memory] = field(default_factory=set)  # what the model asked to have saved, or forgotten
    _list: _Memory | None = None  # all the memories, as the latest chat that was shown them had them

    def read(self, file: str, chat: dict[str, Any]) -> Transcript | None:
        if not isinstance(chat.get("mapping"), dict):
            raise Unreadable("It has no messages.")
        if chat.get("is_do_not_remember") is True:
            self.harvest.left_out["chats marked do-not-remember"] += 1
            return None
        nodes = {key: record(node) for key, node in chat["mapping"].items()}
        said = {key: record(node.get("message")) for key, node in nodes.items()}
        times = {key: self.harvest.time(each.get("create_time")) for key, each in said.items()}
        order = sorted(nodes, key=lambda key: times[key] or 0)
        branch = live_branch(
            {key: string(nodes[key].get("parent")) or None for key in order}, string(chat.get("current_node"))
        )
        began = self.harvest.moment(chat.get("create_time"))
        messages = []
        for key in branch:
            role = record(said[key].get("author")).get("role")
            is_shown = not record(said[key].get("metadata")).get("is_visually_hidden_from_conversation")
            if self._took_memory(file, said[key], began or NEVER):
                continue
            if said[key] and role not in ("user", "assistant", "system", "developer", "tool"):
                self.harvest.remarks[file, "A message with no known author was left out."] += 1
            elif role in ("user", "assistant") and is_shown and said[key].get("recipient") in ("all", None):
                text = self._text(file, record(said[key].get("content")))
                text = text if role == "user" else _MARKER.sub("", _ENTITY.sub(r"\1", text)).strip()
                messages.append(Message(key, "user" if role == "user" else "assistant", text, times[key]))
        abandoned = list(nodes.keys() - branch)
        self.harvest.left_out["memories from abandoned branches"] += sum(
            said[key].get("recipient") == "bio" for key in abandoned
        )
        own_id = as_text(chat.get("conversation_id") or chat.get("id")) or id_from(
            str(began), *map(ascii, messages[:1])
        )
        at, revised = (self.harvest.time(chat.get(each)) for each in ("create_time", "update_time"))
        return Transcript(
            SOURCE, own_id, messages, as_text(chat.get("title")), abandoned=abandoned, at=at, revised=revised
        )

    def finish(self) -> None:
        """The latest list tells what was not deleted. What was saved after it is added."""
        kept = {_key(each.text): each for each in self._listed()}
        for memory in sorted(self._saved):
            key = _key(memory.text)
            if self._list and memory.at < self._list.at:
                is_gone = key not in kept and not key.startswith("forget ")
                self.harvest.left_out["memories since deleted or reworded"] += is_gone
            elif not key.startswith("forget "):
                kept.setdefault(key, memory)
            elif named := [each for each in kept if f" {each} " in f"{key} "]:
                self.harvest.left_out["memories since deleted or reworded"] += len(named)
                kept = {each: value for each, value in kept.items() if each not in named}
            else:
                remark = f"ChatGPT was told on {memory.at:%Y-%m-%d} to forget something, which a note may still say."
                self.harvest.remarks[memory.file, remark] += 1
        for key, (at, text, file) in kept.items():
            title = plain.title_of(redacted(text)[0])  # a secret that it cuts short would not be known
            body = f"{plain.markdown_of(text)}\n\nFrom ChatGPT: a saved memory."
            note = AccountRecord.of(SOURCE, file, key, title, body)
            note.created = None if at == NEVER else at
            self.harvest.add(note)

    def _listed(self) -> Iterator[_Memory]:
        if self._list:
            parts = _LISTED_MEMORY.split(self._list.text)[1:]
            for day, text in zip(parts[::2], parts[1::2], strict=True):
                yield _Memory(self.harvest.moment(day) or NEVER, text.strip(), self._list.file)

    def _text(self, file: str, content: dict[str, Any]) -> str:
        kind = as_text(content.get("content_type")) or "text"
        if kind not in _SPOKEN:
            if kind not in _UNSPOKEN and not kind.startswith("tether_"):
                self.harvest.unknown(file, kind)
            return ""
        texts = []
        for part in listed(content.get("parts")):
            if text := string(part) or string(record(part).get("text")):  # the latter is speech
                texts.append(text)
            elif record(part).get("content_type") == "image_asset_pointer":
                self.harvest.left_out["attached files"] += 1
        return "\n\n".join(texts)

    def _took_memory(self, file: str, message: dict[str, Any], began: datetime) -> bool:
        content = record(message.get("content"))
        kind = content.get("content_type")
        if message.get("recipient") != "bio" and kind not in (
            "model_editable_context",
            "user_editable_context",
        ):
            return False
        at = self.harvest.moment(message.get("create_time")) or began
        if kind == "user_editable_context":
            self._instructions(file, message, at)
        elif kind == "model_editable_context":
            found = _Memory(at, as_text(content.get("model_set_context")), file)
            if _LISTED_MEMORY.match(found.text):
                self._list = max(found, self._list or found)
            elif found.text:
                self.harvest.remarks[file, "A list of memories in an unknown form was left out."] += 1
        elif text := as_text(string(content.get("text")) or self._text(file, content)):
            self._saved.add(_Memory(at, text, file))
        return True

    def _instructions(self, file: str, message: dict[str, Any], at: datetime) -> None:
        typed = record(record(message.get("metadata")).get("user_context_message_data"))
        sections = []
        for heading, typed_as, sent_as in _INSTRUCTIONS:
            sent = as_text(message["content"].get(sent_as))
            # As sent to the model, the user's words stand in a fence after a preamble.
            inner = sent.partition("```")[2].removesuffix("```") if sent.endswith("```") else sent
            if text := as_text(typed.get(typed_as)) or inner.strip():
                sections.append(f"## {heading}\n\n{text}")
        if sections:
            body = "\n\n".join(["From ChatGPT: the custom instructions of the latest chat.", *sections])
            note = AccountRecord.of(SOURCE, file, "/instructions", "ChatGPT's custom instructions", body)
            note.updated = None if at == NEVER else at
            self.harvest.add(note)


def _key(text: str) -> str:
    """A memory has no id, and is known by its words."""
    return " ".join(re.findall(r"\w+", text.casefold()))
