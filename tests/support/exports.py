"""Chats as claude.ai and ChatGPT export them, and as Claude Code and Codex log them."""

import io
import json
import zipfile
from datetime import UTC, datetime

START = 1_760_000_000
ROOT = "00000000-0000-4000-8000-000000000000"


def iso(minutes):
    return datetime.fromtimestamp(START + 60 * minutes, UTC).isoformat().replace("+00:00", ".000000Z")


def claude_message(text, sender, minute, parent, **fields):
    content = [{"type": "text", "text": text}]
    known = {"uuid": text, "sender": sender, "created_at": iso(minute), "text": text, "content": content}
    return known | {"attachments": [], "parent_message_uuid": parent} | fields


def claude_chat(name, *texts, **fields):
    """The user says the first text, and they take turns. A message's id is its text."""
    messages = [
        claude_message(text, "assistant" if turn % 2 else "human", turn, texts[turn - 1] if turn else ROOT)
        for turn, text in enumerate(texts)
    ]
    dates = {"created_at": iso(0), "updated_at": iso(len(texts))}
    return {"uuid": name, "name": name, **dates, "chat_messages": messages} | fields


def gpt_message(role, text, **fields):
    content = {"content_type": "text", "parts": [text]} if isinstance(text, str) else text
    return {"author": {"role": role}, "content": content, "recipient": "all"} | fields


def gpt_chat(name, *said, minute=0, **fields):
    """Texts are said in turns, unless they are whole messages. The nodes are n0, n1 and so on."""
    nodes, parent = {"root": {"message": None, "parent": None}}, "root"
    for turn, each in enumerate(said):
        message = gpt_message("assistant" if turn % 2 else "user", each) if isinstance(each, str) else each
        timed = {"create_time": START + 60 * (minute + turn) + 0.25} | message
        nodes[f"n{turn}"], parent = {"message": timed, "parent": parent}, f"n{turn}"
    known = {"id": name, "title": name, "create_time": START + 60 * minute}
    return known | {"mapping": nodes, "current_node": parent} | fields


def claude_code_session(name, folder, *texts):
    lines = [
        {
            "type": (role := "assistant" if turn % 2 else "user"),
            "uuid": text,
            "parentUuid": texts[turn - 1] if turn else None,
            "sessionId": name,
            "cwd": str(folder),
            "timestamp": iso(turn),
            "message": {"role": role, "content": [{"type": "text", "text": text}]},
        }
        for turn, text in enumerate(texts)
    ]
    return "".join(json.dumps(line) + "\n" for line in lines)


def codex_session(name, folder, *texts):
    lines = [{"timestamp": iso(0), "type": "session_meta", "payload": {"id": name, "cwd": str(folder)}}]
    for turn, text in enumerate(texts):
        role, kind = ("assistant", "output_text") if turn % 2 else ("user", "input_text")
        payload = {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}
        lines.append({"timestamp": iso(turn), "type": "response_item", "payload": payload})
    return "".join(json.dumps(line) + "\n" for line in lines)


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return data.getvalue()


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder
