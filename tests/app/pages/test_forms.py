"""What holds for every form: it acts once, keeps what was typed, and outlasts a session."""

import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pyotp
import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from brain.caller import OWNER
from tests.app.pages.conftest import PASSWORD, owning
from tests.app.pages.test_access import SEED
from tests.support import needs
from tests.support.browser import AXE, PHONE, button, check_every_look, double_tap, link, press_every_way


def hidden(response, action):
    form = LexborHTMLParser(response.text).css_first(f"form[method=post][action='{action}']")
    return {each.attrs["name"]: each.attrs["value"] or "" for each in form.css("input[type=hidden]")}


def versions(owner, note):
    return owner.home.read(OWNER, lambda view: view.require(note).version)


def test_writing_acts_once_on_every_brain(any_owner, open_page):
    owner, page = any_owner, any_owner.open(open_page(), "/new")

    def write():
        page.get_by_label("Title").fill("Once")
        page.get_by_label("Text").fill("Oolong.")

    press_every_way(button(page, "Save"), write)
    expect(page.get_by_role("status")).to_have_text("Saved.")
    note = re.search(r"notes/(\w+)", page.url)[1]
    before = versions(owner, note)
    link(page, "Edit").click()
    press_every_way(button(page, "Save"), lambda: page.get_by_label("Text").fill("Assam."))
    assert (owner.text(note), versions(owner, note)) == ("Assam.", before + 1)
    page.go_back()
    page.get_by_label("Text").fill("Sencha.")
    button(page, "Save").click()
    expect(page.locator("article")).to_have_text("Sencha.")
    press_every_way(button(page, "Archive"), gone=True)
    for name in ("Recover", "Archive", "Recover"):
        button(page, name).click()
    expect(button(page, "Archive")).to_be_visible()


def test_back_and_another_text_is_a_new_submission(shared_owner, open_page):
    diary = shared_owner.agent("diary", body="First.", identity="a · b · c")["noteId"]
    page = shared_owner.open(open_page(), f"/notes/{diary}")

    def write(text):
        page.get_by_text("Add to this record").click()
        page.get_by_label("Text to add").fill(text)

    press_every_way(button(page, "Add"), lambda: write("Second."))
    page.go_back()
    write("Third.")
    button(page, "Add").click()
    expect(page.locator("article p").filter(has_text=re.compile("Second|Third"))).to_have_text(
        ["Second.", "Third."]
    )


def test_one_token_is_made_shown_and_revoked(shared_owner, open_page):
    roster = shared_owner.server.application.oauth.roster
    page = shared_owner.open(open_page(), "/connections")
    press_every_way(
        button(page, "Make the token"), lambda: page.get_by_label("Name", exact=True).fill("Laptop")
    )
    token = page.locator("#token").inner_text()
    assert [each.name for each in roster.connections()] == ["Laptop"] and roster.identify(token)
    assert not any(token.encode() in file.read_bytes() for file in shared_owner.home.data_dir.glob("*.db*"))
    shared_owner.open(page, "/connections")
    page.get_by_role("link", name="Revoke…").click()
    assert roster.identify(token)
    press_every_way(button(page, "Revoke"), gone=True)
    assert not roster.identify(token)


def test_an_outcome_is_only_for_its_sender_and_another_server_has_it(tmp_path):
    with owning(tmp_path) as owner, owning(tmp_path) as replica:
        form = hidden(owner.sign_in().http.get("/brain/connections"), "/brain/connections") | {
            "name": "Phone"
        }
        replica.http.cookies = owner.http.cookies
        with ThreadPoolExecutor() as pool:
            replies = pool.map(
                lambda each: each.http.post("/brain/connections", data=form), [owner, replica] * 3
            )
        ((token,),) = {tuple(re.findall(r'id="token">([^<]+)', each.text)) for each in replies}
        with closing(sqlite3.connect(tmp_path / "auth.db")) as db:
            assert db.execute("SELECT count(*) FROM connections").fetchone() == (1,)
        replica.http.cookies.clear()
        replica.sign_in()
        assert token not in replica.post("connections", **form | {"csrf": replica.csrf}).text


def test_a_one_time_code_serves_a_double_tap_and_nobody_else(tmp_path, open_page):
    with owning(tmp_path, BRAINLLM_OWNER_TOTP_SECRET=SEED) as owner:
        code, page, other = pyotp.TOTP(SEED).now(), open_page(), open_page()

        def prove(page):
            page.get_by_label("Owner password").fill(PASSWORD)
            page.get_by_label("Authenticator code").fill(code)

        def is_refused(page):
            prove(page)
            button(page, "Sign in").click()
            expect(page.get_by_role("alert")).to_contain_text("did not match")

        for each in (page, other):
            each.goto(f"{owner.server.origin}/brain")
        press_every_way(button(page, "Sign in"), lambda: prove(page))
        is_refused(other)
        button(page, "Menu").click()
        double_tap(button(page, "Sign out"))
        is_refused(page)


def test_a_session_that_ends_during_an_edit_loses_nothing(shared_owner, open_page):
    owner, text = shared_owner, "\nTwo <b>lines</b> &amp;\n\n  more </textarea>"
    note = owner.note("Lapsed", "Oolong.")
    page = owner.open(open_page(PHONE), f"/notes/{note}/edit")
    page.get_by_label("Title").fill('A "new" title')
    page.get_by_label("Text").fill(text)
    owner.end_sessions()
    owner.agent("revise", noteId=note, find="Oolong", body="Sencha")
    button(page, "Save").click()
    for password in ("a slip", PASSWORD):
        page.get_by_label("Owner password").fill(password)
        with page.expect_navigation():
            button(page, "Sign in").click()
    page.reload()
    expect(page.get_by_label("Title")).to_have_value('A "new" title')
    expect(page.get_by_label("Text")).to_have_value(text)
    check_every_look(page, "signed-in-again")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Claude changed the same text as you")
    assert owner.text(note) == "Sencha."


def test_a_refused_form_comes_back_open_and_filled(shared_owner, open_page):
    diary = shared_owner.agent("diary", body="First.", identity="a · b · c")["noteId"]
    page, text = shared_owner.open(open_page(), f"/notes/{diary}"), "## Addendum — 10:00\n\nMine."
    page.get_by_text("Add to this record").click()
    page.get_by_label("Text to add").fill(text)
    button(page, "Add").click()
    expect(page.locator("form").get_by_role("alert")).to_be_visible()
    expect(page.get_by_label("Text to add")).to_have_value(text)
    page.get_by_label("Text to add").fill("Mine.")
    button(page, "Add").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")


def test_text_for_a_note_that_has_gone_is_handed_back(shared_owner):
    page = shared_owner.sign_in().post("notes/gone/add", here="/brain/notes/gone", body="Typed words")
    assert page.status_code == 404 and "Typed words" in page.text


@pytest.mark.parametrize(
    "here", ["//other.test/brain", "/brainy", "/brain/../mcp", "/brain/%2e%2e/x", "/brain/\n"]
)
def test_a_form_returns_only_to_one_of_these_pages(shared_owner, here):
    note = shared_owner.sign_in().note(f"Return {here.strip()}")
    assert shared_owner.post("upkeep", note=note, here=here).headers["location"] == "/brain?done=saved"


def test_dead_ends_have_a_way_back(shared_owner, open_page):
    owner, page = shared_owner, shared_owner.open(open_page())
    for path, status in [("/brain/nothing", 404), ("/nothing", 404), ("/brain/sign-out", 405)]:
        assert page.goto(owner.server.origin + path).status == status
        link(page, "Back to the start").click()
        expect(page.get_by_role("searchbox")).to_be_visible()
    assert owner.http.get("/nothing").text == "Not Found"
    assert owner.http.put("/brain/sign-out").headers["allow"] == "POST"

    owner.end_sessions()
    owner.open(page.context.new_page())
    button(page, "Menu").click()
    button(page, "Sign out").click()
    check_every_look(page, "stale-sign-out")
    button(page.locator("main"), "Sign out").click()
    expect(page.get_by_label("Owner password")).to_be_visible()


def test_a_phone_has_one_row_of_header_and_aligned_tables(shared_owner, open_page):
    note = shared_owner.note("Prices", "| Tea | Cups | Price |\n|---|:-:|--:|\n| Assam | 2 | 3.50 |")
    page = shared_owner.open(open_page(PHONE), f"/notes/{note}")
    assert page.locator(".masthead").bounding_box()["height"] < 60
    sides = page.locator("td").evaluate_all("cells => cells.map(each => getComputedStyle(each).textAlign)")
    assert sides == ["start", "center", "right"]
    button(page, "Menu").click()
    sizes = page.locator(".masthead :is(a, button, input):visible").evaluate_all(
        "all => all.map(e => e.offsetHeight)"
    )
    assert len(sizes) > 10 and min(sizes) >= 44
    check_every_look(page, "menu")


def test_the_accessibility_check_finds_a_fault(shared_owner, open_page):
    needs.path(AXE)
    page = shared_owner.open(open_page())
    page.locator("main").evaluate("main => main.append(document.createElement('button'))")
    with pytest.raises(AssertionError, match="button-name"):
        check_every_look(page, "faulty")
