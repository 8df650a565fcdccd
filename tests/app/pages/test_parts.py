"""A small page made of the shared parts: lists of values, files, and returning to a place."""

from types import SimpleNamespace

import pytest
from jinja2 import ChoiceLoader, DictLoader
from playwright.sync_api import expect

from app import pages
from app.forms.wording import Refusal
from app.templating import templates
from tests.app.pages.conftest import PASSWORD, owning
from tests.support.browser import PHONE, button, check_every_look, press_every_way

TEMPLATE = """{% extends "pages/frame.html" %}{% block heading %}Sample{% endblock %}{% block page %}
<div class="stack measure"><h1>Sample</h1>
{{ parts.chips([("All", here, true), ("Some", amended(here, some=1))]) }}
<ul class="card rows">{% for n in range(20) %}{% set id = "r" ~ n %}
{% call parts.row("Book the boiler service " ~ n, "Due on Friday", id,
    parts.tick(link("sample"), "Tick " ~ n, n == 1, row=n, anchor=id)) %}
  {{ parts.action(link("sample"), parts.icon("up"), "quiet", "Raise " ~ n, up=n, anchor=id) }}
  {% call parts.fold("Change", link("sample"), "Save", files=true, label="Change " ~ n, change=n) %}
    {{ parts.field("Text", "text", "Old", required="") }}
    {{ parts.picks("Tags", "tag", [("a", "Home"), ("b", "Work"), ("c", "Money")], ["c"]) }}
    {{ parts.field("File", "file", type="file", multiple="") }}
  {% endcall %}
{% endcall %}{% endfor %}</ul>
<div class="card">{% call parts.empty("Nothing else", "It shows here.") %}
<a class="button" href="/">Add</a>{% endcall %}</div>
</div>{% endblock %}"""
LIMIT = 2 * 2**20
received = []


def act(visit):
    if visit.text("text") == "Bad":
        raise Refusal("That will not do.", "Repeat it in other words.")
    received.append((visit.texts("tag"), {each.filename: each.file.read() for each in visit.files("file")}))
    return visit.back({}, "sampled")


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    routes = ("GET", "/sample", lambda visit: visit.page("sample")), ("POST", "/sample", act, LIMIT)
    module = SimpleNamespace(PAGES=routes, DONE={"sampled": "Noted."}, MENU=[(10, "Sample", "sample")])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "_MODULES", (*pages._MODULES, module))
        patch.setattr(
            templates, "loader", ChoiceLoader([DictLoader({"pages/sample.html": TEMPLATE}), templates.loader])
        )
        with owning(tmp_path_factory.mktemp("sample")) as owner:
            yield owner


@pytest.fixture
def page(sampled, open_page):
    received.clear()
    return sampled.open(open_page(PHONE), "/sample?some=1")


def test_a_tick_returns_to_its_row_and_a_fresh_press_acts_again(page):
    press_every_way(button(page, "Tick 17"))
    assert len(received) == 1 and "some=1" in page.url
    expect(page.locator("#r17")).to_be_in_viewport()
    expect(page.get_by_text("Noted.")).to_be_in_viewport()
    for _ in range(3):
        with page.expect_navigation():
            button(page, "Raise 17").click()
    assert len(received) == 4


def test_a_row_keeps_its_choices_through_a_refusal_and_a_sign_in(sampled, page):
    row = page.locator("#r3")
    row.locator("summary").click()
    row.get_by_label("Text").fill("Bad")
    for name in ("Home", "Work", "Money"):
        row.get_by_label(name).click()
    button(row, "Save").click()
    expect(row.get_by_role("alert")).to_have_text("That will not do. Repeat it in other words.")
    expect(row.get_by_role("alert")).to_be_in_viewport()
    check_every_look(page, "parts")
    row.get_by_label("Text").fill("Good")
    sampled.end_sessions()
    button(row, "Save").click()
    page.get_by_label("Owner password").fill(PASSWORD)
    button(page, "Sign in").click()
    expect(row.get_by_label("Text")).to_have_value("Good")
    assert not received

    def send(size):
        row.get_by_label("File").set_input_files({"name": "é.bin", "mimeType": "x/y", "buffer": b"x" * size})
        button(row, "Save").click()

    send(LIMIT)
    expect(page.get_by_role("status")).to_have_text("Noted.")
    assert received == [(["a", "b"], {"é.bin": b"x" * LIMIT})]
    row.locator("summary").click()
    send(4 * LIMIT)
    expect(page.get_by_role("alert")).to_contain_text("at most 2 MB")
    expect(row).to_be_visible()


def test_an_upload_is_checked_and_acts_once(sampled):
    received.clear()
    form = {"csrf": sampled.sign_in().csrf, "once": "a"}

    def status(content, path="/brain/sample", **changes):
        return sampled.http.post(path, data=form | changes, files={"file": ("a", content)}).status_code

    assert [status(b"1"), status(b"1"), status(b"2"), status(b"1")] == [303] * 4
    assert status(b"3", csrf="wrong") == 403
    assert status(b"x" * (LIMIT + 1)) == 413
    assert status(b"3", "/brain/new") == 400
    assert [files["a"] for _, files in received] == [b"1", b"2", b"1"]
    broken = {"Content-Type": "multipart/form-data; boundary=b"}
    assert sampled.http.post("/brain/sample", content=b"junk", headers=broken).status_code == 400
    endless = (b'--b\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n', b"x" * 2 * LIMIT)
    assert sampled.http.post("/brain/sample", content=iter(endless), headers=broken).status_code == 413
