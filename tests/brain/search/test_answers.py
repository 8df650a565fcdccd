"""Which hit is which, what is no answer, and questions that have many."""

import pytest

from tests.support.brain import titles


def inform(brain, domain, title, body, **arguments):
    return brain.note(title, body, kind="information", domain=domain, **arguments)


def test_a_hit_names_its_domain_if_another_has_its_title(brain):
    inform(brain, "Shop", "Deploy", "Push the tag, then roll back with helm.")
    inform(brain, "Blog", "deploy", "Run rsync.")
    inform(brain, "Blog", "Theme", "Deploy it with the rest.")
    results = brain.recall(query="deploy")["results"]
    assert {each["title"]: each.get("domain") for each in results} == {
        "Deploy": "shop",
        "deploy": "blog",
        "Theme": None,
    }
    assert brain.recall(query="helm")["results"][0]["domain"] == "shop"
    assert "domain" not in brain.client("clerk", domains=["shop"]).recall(query="helm")["results"][0]


def test_an_unknown_domain_suggests_one_that_the_caller_sees(brain):
    inform(brain, "Home Lab", "Router", "It is in the loft.", topics=["Networking"])
    inform(brain, "Shop", "Till", "It is by the door.")
    for typed, meant in (("homelab", "Home Lab"), ("lab", "Home Lab"), ("netwroking", "networking")):
        reply = brain.recall(query="router", domain=typed)
        assert reply["results"] == [] and f'Did you mean "{meant}"?' in reply["note"]
    assert brain.recall(query="router", domain="Shop")["note"].startswith("Nothing matches.")
    clerk = brain.client("clerk", domains=["shop"])
    for typed in ("homelab", "Home Lab", "netwroking"):
        note = clerk.recall(query="router", domain=typed)["note"]
        assert note == f'No note has the domain or topic "{typed}". Leave domain out to search everything.'


def test_nothing_that_the_server_wrote_is_a_passage(brain):
    inform(brain, "R&D *new*", "Lathe", "Oil it.")
    results = brain.recall(query="*", limit=100, maxChars=20000)["results"]
    assert len(results) == 9 and [text for each in results for text in each["passages"]] == ["Oil it."]


@pytest.mark.parametrize(
    "query", ["What is known about people?", "which people have a key?", "what sources do people use?"]
)
def test_an_empty_folder_or_template_is_no_answer(brain, query):
    inform(brain, "People", "Neighbour", "She has a key, and uses open sources.")
    assert titles(brain, query) == ["Neighbour"]


def test_such_notes_are_found_by_title_and_by_what_is_written_in_them(brain):
    inform(brain, "People", "Neighbour", "What is known about her is little.")
    assert "People" in titles(brain, "people") and titles(brain, "people sources")[0] == "Sources"
    assert titles(brain, "preferences") == ["Preferences"] and titles(brain, "working style") == []
    assert titles(brain, '"what is known about"') == ["Neighbour"]
    brain.remember(kind="preferences", section="Working style", body="Mornings only.")
    assert titles(brain, "what is my working style?") == ["Preferences"]
