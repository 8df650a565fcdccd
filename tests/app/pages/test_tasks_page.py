"""Tasks on their own page, on Home and on their note."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from brain.caller import OWNER
from brain.clock import add_days
from brain.errors import BrainError
from tests.support.browser import PHONE, button, check_every_look, double_tap, link, press_every_way

expect = pytest.importorskip("playwright.sync_api").expect


def listed(owner, field="text", **more):
    return [each.get(field) for each in owner.agent("tasks", **more)["tasks"]]


def today(owner):
    return owner.home.read(OWNER, lambda view: view.today)


def typed(owner, markdown):
    note = owner.agent("task", text="First")["noteId"]
    owner.agent("revise", noteId=note, body=markdown, mode="replace")
    return note


def forms(owner, label, path="tasks"):
    """The hidden fields of each form with a button of this name."""
    page = LexborHTMLParser(owner.http.get(f"/brain/{path}").text)
    return [
        {each.attributes["name"]: each.attributes["value"] for each in found.parent.css("input")}
        | {"once": ""}
        for found in page.css(f'button[aria-label="{label}"]')
    ]


def test_adding_ticking_changing_and_reordering(any_owner, open_page):
    owner, page = any_owner, any_owner.open(open_page(PHONE), "/tasks")

    def fill():
        page.get_by_label("New task").fill("Water **ferns**")
        page.locator(".add-task details").evaluate("fold => fold.open = true")
        page.get_by_label("Repeat").fill("daily")

    press_every_way(button(page, "Add"), fill)
    double_tap(button(page, "Tick Water ferns"))
    page.reload()
    page.go_back()
    button(page, "Tick Water ferns").click()
    expect(page.get_by_role("status")).to_contain_text("You did this one today")
    assert listed(owner, "due", status="all") == [add_days(today(owner), 1), today(owner)]
    button(page, "Untick Water ferns").click()
    assert listed(owner, "due", status="all") == [today(owner)]

    owner.agent("task", text="Post the parcel")
    link(page, "List").click()
    link(page, "Reorder").click()
    press_every_way(button(page, "Move up Post the parcel"), gone=True)
    assert listed(owner) == ["Post the parcel", "Water **ferns**"]

    owner.open(page)
    expect(page.locator(".task strong")).to_have_text("ferns")
    link(page, "Change Post the parcel").click()
    editor = page.locator(".task-editor")
    editor.get_by_label("Task", exact=True).fill("Post the letter")
    editor.get_by_label("Time").fill("09:30")
    editor.get_by_label("Due").fill("2020-03-04")
    editor.get_by_label("Priority").select_option("High")
    editor.get_by_label("Place").select_option("Last")
    press_every_way(button(page, "Save"), gone=True)
    assert owner.agent("tasks")["tasks"][1].items() >= {
        "text": "Post the letter", "due": "2020-03-04", "time": "09:30", "priority": "high"
    }.items()  # fmt: skip

    link(page, "Change Water ferns").click()
    button(page, "Cancel the series").click()
    assert listed(owner, status="cancelled") == ["Water **ferns**"]
    owner.open(page, "/tasks")
    link(page, "Change Post the letter").click()
    press_every_way(button(page, "Remove"), gone=True)
    assert listed(owner) == []
    owner.agent("undo", changeId=owner.agent("history", client="owner")["changes"][0]["changeId"])
    assert listed(owner) == ["Post the letter"]


def test_home_counts_and_shows_the_most_urgent(owner, open_page):
    note = typed(owner, "## House\n\n" + "".join(f"- [ ] Chore {n}\n" for n in range(130)))
    owner.agent("task", text="Pay [[Goals]] <b onclick=x>tax", due="2020-01-01")
    page = owner.open(open_page())
    expect(page.locator("#tasks h2")).to_contain_text("131 open 1 overdue")
    expect(page.locator(".task").first.get_by_role("link", name="Goals", exact=True)).to_be_visible()
    check_every_look(page, "home-with-tasks")
    link(page, "121 more, less urgent").click()
    link(page, "Next").click()
    expect(page.locator(".task")).to_have_count(31)
    link(page, "Change Chore 100").click()
    editor = page.locator(".task-editor")
    editor.get_by_label("Time").fill("09:30")
    button(page, "Save").click()
    expect(editor.get_by_role("alert")).to_contain_text("A time needs a day")
    expect(editor.get_by_label("Time")).to_have_value("09:30")
    check_every_look(page, "task-editor")
    owner.open(page, f"/notes/{note}")
    button(page, "Tick Chore 3").click()
    assert listed(owner, status="done") == ["Chore 3"] and note in page.url


def test_a_second_tap_on_the_next_of_a_series_does_nothing(owner):
    owner.sign_in().agent("task", text="Stretch", repeat="every day")
    for _ in range(2):
        sent = owner.post("tasks/mark", **forms(owner, "Tick Stretch")[0])
    assert "task_not_twice" in sent.headers["location"] and listed(owner, "due") == [
        add_days(today(owner), 1)
    ]
    owner.post("tasks/mark", **forms(owner, "Tick Stretch")[0], ahead="1")
    assert listed(owner, "due") == [add_days(today(owner), 2)]


def test_a_stale_page_acts_on_the_task_that_it_showed_or_on_none(owner):
    typed(owner.sign_in(), "- [ ] Paint\n- [ ] Paint door\n- [ ] Mow 🔁 every week 📅 2020-01-01")
    paint, mow = forms(owner, "Tick Paint")[0], forms(owner, "Tick Mow")[0]
    owner.agent("task", text="Paint", action="remove")
    owner.agent("task", text="Mow", action="complete")
    assert owner.post("tasks/mark", **paint).status_code == 409
    changed = owner.post("tasks/change", task=paint["task"], here="/brain/tasks", text="Paint it blue")
    assert changed.status_code == 409 and "Paint it blue" in changed.text
    assert "task_so_already" in owner.post("tasks/mark", **mow).headers["location"]
    assert listed(owner) == ["Paint door", "Mow"]


def test_twins_and_subtasks_keep_apart(owner):
    note = typed(owner.sign_in(), "- [ ] Ring\n  - [ ] a\n  - [ ] b\n- [ ] Ring\n\nProse.\n\n- [ ] Alone")
    owner.post("tasks/mark", **forms(owner, "Tick Ring")[1])
    assert listed(owner, "done", status="all") == [None, None, None, True, None]
    assert not forms(owner, "Move down b", "tasks?show=order")
    for name in ("down a", "down Ring", "up Alone", "up Alone"):
        assert (
            owner.post("tasks/move", **forms(owner, f"Move {name}", "tasks?show=order")[0]).status_code == 303
        )
    assert listed(owner, status="all") == ["Alone", "Ring", "Ring", "b", "a"]
    assert listed(owner, "done", status="all")[1] and owner.text(note).endswith("Prose.")


def test_a_change_keeps_later_lines_and_clears_what_was_emptied(owner):
    typed(owner.sign_in(), "- [ ] Ring ⏰ 09:00 ⏫ 🔁 every week 📅 2020-01-01  \n  Ask for Ines")
    key = forms(owner, "Tick Ring Ask for Ines")[0]["task"]
    owner.post("tasks/change", task=key, text="Write", priority="none", section="Later")
    [task] = owner.agent("tasks")["tasks"]
    assert {name: value for name, value in task.items() if value} == {
        "text": "Write\nAsk for Ines",
        "section": "Later",
    }


def test_a_field_that_was_left_alone_gives_way_to_a_marker_in_the_text(owner):
    owner.sign_in().post("tasks", text="Pay 📅 2020-01-01 ⏫", priority="none")
    owner.post("tasks", text="Mow", priority="none", section="Garden")
    owner.post("tasks/change", task=forms(owner, "Tick Mow")[0]["task"], text="Mow 🔽", priority="none")
    assert listed(owner, "priority") == ["high", "low"]
    assert listed(owner, "section") == ["Inbox", "Inbox"]  # an emptied section means the first


def test_a_pasted_address_links_from_a_task(owner):
    note = owner.sign_in().note("Boiler")
    owner.post("tasks", text=f"Read {owner.server.origin}/brain/notes/{note}")
    [found] = LexborHTMLParser(owner.http.get("/brain/tasks").text).css(".words a")
    assert (found.text(), found.attributes["href"]) == ("Boiler", f"/brain/notes/{note}")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "Drop <style>p {}</style> and <iframe src=x></iframe> here",
        "Escape <img src=x onerror=go()> too",
        "Look for <script> tags",
        "Close the <b tag",
    ],
)
def test_html_that_cannot_be_kept_stays_text(shared_owner, text):
    owner = shared_owner.sign_in()

    def shown():
        return LexborHTMLParser(owner.http.get("/brain/tasks").text).css_first("main").text()

    assert owner.post("tasks", text=text).status_code == 303
    assert text in shown()
    owner.agent("task", text=text, action="complete")
    assert text in shown()
    owner.agent("task", text=text, action="change", newText=f"{text} or `<i>`")
    assert f"{text} or <i>" in shown()


def test_a_task_with_a_secret_is_refused_with_no_offer_to_save_it(shared_owner):
    text = "Rotate ghp_" + "a1B2" * 9
    refused = shared_owner.sign_in().post("tasks", text=text).text
    assert "A task cannot hold one, even if it is harmless. Say where it is kept" in refused
    assert text in refused and text not in listed(shared_owner)
    with pytest.raises(BrainError) as caught:
        shared_owner.agent("task", text=text)
    assert "allowSecrets" not in caught.value.hint
