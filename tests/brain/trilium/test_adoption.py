import base64
import json
import shutil
import threading

import pytest

from brain.trilium import home
from tests.support.brain import IDENTITY
from tests.support.server import run_command, wait_until
from tests.support.trilium import PROXY_PAGE, stand_in


def test_the_originals_brain_is_adopted_in_place(trilium, tmp_path):
    dump = trilium.load_legacy_brain()
    owner = dump["attachments"][0]["ownerId"]
    assert all(each["utcDateScheduledForErasureSince"] for each in trilium.attachments(owner))
    with trilium.brain(tmp_path) as brain:
        assert brain.bootstrap()["root"]["id"] == dump["config"]["root"]
        assert trilium.tree().keys() == dump["contents"].keys()
        assert [key for key, html in dump["contents"].items() if trilium.body(key) != html] == [owner]
        table, picture = trilium.attachments(owner)
        assert not table["utcDateScheduledForErasureSince"] and not picture["utcDateScheduledForErasureSince"]
        assert brain.attach(noteId=owner, title="readings.csv")["content"] == "bed,ph\nnorth,6.5\n"
        assert trilium.bytes_of(picture["attachmentId"], "attachments").startswith(b"\x89PNG")

        for note in map(brain.stored, dump["contents"]):
            if note.kind in (None, "log"):
                continue
            found = brain.recall(query=note.title, kinds=[note.kind], includeArchived=True, limit=50)
            assert note.id in [each["id"] for each in found["results"]], note.title
            if note.kind not in ("domain", "claim") and not note.archived:
                brain.revise(noteId=note.id, body=f"Added to {note.id}.", identity=IDENTITY)
                assert brain.recall(query=f'"Added to {note.id}"', includeArchived=True)["results"], (
                    note.title
                )
        assert brain.start()["status"] == "ready" and "findings" in brain.maintain(deep=True)
        assert trilium.disagreements(brain) == []


def test_what_we_do_not_understand_is_kept(trilium, tmp_path):
    config = trilium.load_legacy_brain()["config"]
    users = config["knowledge"]["master"]
    outside = trilium.create("root", "Elsewhere")
    folder = trilium.create(users, "My folder", type="book")
    note = trilium.create(folder, "Mine", '<p style="color:red">Quince&nbsp;jam</p>')
    picture = trilium.create(folder, "Scan", type="file", mime="application/pdf")
    trilium.write(picture, b"%PDF\xff")
    trilium.create(folder, "Script", "print('medlar')", type="code", mime="text/x-python")
    trilium.label(folder, "colour", "blue", isInheritable=True)
    trilium.label(note, "rating", "5")
    trilium.label(note, "seeAlso", outside, "relation")
    trilium.ask("POST", "branches", noteId=note, parentNoteId=outside)
    with trilium.brain(tmp_path) as brain:
        brain.revise(noteId=note, body="More.")
        assert brain.recall(query="medlar")["results"][0]["title"] == "Script"
        assert brain.error("revise", noteId=picture, body="Text.")["error"] == "wrong_kind"
    assert trilium.body(note).startswith('<p style="color:red">Quince&nbsp;jam</p>')
    assert {("rating", "5"), ("seeAlso", outside)} <= set(trilium.attributes(note))
    assert ("colour", "blue") not in trilium.attributes(note)
    assert set(trilium.ask("GET", f"notes/{note}")["parentNoteIds"]) == {folder, outside}
    assert trilium.bytes_of(picture) == b"%PDF\xff"


def test_a_protected_note_is_listed_as_unreadable(tmp_path):
    with stand_in() as trilium:  # ETAPI cannot protect a note
        users = trilium.load_legacy_brain()["config"]["knowledge"]["master"]
        secret = trilium.create(users, "[protected]", "ciphertext")
        trilium.stand_in.notes[secret]["isProtected"] = True
        with trilium.brain(tmp_path) as brain:
            assert "protected" in json.dumps(brain.read(ids=[secret]))
            assert brain.error("revise", noteId=secret, body="x")["error"] == "protected_note"


def test_the_originals_file_finds_a_renamed_folder(trilium, tmp_path):
    config = trilium.load_legacy_brain()["config"]
    (tmp_path / "brainllm.json").write_text(json.dumps(config), encoding="utf-8")
    trilium.ask("PATCH", f"notes/{config['knowledge']['master']}", title="About me")
    with trilium.brain(tmp_path) as brain:
        assert brain.remember(kind="user", title="Quince", body="Jam.")["location"] == "Knowledge/About me"


def test_with_no_root_only_bootstrap_builds_one(trilium, tmp_path):
    with trilium.brain(tmp_path) as brain:
        assert brain.error("start")["error"] == "uninitialized" and trilium.roots() == []
        brain.bootstrap()
        assert brain.bootstrap()["status"] == "already_initialized" and len(trilium.roots()) == 1


@pytest.mark.parametrize("fault", ["drop", (200, "text/html", PROXY_PAGE), (200, "application/json", b"{}")])
def test_a_failed_search_never_makes_a_second_tree(trilium, copy, tmp_path, fault):
    trilium.fail(fault)
    with trilium.brain(tmp_path / "second") as second:
        assert second.error("bootstrap")["error"] == "trilium_unreachable"
        trilium.heal()
        assert second.bootstrap()["status"] == "already_initialized" and len(trilium.roots()) == 1


def test_no_tool_answers_from_half_a_brain(trilium, tmp_path, monkeypatch):
    trilium.load_legacy_brain()
    monkeypatch.setattr(home, "COPY_PATIENCE_SECONDS", 0.2)
    go_on = threading.Event()
    trilium.fault = lambda method, route: (route.endswith("content") and not go_on.wait(30)) or None
    with trilium.brain(tmp_path) as brain:
        assert brain.tools() and brain.error("recall", query="allotment")["error"] == "copying"
        go_on.set()
        wait_until(lambda: not brain.reply("recall", query="allotment")[0])
        assert brain.recall(query="allotment")["results"]


def test_the_local_copy_is_disposable(trilium, tmp_path):
    with trilium.brain(tmp_path / "data") as brain:
        brain.bootstrap()
        one, other = brain.note("One", topics=["tea"], private=True), brain.note("Other")
        brain.connect(fromNoteId=one, relation="supports", toNoteId=other)
        brain.attach(
            noteId=one,
            title="a.bin",
            mime="application/zip",
            content=base64.b64encode(bytes(range(256))).decode(),
        )
        before = brain.stored(one)
    shutil.rmtree(tmp_path / "data")
    with trilium.brain(tmp_path / "data") as brain:
        assert base64.b64decode(brain.attach(noteId=one, title="a.bin")["content"]) == bytes(range(256))
        after = brain.stored(one)
    for field in ("title", "content", "labels", "relations", "attachments", "created_at"):
        assert getattr(after, field) == getattr(before, field)


def test_an_embedded_brain_moves_in_and_out(trilium, tmp_path):
    def command(*arguments, **settings):
        done = run_command(tmp_path, *arguments, **settings)
        assert "Traceback" not in done.stderr
        return done.returncode, done.stdout + done.stderr

    note = json.loads(command("call", "remember", '{"kind": "user", "title": "Tea", "body": "Oolong."}')[1])[
        "noteId"
    ]
    command("call", "attach", json.dumps({"noteId": note, "title": "a.txt", "content": "leaves"}))
    said = {"source": "codex", "session": "s", "messages": [{"id": "1", "speaker": "user", "text": "Hello."}]}
    command("call", "hook_stop", json.dumps(said))
    assert "sync --to-trilium" in command("call", "start", **trilium.settings)[1]
    assert command("sync", "--to-trilium", **trilium.settings)[0] == 0
    (attachment,) = trilium.attachments(note)
    assert "Oolong" in trilium.body(note) and attachment["attachmentId"] in trilium.body(note)
    assert "sync --detach" in command("call", "start")[1]
    assert "Trilium 0." in command("doctor", **trilium.settings)[1]

    trilium.prefix = "/moved"
    moved = trilium.settings | {"TRILIUM_BASE_URL": f"{trilium.url}/moved/etapi/"}
    assert "sync --rebind" in command("call", "start", **moved)[1]
    assert json.loads(command("sync", "--rebind", **moved)[1])["trilium"]["pending"] == 0
    assert command("sync", "--detach")[0] == 0
    assert "Oolong" in command("call", "recall", '{"query": "tea"}')[1]
    assert json.loads(command("call", "health")[1])["conversations"] == {"count": 1, "messages": 1}
    status, said = command("sync", "--to-trilium", **moved)
    assert status == 1 and "already has a brain" in said and len(trilium.roots()) == 1


def test_another_trilium_at_the_same_address_is_refused(trilium, copy):
    note = copy.note("Tea")
    trilium.ask("DELETE", f"notes/{trilium.roots()[0]}")
    copy.advance(minutes=2)
    assert copy.error("remember", kind="user", title="New", body="x")["error"] == "other_trilium"
    assert copy.read(ids=[note])["stale"]
    copy.home.move_in()
    assert trilium.disagreements(copy) == []
