import json
import os
import random

import pytest

from brain.caller import SYSTEM
from brain.errors import BrainError
from brain.formats import json_stream
from brain.importers.chats import run
from brain.store import During, Where
from brain.store.conversations.reader import Among
from tests.support.exports import (
    ROOT,
    claude_chat,
    claude_code_session,
    claude_message,
    codex_session,
    gpt_chat,
    gpt_message,
    iso,
    saved,
    zipped,
)
from tests.support.server import run_command
from tests.support.transcripts import said

KEY = "ghp_" + "a1B2" * 9
TEA, BEES = claude_chat("Tea", "Which tea?", "Oolong."), claude_chat("Bees", "When to feed?", "In March.")
BOTH = {"Tea": ["Which tea?", "Oolong."], "Bees": ["When to feed?", "In March."]}
GPT = [gpt_chat(name, *texts) for name, texts in BOTH.items()]
PROJECT = {
    "uuid": "p1",
    "name": "Hives",
    "prompt_template": "Answer as a beekeeper.",
    "docs": [
        {"uuid": "d1", "filename": "plan.md", "content": f"Requeen in May. {KEY} [all](users.json)"},
        {"uuid": "d2", "filename": "scale.py", "content": "# weigh\nprint('<b>')"},
    ],
}
MEMORY = {
    "account_uuid": "a",
    "conversations_memory": "Keeps two hives.",
    "project_memories": {"p1": "The east hive is weak."},
    "memory_files": [{"path": "/x.md", "content": "---\nname: diet\ndescription: Food\n---\nNo nuts."}],
}
WHOLE = {"conversations.json": [TEA, BEES], "projects.json": [PROJECT], "memories.json": [MEMORY]}
WHOLE["users.json"] = [{"uuid": "a"}]
PARTS = {"conversations-000.json": GPT[:1], "conversations-001.json": GPT[1:]}
FEEDBACK = {"user.json": {"id": "u"}, "message_feedback.json": [{"content": "{}"}], "file-1-up.md": "# Up"}


def counts(report):
    return dict(+report.counts)


def problems(report):
    return "\n".join(map(str, report.problems))


def notes(brain):
    found = brain.home.read(SYSTEM, lambda view: view.find(Where(has_label="importedFrom")))
    return {each.title: brain.content(each.id) for each in found}


def conversations(brain):
    return {each.title: each for each in brain.home.read(SYSTEM, lambda view: view.conversations.find())}


def bio(text):
    return gpt_message("assistant", text, recipient="bio")


@pytest.fixture
def bring(brain, imported, tmp_path):
    """Imports files from a folder of their own, as each new download is."""
    folders = (tmp_path / f"export{number}" for number in range(99))

    def bring(files, path="", **options):
        files = files if isinstance(files, dict) else {"conversations.json": files}
        return imported(brain, saved(next(folders), files) / path, **options)

    return bring


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"conversations.json": [TEA, BEES]}, "conversations.json"),
        ({"renamed.txt": GPT}, "renamed.txt"),
        ({"a.json": TEA, "b.json": {"conversations": [BEES]}}, ""),
        ({"chats.jsonl": "\n".join(map(json.dumps, GPT))}, ""),
        ({"x.zip": zipped(PARTS | FEEDBACK)}, "x.zip"),
        ({"x.zip": zipped({"data/inner.zip": zipped(PARTS | FEEDBACK), "a.txt": ""})}, "x.zip"),
        ({"x.zip": zipped({"inner.zip": zipped(PARTS)})}, ""),
        ({"conversations-000.zip": zipped({"c.json": [TEA]}), "more.zip": zipped({"c.json": [BEES]})}, ""),
        (PARTS | FEEDBACK | {"projects.json": []}, ""),
        ({"c.json": json.dumps(GPT, indent=2).replace("\n", "\r\n").encode("utf-8-sig")}, ""),
        ({"c.json": json.dumps(GPT).encode("utf-16")}, ""),
    ],
)
def test_every_packing_is_detected_previewed_and_never_doubled(brain, bring, files, path):
    before = brain.last_change()
    preview = bring(files, path, dry_run=True)
    assert (brain.last_change(), said(brain.home), preview.change_id) == (before, {}, None)
    report = bring(files, path)
    assert counts(report) == counts(preview) == {"conversations added": 2, "messages added": 4}
    assert (said(brain.home), problems(report)) == (BOTH, "")
    again = bring(files, path)
    assert (counts(again), again.change_id) == ({"conversations already there": 2}, None)


def test_claude_keeps_only_what_was_said_on_the_live_branch(brain, bring):
    blocks = [
        {"type": "thinking", "thinking": "Hmm."},
        {"type": "text", "text": " One."},
        {"type": "tool_use"},
        {"type": "hologram"},
        {"type": "text", "text": "Two."},
    ]
    edited = claude_chat("Edited", "First try", "Wrong.")
    edited["chat_messages"] += [
        claude_message("Second try", "human", 5, ROOT, attachments=[{"extracted_content": "file"}]),
        claude_message("Hmm. One. Two.", "assistant", 6, "Second try", content=blocks),
        claude_message("After a gap", "human", 7, "absent"),
    ]
    old = [
        {"sender": "human", "text": "Old?"},
        {"sender": "assistant", "text": "<antThinking>x</antThinking>Yes."},
    ]
    report = bring([edited, {"chat_messages": old}])
    assert said(brain.home) == {
        "Edited": ["Second try", "One.\n\nTwo.", "After a gap"],
        "Old?": ["Old?", "Yes."],
    }
    assert "'hologram'" in problems(report) and report.left_out == {"attached files": 1}


def test_chatgpt_keeps_only_what_was_said_on_the_live_branch(brain, bring):
    voice = {
        "content_type": "multimodal_text",
        "parts": [{"content_type": "audio_transcription", "text": "Rain?"}],
    }
    answer = (
        '\ue203In \ue200entity\ue202["city","Oslo",0]\ue201, yes.\ue204 \ue200cite\ue202turn0\ue201【3†a】'
    )
    chat = gpt_chat(
        "Rain",
        gpt_message("user", "Hidden", metadata={"is_visually_hidden_from_conversation": True}),
        gpt_message("user", voice),
        gpt_message("assistant", "search()", recipient="web"),
        gpt_message("tool", "Results"),
        gpt_message("narrator", "Meanwhile"),
        gpt_message("assistant", {"content_type": "thoughts"}),
        gpt_message("assistant", answer),
    )
    chat["mapping"]["retry"] = {"parent": "n1", "message": bio("Lives in Bergen.") | {"create_time": 2e9}}
    private = gpt_chat("Private", "Psst", bio("Has a rash."), is_do_not_remember=True)
    report = bring([chat, private, gpt_chat("Leafless", "Hi", "Hello", current_node=None)])
    assert said(brain.home) == {"Rain": ["Rain?", "In Oslo, yes."], "Leafless": ["Hi", "Hello"]}
    assert report.left_out == {"chats marked do-not-remember": 1, "memories from abandoned branches": 1}
    assert not notes(brain) and "no known author" in problems(report)


def test_claudes_memories_and_projects_become_private_notes_in_the_same_change(
    any_brain, imported, titled, tmp_path
):
    brain, chats = any_brain, [TEA, claude_chat("Key", f"Use {KEY}")]
    report = imported(brain, saved(tmp_path / "export", WHOLE | {"conversations.json": chats}))
    found = notes(brain)
    assert found["Claude's memory"] == "Keeps two hives.\n\nFrom claude.ai: its memory of past chats."
    assert found["Claude's memory: diet"].startswith("Food\n\nNo nuts.")
    assert found["Claude's memory of Hives"].startswith("The east hive")
    assert found["Claude's instructions for Hives"].startswith("Answer as a beekeeper.")
    assert "# weigh\nprint('<b>')\n```" in found["scale.py"]
    assert all(titled(brain, title).has("private") for title in found)
    assert titled(brain, "plan.md").label("domain") == "hives" and not titled(brain, "plan.md").attachments
    assert KEY not in str((found, said(brain.home))) and report.counts["secrets redacted"] == 2
    revisions = brain.home.read(SYSTEM, lambda view: view.log.revisions(During(change_id=report.change_id)))
    assert {each.note_id for each in revisions} >= {titled(brain, title).id for title in found}


def test_a_newer_export_adds_what_is_new_and_an_older_one_turns_nothing_back(brain, bring):
    bring(WHOLE)
    longer = claude_chat("Tea", "Which tea?", "Oolong.", "How hot?", "90 degrees.")
    newer = {
        "conversations.json": [longer, BEES],
        "memories.json": MEMORY | {"conversations_memory": "Sold up."},
    }
    assert counts(bring(WHOLE | newer)) == {
        "conversations continued": 1,
        "messages added": 2,
        "conversations already there": 1,
        "notes updated": 1,
        "notes already there": 5,
    }
    assert bring(WHOLE).change_id is None
    assert notes(brain)["Claude's memory"].startswith("Sold up.") and len(said(brain.home)["Tea"]) == 4


@pytest.mark.parametrize(
    ("old", "new"),
    [(TEA, {"name": "Oolong", "updated_at": iso(9)}), (GPT[0], {"title": "Oolong", "update_time": 2e9})],
)
def test_a_newer_export_renames_a_chat_and_an_older_one_does_not(brain, bring, old, new):
    bring([old])
    rows = brain.history()["total"]
    report = bring([old | new])
    assert (counts(report), report.change_id) == ({"conversations renamed": 1}, None)
    assert counts(bring([old])) == counts(bring([old | new])) == {"conversations already there": 1}
    assert [each["title"] for each in brain.recall(query="oolong", fastSearch=True)["results"]] == ["Oolong"]
    assert brain.history()["total"] == rows


def test_an_older_export_refills_what_an_undo_took_but_for_the_abandoned_branch(brain, bring):
    first = bring([TEA])
    retried = [*TEA["chat_messages"], claude_message("Sencha.", "assistant", 9, "Which tea?")]
    bring([TEA | {"chat_messages": retried, "updated_at": iso(9)}])
    brain.undo(changeId=first.change_id)
    bring([TEA])
    assert said(brain.home) == {"Tea": ["Which tea?", "Sencha."]}


def test_a_projects_name_is_private_unless_its_domain_was_there(brain, bring):
    brain.remember(kind="information", domain="Garden", title="Beds", body="Four.")
    report = bring({"projects.json": [PROJECT, PROJECT | {"uuid": "p2", "name": "Garden"}]})
    public = brain.client("public", private=False)
    seen = str([public.recall(query="*", limit=50), public.history(), public.brain()])
    assert "Beds" in seen and "hives" not in seen.lower()
    assert all(row["noteId"] for row in brain.history()["changes"])
    brain.undo(changeId=report.change_id)
    assert not notes(brain)


def test_an_erased_note_does_not_return_and_a_namesake_is_left_alone(brain, bring, titled):
    own = brain.remember(kind="user", title="Claude's memory", body="Mine.")["noteId"]
    bring(WHOLE)
    assert brain.content(own) == "Mine." and not titled(brain, "Claude's memory").has("private")
    brain.home.erase(titled(brain, "Claude's memory (2)").id)
    changed = {"memories.json": MEMORY | {"conversations_memory": "Three hives."}}
    assert bring(WHOLE | changed, domain="Other").counts["notes erased before"] == 1
    assert len(notes(brain)) == 5


def test_chatgpts_memories_are_those_that_it_still_had(brain, bring):
    def instructed(text):
        sent = f"The user provided this:\n```{text}```"
        return gpt_message("user", {"content_type": "user_editable_context", "user_instructions": sent})

    listing = "1. [2024-05-12]. Keeps bees.\n\n2. [2024-06-01]. Owns a van."
    shown = gpt_message("assistant", {"content_type": "model_editable_context", "model_set_context": listing})
    forget = [bio("Forget that the user owns a van."), bio("Forget the rest.")]
    report = bring(
        [
            gpt_chat(
                "Late", instructed("Be brief."), shown, bio(f"{'Has a token ' * 4}{KEY}"), *forget, minute=50
            ),
            gpt_chat("Early", instructed("Be florid."), bio("Keeps bees"), bio("Smokes.")),
        ]
    )
    found = notes(brain)
    assert found.pop("ChatGPT's custom instructions").endswith("How to respond\n\nBe brief.")
    assert found.pop("Keeps bees") == "Keeps bees.\n\nFrom ChatGPT: a saved memory."
    assert len(found) == 1 and "ghp_" not in str(found)
    assert report.left_out == {"memories since deleted or reworded": 2} and "to forget" in problems(report)


@pytest.mark.parametrize("good", [TEA, GPT[0]])
def test_no_odd_chat_stops_the_rest(brain, bring, good):
    chance = random.Random(1)

    def spoiled(value):
        if chance.random() < 0.12:
            return chance.choice([None, [], {}, 7, -1e300, 10**30, True, "", "\udc00\0", [[]], {"a": None}])
        if isinstance(value, dict):
            return {key: spoiled(each) for key, each in value.items()}
        return list(map(spoiled, value)) if isinstance(value, list) else value

    context = gpt_message("user", {"content_type": "user_editable_context", "user_profile": "Tall."})
    models = [gpt_chat("x", "a", "b", bio("c"), context)] if "mapping" in good else [BEES, PROJECT, MEMORY]
    odd = [spoiled(chance.choice(models)) for _ in range(300)]
    report = bring([models[0], *odd, {"title": "Hollow"}, good])
    assert said(brain.home)["Tea"] == BOTH["Tea"] and "Entry 302 (Hollow) was left out" in problems(report)


def test_half_an_emoji_is_mended_wherever_the_chunks_fall(brain, bring, monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK", 7)
    bring([claude_chat("Cut", "a\udc00 \ud83dé 😀 \\ud83d")])
    assert said(brain.home) == {"Cut": ["a\ufffd \ufffdé 😀 \\ud83d"]}


def test_a_file_cut_short_keeps_what_came_before(brain, bring):
    whole = json.dumps([TEA, BEES])
    cut = {
        "conversations.json": whole[:-40],
        "conversations-1.json": '[{"uu',
        "projects-0.zip": zipped(WHOLE)[:99],
    }
    report = bring(cut)
    assert list(said(brain.home)) == ["Tea"] and [each.is_loss for each in report.problems] == [True] * 3
    assert (
        "cut short. Download it again, and repeat the import. Entries read before that point: 1."
        in problems(report)
    )
    assert bring([TEA, BEES]).counts["conversations added"] == 1


def test_an_interrupted_import_is_finished_by_the_next(brain, bring, monkeypatch):
    monkeypatch.setattr(run, "_BATCH", 1)
    prepare = run.intake.prepare
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(run.intake, "prepare", lambda chat, now: prepare(chat, now // (chat.id == "Tea")))
        bring(WHOLE)
    assert list(said(brain.home)) == ["Tea"]
    assert bring(WHOLE).counts["notes added"] == 6 and said(brain.home) == BOTH


def test_a_dry_run_counts_a_chat_once_that_two_exports_hold(bring, monkeypatch):
    monkeypatch.setattr(run, "_BATCH", 1)
    files = {
        "a.json": [TEA],
        "b.json": [claude_chat("Tea", "Which tea?", "Oolong.", "More")],
        "c.json": [TEA],
    }
    assert bring(files, dry_run=True).counts["messages added"] == bring(files).counts["messages added"] == 3


def test_the_flags(brain, bring, titled):
    latin = {"c.json": json.dumps([claude_chat("Café", "Où?")], ensure_ascii=False).encode("cp1252")}
    assert "Save it as UTF-8" in problems(bring(latin, encoding="cp1252")) and not said(brain.home)
    utf8 = {"d.json": json.dumps([claude_chat("Thé", f"Où {KEY}")], ensure_ascii=False), "p.json": PROJECT}
    report = bring(utf8, encoding="cp1252", domain="France", allow_secrets=True)
    assert conversations(brain)["Thé"].domain == "france" and not titled(brain, "France").has("private")
    assert KEY not in str(said(brain.home)) and KEY in notes(brain)["plan.md"].replace("\\", "")
    assert "always redacted" in report.remarks[0]
    assert "did not move 4 " in bring(utf8, domain="Spain", allow_secrets=True).remarks[1]
    mixed = {"a.json": [TEA], "b.json": GPT[1:]}
    assert "--format claude.ai" in problems(bring(mixed, format="chatgpt")) and "Tea" not in said(brain.home)
    with pytest.raises(BrainError, match="in the format codex"):
        bring(mixed, format="codex")


def test_a_manifest_says_what_to_download_and_never_shows_a_link(bring):
    names = ("conversations-000.zip", "memories-000.zip", "light_metadata-000.zip")
    listed = [{"filename": name, "export_url": "https://example.com/LINK"} for name in names]
    manifest = {"manifest.json": {"total_files": 3, "data_files": listed}}
    with pytest.raises(BrainError) as refused:
        bring(manifest, "manifest.json")
    assert "download conversations-000.zip, memories-000.zip." in refused.value.hint
    assert "LINK" not in refused.value.hint + refused.value.detail
    report = bring(manifest | {names[0]: zipped({"conversations.json": [TEA]})})
    assert (
        problems(report) == "manifest.json:1: It lists memories-000.zip: download and import what you lack."
    )


def test_notes_with_an_export_among_them_are_still_read_as_notes(brain, bring):
    files = {"Plot.md": "Four beds.", "old/conversations.json": [TEA]}
    report = bring(files)
    assert (report.format, said(brain.home)) == ("markdown", {}) and "--format claude.ai" in problems(report)
    assert counts(bring(files, format="claude.ai"))["conversations added"] == 1


@pytest.fixture
def claude_folder(tmp_path):
    shop = tmp_path / "shop"
    files = {
        "CLAUDE.md": "Use tabs.",
        "projects/-shop/memory/MEMORY.md": "Ships on Fridays.",
        "projects/-shop/z.jsonl": claude_code_session("z", shop, "Fix the cart", "Fixed."),
        "projects/-shop/a.jsonl": claude_code_session("a", shop, "Fix the cart", "Fixed.", "Resumed", "Yes.")
        + '{"type": "ai-title", "aiTitle": "Cart"}\n',
        "projects/-shop/z/subagents/agent-1.jsonl": claude_code_session("z", shop, "Explore"),
        "projects/-shop/z/tool-results/1.json": [{"content": "Output"}],
        "projects/-shop/sessions-index.json": {"entries": []},
        "projects/-off/c.jsonl": claude_code_session(
            "c", saved(tmp_path / "off", {".brainllm-no-capture": ""}), "No"
        ),
    }
    folder = saved(tmp_path / ".claude", files)
    os.utime(folder / "projects/-shop/z.jsonl", (1, 1))
    return folder


def test_the_claude_folder_gives_its_notes_and_mentions_the_transcripts(brain, imported, claude_folder):
    report = imported(brain, claude_folder)
    assert (report.format, counts(report), said(brain.home)) == ("claude-code", {"added": 2}, {})
    assert "2 more transcripts were not read" in problems(report)
    assert "--format claude-code-sessions" in problems(report)
    assert imported(brain, claude_folder, format="claude-code-sessions").counts["conversations added"] == 2
    assert imported(brain, claude_folder / "projects").counts["notes already there"] == 1


@pytest.mark.parametrize("path", ["projects", "projects/-shop"])
def test_the_projects_folder_gives_sessions_and_memory(brain, imported, titled, claude_folder, path):
    report = imported(brain, claude_folder / path)
    assert said(brain.home) == {"Fix the cart": ["Fix the cart", "Fixed."], "Cart": ["Resumed", "Yes."]}
    assert conversations(brain)["Cart"].domain == "shop" and problems(report) == ""
    assert titled(brain, "Memory index").label("domain") == "claude-code-shop"
    assert sum(report.left_out.values()) == (path == "projects")


def test_one_transcript_a_damaged_line_codex_and_a_zip(brain, bring, tmp_path):
    session = claude_code_session("s", tmp_path, "One", "Two.").replace("\n", "\n{oops\n", 1)
    assert problems(bring({"s.jsonl": session}, "s.jsonl")).startswith(
        "s.jsonl:2: This line is not valid JSON"
    )
    codex = {"2026/01/02/rollout-1.jsonl": codex_session("r", tmp_path, "Three", "Four.")}
    report = bring(codex, encoding="cp1251")
    assert report.format == "codex" and "--encoding changed nothing" in report.remarks[0]
    assert said(brain.home) == {"One": ["One", "Two."], "Three": ["Three", "Four."]}
    with pytest.raises(BrainError, match="not read from a zip"):
        bring({"x.zip": zipped(codex)}, "x.zip")


def test_a_transcript_that_is_not_recognised_is_mentioned(bring, tmp_path):
    session = claude_code_session("s", tmp_path, "One", "Two.")
    report = bring({"a.jsonl": session, "b.jsonl": session[9:], "empty.jsonl": ""})
    assert problems(report) == "b.jsonl:1: This file is in no known form, and was not read."


def test_one_undo_takes_it_all_back_and_a_repeat_may_choose_another_domain(brain, bring, monkeypatch):
    monkeypatch.setattr(run, "_BATCH", 1)
    brain.undo(changeId=bring(WHOLE, domain="Wrong").change_id)
    assert (said(brain.home), notes(brain)) == ({}, {})
    report = bring(WHOLE, domain="Right")
    assert (said(brain.home), report.counts["notes added"], report.remarks) == (BOTH, 6, [])
    assert conversations(brain)["Tea"].domain == "right"


def test_chats_past_the_retention_are_counted_and_leave_no_change(brain, bring):
    brain.home.store.conversation_days = 10
    report = bring([TEA])
    assert (counts(report), report.change_id) == ({"conversations past the retention": 1}, None)


def test_the_command_reports_and_says_how_to_undo(tmp_path):
    chats = [GPT[0], gpt_chat("Private", "Psst", is_do_not_remember=True), {"title": "Hollow"}]
    export = saved(tmp_path, {"x.zip": zipped({"conversations.json": chats})}) / "x.zip"
    done = run_command(tmp_path / "data", "import", export)
    summary, left_out, undo = done.stdout.splitlines()
    assert summary == "Read as chatgpt: 1 conversation added, 2 messages added, 1 not imported."
    assert left_out == "Left out: 1 chat marked do-not-remember."
    assert done.returncode == 1 and "Entry 3 (Hollow)" in done.stderr and "Importing (MB)" in done.stderr
    assert run_command(tmp_path / "data", "call", "undo", undo.split("'")[1]).returncode == 0


def test_transcripts_never_pass_for_another_tools_memories(brain, bring, tmp_path):
    queued = '{"type": "queue-operation", "operation": "enqueue", "sessionId": "s", "content": "Hi"}\n'
    files = {".claude/projects/p/s.jsonl": queued + claude_code_session("s", tmp_path, "Hi")}
    with pytest.raises(BrainError) as refused:
        bring(files | {".claude/todos/s.json": [{"content": "Tidy up"}]}, ".claude")
    assert refused.value.hint.endswith("projects.")
    report = bring({"s.jsonl": queued, "all.json": {"results": [{"memory": "Likes tea"}]}})
    assert (report.format, counts(report)) == ("mem0", {"added": 1})


def test_markdown_in_an_exports_folder_is_mentioned(bring):
    assert "--format markdown" in problems(bring(PARTS | FEEDBACK | {"Plot.md": "Four beds."}))


def test_an_erased_conversation_does_not_return(brain, bring):
    bring([TEA, BEES])
    brain.home.erase_conversations(Among(ids=[conversations(brain)["Tea"].id]))
    report = bring([TEA, BEES])
    assert counts(report) == {"conversations already there": 1, "conversations erased before": 1}
    assert report.change_id is None and "Tea" not in said(brain.home)
