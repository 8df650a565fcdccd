"""Nothing is refused or asked for without need, and advice can be followed."""

import pytest

from brain.hints import nearest

SECTIONED = "## Dose\n\n25 mg."


def test_every_record_is_signed_with_the_clients_name_by_default(brain):
    desk = brain.client("Desk")
    thread = desk.remember(kind="thread", title="Move", goal="Find a flat.")["noteId"]
    desk.remember(kind="thread", title="Move", body="Saw one.")
    desk.revise(noteId=thread, body="Saw two.", identity="")
    desk.diary(body="### Me · here · now\n\nFine.")
    desk.close(summary="Flats.", force=True)
    signed = sorted(each["identity"] for each in brain.day(recap=True)["entries"])
    assert signed == ["LLM · Desk · interactive"] * 3 + ["Me · here · now"]


def test_addendum_asks_only_for_what_this_conversation_can_fold(brain):
    old, others, mine, plain = (brain.note(title, SECTIONED) for title in ("Old", "Others", "Mine", "Plain"))
    brain.revise(noteId=plain, body="No sections.", mode="replace")
    for note in (old, mine):
        brain.revise(noteId=note, body="From before.")
    handle = brain.start()["conversation"]
    brain.client("other").revise(noteId=others, body="Not mine.")
    brain.revise(noteId=old, section="Dose", body="30 mg.")
    for note in (mine, plain):
        brain.revise(noteId=note, body="Today's.")

    (row,) = brain.addendum()["notes"]
    assert (row["id"], row["snippet"], row["sections"]) == (mine, "Today's.", ["Dose"])
    assert brain.session()["pending"]["addendums"] == 1
    everything = brain.addendum(all=True)
    assert everything["found"] == 4 and 'mode="replace"' in everything["hint"]

    brain.start()
    assert (brain.addendum()["found"], brain.addendum(conversation=handle)["found"]) == (0, 1)


def test_a_client_that_may_only_add_is_not_asked_to_rewrite(brain):
    adder = brain.client("adder", access="write")
    adder.revise(noteId=adder.note("Pills", SECTIONED), body="More.")
    assert adder.addendum() == {"found": 0, "notes": []}
    assert "hint" not in adder.addendum(all=True) and "audit" not in adder.session()
    assert "revise" not in str(adder.day().get("next"))


@pytest.mark.parametrize("domains", [None, ["shop"]])
def test_every_kind_that_is_offered_is_taken(brain, domains):
    client = brain.client("client", domains=domains)
    offered = client.error("remember", kind="sesion")["hint"].removeprefix("Use one of: ")[:-1].split(", ")
    listing = next(tool for tool in client.tools() if tool["name"] == "remember")
    assert offered == listing["inputSchema"]["properties"]["kind"]["enum"]
    client.remember(kind="thread", title="Trips", goal="List them.", shape="collection", domain="shop")
    more = {"thread": {"goal": "Go."}, "threadEntry": {"thread": "Trips"}, "sources": {"title": None}}
    for kind in offered:
        client.remember(
            **{"kind": kind, "title": kind, "body": "- Text", "domain": "shop"} | more.get(kind, {})
        )


@pytest.mark.parametrize(
    ("name", "options", "meant"),
    [
        ("note_id", ["noteId", "body"], "noteId"),
        ("id", ["noteId", "body"], "noteId"),
        ("qeury", ["query", "kinds"], "query"),
        ("Кухня", ["Кухни", "Сад"], "Кухни"),
        ("person", ["session", "preferences"], None),
        ("content", ["connect", "body"], None),
        ("Tools", ["Goals"], None),
        ("the garden", ["the shop"], None),
        ("?", ["!"], None),
    ],
)
def test_a_suggestion_is_a_likely_slip(name, options, meant):
    assert nearest(name, options) == meant


def test_a_limited_client_is_offered_only_what_it_may_do(brain):
    adder = brain.client("adder", access="write")
    note = adder.note("Pills", SECTIONED)
    assert adder.error("task", text="Buy", action="x")["hint"] == "Use one of: add."
    offered = adder.error("revise", noteId=note, mode="x")["hint"].removeprefix("Use one of: ")[:-1]
    for mode in offered.split(", "):
        assert adder.revise(noteId=note, section="Dose", mode=mode, body=f"Added {mode}.")["ok"]

    shop = brain.client("shop", domains=["shop"], mode="lean")
    assert shop.start()["domains"] == ["shop"] and shop.start(project="shop")["project"] == "shop"
    for refusal in (shop.error("task", text="Buy"), shop.error("remember", kind="goals", body="Sell.")):
        assert 'kind="information"' in refusal["hint"]


def test_an_entry_under_a_threads_own_title_continues_it(brain):
    thread = brain.remember(kind="thread", title="Flaky CI", goal="Green.")["noteId"]
    receipt = brain.remember(kind="threadEntry", title="flaky ci", body="Eight green runs.")
    assert (receipt["noteId"], receipt["kind"]) == (thread, "thread")
    assert "Eight green runs." in brain.content(receipt["entryId"])
    assert brain.error("remember", kind="threadEntry", title="Other", body="Red.")["error"] == "missing_param"
