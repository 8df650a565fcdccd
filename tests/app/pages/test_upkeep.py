from dataclasses import replace

import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from brain.caller import CLI
from brain.policy.history import seals
from brain.policy.upkeep.finding import CHECKS
from tests.app.pages.test_wording import FOR_A_MODEL
from tests.support.browser import button, check_every_look, double_tap, link, press_every_way

LONG = "word " * 40
BODIES = {
    "Escaped": "<p>&lt;p&gt;a &amp;amp; b&lt;/p&gt;</p>",
    "Unclosed": "<p><strong>a</em></p>",
    "Repeats": "<h2>iPhone</h2><p>x</p><h2>iPhone</h2>",
    "Uneven": "<table><tr><th>a</th><th>b</th></tr><tr><td>1</td></tr></table>",
    "Huge": f"<h2>A</h2><p>{LONG * 210}</p>",
    "Manual": "".join(f"<h2>Part {n}</h2>" for n in range(25)),
    "Dates": "<p>2020-01-01, 2021-01-01, 2022-01-01, 2023-01-01</p>",
}


def edit(owner, note_id, change):
    owner.home.write(CLI, "edit", lambda tx: {"saved": tx.system.save(change(tx.require(note_id))).id})


def checks(owner, note_id):
    found = owner.agent("maintain", deep=True, limit=200)["findings"]
    return {each["check"] for each in found if each["noteId"] == note_id}


def rows(owner, query=""):
    response = owner.http.get(f"/brain/upkeep{query}")
    assert response.status_code == 200
    return LexborHTMLParser(response.text).css("li.row")


def send(owner, form, **more):
    fields = {each.attributes["name"]: each.attributes["value"] or "" for each in form.css("[type=hidden]")}
    assert owner.http.post(form.attributes["action"], data=fields | more).status_code == 303


def break_everything(owner):
    for title, html in BODIES.items():
        edit(owner, owner.note(title), lambda note, html=html: note.with_content(html))
    tea = owner.note("Green tea")
    owner.note("Green tea in 2026-01-02", connect=[{"relation": "extends", "toNoteId": tea}])
    edit(owner, owner.note("Twin"), lambda note: replace(note, title="Green tea"))
    edit(
        owner,
        owner.note("A title that goes on for rather longer than any phone is wide"),
        lambda note: note.with_labels(conflict="", updated="2020-01-01"),
    )
    edit(owner, owner.note("Loose"), lambda note: note.with_labels(noteType=None))
    owner.agent("forget", noteId=owner.note("Gone"), hard=True)
    owner.agent("remember", kind="sources", domain="Clay", body="### Books\n\n- ❇️ Atlas")
    owner.agent("claim", assertion="It snows", check="Look.")
    for assertion, holds in (("It rains", False), ("It is cold", True)):
        claim = owner.agent("claim", assertion=assertion, check="Look.", noteId=tea)["claimId"]
        owner.agent("claim", claimId=claim, holds=holds, evidence="Looked.")
    edit(owner, claim, lambda note: note.with_labels(verified="2020-01-01"))
    for number in range(61):
        edit(owner, tea, lambda note, number=number: note.with_content(f"<p>{number}</p>"))
    thread = owner.agent("remember", kind="thread", title="Move", goal="Move.", body="Boxes.")["noteId"]
    edit(owner, thread, lambda note: note.with_content("<p>No sections.</p>"))

    def fill_and_seal(tx):
        labels = [("noteType", "threadEntry"), ("created", "2020-01-01")]
        entries = [tx.create(thread, f"[2020-01-{day:02}]", "<p>Packed.</p>", labels) for day in range(1, 27)]
        log = tx.system.create(tx.places()["logs"], "[2020-01-01]", "", [("noteType", "log"), labels[1]])
        seals.seal(tx, log.id, "2020-01-01")
        tx.system.delete(entries.pop().id)
        tx.create(thread, "[2020-02-01]", "<p>Done.</p>", labels[:1])

    owner.home.write(CLI, "edit", fill_and_seal)


def test_every_check_is_worded_for_a_person_and_can_be_acted_on(owner, open_page):
    """A new check needs a row in checks.html, and a note with its fault in `break_everything`."""
    break_everything(owner)
    page = owner.open(open_page(), "/upkeep")
    check_every_look(page, "upkeep-full")
    owner.sign_in()
    assert owner.agent("maintain", deep=True)["counts"].keys() == set(CHECKS)
    forms = {}
    for check in CHECKS:
        row = rows(owner, f"?check={check}")[0]
        said = f"{row.css_first('.badge').text()}. {row.css_first('.hint').text()}".replace("iPhone", "X")
        assert not FOR_A_MODEL.search(said) and not set("[{<") & set(said), said
        links = [each.attributes["href"] for each in row.css(".actions a")]
        forms[check] = [each for each in row.css("form") if each.attributes["action"] != "/brain/upkeep"]
        assert links or forms[check], f"{check} offers nothing but to hide it"
        for href in links:
            target, anchor = owner.http.get(href, follow_redirects=True), href.partition("#")[2]
            assert target.status_code == 200 and (not anchor or f'id="{anchor}"' in target.text), href
    for check in (
        "double_escaped",
        "unbalanced_tags",
        "untyped",
        "claim_broken",
        "claim_unverified",
        "stale",
    ):
        send(owner, forms[check][0], holds="yes", text="I saw it.")
        assert not rows(owner, f"?check={check}"), check
    send(owner, forms["claim_lapsed"][0], holds="yes", text="I felt it.")
    assert not rows(owner, "?check=claim_source_changed")
    for check in ("conflict", "broken_seal", "deleted"):
        for row in rows(owner, f"?check={check}"):
            send(owner, row.css("form")[-1])
        assert not rows(owner, f"?check={check}"), check


def test_fine_hides_one_finding_and_can_be_taken_back(any_owner, open_page):
    note = any_owner.note("Tea")
    page = any_owner.open(open_page(), "/upkeep")
    row = page.locator(f"#stub-{note}")
    press_every_way(button(row, "It’s fine"), gone=True)
    assert checks(any_owner, note) == {"no_edges"}
    link(page, "1 marked as fine").click()
    press_every_way(button(row, "Show again"), gone=True)
    assert checks(any_owner, note) == {"no_edges", "stub"}


@pytest.mark.parametrize(("check", "action"), [("double_escaped", "Repair"), ("stale", "Archive")])
def test_a_finding_is_dealt_with_once(shared_owner, open_page, check, action):
    owner, note = shared_owner, shared_owner.note(f"To {action}")
    edit(owner, note, lambda note: note.with_content(BODIES["Escaped"]).with_labels(updated="2020-01-01"))
    page = owner.open(open_page(), f"/upkeep?check={check}")
    press_every_way(button(page.locator(f"#{check}-{note}"), action), gone=True)
    assert check not in checks(owner, note)
    assert len(owner.agent("history", noteId=note)["changes"]) == 3


def test_split_and_check_a_claim(owner, open_page):
    note = owner.note("Manual", "\n\n".join(f"## Part {n}\n\nText {n}." for n in range(25)))
    claim = owner.agent("claim", assertion="It rains", check="Look.")["claimId"]
    page = owner.open(open_page(), "/upkeep")

    def record():
        page.get_by_text("Record a check").click()
        page.get_by_label("How you know").fill("Wet shoes.")

    press_every_way(button(page, "Record"), record, gone=True)
    assert owner.text(claim).count("Wet shoes.") == 1

    link(page, "Split: Manual").click()
    page.get_by_label("The new note’s title").fill("Appendix")
    button(page, "Move them to the new note").click()
    expect(page.get_by_role("alert")).to_contain_text("choose from 1 to 20 sections")
    check_every_look(page, "split")
    page.get_by_label("Part 2", exact=True).check()
    page.get_by_label("Part 24").check()
    double_tap(button(page, "Move them to the new note"))
    page.reload()
    expect(page.locator("article")).to_have_text("Part 2 Text 2. Part 24 Text 24.", use_inner_text=True)
    assert "Text 24." not in owner.text(note)


def test_an_acknowledged_note_gives_back_one_finding_and_keeps_the_rest(shared_owner):
    owner = shared_owner.sign_in()
    note = owner.note("Five words make this title")
    owner.agent("maintain", ack=[note])
    assert checks(owner, note) == set()
    owner.post("upkeep/again", note=note, check="stub")
    assert checks(owner, note) == {"stub"}
    owner.agent("revise", noteId=note, find="Some", body="Other")
    assert checks(owner, note) == {"stub", "no_edges"}, "the title is as it was"
    owner.agent("revise", noteId=note, title="Now six words make this title")
    assert "long_title" in checks(owner, note)


def test_each_acknowledgement_is_undone_by_itself(shared_owner):
    owner = shared_owner.sign_in()
    notes = [owner.note(title) for title in ("Oak", "Ash")]
    owner.post("upkeep", note=notes, check="stub")
    first = owner.agent("history", noteId=notes[0])["changes"][0]["changeId"]
    owner.post("upkeep", note=notes, check="no_edges")
    assert [checks(owner, each) for each in notes] == [set(), set()]
    assert owner.post("undo", changeId=first).status_code == 303
    assert [checks(owner, each) for each in notes] == [{"stub"}, {"stub"}]


def last_change(owner, note):
    return owner.agent("history", noteId=note)["changes"][0]["changeId"]


def test_a_deletion_is_dismissed_until_it_happens_again(shared_owner):
    owner = shared_owner.sign_in()
    note = owner.note("Elm")
    owner.agent("forget", noteId=note, hard=True)
    for path, left in (("upkeep", set()), ("upkeep/again", {"deleted"}), ("upkeep", set())):
        owner.post(path, note=note, check="deleted", seen=0)
        assert checks(owner, note) == left
    owner.post("undo", changeId=last_change(owner, note))
    owner.agent("forget", noteId=note, hard=True)
    assert [each.id for each in rows(owner, "?check=deleted")].count(f"deleted-{note}") == 1
    owner.home.erase(note)
    assert checks(owner, note) == set()


@pytest.mark.parametrize(("by", "found"), [("owner", set()), ("Claude", set()), ("Rogue", {"deleted"})])
def test_an_undo_counts_as_a_deletion_only_of_anothers_work(shared_owner, by, found):
    owner = shared_owner.sign_in()
    note = owner.note(f"Undone by {by}")
    if by == "owner":
        owner.post("undo", changeId=last_change(owner, note))
    else:
        owner.agent("undo", by=by, changeId=last_change(owner, note))
    assert checks(owner, note) == found


def test_a_page_of_findings_is_called_fine_only_as_it_was_shown(owner, open_page):
    oak, ash = owner.note("Oak"), owner.note("Ash")
    page = owner.open(open_page(), "/upkeep?check=stub")
    owner.agent("revise", noteId=ash, find="Some", body="Other")
    button(page, "All 2 on this page are fine").click()
    expect(page.get_by_role("alert")).to_contain_text("Ash was edited after")
    assert "stub" in checks(owner, oak)
    elm = owner.note("Elm")
    button(page, "All 2 on this page are fine").click()
    expect(page.get_by_role("status")).to_contain_text("Marked as fine")
    assert ["stub" in checks(owner, each) for each in (oak, ash, elm)] == [False, False, True]
