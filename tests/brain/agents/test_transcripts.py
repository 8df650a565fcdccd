import json

import pytest

from brain.agents.transcripts import is_transcript, missing_reply, read
from brain.errors import BrainError
from brain.transcript import Project
from tests.support.agents import ClaudeSession, write_lines

MEMORY = "<brainllm-memory>\nThe port is 8443.\n</brainllm-memory>"


@pytest.fixture
def session(tmp_path):
    return ClaudeSession(tmp_path, tmp_path / "shop")


def said(path):
    """Also checks that no id changes as the file grows."""
    whole = read(path)
    assert is_transcript(path)
    ids = [*(each.id for each in whole.messages), *whole.abandoned]
    assert len(set(ids)) == len(ids)
    lines, part = path.read_bytes().splitlines(keepends=True), path.with_name("part")
    for count in range(1, len(lines) if path.suffix == ".jsonl" else 0):
        part.write_bytes(b"".join(lines[:count]) + lines[count][:9])
        early = read(part)
        assert early is None or {each.id for each in early.messages} <= set(ids)
    return [each.text for each in whole.messages]


def test_only_what_was_typed_and_said(session):
    session.line("attachment", attachment={"type": "hook_additional_context", "content": [MEMORY]})
    session.user("Caveat: local commands", isMeta=True)
    session.user("<command-name>/model</command-name>\n <command-args>opus</command-args>")
    session.user("<local-command-stdout>Set</local-command-stdout>")
    session.user("<bash-stdout>a.py</bash-stdout><bash-stderr>Denied</bash-stderr>")
    blocks = [
        "<ide_opened_file>a.py</ide_opened_file>",
        f"Why a <system-reminder>x</system-reminder>?\n{MEMORY}",
    ]
    session.user([{"type": "text", "text": each} for each in blocks] + [{"type": "image"}])
    session.assistant([{"type": "thinking", "thinking": "Hm"}])
    call = session.assistant([{"type": "text", "text": "Looking."}, {"type": "tool_use"}])
    session.assistant("And here.")
    session.user([{"type": "tool_result", "content": "output"}], parentUuid=call)
    session.line("attachment", attachment={"type": "queued_command", "prompt": "Be brief"})
    notice = {"type": "queued_command", "prompt": "Ended", "commandMode": "task-notification"}
    session.line("attachment", attachment=notice)
    session.user("From a peer", origin={"kind": "peer"})
    session.user([{"type": "text", "text": "[Request interrupted by user]"}])
    session.assistant("API Error: 500", isApiErrorMessage=True)
    session.user("A subagent's task", isSidechain=True)
    command = "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n"
    session.turn(command + "<command-args>the login</command-args>", "Done.")
    session.assistant("Done.")
    write_lines(
        session.path, {"type": "ai-title", "aiTitle": "Login"}, {"type": "user", "uuid": "x", "message": 3}
    )
    assert said(session.path) == [
        "Why a <system-reminder>x</system-reminder>?",
        *("Looking.", "And here.", "Be brief", "/fix the login", "Done.", "Done."),
    ]
    found = read(session.path)
    assert (found.id, found.title, found.project) == (session.id, "Login", Project(session.cwd))


def test_a_rewind_abandons_and_a_compaction_does_not(session):
    first = session.turn("One", "1")
    session.turn("Two", "2")
    session.turn("Three", "3")
    before = read(session.path).messages
    session.user("Two again", parentUuid=first)
    asked = session.at.isoformat(timespec="milliseconds")
    session.assistant("2b")
    session.line("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid="not written")
    session.user("Summary", isCompactSummary=True)
    session.user("Two again", parentUuid=first, timestamp=asked)
    session.turn("Four", "4")
    assert said(session.path) == ["One", "1", "Two again", "2b", "Four", "4"]
    assert read(session.path).abandoned == [each.id for each in before[2:]]


def test_two_terminals_on_one_session_both_count(session):
    first = session.turn("One", "1")
    left = session.turn("Left", "L")
    session.turn("Right", "R", parentUuid=first)
    session.turn("Left again", "L2", parentUuid=left)
    assert said(session.path) == ["One", "1", "Left", "L", "Right", "R", "Left again", "L2"]


def test_a_late_reply_is_noticed(session):
    session.turn("One", "Done.")
    session.user("Two")
    late = missing_reply(read(session.path), "Done.\n", 5)
    session.assistant("Done.")
    assert late[1:] == ("assistant", "Done.", 5)
    assert missing_reply(read(session.path), "Done.", 5) is None


def test_damage_is_reported(session):
    session.turn("One", "1")
    session.path.write_bytes(b"\xef\xbb\xbf" + session.path.read_bytes().replace(b"\n", b"\r\n") + b'{"ty\n')
    session.turn("Two", "2")
    damaged = []
    assert (len(read(session.path, damaged.append).messages), damaged) == (4, [3])
    with pytest.raises(BrainError, match="Line 3"):
        read(session.path)


def test_other_files_and_subagents(session, tmp_path):
    session.user("Task", isSidechain=True)
    assert is_transcript(session.path) and read(session.path) is None
    assert not is_transcript(write_lines(tmp_path / "memory.jsonl", {"type": "entity", "name": "Tea"}))
    assert not is_transcript(write_lines(tmp_path / "history.jsonl", {"display": "Hi", "sessionId": "s"}))
    head = {"type": "session_meta", "payload": {"id": "c", "source": {"subagent": "review"}}}
    assert read(write_lines(tmp_path / "rollout.jsonl", head)) is None


@pytest.mark.parametrize("events", ["none", "messages", "items"])
def test_codex(tmp_path, events):
    def told(role, text, is_shown=True):
        content = [{"type": "input_text", "text": text}]
        yield {"type": "response_item", "payload": {"type": "message", "role": role, "content": content}}
        name = "user" if role == "user" else "agent"
        if is_shown and events == "messages":
            yield {"type": "event_msg", "payload": {"type": f"{name}_message", "message": text}}
        if is_shown and events == "items":
            item = {"type": f"{name.title()}Message", "content": [{"type": "text", "text": text}]}
            yield {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}

    head = {"id": "c1", "cwd": "/gone/shop", "git": {"repository_url": "git@x.org:shop.git"}}
    path = write_lines(
        tmp_path / "rollout.jsonl",
        {"type": "session_meta", "payload": head},
        *told("developer", MEMORY, False),
        *told("user", "# AGENTS.md instructions for /gone/shop\nBe kind", False),
        *told("user", "<environment_context>\n<cwd>/</cwd>\n</environment_context>", False),
        *told("user", "# Context from my IDE setup:\na.py\n## My request for Codex:\nGo"),
        *told("assistant", "Gone"),
        *(() if events == "none" else told("assistant", "A compaction's summary", False)),
        *told("user", "Wrong"),
        *told("assistant", "Oh"),
        {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}},
        *told("user", "Go"),
        *told("assistant", "Gone"),
    )
    assert said(path) == ["Go", "Gone", "Go", "Gone"]
    found = read(path)
    assert (found.id, found.project, len(found.abandoned)) == ("c1", Project("/gone/shop", "x.org/shop"), 2)


def test_gemini_cli(tmp_path):
    chats = tmp_path / "chats"
    chats.mkdir()
    (tmp_path / ".project_root").write_text("/gone/shop\n")
    head = {"sessionId": "g1", "projectHash": "abc", "startTime": "2026-02-10T10:00:00Z"}
    first = [
        {"id": "0", "type": "user", "content": [{"text": "<session_context>\nLinux\n</session_context>"}]},
        {"id": "1", "type": "user", "content": [{"text": "Go"}, {"text": "<hook_context>x</hook_context>"}]},
        {"id": "2", "type": "gemini", "content": [{"text": "Hm", "thought": True}, {"text": "Gone"}]},
    ]
    summary = {"id": "6", "type": "user", "content": "<state_snapshot>x</state_snapshot>"}
    path = write_lines(
        chats / "session.jsonl",
        *(head, *first, first[2] | {"tokens": {}}),
        {"id": "3", "type": "user", "content": "Wrong"},
        {"id": "4", "type": "gemini", "content": "Oh"},
        {"$rewindTo": "3"},
        {"id": "5", "type": "info", "content": "Compressed"},
        {"$set": {"messages": [summary, first[2] | {"id": "7"}], "summary": "Going"}},
        {"id": "8", "type": "user", "content": "See a.py: text", "displayContent": "See @a.py"},
    )
    assert said(path) == ["Go", "Gone", "See @a.py"]
    found = read(path)
    assert (found.title, found.project, len(found.abandoned)) == ("Going", Project("/gone/shop"), 2)
    (chats / "old.json").write_text(json.dumps(head | {"messages": first}, indent=2))
    assert said(chats / "old.json") == ["Go", "Gone"]


@pytest.mark.parametrize("absent", [{"parentUuid": None}, {"parentUuid": None, "uuid": None}])
def test_lines_that_name_no_parents_follow_each_other(session, absent):
    for number in "12":
        session.user(f"Ask {number}", **absent)
        session.assistant(number, **absent)
    assert said(session.path) == ["Ask 1", "1", "Ask 2", "2"]


def test_a_rewind_to_the_start_abandons_all(session):
    session.turn("One", "1")
    session.turn("Anew", "2", parentUuid=None)
    assert said(session.path) == ["Anew", "2"]


def test_what_was_typed_in_refusing_a_tool_is_kept(session):
    refusal = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    )
    call = session.turn("Install it", "Running npm.")
    for text, is_error in (
        (f"{refusal}Use pnpm.\nAlways.\n\nNote: The user's next message may hold more.", True),
        (f"{refusal}Not as root", True),
        (f"{refusal}Printed by a tool", False),
    ):
        result = {"type": "tool_result", "content": text, "is_error": is_error}
        session.user([result], toolUseResult="Error", parentUuid=call)
    assert said(session.path) == ["Install it", "Running npm.", "Use pnpm.\nAlways.", "Not as root"]
