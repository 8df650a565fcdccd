"""The list of archived notes."""

from brain.caller import OWNER
from tests.support.browser import button, check_every_look, press_every_way


def is_archived(owner, note):
    return owner.home.read(OWNER, lambda view: view.entry(note).archived)


def test_a_note_is_recovered_once_and_that_can_be_undone(any_owner, open_page):
    owner, note = any_owner, any_owner.note("Canoe")
    owner.agent("forget", noteId=note)
    page = owner.open(open_page(), "/archive")
    press_every_way(button(page, "Recover Canoe"), gone=True)
    assert not is_archived(owner, note)
    last = owner.home.read(OWNER, lambda view: view.log.last_change())
    owner.server.toolbox.run(OWNER, "undo", {"changeId": last})
    assert is_archived(owner, note)


def test_held_expired_and_already_recovered_notes(owner, open_page):
    made = owner.agent("remember", kind="information", domain="Boats", title="Oars", body="Ash.")
    old, expired = owner.note("Old " * 20, private=True), owner.note("Voucher", expires="2001-01-01")
    for each in (made["noteId"], made["domainId"], old):
        owner.agent("forget", noteId=each)
    page = owner.open(open_page(), "/archive")
    assert page.locator(".row").count() == 3 and not button(page, "Recover Oars").count()
    check_every_look(page, "archive")
    owner.agent("recover", noteId=made["domainId"])
    button(page, "Recover Boats").click()
    assert "Boats is not archived" in page.get_by_role("alert").inner_text()
    page.get_by_role("link", name="Expired · 1").click()
    button(page, "Recover Voucher").click()
    page.get_by_text("Nothing has expired").wait_for()
    assert owner.agent("recall", query="voucher")["results"][0]["id"] == expired
