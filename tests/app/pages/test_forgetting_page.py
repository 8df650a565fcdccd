import re

from playwright.sync_api import expect

from tests.support.browser import check_every_look
from tests.support.forgetting import plant, traces


def form_at(owner, address):
    page = owner.http.get(address).text
    ticked = dict.fromkeys(re.findall(r'name="(erase\.[^"]+)" checked', page), "on")
    return ticked | {"names": re.search(r'hidden" name="names" value="([^"]*)"', page)[1], "sure": "on"}


def look_up(owner, names):
    return owner.post("forget", names=names).headers["location"]


def test_from_the_link_to_no_trace_in_a_browser(owner, open_page):
    ids = plant(owner.agent, owner.home)
    owner.note("Secret", "Text.\n\n`<script>` Ines Prado " + "long" * 150, private=True)
    address = owner.agent("forget", about=["Ines Prado"])["link"]
    page = owner.open(open_page(), address.partition("/brain")[2])
    expect(page.get_by_label("Names")).to_have_value(re.compile("^Ines Prado\nNessie$"))
    expect(page.get_by_role("heading", name="Secret Private")).to_be_visible()
    check_every_look(page, "forget")
    page.get_by_label("Nessie brings the wine.").uncheck()
    page.get_by_label("I am sure").check()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_role("heading", level=2)).to_have_text("Found in 1 place")
    assert "Nessie brings" in owner.text(ids.alias) and "nessie" not in page.url.lower()
    page.reload()
    page.get_by_role("link", name="Tick every mention").click()
    page.get_by_label("I am sure").check()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_role("status")).to_have_text("Erased 1 item for good. No mention is left.")
    check_every_look(page, "forget-done")
    page.go_back()
    expect(page.get_by_role("status")).to_contain_text("has been erased")
    assert not traces(owner.home.data_dir, "nessie", "ines prado\0", "ines-prado", "braga", "zellige")
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Forget a name…").click()
    page.get_by_label("Names").fill("Ines Prado")
    page.get_by_role("button", name="Find every mention").click()
    expect(page.get_by_role("status")).to_have_text("Nothing mentions that.")


def test_a_stale_or_repeated_form_erases_only_what_it_showed(owner):
    person, plans = owner.note("Ines Prado"), owner.note("Plans", "Paint.\n\nAsk Ines Prado.")
    form = form_at(owner.sign_in(), look_up(owner, "ines prado"))
    owner.agent("revise", noteId=person, body="News.")
    owner.agent("revise", noteId=plans, body="Ines Prado agreed.")
    assert owner.post("forget/erase", **{k: v for k, v in form.items() if k != "sure"}).status_code == 400
    assert "erased=1&skipped=1" in owner.post("forget/erase", **form).headers["location"]
    assert "skipped=2" in owner.post("forget/erase", **form).headers["location"]
    assert "News" in owner.text(person) and "agreed" in owner.text(plans) and "Ask" not in owner.text(plans)


def test_only_the_owner_gets_in_and_bad_input_is_explained(owner):
    owner.note("Ines Prado")
    assert "sign-in" in owner.http.get("/brain/forget").headers["location"]
    assert owner.post("forget/erase", sure="on").status_code == 401
    assert "too common a word" in owner.sign_in().post("forget", names="the").text
    address = look_up(owner, "Ines Prado")
    for at in ("x", "a-b-c-d", re.sub(r"-\d+$", "-1", address.partition("at=")[2])):
        assert "has been erased" in owner.http.get(f"/brain/forget?at={at}").text


def test_the_link_keeps_every_spelling(owner):
    for number, spelling in enumerate(("TobiasKrueger", "Tobias Krueger", "Tobias Krüger")):
        owner.note(f"Note {number}", f"Text.\n\nAsk {spelling}.")
    assert "Found in 3 places" in owner.sign_in().http.get(look_up(owner, "Tobias Krüger")).text
