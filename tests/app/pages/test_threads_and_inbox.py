"""Threads, the inbox and the first run."""

import re

import pytest

from brain.caller import OWNER
from tests.support.browser import PHONE, button, check_every_look, link, press_every_way
from tests.support.server import run_command

expect = pytest.importorskip("playwright.sync_api").expect


def filling(page, fold, **fields):
    def fill():
        part = page.locator("details").filter(has=page.get_by_text(fold, exact=True))
        part.evaluate("fold => fold.open = true")
        for name, value in fields.items():
            part.locator(f"[name={name}]").fill(value)

    return fill


def stored(owner, note_id):
    return owner.home.read(OWNER, lambda view: view.require(note_id))


def thought(owner, body, **more):
    return owner.agent("remember", kind="thought", body=body, **more)["noteId"]


def undo_last(owner):
    owner.agent("undo", changeId=owner.agent("history", client="owner")["changes"][0]["changeId"])


def test_a_thread_from_start_to_end_and_back(any_owner, open_page):
    page = any_owner.open(open_page(PHONE), "/threads")
    press_every_way(button(page, "Start"), filling(page, "Start a thread", title="Move", body="Be moved in."))
    thread = re.search(r"notes/(\w+)", page.url)[1]
    any_owner.agent("revise", noteId=thread, body="Saw a flat.", date="2020-01-02")
    any_owner.agent("revise", noteId=thread, body="Signed.")
    page.reload()
    press_every_way(button(page, "Add"), filling(page, "Add an entry", body="Packed."))
    expect(page.locator("#entries .prose")).to_have_text(["Packed.", "Signed.", "Saw a flat."])
    expect(page.locator("#entries h2")).to_contain_text("On 2 days")
    press_every_way(button(page, "Resolve"), filling(page, "Resolve this thread", outcome="In."), gone=True)
    assert stored(any_owner, thread).label("status") == "resolved"
    any_owner.open(page, "/threads?show=closed")
    link(page, "Move").click()
    press_every_way(page.get_by_role("button", name=re.compile("Reopen|Recover")), gone=True)
    assert not stored(any_owner, thread).archived


def test_a_collections_entries_are_added_and_paged(shared_owner, open_page):
    made = shared_owner.agent("remember", kind="thread", title="Books", goal="Read.", shape="collection")
    for n in range(20):
        shared_owner.agent("remember", kind="threadEntry", thread="Books", title=f"Book {n}", body="Good.")
    page = shared_owner.open(open_page(), f"/notes/{made['noteId']}")
    press_every_way(button(page, "Add"), filling(page, "Add an entry", title="Emma", body="Sharp."))
    expect(page.locator("#entries h3").first).to_contain_text("Emma")
    check_every_look(page, "collection")
    link(page, "Next").click()
    expect(page.locator("#entries h3")).to_contain_text(["Book 0"])
    shared_owner.open(page, "/threads")
    filling(page, "Start a thread", title="books", body="Others.")()
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("Books already exists")
    check_every_look(page, "threads")


def test_a_thread_that_a_client_closed_takes_no_entry_and_keeps_its_outcome(shared_owner):
    thread = shared_owner.agent("remember", kind="thread", title="Roof", goal="Dry.")["noteId"]
    shared_owner.sign_in().agent("resolve", noteId=thread, outcome="Theirs.")
    for action, field in (("entries", "body"), ("resolve", "outcome")):
        sent = {field: "My words", "seen": "1", "here": f"/brain/notes/{thread}"}
        refused = shared_owner.post(f"threads/{thread}/{action}", **sent)
        assert refused.status_code == 409 and "My words" in refused.text
    assert "Theirs." in shared_owner.text(thread)


def test_jotting_and_filing_in_each_way(any_owner, open_page):
    owner, page = any_owner, any_owner.open(open_page(PHONE), "/inbox")
    tea = owner.note("Tea")
    press_every_way(button(page, "Keep"), lambda: page.get_by_label("Jot a thought").fill("Sow in May"))
    beans, oolong = (
        re.search(r"notes/(\w+)", link(page, "File Sow in May").get_attribute("href"))[1],
        thought(owner, "Try oolong"),
    )
    thought(owner, "Buy a hoe")
    for text, submit, fold, fields in (
        ("Sow in May", "Make the note", "As a new note", {"title": "Beans", "domain": "Garden"}),
        ("Buy a hoe", "Add the task", "As a task", {"due": "2020-01-01"}),
        ("Try oolong", "Add it there", "Into a note or thread", {"name": "tea"}),
    ):
        page.reload()
        link(page, f"File {text}").click()
        press_every_way(button(page, submit), filling(page, fold, **fields), gone=True)
    expect(page.get_by_text("The inbox is empty")).to_be_visible()
    filed = stored(owner, beans)
    assert (filed.title, filed.kind, filed.label("domain")) == ("Beans", "information", "garden")
    assert [(each["text"], each["due"]) for each in owner.agent("tasks")["tasks"]] == [
        ("Buy a hoe", "2020-01-01")
    ]
    assert owner.text(tea).count("Try oolong") == 1
    undo_last(owner)
    assert "oolong" not in owner.text(tea) and not stored(owner, oolong).archived


@pytest.mark.parametrize("shape", [None, "dated", "collection"])
def test_a_filed_thought_brings_its_title_and_attachments(any_owner, shape):
    owner, name = any_owner.sign_in(), f"Presents {shape}"
    if shape:
        owner.agent("remember", kind="thread", title=name, goal="Give.", shape=shape)
    else:
        owner.agent("attach", noteId=owner.note(name), title="shop.txt", content="Another shop.")
    made = thought(owner, f"A {shape} scarf.", title=f"For Ana {shape}")
    owner.agent("attach", noteId=made, title="shop.txt", content="Wool shop.")
    sent = owner.post(f"inbox/{made}/note", name=name, seen=str(stored(owner, made).version))
    holder = re.search(r"filed=(\w+)", sent.headers["location"])[1]
    page = owner.http.get(f"/brain/notes/{holder}").text
    assert f"For Ana {shape}" in page and f"A {shape} scarf." in page

    def files():
        titles = [each.title for each in stored(owner, holder).attachments]
        return [owner.agent("attach", noteId=holder, title=each)["content"] for each in titles]

    assert sorted(files()) == ["Another shop."] * (not shape) + ["Wool shop."]
    if not shape:
        undo_last(owner)
        assert files() == ["Another shop."] and stored(owner, made).attachments


def test_a_task_from_a_thought_has_its_title_and_links_to_its_attachments(owner):
    made = thought(owner.sign_in(), "Ring on Monday.", title="Dentist")
    file = owner.agent("attach", noteId=made, title="card.txt", content="0123")["id"]
    assert 'value="Dentist: Ring on Monday."' in owner.http.get(f"/brain/notes/{made}").text
    owner.post(f"inbox/{made}/task", text="Ring", seen=str(stored(owner, made).version))
    assert f"/brain/attachments/{file}/view" in owner.http.get("/brain/tasks").text


def test_a_thought_that_became_a_note_comes_back_by_undo(shared_owner, open_page):
    made = thought(shared_owner.sign_in(), "A **hunch** about soil", private=True)
    before = stored(shared_owner, made)
    shared_owner.post(f"inbox/{made}/new-note", title="Soil", domain="Plot", seen="1")
    assert stored(shared_owner, made).has("private") and stored(shared_owner, made).kind == "information"
    undo_last(shared_owner)
    after = stored(shared_owner, made)
    assert (after.title, after.kind, after.parents, after.content) == (
        before.title,
        "thought",
        before.parents,
        before.content,
    )
    page = shared_owner.open(open_page(), f"/notes/{made}")
    filling(page, "As a task")()
    check_every_look(page, "thought")
    shared_owner.open(page, "/inbox")
    check_every_look(page, "inbox")
    press_every_way(button(page, "Archive A hunch about soil"), gone=True)
    assert shared_owner.post(f"inbox/{made}/task", text="Dig", seen="1").status_code == 409


def test_filing_neither_guesses_nor_discloses(shared_owner):
    owner = shared_owner.sign_in()
    made = thought(owner, "A secret wish", private=True)
    notes = [
        owner.agent("remember", kind="information", domain=each, title="Plan", body="Text.")["noteId"]
        for each in ("Home", "Work")
    ]

    def file(way, **fields):
        return owner.post(f"inbox/{made}/{way}", seen=str(stored(owner, made).version), **fields)

    assert "Plan · Home; Plan · Work" in file("note", name="Plan").text
    assert "The thought is private" in file("note", name="Plan · Work").text
    assert "The thought is private" in file("task", text="A secret wish").text
    assert "already exists" in file("new-note", title="plan", domain="Work").text
    assert not any("wish" in owner.text(each) for each in notes) and stored(owner, made).kind == "thought"
    assert file("note", name="Plan · Work", disclose="on").status_code == 303
    assert "wish" in owner.text(notes[1])


def test_the_first_steps_go_away_as_they_are_done(owner, open_page):
    page = owner.open(open_page())
    steps = page.locator(".first-run strong")
    expect(steps).to_have_count(4)
    check_every_look(page, "first-run")
    link(page, "Write Biography").click()
    page.locator("textarea[name=body]").fill("## Overview\n\nA beekeeper.\n\n## Background\n\n## Present")
    button(page, "Save").click()
    expect(page.locator("article")).to_contain_text("A beekeeper.")
    owner.open(page)
    press_every_way(button(page, "Skip: Bring your history in"), gone=True)
    expect(steps).to_have_text(["Connect an assistant", "Say how you like things"])
    owner.agent("remember", kind="preferences", section="Communication", body="Be brief.")
    page.reload()
    expect(page.get_by_text("Get started")).to_have_count(0)


def test_an_import_ends_the_step_for_history(owner, tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    (folder / "Bees.md").write_text("They swarm in May.")
    assert "Bring your history in" in owner.sign_in().http.get("/brain").text
    assert run_command(owner.home.data_dir, "import", folder).returncode == 0
    assert "Bring your history in" not in owner.http.get("/brain").text


def test_the_two_master_folders_are_told_apart(shared_owner):
    page = shared_owner.sign_in().http.get("/brain/browse").text
    assert "Master (profile)" in page and "Master (facts about me)" in page
