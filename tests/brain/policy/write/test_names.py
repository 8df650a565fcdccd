"""Aliases, names that are spelled alike, and the title of a thread in the archive."""

import pytest

from brain.search.text import names
from tests.support.brain import IDENTITY, titles


def test_an_alias_finds_its_note_until_it_is_removed(brain):
    tobias = brain.note("Tobias Krüger", "Plays chess.", aliases=["Tobi", " tobi", "Tobias Kruger", "TK"])
    assert brain.read(ids=[tobias])["notes"][0]["aliases"] == ["Tobi", "TK"]
    assert titles(brain, "TK") == ["Tobias Krüger"]
    added = brain.remember(kind="user", title="tobi", body="Moved to Bonn.")
    assert added["noteId"] == tobias and "alias" in added["hint"]
    changed = brain.remember(kind="user", title="Tobias Krüger", aliases=["-TOBI", "Toby"])
    assert (changed["action"], changed["aliases"]) == ("updated", ["TK", "Toby"])
    assert brain.error("remember", kind="user", title="TK", aliases=["-Tobi"])["aliases"] == ["TK", "Toby"]
    brain.label(noteId=tobias, name="alias", value="tk", remove=True)
    assert brain.stored(tobias).values("alias") == ["Toby"] and titles(brain, "TK") == []
    assert brain.note("Tobi") != tobias


def test_a_name_that_two_notes_have_is_never_settled_silently(brain):
    first = brain.note("Tobias Krüger", "Chess.", aliases=["Tobi"])
    second = brain.remember(kind="user", title="Tobias Klein", body="Golf.", aliases=["Tobi"])
    assert [each["id"] for each in second["similar"]] == [first]
    assert len(brain.error("remember", kind="user", title="Tobi", body="Called.")["matches"]) == 2
    for other in ({"kind": "information", "domain": "Work"}, {"kind": "user", "mustCreate": True}):
        assert first in [
            each["id"] for each in brain.remember(title="Tobi", body="A cat.", **other)["similar"]
        ]


def test_a_limited_client_cannot_catch_text_with_an_alias(brain):
    plan = brain.note("Plan", domain="Work")
    brain.client("work", domains=["work"]).remember(
        kind="user", title="Plan", domain="Work", aliases=["Salary"]
    )
    assert brain.note("Salary", "90,000.") != plan


def test_aliases_have_a_limit(brain):
    for many in ([f"Name {number}" for number in range(21)], ["R" * 101]):
        assert brain.error("remember", kind="user", title="Rui", aliases=many)["error"] == "invalid_value"


def test_a_name_in_another_spelling_is_reported(brain):
    first = brain.note("Tobias Krüger", "Plays chess.")
    for number in range(6):
        brain.note(f"Tobias Klein {number}", "Golf.")
    made = brain.remember(kind="user", title="Tobias Krueger", body="Moved to Bonn.")
    assert [each["id"] for each in made["similar"]] == [first]
    assert "similar" not in brain.remember(kind="user", title="Tobias Kraus", body="Sails.")


def are_alike(one, other):
    (initials, spelling), (others, other_spelling) = names.spelled(one), names.spelled(other)
    return initials == others and names.are_near(spelling, other_spelling)


@pytest.mark.parametrize(
    "pair",
    [
        "Tobias Krüger/Krueger, Tobias", "Tobias Krüger/Тобиас Крюгер", "Tobias Krüger/Dr. Tobias Krueger",
        "Tobias Krüger/Tobais Krüger", "Søren Groß/Soeren Gross", "Jon Smith/John Smyth", "Sara Meyer/Sarah Maier",
        "Catherine O'Brien/Katherine OBrien", "Mohammed Ali/Muhamed Ali", "Ivan Petrov/Иван Петров",
        "Nikos Papadopoulos/Νίκος Παπαδόπουλος", "Anne-Marie Roy/Anne Marie Roy", "Stephan/Stefan",
        "Yuri Orlov/Juri Orlow", "Yuri Orlov/Юрий Орлов",
    ],
)  # fmt: skip
def test_one_name(pair):
    assert are_alike(*pair.split("/"))


@pytest.mark.parametrize(
    "pair",
    [
        "Invoice 2025/Invoice 2026", "Tobias Krüger/Tobias Klein", "Plan A/Plan B", "Part II/Part III", "C/C#",
        "Beans/Bears", "Q1 review/Q2 review", "Tim Lee/Tom Lee", "June trip/July trip", "王伟/汪薇",
        "Ines Prado/Rui Prado", "Chapter XVIII/Chapter XXIII",
    ],
)  # fmt: skip
def test_two_names(pair):
    assert not are_alike(*pair.split("/"))


@pytest.fixture
def shed(brain):
    made = brain.remember(kind="thread", title="Shed", goal="A dry shed.", aliases=["Hut"])["noteId"]
    brain.remember(kind="thread", title="Recipes", goal="Keep them.", shape="collection")
    return made


def age(brain, days):
    brain.advance(days=days)
    brain.start()


ADDITION = {"body": "Bought felt.", "identity": IDENTITY}


@pytest.mark.parametrize(
    "way",
    [{"title": "shed"}, {"title": "Hut"}, {"title": "Shed", "goal": "A warm shed."}, None],
)
def test_adding_to_a_thread_that_aged_reopens_it(brain, shed, way):
    age(brain, 50)
    assert brain.stored(shed).archived
    writer = brain.client("writer", access="write")
    done = (
        writer.remember(kind="thread", **way, **ADDITION) if way else writer.revise(noteId=shed, **ADDITION)
    )
    assert (done["noteId"], done["reopened"]) == (shed, True)
    age(brain, 1)
    assert brain.stored(shed).label("status") == "active" and titles(brain, "felt")


def test_so_does_an_entry_of_a_collection_or_the_same_goal(brain, shed):
    age(brain, 50)
    assert brain.remember(kind="threadEntry", thread="Recipes", title="Soup", body="Leeks.")["reopened"]
    assert brain.remember(kind="thread", title="Shed", goal="A dry shed.")["reopened"]


@pytest.mark.parametrize("ending", [("resolve", {"outcome": "Built."}), ("forget", {})])
def test_a_thread_that_someone_closed_is_neither_reopened_nor_doubled(brain, shed, ending):
    age(brain, 25)
    brain.call(ending[0], noteId=shed, **ending[1])
    lean = brain.client("lean", mode="lean")
    refusal = lean.error("remember", kind="thread", title="Shed", body="More.")
    assert refusal["error"] == "thread_closed" and f'recover(noteId="{shed}")' in refusal["hint"]
    assert "recover" in lean.revise(noteId=shed, body="Late.")["hint"] and brain.stored(shed).archived
    writer = brain.client("writer", access="write")
    assert "ask the user" in writer.error("remember", kind="thread", title="Shed", **ADDITION)["hint"]
    lean.recover(noteId=shed)
    assert lean.remember(kind="thread", title="Shed", body="More.")["noteId"] == shed


def test_a_goal_starts_the_work_afresh_and_the_receipt_names_the_closed_thread(brain, shed):
    brain.resolve(noteId=shed, outcome="Built.")
    made = brain.remember(kind="thread", title="Shed", goal="Paint it.")
    assert made["action"] == "created" and shed in made["hint"]


def test_a_hidden_thread_in_the_archive_is_not_there(brain, shed):
    age(brain, 50)
    work = brain.client("work", domains=["work"])
    made = work.remember(kind="thread", title="Shed", goal="A dry shed.", domain="Work")
    assert made["action"] == "created" and "hint" not in made and brain.stored(shed).archived


def test_a_shorter_name_is_reported(brain):
    firm, person = brain.note("Nordlicht GmbH", "Ships.", domain="Clients"), {"kind": "user", "body": "Away."}
    brain.remember(kind="user", title="Katharina Weiß", body="Decides.")
    made = brain.remember(kind="information", domain="Clients", title="Nordlicht", body="1,200 a day.")
    assert [each["id"] for each in made["similar"]] == [firm]
    assert "similar" not in brain.remember(title="Katharina Berg", **person)
    assert len(brain.remember(title="Katharina", **person)["similar"]) == 2


def test_a_link_that_misses_by_its_spelling_is_reported_whichever_comes_first(brain):
    meeting = brain.note("Kickoff", "With [[Dr. Annika Öztürk]] and [[Anton Ott]].")
    person = {"kind": "user", "title": "Annika Öztürk"}
    hint = brain.remember(**person, body="Leads.")["hint"]
    assert "[[Dr. Annika Öztürk]]" in hint and "Anton" not in hint
    made = brain.remember(**person, aliases=["Dr. Annika Öztürk"])
    assert "leads to no note" not in made["hint"]
    assert [each["id"] for each in brain.read(ids=[meeting])["notes"][0]["links"]] == [made["noteId"]]
    assert "means Annika Öztürk" in brain.remember(kind="thought", body="Ask [[Annika Oeztuerk]]")["hint"]


def test_a_hidden_link_or_note_is_not_reported(brain):
    brain.note("Therapy", "With [[Dr. Ana Reis]].", private=True)
    brain.note("Tobias Krüger", "Lawyer.", private=True)
    guest = brain.client("guest", private=False)
    assert "hint" not in guest.remember(kind="user", title="Ana Reis", body="Knows [[Tobias Krueger]].")


def test_a_dated_checkbox_in_a_note_is_said_to_be_no_task(brain):
    assert "with task" in brain.remember(kind="thought", body="- [ ] Send it 📅 2026-03-04")["hint"]


def test_a_link_by_half_a_name_is_reported(brain):
    for title in ("Priya Nair", "Priya Shah"):
        brain.remember(kind="user", title=title, body="A client.")
    hint = brain.remember(kind="thought", body="Ask [[Priya]] and [[Lena]]")["hint"]
    assert "Priya Nair" in hint and "Priya Shah" in hint and "Lena" not in hint
    brain.remember(kind="user", title="Ana Reis", body="Therapist.", private=True)
    assert "hint" not in brain.client("guest", private=False).remember(kind="thought", body="Ask [[Ana]]")


def test_a_figure_added_beside_another_is_said_not_to_replace_it(brain):
    work = {"kind": "biography", "section": "Work"}
    assert "hint" not in brain.remember(**work, body="The day rate is £750.")
    assert "hint" not in brain.remember(**work, body="Works from Bristol.")
    assert "earlier text stays" in brain.remember(**work, body="The day rate is £850.")["hint"]
