import re
from dataclasses import replace

from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from brain.caller import CLI
from brain.policy.remember import remember
from tests.support.browser import button, check_every_look, double_tap, link


def texts(owner, path, selector):
    response = owner.http.get(path if path.startswith("/") else f"/brain/{path}")
    assert response.status_code == 200
    return [" ".join(each.text().split()) for each in LexborHTMLParser(response.text).css(selector)]


def test_every_kind_of_change_is_told(owner):
    owner.sign_in()
    tea = owner.agent("remember", kind="information", domain="Drinks", title="Tea", body="Green.")["noteId"]
    pot = owner.note("Pot")
    thread = owner.agent("remember", kind="thread", title="Move", goal="Move.", body="Boxes.")["noteId"]
    claim = owner.agent("claim", assertion="It rains", check="Look.")["claimId"]
    on, edge = {"noteId": tea}, {"fromNoteId": tea, "relation": "partOf", "toNoteId": pot}
    for tool, arguments, told in [
        ("forget", on, "Tea archived"),
        ("recover", on, "Tea recovered from the archive"),
        ("label", on | {"name": "private"}, "Tea made private"),
        ("label", on | {"name": "private", "remove": True}, "Tea private mark removed"),
        ("connect", edge, "Tea relation added: part of “Pot”"),
        ("connect", edge | {"remove": True}, "Tea relation removed: part of “Pot”"),
        ("label", on | {"name": "domain", "value": "Kitchen"}, "Tea moved to “Kitchen”"),
        (
            "label",
            {"noteId": pot, "name": "domain", "value": "Kitchen"},
            "Pot filed under the domain “Kitchen”",
        ),
        ("label", on | {"name": "topic", "value": "hot"}, "Tea tagged “hot”"),
        ("label", on | {"name": "topic", "remove": True}, "Tea tag removed: “hot”"),
        ("label", on | {"name": "expires", "value": "2999-01-01"}, "Tea set to expire on 2999-01-01"),
        ("label", on | {"name": "expires", "remove": True}, "Tea expiry removed"),
        ("label", on | {"name": "shelf", "value": "<b>{}"}, "Tea label shelf set to “<b>{}”"),
        ("attach", on | {"title": "a.txt", "content": "a"}, "Tea file attached: “a.txt”"),
        ("attach", on | {"title": "a.txt", "content": "b"}, "Tea file replaced: “a.txt”"),
        ("revise", on | {"find": "Green", "body": "Black"}, "Tea edited"),
        ("revise", on | {"body": "Or white."}, "Tea text added"),
        ("revise", on | {"title": "Chai"}, "Chai renamed from “Tea”"),
        ("maintain", {"ack": [tea]}, "Chai marked as fine in Upkeep"),
        ("task", {"text": "Buy **milk**"}, "Tasks created; task added: “Buy milk”"),
        ("task", {"text": "Water", "repeat": "every day", "due": "2999-01-01"}, "Tasks task added: “Water”"),
        ("task", {"text": "Water", "action": "complete"}, "Tasks task ticked: “Water”"),
        ("task", {"text": "Buy milk", "action": "complete"}, "Tasks task ticked: “Buy milk”"),
        ("task", {"text": "Buy milk", "action": "reopen"}, "Tasks task reopened: “Buy milk”"),
        ("task", {"text": "Buy milk", "action": "cancel"}, "Tasks task cancelled: “Buy milk”"),
        ("resolve", {"noteId": thread, "outcome": "Moved."}, "Move thread resolved"),
        ("withdraw", {"noteId": thread}, "Move thread reopened"),
        (
            "claim",
            {"claimId": claim, "holds": False, "evidence": "Sun."},
            "It rains marked as no longer holding",
        ),
        ("forget", {"noteId": pot, "hard": True}, "Pot deleted"),
    ]:
        owner.agent(tool, **arguments)
        assert told in texts(owner, "activity", ".rows > li:first-child > div > div")
    assert "It rains marked as no longer holding" in texts(owner, "/brain", "main")[0]
    assert "private mark removed" in texts(owner, f"notes/{tea}/versions", "aside")[0]

    owner.agent("undo", changeId=owner.agent("history", noteId=pot)["changes"][0]["changeId"])
    assert texts(owner, "activity", ".rows > li")[0].startswith("Pot brought back Claude · undo")
    owner.home.write(CLI, "edit", lambda tx: tx.save(replace(tx.require(pot), relations=(), mime="text/x")))
    assert texts(owner, "activity", ".rows > li")[0].startswith("Pot format or encryption changed")


def test_a_large_change_is_opened_previewed_in_full_and_undone(any_owner, open_page, request):
    def bring_in(tx):
        for number in range(104):
            remember(tx, kind="user", title=f"Fruit {number}", body="Ripe.")
        return {}

    owner = any_owner
    owner.home.write(CLI, "import", bring_in)
    page = owner.open(open_page(), "/activity")
    is_embedded = request.node.callspec.id == "embedded"
    if is_embedded:
        check_every_look(page, "activity-large")
    link(page, "and 100 more").click()
    expect(page.locator(".rows > li")).to_have_count(100)
    link(page, "Next").click()
    expect(page.locator(".rows > li")).to_have_text([re.compile(f"Fruit {n} created") for n in (3, 2, 1, 0)])
    if is_embedded:
        check_every_look(page, "change")

    owner.open(page, "/undo?client=cli&since=1h")
    owner.home.write(CLI, "remember", lambda tx: remember(tx, kind="user", title="Later", body="Kept."))
    expect(page.locator(".rows > li")).to_have_count(100)
    link(page, "List all 104").click()
    expect(page.locator("form.card")).to_contain_text(
        "Undo 1 change from the last hour? 104 notes will be deleted."
    )
    expect(page.locator(".rows > li")).to_have_count(104)
    double_tap(button(page, "Undo"))
    assert [each["title"] for each in owner.agent("recall", query="ripe kept")["results"]] == ["Later"]
    assert "deleted" not in owner.agent("maintain", deep=True)["counts"]
