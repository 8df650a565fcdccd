import base64
from dataclasses import replace
from itertools import pairwise

from playwright.sync_api import expect

from benchmarks.quality import SHORT_NOTES, ordinary_task
from brain.caller import OWNER
from tests.support.browser import button, check_every_look, link
from tests.support.server import post, tool_request

DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def test_search_edit_and_conflict_by_keyboard(owner, open_page):
    note = owner.note("Tea", "I drink oolong.\n\nBrewed at 90 degrees.")
    page = owner.open(open_page())
    page.get_by_role("searchbox").fill("what do I drink?")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("drink")
    link(page, "Tea").press("Enter")
    link(page, "Edit").press("Enter")
    page.get_by_label("Text").fill("I drink *assam*.\n\nBrewed at 85 degrees.")
    owner.agent("revise", noteId=note, find="90", body="95")
    button(page, "Save").press("Enter")

    expect(page.get_by_role("alert")).to_contain_text("Claude changed the same text")
    expect(page.locator("del")).to_have_text("Brewed at 95 degrees.")
    expect(page.get_by_label("Text")).to_have_value("I drink *assam*.\n\nBrewed at 85 degrees.")
    check_every_look(page, "conflict")
    assert "oolong" in owner.text(note)
    page.get_by_label("Text").fill("I drink *assam*.\n\nBrewed at 95 degrees.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("article em")).to_have_text("assam")

    link(page, "3 versions").click()
    link(page, "1 · created").click()
    button(page, "Restore this version").click()
    expect(page.locator("article")).to_contain_text("oolong")
    button(page, "Archive").click()
    button(page, "Recover").click()
    expect(page.get_by_role("status")).to_have_text("Recovered.")


def test_create_and_erase(owner, open_page):
    page = owner.open(open_page(), "/new")
    page.get_by_label("What it is").select_option("information")
    page.get_by_label("Title").fill("Quince")
    page.get_by_label("Text").fill("Pick in October.")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("domain")
    page.get_by_label("Domain").fill("Garden")
    button(page, "Save").click()
    expect(page.locator("article")).to_have_text("Pick in October.")
    link(page, "Erase…").click()
    check_every_look(page, "erase")
    page.get_by_label("I am sure").check()
    button(page, "Erase for good").click()
    expect(page.get_by_role("status")).to_have_text("Erased for good.")
    assert not any(b"Pick in October" in file.read_bytes() for file in owner.home.data_dir.glob("brain.db*"))


def test_undo_all_that_an_agent_did(owner, open_page):
    note = owner.note("Tea", "Oolong.")
    owner.agent("revise", by="Rogue", noteId=note, find="Oolong", body="Poison")
    owner.agent("remember", by="Rogue", kind="user", title="Spam", body="Buy now.")
    page = owner.open(open_page(), "/activity")
    link(page, "Rogue").click()
    button(page, "Preview").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Undo 2 changes")
    check_every_look(page, "undo")
    assert owner.text(note) == "Poison."
    button(page, "Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert owner.text(note) == "Oolong." and owner.agent("recall", query="spam")["results"] == []


def test_make_change_and_revoke_a_token(owner, open_page):
    page = owner.open(open_page(), "/connections")
    page.get_by_label("Name", exact=True).fill("Laptop")
    button(page, "Make the token").click()
    headers = {"Authorization": f"Bearer {page.locator('#token').inner_text()}"}
    check_every_look(page, "token")

    def remember():
        return post(
            owner.server, tool_request("remember", kind="user", title="Tea", body="x"), headers=headers
        )

    assert "forbidden" in remember().text
    card = page.get_by_role("region", name="Laptop")
    card.get_by_text("Change its rights").click()
    card.get_by_label("Read and add").check()
    button(card, "Save rights").click()
    expect(page.get_by_role("status")).to_contain_text("new rights")
    assert "created" in remember().text
    link(card, "Revoke…").click()
    button(page, "Revoke").click()
    expect(page.get_by_role("status")).to_contain_text("Revoked")
    assert remember().status_code == 401


def test_a_hostile_note_runs_nothing_and_loads_nothing(owner, open_page):
    note = owner.note("<img src=x onerror=alert(1)>")
    picture = owner.agent("attach", noteId=note, title="dot.png", mime="image/png", content=DOT)["id"]
    owner.agent(
        "attach", noteId=note, title="page.html", mime="text/html", content="<script>alert(1)</script>"
    )
    hostile = f"""<script>document.title='ran'</script><p class="notice" style="color:red" onclick="x()">Text</p>
        <img src="http://tracker.test/a.png" alt="remote"><img src="/brain/sign-in"><iframe src="/"></iframe>
        <svg><image href="http://tracker.test/b.png"/></svg><a href="javascript:alert(1)">link</a>
        <form action="/brain/undo"><input type="submit"></form><meta http-equiv="refresh" content="0;url=/">
        <img src="api/attachments/{picture}/image/dot.png" alt="own">"""
    owner.home.write(OWNER, "edit", lambda tx: tx.save(replace(tx.require(note), content=hostile)))
    page, asked = owner.open(open_page()), []
    page.on("request", lambda request: asked.append(request.url.removeprefix(owner.server.origin)))
    for path in (f"/notes/{note}/versions", "/search?q=text", f"/notes/{note}"):
        owner.open(page, path)
        assert (
            page.locator(
                "main :is(script, iframe, svg, meta, [onclick], [style], [href^=javascript])"
            ).count()
            == 0
        )
    assert all(
        url.startswith(
            ("/static/", "/icon", "/brain/notes", "/brain/search", f"/brain/attachments/{picture}")
        )
        for url in asked
    )
    assert page.locator("article img").evaluate("image => image.naturalWidth") == 1
    link(page, "page.html").click()
    with page.expect_download() as download:
        link(page, "Download").click()
    assert download.value.suggested_filename == "page.html"


def fill(owner):
    ids = {}
    for number, note in enumerate(ordinary_task(SHORT_NOTES).notes):
        given = {name: value for name, value in note.items() if name not in ("supersedes", "corrects")}
        ids[note["title"]] = owner.agent("remember", by=("Claude", "Claude Code")[number % 2], **given)[
            "noteId"
        ]
    every = list(ids.values())
    for one, other in [*pairwise(every), *((every[1], each) for each in every[5::9])]:
        owner.agent("connect", fromNoteId=one, relation="relatesTo", toNoteId=other)
    owner.agent(
        "attach", noteId=every[1], title="dot.png", mime="image/png", content=base64.b64encode(b"x").decode()
    )
    owner.agent("task", text="Book the boiler service", due="2020-01-01")
    owner.agent("revise", noteId=every[1], find="fly fishing", body="fly fishing, maps")
    return every[1]


def test_every_page_fits_a_phone_and_a_desktop_empty_and_full(owner, open_page):
    page = open_page()
    page.goto(f"{owner.server.origin}/brain")
    check_every_look(page, "sign-in")
    usual = ["", "browse", "search?q=birthday", "graph", "activity", "connections", "upkeep", "new"]

    def look(state, paths):
        for number, path in enumerate(paths):
            owner.open(page, f"/{path}")
            assert "did not work" not in page.title() and page.locator("h1").count() == 1, path
            check_every_look(page, f"{state}-{number:02}")

    look("empty", usual)
    note = fill(owner)
    folder = owner.home.read(OWNER, lambda view: view.places()["users"])
    notes = [f"notes/{note}", f"notes/{note}/edit", f"notes/{note}/versions", f"notes/{folder}"]
    look("full", [*usual, *notes, f"graph?around={note}", f"graph?folder={folder}"])
    owner.open(page, "/graph").locator("svg a text").first.click()
    page.locator("svg a text").first.click()
    link(page, "Open the note").click()
    expect(page.locator("article")).to_be_visible()
