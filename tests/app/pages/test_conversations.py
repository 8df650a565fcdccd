import re

from playwright.sync_api import expect

from brain.transcript import Project
from tests.support.browser import check_every_look
from tests.support.transcripts import capture, chat, import_chats, said

SHOP = Project("/code/shop")
MARKUP = "<script>alert(1)</script> <b>bold</b>\n    indented " + "long" * 60


def preview(owner, query=""):
    page = owner.http.get(f"/brain/conversations/erase?{query}").text
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)) | {"sure": "on"}


def confirm(owner, form):
    form = form | {"once": ""}  # as when its outcome is no longer kept
    reply = owner.post("conversations/erase", **form)
    return owner.http.get(reply.headers["location"]) if reply.status_code == 303 else reply


def test_list_read_and_erase_in_a_browser(owner, open_page):
    page = owner.open(open_page(), "/conversations")
    expect(page.get_by_text("brainllm import export.zip")).to_be_visible()
    check_every_look(page, "conversations-empty")
    import_chats(owner.home, *(chat(f"Trip {n}", f"Where to, {n}?", day="2025-05-01") for n in range(55)))
    turns = [f"Turn {number} of the work on the till." for number in range(50)]
    capture(owner.home, chat("The <i>till</i>", *turns, "Why?", MARKUP, source="claude-code", project=SHOP))
    page.reload()
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".rows li")).to_have_count(6)
    check_every_look(page, "conversations")
    page.get_by_label("Project").select_option("shop")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="The <i>till</i>").click()
    page.get_by_role("link", name="Next").click()
    assert page.locator(".messages .assistant p").inner_text() == MARKUP
    check_every_look(page, "conversation")

    owner.open(page, "/conversations")
    page.get_by_label("Ended before").fill("2026-01-01")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="Erase these 55…").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Erase 55 conversations for good?")
    check_every_look(page, "erase-conversations")
    page.get_by_label("I am sure").check()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_role("status")).to_have_text("Erased 55 conversations for good.")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Nothing to erase")
    assert list(said(owner.home)) == ["The <i>till</i>"]


def test_an_import_is_undone_from_the_activity_page(owner, open_page):
    import_chats(owner.home, chat("A", "a", "b"), chat("B", "c"))
    page = owner.open(open_page(), "/activity")
    expect(page.get_by_text("3 messages in 2 conversations brought in")).to_be_visible()
    page.get_by_role("link", name="Undo the change to Chats").click()
    expect(page.locator(".rows")).to_contain_text("3 messages of conversationswill be taken out")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("3 messages in 2 conversations taken out")).to_be_visible()
    check_every_look(page, "activity-import")
    owner.open(page, "/conversations").get_by_role("link", name="Erase what they hold…").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Erase 2 conversations for good?")


def test_the_search_leads_to_the_message_that_matched(owner):
    turns = [f"Turn {number}." for number in range(52)]
    capture(owner.home, chat("Sheds", *turns, "The <b>zeppelin</b> is in Cardington.", project=SHOP))
    found = owner.sign_in().http.get("/brain/search?q=zeppelin").text
    assert "<bdi>shop</bdi></a> · 2026-02-10" in found and "<b>" not in found
    assert "#m52" in owner.http.get("/brain/search?q=zeppelin&domain=shop&kind=conversation").text
    page = owner.http.get(re.search(r'href="([^"]+)#m52"', found)[1]).text
    assert re.search(r'id="m52" class="user" aria-current="true">.*Cardington', page, re.DOTALL)


def test_only_what_the_preview_showed_is_erased_however_often_it_is_sent(owner):
    owner.sign_in()
    import_chats(owner.home, chat("Shown", "a"), chat("Goes on", "b"), chat("Other", "c", source="chatgpt"))
    form = preview(owner, "source=claude.ai")
    import_chats(owner.home, chat("New", "d"), chat("Goes on", "b", "e"))
    assert owner.post("conversations/erase", source="claude.ai").status_code == 400
    first, second = confirm(owner, form).text, confirm(owner, form).text
    assert "Erased 1 conversation for good" in first and "for good" not in second
    assert "Not erased: 2 conversations" in first
    assert said(owner.home).keys() == {"Goes on", "Other", "New"}


def test_one_is_erased_alone(owner):
    owner.sign_in()
    gone, _ = capture(owner.home, chat("A", "a")), capture(owner.home, chat("B", "b"))
    form = preview(owner, f"id={gone}")
    confirm(owner, form)
    assert "erased already" in confirm(owner, form).text
    assert list(said(owner.home)) == ["B"]
    assert owner.http.get(f"/brain/conversations/{gone}").status_code == 404


def test_an_undo_that_makes_more_match_stops_the_erasure(owner):
    owner.sign_in()
    import_chats(owner.home, chat("A", "a"), chat("B", "b"))
    later = import_chats(owner.home, chat("B", "c", day="2026-06-01"))
    form = preview(owner, "before=2026-03-01")
    owner.agent("undo", changeId=later)
    assert confirm(owner, form).status_code == 409
    assert len(said(owner.home)) == 2


def test_a_project_is_followed_through_a_rename_and_its_domain_says_that_it_stays(owner):
    owner.sign_in()
    for name in ("Shop", "Farm"):
        owner.agent("remember", kind="information", domain=name, title=f"About {name}", body="Text.")
        import_chats(owner.home, chat(name, name), domain=name)
    shop, farm = (owner.agent("domain", name=name)["knowledgeDomain"]["id"] for name in ("Shop", "Farm"))
    assert "they stay" in owner.http.get(f"/brain/notes/{shop}/erase").text
    assert "1 conversation<" in owner.http.get(f"/brain/notes/{shop}").text
    form = preview(owner, "project=shop")
    owner.agent("revise", noteId=shop, title="Store")
    owner.agent("revise", noteId=farm, title="Shop")
    confirm(owner, form)
    assert list(said(owner.home)) == ["Farm"]


def test_odd_addresses(owner):
    owner.sign_in()
    found = capture(owner.home, chat("A", "only"))
    for path in (
        "?offset=900",
        f"/{found}?offset=900",
        f"/{found}?at=900",
        "?before=0001-01-01",
        "?source=%00",
    ):
        assert owner.http.get(f"/brain/conversations{path}").status_code == 200, path
    for path in ("?before=soon", "/erase?before=2026-02-30", f"/{found}?at=-1"):
        assert owner.http.get(f"/brain/conversations{path}").status_code == 400, path
