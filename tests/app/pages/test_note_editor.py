"""The editor and New note: merging, previews and pasted addresses."""

from itertools import count

import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from brain.caller import OWNER
from brain.policy.core import layout
from tests.support.browser import button, check_every_look, double_tap, link, press_every_way

_numbers = count()


@pytest.fixture
def owner(shared_owner):
    return shared_owner if shared_owner.csrf else shared_owner.sign_in()


def said(owner, response):
    assert response.status_code == 303, response.text
    return LexborHTMLParser(owner.http.get(response.headers["location"]).text).css_first(".done").text()


def test_only_what_both_changed_is_put_to_the_owner(any_owner, open_page):
    owner = any_owner
    note = owner.note("Tea", "Oolong at noon.\n\nBrew for three minutes.\n\nNo milk.")
    page = owner.open(open_page(), f"/notes/{note}/edit")
    owner.agent("revise", noteId=note, find="No milk", body="No milk, ever", title="Teas")
    mine = "Oolong at ten.\n\nBrew for three minutes.\n\nNo milk."
    press_every_way(button(page, "Save"), lambda: page.get_by_label("Text").fill(mine))
    expect(page.get_by_role("status")).to_contain_text("together with")
    expect(page.get_by_role("heading", level=1)).to_have_text("Teas")
    assert owner.text(note) == "Oolong at ten.\n\nBrew for three minutes.\n\nNo milk, ever."

    for choice, ours, theirs, kept in (("Save", 4, 5, 4), ("Save with their wording", 6, 7, 7)):
        link(page, "Edit").click()
        first, _, last = owner.text(note).split("\n\n")
        page.get_by_label("Text").fill(f"{first} Mine.\n\nBrew for {ours} minutes.\n\n{last}")
        other = f"{first}\n\nBrew for {theirs} minutes.\n\n{last} Theirs."
        owner.agent("revise", noteId=note, mode="replace", body=other, title=f"Teas {theirs}")
        button(page, "Save").click()
        expect(page.locator(".diff > div > *")).to_have_text(
            [f"Brew for {n} minutes." for n in (theirs, ours)]
        )
        double_tap(button(page, choice))
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Teas {theirs}")
        assert owner.text(note) == f"{first} Mine.\n\nBrew for {kept} minutes.\n\n{last} Theirs."


@pytest.mark.parametrize("draft", ["new", "preview", "conflict"])
def test_back_returns_to_a_draft_which_is_saved_once(owner, open_page, draft):
    title = f"Back to {draft}"
    note = None if draft == "new" else owner.note(title, "Old.")
    page = owner.open(open_page(), f"/notes/{note}/edit" if note else "/new")
    page.get_by_label("Title").fill(title)
    page.get_by_label("Text").fill("Mine.")
    if draft == "conflict":
        owner.agent("revise", noteId=note, mode="replace", body="Theirs.")
    with page.expect_navigation():
        button(page, "Save" if draft == "conflict" else "Preview").click()
    for _ in range(2):
        button(page, "Save").click()
        expect(page.get_by_role("status")).to_have_text("Saved.")
        note = page.url.partition("?")[0].rpartition("/")[2]
        page.go_back()
        expect(page.get_by_label("Text")).to_have_value("Mine.")
    assert owner.text(note) == "Mine."


@pytest.mark.parametrize("first", ["Preview", "Save"])
def test_back_keeps_what_another_tab_saved(owner, open_page, first):
    note = owner.note(title := f"Two tabs, {first}", "One.\n\nTwo.")
    page = owner.open(open_page(), f"/notes/{note}/edit")
    owner.post(f"notes/{note}/edit", title=title, body="One.\n\nTwo, there.", version=1)
    page.get_by_label("Text").fill("One, here.\n\nTwo.")
    with page.expect_navigation():
        button(page, first).click()
    page.go_back()
    expect(page.get_by_label("Text")).to_have_value("One, here.\n\nTwo.")
    page.get_by_label("Title").fill(f"{title}, again")
    with page.expect_navigation():
        button(page, "Save").click()
    assert owner.text(note) == "One, here.\n\nTwo, there."


@pytest.mark.parametrize(
    ("theirs", "mine", "merged"),
    [
        ("- a\n- b\n- pears", "- apples\n- b", "- apples\n- b\n- pears"),
        ("- a\n- b\n\nTheirs.", "- a\n- b\n\nMine.", "- a\n- b\n\nMine.\n\nTheirs."),
        ("- a\n- c", "- a\n- b", "- a\n- c"),
        ("- a\n- c", "- a\n- d", None),
        ("Gone.", "- a\n- d", None),
    ],
)
def test_merging(owner, theirs, mine, merged):
    note = owner.note(title := f"List {next(_numbers)}", "- a\n- b")
    owner.agent("revise", noteId=note, mode="replace", body=theirs)
    response = owner.post(f"notes/{note}/edit", title=title, body=mine, version=1)
    assert (response.status_code, owner.text(note)) == ((303, merged) if merged else (409, theirs))


def test_two_renames_conflict_and_an_unknown_version_replaces_nothing(owner):
    note = owner.note("Kettle", "Steel.")
    owner.agent("revise", noteId=note, title="Pot")
    response = owner.post(f"notes/{note}/edit", title="Urn", body="Steel.", version=1)
    assert [each.text() for each in LexborHTMLParser(response.text).css("del, ins")] == [
        "Title: Pot",
        "Title: Urn",
    ]
    assert owner.post(f"notes/{note}/edit", title="Pot", body="Iron.", version=99).status_code == 409
    assert owner.text(note) == "Steel."


def test_a_second_draft_of_ones_own_addition_does_not_stand_beside_the_first(owner):
    note = owner.note("Drafts", "Start.")
    for text, status in (("Apples.", 303), ("Apples.\n\nMore.", 303), ("Apples and pears.", 409)):
        sent = owner.post(f"notes/{note}/edit", title="Drafts", body=f"Start.\n\n{text}", version=1)
        assert sent.status_code == status
    assert "another edit of yours" in sent.text
    assert owner.text(note) == "Start.\n\nApples.\n\nMore."


def test_a_preview_saves_nothing_and_links_lead_back(owner, open_page):
    made = owner.agent("remember", kind="information", domain="Garden", title="Quince", body="Late.")
    address = f"{owner.server.origin}/brain/notes/{made['noteId']}?done=saved&n=1f#about"
    page = owner.open(open_page(), "/new")
    page.get_by_label("Title").fill("Jam")
    page.get_by_label("Text").fill(f"**Boil** [[Quince]], as in {address}.")
    page.get_by_label("Domain", exact=True).select_option(label="Garden")
    for name in ("new-preview", "edit-preview"):
        button(page, "Preview").click()
        expect(page.get_by_role("region", name="Preview").get_by_role("link")).to_have_text(["Quince"] * 2)
        assert not owner.agent("recall", query="Boil" if name == "new-preview" else "Stir")["results"]
        check_every_look(page, name)
        button(page, "Save").click()
        expect(page.get_by_role("navigation", name="Folders")).to_contain_text("Garden")
        link(page, "Edit").click()
        page.get_by_label("Text").fill(f"Stir [[Quince]], as in {address}")
    assert owner.agent("read", ids=[made["noteId"]])["notes"][0]["backlinks"][0]["title"] == "Jam"


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("See {url}, or (<{url}>).", "See [Plum]({id}), or ([Plum]({id}))."),
        ("[the tree]({url})", "[the tree]({id})"),
        ("[{url}]({url})", "[{url}]({id})"),
        ("`{url}`\n\n```\n{url}\n```", None),
        ("`a` {url}/versions and {url}x", None),
        ("{secret}", "[a private note]({secret_id})"),
    ],
)
def test_a_pasted_address(owner, typed, stored):
    plum, secret = owner.note("Plum"), owner.note("Diagnosis", private=True)
    names = {"url": f"https://brain.test/brain/notes/{plum}", "id": f"#root/{plum}"}
    names |= {"secret": f"https://brain.test/brain/notes/{secret}", "secret_id": f"#root/{secret}"}
    note = owner.note(title := f"Pasted {next(_numbers)}")
    owner.post(f"notes/{note}/edit", title=title, body=typed.format(**names), version=1)
    assert owner.text(note) == owner.text(
        owner.note(f"{title} by a client", (stored or typed).format(**names))
    )


@pytest.mark.parametrize("kind", ["user", "information", "thread"])
def test_new_note_says_whether_its_text_was_added(owner, kind):
    def send(body, **more):
        return said(
            owner, owner.post("new", kind=kind, title=f"Twice {kind}", domain="Pairs", body=body, **more)
        )

    assert send("One.") == "Saved."
    assert "this text already" in send("One.")
    assert "was added" in send("Two.")
    assert "this text already" in send("Two.")
    assert "this text already" in send("Two.", private="on")


def test_plain_text_is_merged_with_a_rename_but_not_by_line(owner):
    def create(tx):
        return tx.create(layout.ensure_place(tx, "users"), "Script", "a\r\nb", [], type="code")

    note = owner.home.write(OWNER, "create_note", create).id
    owner.agent("revise", noteId=note, title="Program")
    assert owner.post(f"notes/{note}/edit", title="Script", body="a\r\nc", version=1).status_code == 303
    assert owner.post(f"notes/{note}/edit", title="Script", body="d\r\nb", version=1).status_code == 409
    saved = owner.agent("read", ids=[note])["notes"][0]
    assert (saved["title"], saved["content"]) == ("Program", "a\nc")
