"""A page that the owner comes back to, or that has stood open while a client worked."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from auth.principal import Rights
from tests.support.browser import button, link


def away_and_back(page):
    page.get_by_role("searchbox").fill("anything")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search?*")
    page.go_back()


@pytest.mark.parametrize("by_link", [True, False])
def test_back_then_save_keeps_the_clients_text_and_the_owners(owner, open_page, by_link):
    note = owner.note("Tea", "Oolong.")
    page = owner.open(open_page(), f"/notes/{note}" if by_link else f"/notes/{note}/edit")
    if by_link:
        link(page, "Edit").click()
    page.get_by_label("Text").fill("Oolong, and assam.")
    owner.agent("revise", noteId=note, find="Oolong.", body="Never after six.")
    away_and_back(page)
    expect(page.get_by_role("status")).to_contain_text("Claude changed this note")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.get_by_label("Text")).to_have_value("Oolong, and assam.")
    assert "Never after six." in owner.text(note)

    page.go_back()
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    button(page, "Save").click()
    expect(page.locator("article")).to_have_text("Oolong, and assam.")


def test_back_to_the_editor_of_a_deleted_note_keeps_the_text(owner, open_page):
    note = owner.note("Tea", "Oolong.")
    page = owner.open(open_page(), f"/notes/{note}/edit")
    page.get_by_label("Text").fill("Assam.")
    owner.agent("forget", noteId=note, hard=True)
    away_and_back(page)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.get_by_label("Text")).to_have_value("Assam.")


def test_a_label_or_a_second_save_is_no_conflict(owner):
    note = owner.sign_in().note("Tea", "Oolong.")
    assert owner.http.get(f"/brain/notes/{note}/edit").status_code == 200
    owner.agent("label", noteId=note, name="colour", value="green")
    for _ in range(2):
        assert owner.post(f"notes/{note}/edit", title="Tea", body="Assam.", version=1).status_code == 303
    assert owner.text(note) == "Assam."


def test_restore_shows_what_it_would_replace(owner, open_page):
    note = owner.note("Tea", "Oolong.")
    owner.agent("revise", noteId=note, find="Oolong", body="Assam")
    page = owner.open(open_page(), f"/notes/{note}/versions?version=1")
    owner.agent("revise", noteId=note, find="Assam", body="Sencha")
    button(page, "Restore this version").click()
    expect(page.get_by_role("alert")).to_contain_text("Not restored: Claude changed")
    expect(page.locator("ins").first).to_have_text("Sencha.")
    assert owner.text(note) == "Sencha."
    button(page, "Restore this version").click()
    expect(page.locator("article")).to_have_text("Oolong.")


def test_erase_takes_only_what_the_page_counted(owner, open_page):
    fact = {"kind": "information", "domain": "Garden", "body": "Pick in October."}
    domain = owner.agent("remember", title="Quince", **fact)["domainId"]
    page = owner.open(open_page(), f"/notes/{domain}/erase")
    page.get_by_label("I am sure").check()
    away_and_back(page)
    expect(page.get_by_label("I am sure")).not_to_be_checked()
    page.get_by_label("I am sure").check()
    medlar = owner.agent("remember", title="Medlar", **fact)["noteId"]
    button(page, "Erase for good").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was erased")
    assert owner.text(medlar)
    page.get_by_label("I am sure").check()
    button(page, "Erase for good").click()
    expect(page.get_by_role("status")).to_have_text("Erased for good.")


@pytest.mark.parametrize(("path", "action"), [("/notes/{}", "Make not private"), ("/upkeep", "It’s fine")])
def test_unseen_text_is_not_made_public_or_called_fine(owner, open_page, path, action):
    note = owner.note("Tea", "Oolong.", private=True)
    owner.note("Tea", "And assam.")
    page = owner.open(open_page(), path.format(note))
    owner.note("Tea", "Something else.")
    history = owner.agent("history", noteId=note)
    button(page, action).first.click()
    expect(page.get_by_role("alert")).to_contain_text("Tea was edited after")
    assert owner.agent("history", noteId=note) == history
    link(page, "Open the note").click()
    expect(page.locator("article")).to_contain_text("Something else.")


def test_an_old_page_does_not_bring_back_old_rights(owner, open_page):
    roster = owner.server.application.oauth.roster
    roster.create_token("Laptop", Rights("full"))
    owner.agent("remember", kind="information", domain="Work", title="Desk", body="Oak.")
    page = owner.open(open_page(), "/connections")
    card = page.get_by_role("region", name="Laptop")
    card.get_by_text("Change its rights").click()
    card.get_by_label("Work", exact=True).check()
    roster.set_rights(roster.named("Laptop").id, Rights("read"))
    button(card, "Save rights").click()
    expect(page.get_by_role("alert")).to_contain_text("its rights were changed")
    expect(card.get_by_label("Work", exact=True)).to_be_checked()
    assert roster.named("Laptop").rights == Rights("read")
    button(card, "Save rights").click()
    assert roster.named("Laptop").rights == Rights("full", frozenset({"work"}))

    roster.set_rights(roster.named("Laptop").id, Rights("read"))
    away_and_back(page)
    expect(card.get_by_label("Read only")).to_be_checked()


def test_signing_in_again_elsewhere_loses_no_text(owner):
    owner.sign_in()
    stale = owner.csrf
    refused = owner.sign_in().post("new", csrf=stale, kind="user", title="A title", body="Typed words")
    assert refused.status_code == 403 and "A title" in refused.text and "Typed words" in refused.text


def test_undo_takes_back_what_it_previewed_and_only_once(owner, open_page):
    owner.note("Tea")
    page = owner.open(open_page(), "/undo?client=test:Claude&since=1h")
    later = owner.note("Coffee")
    other_tab = owner.open(page.context.new_page(), "/undo?changeId=2")
    owner.open(page.context.new_page(), "/undo?client=test:Claude&since=today")
    button(page, "Undo").click()
    expect(page.locator("main")).to_contain_text("1 more change after your preview")
    assert owner.text(later)

    button(other_tab, "Undo").click()
    expect(other_tab.get_by_role("heading", level=1)).to_have_text("Nothing was undone")
    row = owner.open(page, "/activity?client=test:Claude").get_by_role("listitem").filter(has_text="Tea")
    expect(row).to_contain_text("Undone")
    expect(row.get_by_role("link", name="Undo")).to_have_count(0)
    link(page, "Tea").click()
    expect(link(page, "Undo this change")).to_have_count(0)


def test_an_erasure_that_is_sent_again_does_not_say_that_nothing_was_erased(owner, open_page):
    note = owner.note("Tea")
    page = owner.open(open_page(), f"/notes/{note}/erase")
    page.get_by_label("I am sure").check()
    with closing(sqlite3.connect(owner.home.data_dir / "brain.db")) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM sqlite_schema").fetchone()
        button(page, "Erase for good").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Not wholly erased yet", timeout=60_000)
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Erased for good.")
    owner.open(page, f"/notes/{note}/erase")
    expect(page.get_by_role("heading", level=1)).to_have_text("This note has been erased")


def test_a_note_that_is_archived_with_its_folder_leads_to_that_folder(owner, open_page):
    made = owner.agent("remember", kind="information", domain="Garden", title="Quince", body="Pick late.")
    owner.agent("forget", noteId=made["domainId"])
    page = owner.open(open_page(), f"/notes/{made['noteId']}")
    expect(button(page, "Archive")).to_have_count(0)
    page.locator(".notice").get_by_role("link", name="Garden").click()
    button(page, "Recover").click()
    link(page, "Quince").click()
    expect(button(page, "Archive")).to_have_count(1)


def test_a_list_of_years_has_no_bullets(owner, open_page):
    note = owner.note("Life", "1986. Born in Porto\n2004. Moved to Lisbon\n\nLikes:\n\n- Tea")
    items = owner.open(open_page(), f"/notes/{note}").locator("article li")
    expect(items).to_have_text(["1986. Born in Porto", "2004. Moved to Lisbon", "Tea"])
    marks = items.evaluate_all("items => items.map(each => getComputedStyle(each).listStyleType)")
    assert marks == ["none", "none", "disc"]
