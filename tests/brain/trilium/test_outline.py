"""In a large brain, `start` waits only for the outline. Here every brain counts as large."""

import math
import time

import pytest

from brain.trilium import home
from tests.support.brain import IDENTITY, titles


@pytest.fixture(autouse=True)
def _large(monkeypatch):
    monkeypatch.setattr(home, "QUICKLY_LISTED", 0)
    monkeypatch.setattr(home, "_LULL_SECONDS", math.inf)  # no listing in the background


def full_listings(trilium):
    return sum("parentCount" in query.get("search", "") for _, _, query, _ in trilium.requests)


def changes(reply):
    return {each["title"]: each.get("deleted", False) for each in reply["changesSinceLastSession"]}


def threads(reply):
    return [each["title"] for each in reply["activeThreads"]]


def test_edits_creations_and_labels_need_no_full_listing(trilium, copy, tmp_path):
    edited, hidden, promoted = (copy.note(title) for title in ("Edited", "Hidden", "Promoted"))
    thread = copy.remember(kind="thread", title="Kiln", goal="Fire it.")["noteId"]
    copy.close(summary="Planned.", identity=IDENTITY, force=True, backup=False)
    trilium.write(edited, "<p>Quince.</p>")
    trilium.label(hidden, "archived")
    trilium.label(thread, "archived")
    trilium.create(copy.place("users"), "Created", "<p>Walnut.</p>")
    kind = next(a for a in trilium.ask("GET", f"notes/{promoted}")["attributes"] if a["name"] == "noteType")
    trilium.ask("PATCH", f"attributes/{kind['attributeId']}", value="thread")
    trilium.label(promoted, "status", "active")
    trilium.requests.clear()
    with trilium.brain(tmp_path / "copy") as restarted:
        reply = restarted.start()
        assert changes(reply).keys() == {"Edited", "Hidden", "Kiln", "Created", "Promoted"}
        assert threads(reply) == ["Promoted"] and full_listings(trilium) == 0
        assert trilium.disagreements(restarted) == []


@pytest.mark.parametrize("action", ["delete", "move", "move out", "move in", "unarchive"])
def test_what_the_outline_only_hints_at_is_settled_during_start(trilium, copy, action):
    note, users = copy.note("Tea"), copy.place("users")
    if action == "unarchive":
        label = trilium.label(note, "archived")
    if action == "move in":
        note, users = trilium.create("root", "Tea"), "root"
    copy.start()
    copy.close(summary="Planned.", identity=IDENTITY, force=True, backup=False)
    if action == "delete":
        trilium.ask("DELETE", f"notes/{note}")
    elif action == "unarchive":
        trilium.ask("DELETE", f"attributes/{label['attributeId']}")
    else:
        parent = "root" if action == "move out" else copy.place("threads")
        trilium.ask("POST", "branches", noteId=note, parentNoteId=parent)
        trilium.ask("DELETE", f"branches/{users}_{note}")
    assert changes(copy.start()) == {"Tea": action in ("delete", "move out")}
    assert trilium.disagreements(copy) == []


def test_any_other_label_is_in_before_the_next_call(trilium, copy):
    note = copy.note("Tea")
    copy.start()
    trilium.label(note, "topic", "quince")
    trilium.requests.clear()
    copy.start()
    assert full_listings(trilium) == 0
    assert titles(copy, "quince") == ["Tea"] and full_listings(trilium) == 1


def test_the_full_listing_follows_by_itself(trilium, copy, monkeypatch):
    monkeypatch.setattr(home, "_LULL_SECONDS", 0)
    trilium.label(copy.note("Tea"), "topic", "quince")
    trilium.requests.clear()
    copy.start()
    deadline = time.monotonic() + 30
    while not full_listings(trilium) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert full_listings(trilium) == 1
    assert titles(copy, "quince") == ["Tea"] and full_listings(trilium) == 1


def test_an_outage_leaves_start_to_the_copy(trilium, copy):
    copy.remember(kind="thread", title="Kiln", goal="Fire it.")
    trilium.fail()
    reply = copy.start()
    assert reply["stale"] and threads(reply) == ["Kiln"]
