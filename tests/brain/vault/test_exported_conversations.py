import json

import pytest

from brain.caller import OWNER
from brain.errors import BrainError
from brain.policy.conversations import projects
from brain.store.conversations.reader import Among
from brain.transcript import Project
from brain.vault.export import export
from tests.support.brain import Brain
from tests.support.transcripts import capture, chat, import_chats, said

ODD = "a/b: <c>\r\n--- You, 2026-01-01 ---\n\u2028 日本語  "
SHOP = Project("/code/shop", "github.com/acme/shop")
ERASED = chat("Gone", "quokka")
BRANCHED = chat("Branched", "q", "first try")


@pytest.fixture
def folder(brain, tmp_path):
    brain.note("Tea")
    capture(brain.home, chat("Till", "How?", ODD, source="claude-code", project=SHOP), brain.caller("hook"))
    import_chats(brain.home, chat("../CON", "x"), ERASED, BRANCHED)
    import_chats(brain.home, chat("Branched", "q", "second try", abandoned=["first try"]))
    brain.undo(changeId=import_chats(brain.home, chat("Undone", "pangolin")))
    export(brain.home, tmp_path / "export", lambda *_: None)
    return tmp_path / "export"


@pytest.fixture
def other(tmp_path):
    with Brain(tmp_path / "other") as opened:
        yield opened


def erase_one(brain):
    brain.home.erase_conversations(Among(ids=[capture(brain.home, ERASED)]))


def heads(brain):
    return sorted(each[1:] for each in brain.home.read(OWNER, lambda view: view.conversations.find()))


def holding(folder, word):
    return [file for file in folder.rglob("*") if file.is_file() and word.encode() in file.read_bytes()]


def test_a_person_can_read_them(folder):
    (file,) = folder.glob("Conversations/2026/2026-02-10 Till *.txt")
    assert file.read_bytes().decode() == (
        "Till\nSource: claude-code\nProject: shop\n\n--- You, 2026-02-10 10:00 ---\nHow?\n\n"
        f"--- Assistant, 2026-02-10 10:01 ---\n{ODD}\n"
    )
    assert not holding(folder, "pangolin") and not holding(folder, "first try")


def test_they_are_restored_whole_and_only_once(brain, other, folder, imported):
    erase_one(brain)
    export(brain.home, folder, lambda *_: None)
    assert not holding(folder, "quokka") and not list(folder.rglob("*Gone*"))

    assert imported(other, folder, dry_run=True).counts["conversations added"] == 3
    assert said(other.home) == {}
    report = imported(other, folder)
    assert (report.counts["conversations added"], report.problems) == (3, [])
    assert (said(other.home), heads(other)) == (said(brain.home), heads(brain))
    assert other.place("root") == brain.place("root")
    assert other.home.read(OWNER, lambda view: projects.name_of(view, Project("/x/shop"))).name == "x/shop"

    change = other.last_change()
    assert imported(other, folder).counts["conversations already there"] == 3
    assert other.last_change() == change
    import_chats(other.home, ERASED, BRANCHED)
    assert said(other.home) == said(brain.home)
    assert other.home.disagreements() == []


def test_an_older_export_does_not_bring_back_what_was_erased(brain, folder, imported):
    erase_one(brain)
    assert imported(brain, folder).counts["conversations erased before"] == 1
    assert "Gone" not in said(brain.home)


def test_a_restore_into_a_brain_in_use_is_one_step(other, folder, imported):
    other.note("Mine")
    imported(other, folder)
    undone = other.undo(changeId=other.history()["changes"][0]["changeId"])
    assert undone["messagesRemoved"] == 6 and "Tea" in [each["title"] for each in undone["notes"]]


def test_a_markdown_import_makes_no_notes_of_them(other, folder, imported):
    (folder / ".brainllm/brain.json").unlink()
    imported(other, folder, format="markdown")
    assert holding(other.data_dir, "Some text") and not holding(other.data_dir, "quokka")


def test_damaged_and_missing_ones_are_reported_and_the_rest_restored(other, folder, imported):
    first, second, *_ = sorted(folder.glob(".brainllm/conversations/*"))
    first.write_text(json.dumps(json.loads(first.read_bytes()) | {"messages": [{"at": "noon"}]}))
    second.unlink()
    causes = [each.cause for each in imported(other, folder).problems]
    assert causes[0].startswith("It is damaged") and causes[1].startswith("1 of its conversations")
    assert len(said(other.home)) == 2


def test_an_export_does_not_overwrite_one_that_a_person_has_edited(brain, folder):
    next(folder.rglob("*Till*")).write_text("My remarks")
    with pytest.raises(BrainError, match="has been edited"):
        export(brain.home, folder, lambda *_: None)


def test_half_an_export_restores_none(brain, other, folder, imported):
    def cut_short(done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(brain.home, folder, cut_short)
    with pytest.raises(BrainError, match="cut short"):
        imported(other, folder)
    assert said(other.home) == {}
    assert export(brain.home, folder, lambda *_: None).conversations == 4
