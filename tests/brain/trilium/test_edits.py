"""A person works in Trilium while the tools work on the copy."""

import base64
import json

import pytest

from tests.support.brain import IDENTITY, titles
from tests.support.trilium import PROXY_PAGE


def conflicts(brain):
    return [each["noteId"] for each in brain.maintain().get("findings", []) if each["check"] == "conflict"]


def test_a_write_is_there_before_its_receipt_after_a_revision(trilium, copy):
    note = copy.note("Tea", "Oolong, 東京 & <T>.")
    assert "<p>Oolong, 東京 &amp; &lt;T&gt;.</p>" in trilium.body(note)
    trilium.requests.clear()
    copy.revise(noteId=note, find="Oolong", body="Assam")
    assert trilium.writes()[:2] == [("POST", f"notes/{note}/revision"), ("PUT", f"notes/{note}/content")]
    assert "Assam" in trilium.body(note)
    assert trilium.ask("GET", f"notes/{note}")["dateModified"] == "2026-03-02 09:00:00.000+0000"


def test_a_link_that_is_typed_or_removed_there_moves_the_backlink(trilium, copy):
    tea, cake = copy.note("Tea", aliases=["Chai"]), copy.note("Cake", "With [[Chai]].")
    assert "With [[Chai]]." in trilium.body(cake)
    for html, count in [
        ("<p>Dry.</p>", 0),
        (f'<p><a href="#root/{tea}">Tea</a></p>', 1),
        ("<p>[[Chai]]</p>", 1),
    ]:
        trilium.write(cake, html)
        assert len(copy.read(ids=[cake])["notes"][0].get("links", [])) == count
        assert len(copy.explore(noteId=tea, mode="backlinks")["backlinks"]) == count


def test_a_read_and_a_write_see_an_edit_at_once(trilium, copy):
    note = copy.note("Tea", "Oolong.")
    trilium.write(note, "<p>Assam.</p>")
    assert copy.content(note) == "Assam."
    trilium.write(note, "<p>Sencha.</p>")
    copy.revise(noteId=note, find="Sencha", body="Matcha")
    trilium.write(note, "<p>Rooibos.</p>")
    assert copy.error("revise", noteId=note, body="x", expectedVersion=4)["error"] == "version_conflict"
    assert [each["client"] for each in copy.history(noteId=note)["changes"]][:3] == [
        "owner",
        "first",
        "owner",
    ]
    assert conflicts(copy) == []


def test_a_read_costs_one_request_and_inspect_sees_a_new_file(trilium, copy):
    note = copy.note("Tea", "Oolong.")
    trilium.attach(note, "scan.pdf", "application/pdf", b"%PDF")
    trilium.requests.clear()
    assert copy.content(note) == "Oolong." and len(trilium.requests) == 1
    assert [each["title"] for each in copy.inspect(noteId=note)["attachments"]] == ["scan.pdf"]


def test_text_arrives_in_five_seconds_and_the_rest_in_sixty(trilium, copy):
    edited, labelled, moved, deleted = (copy.note(title, "Walnut.") for title in "ABCD")
    trilium.write(edited, "<p>Quince.</p>")
    trilium.label(labelled, "archived")
    trilium.ask("POST", "branches", noteId=moved, parentNoteId="root")
    trilium.ask("DELETE", f"branches/{copy.place('users')}_{moved}")
    trilium.ask("DELETE", f"notes/{deleted}")
    copy.advance(seconds=5)
    assert titles(copy, "quince") == ["A"]
    copy.advance(seconds=55)
    assert titles(copy, "walnut") == [] and trilium.exists(moved)
    assert "D" in [
        each["title"] for each in copy.history(client="owner")["changes"] if each["action"] == "deleted"
    ]
    assert not any("quince" in json.dumps(query) for _, _, query, _ in trilium.requests)


def test_start_sees_everything_and_an_idle_server_asks_nothing(trilium, copy):
    thread = copy.remember(kind="thread", title="Kiln", goal="Fire it.")["noteId"]
    trilium.label(thread, "archived")
    assert copy.start()["activeThreads"] == []
    trilium.requests.clear()
    copy.recall(query="kiln")
    copy.advance(hours=1)
    assert trilium.requests == []


def test_a_seal_catches_a_rewrite_in_trilium(trilium, copy):
    copy.close(summary="Planned the kiln.", identity=IDENTITY, force=True)
    (session,) = trilium.search("#noteType='session'")
    trilium.write(session["noteId"], "<p>Nothing happened.</p>")
    copy.advance(days=1)
    assert session["noteId"] in [
        f["noteId"] for f in copy.maintain(deep=True)["findings"] if "seal" in f["check"]
    ]


@pytest.mark.parametrize("answer", [b'{"results": []}', PROXY_PAGE])
def test_a_bad_listing_deletes_nothing(trilium, copy, answer):
    copy.note("Tea", "Oolong.")
    trilium.fault = lambda method, route: (200, "application/json", answer) if route == "notes" else None
    copy.advance(minutes=2)
    found = copy.recall(query="oolong")
    assert found["stale"] and found["results"]


def test_a_short_listing_deletes_nothing(trilium, copy):
    copy.note("Tea", "Oolong.")
    answer = json.dumps({"results": trilium.search("#brainLlmRoot")}).encode()
    trilium.fault = lambda method, route: (200, "application/json", answer) if route == "notes" else None
    copy.advance(minutes=2)
    assert titles(copy, "oolong") == ["Tea"]


def pending(trilium, copy, tool, /, **arguments):
    trilium.fail_from(0)
    receipt = copy.call(tool, **arguments)
    assert receipt["pending"] is True
    return receipt


def caught_up(trilium, copy):
    trilium.heal()
    copy.start()
    assert trilium.disagreements(copy) == []


def test_when_both_changed_a_text_neither_is_lost(trilium, copy):
    note = copy.note("Tea", "Oolong.")
    pending(trilium, copy, "revise", noteId=note, find="Oolong.", body="Assam.")
    trilium.write(note, trilium.body(note).replace("Oolong.", "Sencha."))
    caught_up(trilium, copy)
    assert trilium.body(note).count("Assam.") == trilium.body(note).count("Sencha.") == 1
    assert conflicts(copy) == [note]


def test_an_edit_outweighs_a_deletion_on_either_side(trilium, copy):
    ours, theirs = copy.note("Ours"), copy.note("Theirs")
    pending(trilium, copy, "revise", noteId=ours, body="Assam.")
    trilium.ask("DELETE", f"notes/{ours}")
    caught_up(trilium, copy)
    pending(trilium, copy, "forget", noteId=theirs, hard=True)
    child = trilium.create(theirs, "Child", "<p>Sencha.</p>")
    caught_up(trilium, copy)
    assert "Assam." in trilium.body(ours) and ("noteType", "user") in trilium.attributes(ours)
    assert trilium.exists(child) and set(conflicts(copy)) == {ours, theirs}


def test_a_note_filed_in_a_folder_that_was_just_deleted_brings_it_back(trilium, copy):
    first = copy.note("First", kind="information", domain="Garden")
    folder = copy.stored(first).parents[0]
    note = pending(trilium, copy, "remember", kind="information", domain="Garden", title="Beans", body="x")[
        "noteId"
    ]
    trilium.ask("DELETE", f"notes/{folder}")
    caught_up(trilium, copy)
    assert trilium.exists(note) and not trilium.exists(first)


def test_attachments_keep_their_bytes_and_their_links(trilium, copy):
    note, latin = copy.note("Tea"), "café".encode("cp1252")
    theirs = trilium.attach(note, "scan.pdf", "application/pdf", b"%PDF\xff")
    given = {"title": "a.csv", "mime": "text/csv", "encoding": "base64", "requestId": "once"}
    receipt = copy.attach(noteId=note, content=base64.b64encode(latin).decode(), **given)
    assert trilium.bytes_of(receipt["id"], "attachments") == latin
    assert copy.attach(noteId=note, content=base64.b64encode(latin).decode(), **given) == receipt
    copy.revise(noteId=note, mode="replace", body="New text.")
    doomed = {
        each["attachmentId"]: each["utcDateScheduledForErasureSince"] for each in trilium.attachments(note)
    }
    assert doomed == {theirs: None, receipt["id"]: None}
    copy.detach(attachmentId=receipt["id"])
    copy.undo(changeId=copy.last_change())
    assert len(trilium.attachments(note)) == 2 and trilium.disagreements(copy) == []


def test_a_link_to_a_note_costs_no_version(trilium, copy):
    other = copy.note("Other")
    receipt = copy.remember(kind="user", title="Tea", body=f"See [that](#root/{other}).")
    copy.revise(noteId=receipt["noteId"], body="More.", expectedVersion=receipt["version"])
    assert ("internalLink", other) in trilium.attributes(receipt["noteId"])


def test_a_model_cannot_make_trilium_download_an_image(trilium, copy):
    note = copy.note("Tea", f"![pot]({trilium.url}/pot.png)")
    assert "<img" not in trilium.body(note) and f"[pot]({trilium.url}/pot.png)" in copy.content(note)


def test_two_devices_converge_and_merge_their_day_notes(trilium, copy, tmp_path):
    with trilium.brain(tmp_path / "laptop") as laptop:
        laptop.recall(query="anything")
        shared = copy.note("Shared", "Start.")
        laptop.revise(noteId=shared, body="From the laptop.")
        copy.revise(noteId=shared, body="From the server.")
        for brain, words in ((copy, "Server diary."), (laptop, "Laptop diary.")):
            brain.diary(body=words, identity=IDENTITY)
            brain.close(summary=words, identity=IDENTITY, force=True, backup=False)
        assert len(trilium.search("#noteType='diary'")) == 2
        for brain in (copy, laptop, copy):
            brain.start()
        for kind in ("diary", "session"):
            (day,) = trilium.search(f"#noteType='{kind}'")
            assert [trilium.body(day["noteId"]).count(w) for w in ("Server diary.", "Laptop diary.")] == [
                1,
                1,
            ]
        assert "From the laptop." in trilium.body(shared) and "From the server." in trilium.body(shared)
        assert trilium.disagreements(copy) == trilium.disagreements(laptop) == []
        copy.advance(days=1)
        assert not [each for each in copy.maintain(deep=True)["findings"] if "seal" in each["check"]]


def test_a_cancelled_task_and_a_ticked_series(trilium, copy):
    note = copy.task(text="Mow", repeat="every week")["noteId"]
    copy.task(text="Sail")
    copy.task(text="Sail", action="cancel")
    trilium.write(note, trilium.body(note).replace('type="checkbox"', 'type="checkbox" checked="checked"'))
    listed = [
        (each["text"], each.get("due"), "cancelled" in each) for each in copy.tasks(status="all")["tasks"]
    ]
    assert listed == [("Mow", "2026-03-09", False), ("Mow", "2026-03-02", False), ("Sail", None, True)]
