"""Codex's rollout. It tells each message twice: as the model got it, and as an event for the screen."""

from collections.abc import Iterable
from pathlib import Path

from brain.agents.folders import project_of
from brain.agents.records import MessageIds, Record, moment, record, spoken, string, texts
from brain.transcript import Message, Speaker, Transcript

SOURCE = "codex"
_ADDED = (
    r"\w+_context|\w+_instructions|turn_aborted|user_shell_command|user_action|subagent_notification"
    r"|skill|hook_prompt|recommended_plugins|image"
)
_NOTICES = ("# AGENTS.md instructions", "<image", "</image>")
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"
_EVENTS: dict[str, Speaker] = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
_MODEL = "model"


def recognises(line: Record) -> bool:
    is_early_header = {"id", "timestamp", "instructions"} <= line.keys()
    return is_early_header or (line.get("type") in ("session_meta", "response_item") and "payload" in line)


def parse(lines: Iterable[Record], path: Path) -> Transcript | None:
    head: Record = {}
    steps: list[tuple[str, Message] | int] = []
    for line in lines:
        payload = record(line.get("payload")) or line
        if line.get("type") == "session_meta" or ("type" not in line and "instructions" in line):
            head = head or payload  # a fork holds its parent's too
        elif payload.get("type") == "thread_rolled_back" and isinstance(payload.get("num_turns"), int):
            steps.append(payload["num_turns"])
        elif told := _message(line, payload):
            steps.append(told)
    if "subagent" in record(head.get("source")) or head.get("thread_source") == "subagent":
        return None
    live, abandoned = _branches(steps)
    folder, remote = string(head.get("cwd")), string(record(head.get("git")).get("repository_url"))
    return Transcript(
        SOURCE,
        string(head.get("id") or head.get("session_id")) or path.stem,
        live,
        project=project_of(folder, remote) if folder else None,
        abandoned=abandoned,
        at=moment(head.get("timestamp")),
        is_copied=True,
    )


def _branches(steps: list[tuple[str, Message] | int]) -> tuple[list[Message], list[str]]:
    # The model's items also hold what Codex added, and the summaries of compactions. They serve only without events.
    shown = {step[1].speaker for step in steps if not isinstance(step, int) and step[0] != _MODEL}
    live: list[Message] = []
    abandoned: list[str] = []
    prompts: list[int] = []
    ids, last = MessageIds(), ("", "")
    for step in steps:
        if isinstance(step, int):
            if undone := prompts[max(0, len(prompts) - step) :]:
                abandoned += [each.id for each in live[undone[0] :]]
                del live[undone[0] :], prompts[-len(undone) :]
            continue
        form, draft = step
        is_echo = (
            form != last[0] and draft.text == last[1] and bool(live) and live[-1].speaker == draft.speaker
        )
        if (form == _MODEL and draft.speaker in shown) or is_echo:
            continue
        last = form, draft.text
        if draft.speaker == "user":
            prompts.append(len(live))
        live.append(ids.message(live[prompts[-1]] if prompts and draft.speaker != "user" else None, draft))
    return live, abandoned


def _message(line: Record, payload: Record) -> tuple[str, Message] | None:
    """With the form in which it was told."""
    item = record(payload.get("item")) if payload.get("type") == "item_completed" else payload
    form = string(item.get("type"))
    if line.get("type") == "event_msg" and form in _EVENTS and item.get("kind") in (None, "plain"):
        speaker, parts = _EVENTS[form], texts(item.get("message") or item.get("content"))
    elif form in ("", "message") and item.get("role") in ("user", "assistant"):
        form, speaker, parts = _MODEL, item["role"], texts(item.get("content"))
    else:
        return None
    if speaker == "user":
        typed = [_request(part) for part in parts if not part.startswith(_NOTICES)]
        text = spoken(typed, _ADDED)
    else:
        text = spoken(parts, "oai-mem-citation")
    return (form, Message("", speaker, text, moment(line.get("timestamp")))) if text else None


def _request(text: str) -> str:
    return text.split(_AFTER_EDITOR_CONTEXT, 1)[-1] if text.lstrip().startswith("# ") else text
