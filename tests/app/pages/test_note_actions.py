"""Moving, tagging, relating, expiry, privacy and attachments, from a note's page."""

from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from brain.caller import OWNER
from brain.kinds import IMPORT_LABELS
from tests.support.browser import button, check_every_look, link, press_every_way


@pytest.fixture
def owner(shared_owner):
    return shared_owner if shared_owner.csrf else shared_owner.sign_in()


def fact(owner, domain, title, body="Some text."):
    return owner.agent("remember", kind="information", domain=domain, title=title, body=body)


def stored(owner, note):
    return owner.home.read(OWNER, lambda view: view.require(note))


def shown(owner, response, selector=".done, [role=alert]"):
    page = owner.http.get(response.headers["location"]) if response.status_code == 303 else response
    return LexborHTMLParser(page.text).css_first(selector).text()


def picture(format="PNG", pages=1):
    image, file = Image.radial_gradient("L").resize((900, 600)).convert("RGB"), BytesIO()
    image.save(
        file, format, **({"save_all": True, "append_images": [image] * (pages - 1)} if pages > 1 else {})
    )
    return file.getvalue()


def test_a_note_is_organised_once_however_a_button_is_pressed(any_owner, open_page, request):
    owner, looks = any_owner, "embedded" in request.node.name
    note = fact(owner, "Garden", "Quince", "Pick in October.")["noteId"]
    jam = fact(owner, "Kitchen", "Marmalade for the winter")
    page = owner.open(open_page(), f"/notes/{note}")

    def press(fold, name, fill=lambda: None, **more):
        def opened():
            details = page.locator("details", has=page.get_by_text(fold, exact=True))
            if details.get_attribute("open") is None:
                details.locator("summary").click()
            fill()

        version = stored(owner, note).version
        press_every_way(
            page.get_by_role("button", name=name, exact=True, include_hidden=True), opened, **more
        )
        assert stored(owner, note).version == version + 1
        return stored(owner, note)

    domain = page.get_by_label("Domain", exact=True)
    moved = press("Move to another domain", "Move", lambda: domain.select_option(label="Kitchen"))
    assert moved.parents == (jam["domainId"],)
    press("Tags", "Add tags", lambda: page.get_by_label("New tags").fill("#fruit, Slow Food"))
    assert list(press("Tags", "Remove the tag fruit", gone=True).values("topic")) == ["slow-food"]
    day = page.get_by_label("Expires on")
    assert press("Expiry", "Set the expiry", lambda: day.fill("2090-03-01")).label("expires") == "2090-03-01"
    if looks:
        for summary in page.locator(".organise summary").all():
            summary.click()
        check_every_look(page, "note-open")
    assert not press("Expiry", "Clear the expiry", gone=True).has("expires")

    link(page, "Relate to another note…").click()
    page.get_by_label("Find the other note").fill("marma")
    button(page, "Find").click()
    press_every_way(
        button(page, "Relate"), lambda: page.get_by_label("This note", exact=True).select_option("partOf")
    )
    assert [each[:2] for each in stored(owner, note).relations] == [("partOf", jam["noteId"])]
    link(page, "Marmalade for the winter").click()
    link(page, "Add or remove a relation…").click()
    if looks:
        check_every_look(page, "relations")
    press_every_way(button(page, "Remove: Quince part of this note"), gone=True)
    assert not stored(owner, note).relations


def test_files_are_attached_seen_and_removed(any_owner, open_page, request):
    owner, looks = any_owner, "embedded" in request.node.name
    note = owner.note("Flat lease", "Signed in May.")
    page = owner.open(open_page(), f"/notes/{note}")
    files = {"door.png": picture(), "scan.pdf": picture("PDF", 2), "terms.txt": b"No <b>pets</b>."}
    for message in ("Attached.", "The note had that already."):
        page.get_by_text("Attach files").click()
        page.locator("[type=file]").set_input_files(
            [
                {"name": name, "mimeType": "application/octet-stream", "buffer": data}
                for name, data in files.items()
            ]
        )
        button(page, "Attach").click()
        expect(page.get_by_role("status")).to_have_text(message)
        page.reload()
    owner.home.documents.catch_up()
    assert [each.title for each in stored(owner, note).attachments] == list(files)
    expect(page.locator("article")).to_have_text("Signed in May.")
    expect(page.locator(".thumbnails img")).to_have_js_property("naturalWidth", 360)
    if looks:
        check_every_look(page, "note-files")
    link(page, "scan.pdf").click()
    link(page, "Next").click()
    expect(page.get_by_role("img", name="scan.pdf, page 2")).to_be_visible()
    if looks:
        check_every_look(page, "file")
    link(page, "Flat lease").click()
    link(page, "terms.txt").click()
    expect(page.locator("article")).to_have_text("No <b>pets</b>.")
    press_every_way(button(page, "Remove"), gone=True)
    assert len(stored(owner, note).attachments) == 2
    owner.agent("undo", changeId=owner.home.read(OWNER, lambda view: view.log.last_change()))
    assert len(stored(owner, note).attachments) == 3


def test_a_file_that_cannot_be_taken_or_shown_says_why(owner):
    note = owner.note("Papers")

    def send(**files):
        chosen = [("files", (f"{name}.png", data)) for name, data in files.items()]
        return owner.http.post(f"/brain/notes/{note}/attach", data={"csrf": owner.csrf}, files=chosen)

    assert "b.png is empty" in shown(owner, send(a=b"x", b=b"")) and not stored(owner, note).attachments
    send(a=b"x")
    page = owner.http.get(f"/brain/attachments/{stored(owner, note).attachments[0].id}/view")
    assert "cannot be shown" in shown(owner, page, ".empty") and "Download" in page.text
    owner.agent("forget", noteId=note)
    assert "archived" in shown(owner, send(c=b"y"))


def test_privacy_is_offered_only_where_it_would_change(owner):
    made, other = fact(owner, "Health", "Knee"), fact(owner, "Sport", "Running")
    note = made["noteId"]
    owner.post(f"notes/{note}/privacy", private=1)
    owner.post(f"notes/{made['domainId']}/privacy", private=1)
    page = owner.http.get(f"/brain/notes/{note}").text
    assert "/privacy" not in page and "It is private because" in page
    assert "stays private, because Health" in shown(owner, owner.post(f"notes/{note}/privacy"))
    assert stored(owner, note).has("private")
    assert (
        shown(owner, owner.post(f"notes/{note}/move", domain_id=other["domainId"])) == "Moved. It is private."
    )
    assert shown(owner, owner.post(f"notes/{note}/privacy")) == "It is no longer private."


def test_a_move_follows_what_became_of_the_domain(owner):
    note, there = fact(owner, "Shed", "Spade")["noteId"], fact(owner, "Barn", "Fork")["domainId"]
    owner.agent("revise", noteId=there, title="Stable")
    for message in ("Moved.", "It was there already."):
        assert shown(owner, owner.post(f"notes/{note}/move", domain_id=there)) == message
    assert stored(owner, note).parents == (there,)
    twin = fact(owner, "Shed", "Spade")
    assert "already exists" in shown(owner, owner.post(f"notes/{twin['noteId']}/move", domain_id=there))
    assert "belongs in a domain" in shown(owner, owner.post(f"notes/{note}/move"))
    owner.agent("forget", noteId=twin["domainId"])
    assert "was archived" in shown(owner, owner.post(f"notes/{note}/move", domain_id=twin["domainId"]))

    mine = owner.note("My boots")
    for fields, domain in (({"domain": "Hill walking"}, "hill-walking"), ({}, None)):
        assert shown(owner, owner.post(f"notes/{mine}/move", **fields)) == "Moved."
        assert stored(owner, mine).label("domain") == domain


@pytest.mark.parametrize("names", ["!!!", "tea, 🍵"])
def test_a_tag_of_symbols_alone_is_refused(owner, names):
    note = owner.note(f"Tagged {names}")
    assert "a letter or a digit" in shown(owner, owner.post(f"notes/{note}/tag", names=names))
    assert not stored(owner, note).has("topic")


def test_a_relation_reads_the_right_way_round_and_a_symmetric_one_once(owner):
    ada, ben = owner.note("Ada"), owner.note("Ben")
    for relation in ("mentors", "worksWith"):
        owner.agent("connect", fromNoteId=ada, relation=relation, toNoteId=ben)
    for path in ("", "/relations"):
        page = LexborHTMLParser(owner.http.get(f"/brain/notes/{ben}{path}").text)
        text = page.css_first("ul.card" if path else "aside").text().lower()
        assert "ada mentors this note" in text and text.count("works with") == 1


def test_a_version_shows_no_bookkeeping_of_an_import(owner):
    note = owner.note("Imported")
    labels = dict.fromkeys(IMPORT_LABELS, "digest") | {"colour": "red"}
    owner.home.write(OWNER, "import", lambda tx: tx.save(tx.require(note).with_labels(**labels)))
    page = owner.http.get(f"/brain/notes/{note}/versions").text
    assert "colour red" in page and "digest" not in page


def test_tags_join_a_clients_and_a_blank_one_removes_none(owner):
    note = owner.note("Tagged", topics=["theirs"])
    owner.post(f"notes/{note}/tag", names="mine, theirs,")
    assert owner.post(f"notes/{note}/untag", tag=" ").status_code == 400
    assert list(stored(owner, note).values("topic")) == ["theirs", "mine"]


def test_each_action_is_one_change_that_can_be_undone(owner):
    note, other = fact(owner, "Attic", "Trunk")["noteId"], owner.note("Key")
    owner.post(f"notes/{note}/tag", names="old")
    owner.post(f"notes/{note}/relate", other=other, relation="supports")
    for action, fields in (
        ("move", {"domain": "Cellar"}),
        ("tag", {"names": "a, b"}),
        ("untag", {"tag": "old"}),
        ("expiry", {"expires": "2090-01-01"}),
        ("relate", {"other": other, "relation": "worksWith"}),
        ("unrelate", {"source": note, "relation": "supports", "target": other}),
    ):
        before = stored(owner, note)
        assert owner.post(f"notes/{note}/{action}", **fields).status_code == 303
        assert stored(owner, note).version == before.version + 1
        owner.agent("undo", changeId=owner.home.read(OWNER, lambda view: view.log.last_change()))
        after = stored(owner, note)
        assert (after.parents, after.content) == (before.parents, before.content)
        assert {*after.labels, *after.relations} == {*before.labels, *before.relations}
