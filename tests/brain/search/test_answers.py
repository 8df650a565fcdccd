"""Which hit is which, what is no answer, and questions that have many."""

from datetime import date

import pytest

from brain.search import breadth
from brain.search.query import parse
from tests.support.brain import titles
from tests.support.transcripts import capture, chat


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


CITIES = ["Lisbon", "Oslo", "Kyoto", "Quito", "Tunis", "Riga"]


def test_a_list_takes_in_the_rest_of_a_domain_and_says_how_to_find_more(brain):
    for number, city in enumerate(CITIES):
        inform(brain, "Travel", city, "A short trip in spring." if number < 2 else "Four nights by the sea.")
    brain.note("Shopping list", "Eggs and all the rest.")
    reply = brain.recall(query="list all my trips")
    assert sorted(each["title"] for each in reply["results"]) == sorted(CITIES)
    assert "There may be more" in reply["note"] and 'domain="travel"' in reply["note"]
    assert len(titles(brain, "list all my trips", limit=3)) == 3
    assert brain.recall(query="list all my trips", maxChars=300)["note"].startswith("There may be more. ")
    assert len(titles(brain, "when was my trip?")) == 2
    assert titles(brain, "shopping list") == ["Shopping list"]


def test_one_match_brings_the_rest_of_a_small_domain(brain):
    for number, city in enumerate(CITIES):
        inform(brain, "Travel", city, "Four nights by the sea." if number else "A short trip in spring.")
    assert sorted(titles(brain, "list all my trips")) == sorted(CITIES)


def test_long_passages_are_cut_so_that_every_answer_fits(brain):
    for city in CITIES:
        brain.note(city, f"The trip to {city} was long. " + "We walked and walked. " * 38)
    results = brain.recall(query="summarise my trips")["results"]
    assert len(results) == 6 and all(f"trip to {each['title']}" in each["passages"][0] for each in results)


@pytest.mark.parametrize(
    "ending", ["Correction: it was called off.", "**Update**: off.", "It no longer runs."]
)
def test_a_passage_that_takes_itself_back_is_not_cut(brain, ending):
    for city in CITIES:
        brain.note(city, f"The trip to {city} is booked. {'We will walk and walk. ' * 30}{ending}")
    results = brain.recall(query="list all my trips")["results"]
    assert results and all(each["passages"][0].endswith(ending) for each in results)


def test_the_rest_of_a_domain_takes_its_place_in_time(brain):
    for number, city in enumerate(CITIES):
        brain.advance(days=1)
        inform(brain, "Travel", city, "A short trip." if number > 3 else "Four nights by the sea.")
    assert titles(brain, "all my trips, in order") == CITIES


def test_an_argument_that_has_no_effect_is_named(brain):
    inform(brain, "Shop", "Till", "It is by the door.")
    capture(brain.home, chat("Talk", "Hello"))
    assert "query was not used" in brain.recall(query="window", regex="door")["note"]
    assert "needs orderBy" in brain.recall(query="door", orderDirection="asc")["note"]
    assert "note" not in brain.recall(query="*", regex="door", orderBy="title", orderDirection="asc")
    assert 'Did you mean "Shop"?' in brain.recall(query="*", domain="Shopp")["note"]


def test_events_come_in_the_order_of_time(brain):
    for number, city in enumerate(CITIES):
        brain.advance(days=1)
        brain.note(city, "The tour stopped here.")
        capture(brain.home, chat(city, "The regatta called here", day=f"2026-01-0{number + 1}"))
    assert titles(brain, "walk me through the tour") == CITIES
    assert titles(brain, "the regatta, in order") == CITIES


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("How many kilns do we own?", "list"),
        ("Which films have I seen?", "list"),
        ("Liste alle meine Reisen auf", "list"),
        ("Fasse den Umzug zusammen", "summary"),
        ("Quels films ai-je vus ?", "list"),
        ("Résume le déménagement", "summary"),
        ("¿Cuántos viajes hice?", "list"),
        ("Cuéntame la mudanza en orden", "order"),
        ("Перечисли мои поездки", "list"),
        ("Хронология переезда", "order"),
        ("What is my address?", None),
        ("Which bus does she take?", None),
        ("Where is the packing list?", None),
        ("What must I do in order to deploy?", None),
        ("resume the download", None),
        ("summarise", None),
        ('"list all users"', None),
    ],
)
def test_what_asks_for_many_answers(text, kind):
    assert breadth.noted(parse(text, date(2026, 3, 2))).breadth == kind


def test_one_word_beside_an_unknown_one_is_chance(brain):
    for number in range(25):
        brain.note(f"Filler {number}")
    brain.note("Tax", "Send the form to Albers, who lives in Kiel.")
    brain.note("Shed", "A mouse ate the order form.")
    assert titles(brain, "Did we have a mouse problem?") == ["Shed"]  # no other note has that word
    for query in ("How do volcanoes form?", "volcanoes form"):
        reply = brain.recall(query=query)
        assert reply["results"] == [] and "In no note: volcanoes." in reply["note"]
    for query in (
        "Kiel",
        "tax deadline",
        "Is Albers friendly?",
        "Where does the user live?",
    ):
        assert titles(brain, query) == ["Tax"]
    assert titles(brain, "send form quickly")[0] == "Tax"
    assert sorted(titles(brain, "form")) == ["Shed", "Tax"]


def test_one_word_is_enough_if_it_is_the_thing_asked_about(brain):
    for number in range(25):
        brain.note(f"Filler {number}")
    brain.note("Desk", "The laptop is a ThinkPad. I mean to ring the dentist.")
    brain.note("Bag", "It holds a laptop. I mean to show the dentist.")
    inform(brain, "Allotment", "Beans", "They go out after the frost.")
    for query in ("what brand is my laptop?", "when is the dentist appointment?"):
        assert sorted(titles(brain, query)) == ["Bag", "Desk"]
    assert titles(brain, "list the crops and vegetables grown on the allotment") == ["Beans"]
    assert titles(brain, "What does my tattoo mean?") == titles(brain, "laptop brand") == []


@pytest.mark.parametrize("query", ["Ines Prado", "ines prado", '"Ines Prado"', "Who is Ines Prado?", "Nes"])
def test_a_note_that_the_query_names_comes_before_mentions(brain, query):
    brain.note("Ines Prado", "Tall.", aliases=["Nes"])
    for number in range(30):
        brain.note(
            f"Call {number} with Ines Prado, or Nes",
            "Ines Prado rang. Nes, as Ines Prado is called, is well.",
        )
    assert titles(brain, query)[0] == "Ines Prado"


def test_a_title_is_named_whatever_words_and_signs_it_has(brain):
    asked = {
        "What is the Bank of England?": "Bank of England",
        "Who is O'Brien?": "O'Brien",
        "List of suppliers": "List of suppliers",
        "“Ines Prado”": "Ines Prado",
        "Wer ist Ines Prado?": "Ines Prado",
    }
    names = sorted(set(asked.values()))
    for name in names:
        brain.note(name, "Noted.")
    for number in range(3):
        brain.note(f"Call {number}: {', '.join(names)}", f"{'. '.join(names * 3)}.")
    assert {query: titles(brain, query)[0] for query in asked} == asked


def test_a_note_is_not_found_by_the_domain_that_it_had(brain):
    beans = inform(brain, "Allotment", "Beans", "They go out after the frost.")
    oslo = inform(brain, "Travel", "Oslo", "A week in winter.")
    brain.revise(noteId=brain.stored(beans).parents[0], title="Garden")
    brain.label(noteId=oslo, name="domain", value="Norway")
    for query in ("allotment", "allotment previously", "list everything on my allotment"):
        reply = brain.recall(query=query)
        assert not reply["results"] and reply["note"].startswith("Nothing matches.")
    assert "Oslo" not in titles(brain, "travel") + titles(brain, "travel previously")
    assert "Beans" in titles(brain, "garden") and "Oslo" in titles(brain, "norway")


def test_the_date_of_an_addendum_is_no_word_of_it(brain):
    brain.note("Boiler", "It was fitted.")
    brain.note("Boiler", "The valve was changed.")
    year = brain.recall(query="valve")["results"][0]["updated"][:4]
    brain.note("Budget", f"For {year} it is tight.")
    assert titles(brain, f"budget {year}") == ["Budget"] and titles(brain, "addendum") == []
    assert titles(brain, f"valve in {year}")[0] == "Boiler"


def test_a_question_with_a_wrong_quotation_is_asked_without_it(brain):
    brain.note("Reading", "I finished Seven Summers, the novel, in May.")
    question = 'When did I finish the novel "Seven Long Summers"?'
    reply = brain.recall(query=question)
    assert [each["title"] for each in reply["results"]] == ["Reading"] and "without its quotes" in reply[
        "note"
    ]
    assert titles(brain, question, fuzzy=False) == titles(brain, 'novel "Seven Long Summers"') == []
    assert brain.recall(query='Who sang "Blue Moon"?')["note"].startswith("Nothing matches.")


def test_events_go_by_the_days_that_they_name(brain):
    inform(brain, "House", "Keys", "The purchase was done on 19 September 2025.")
    inform(brain, "House", "Bins", "They go out on Thursdays.")
    inform(brain, "House", "Offer", "The purchase was agreed on 2 June 2025.")
    assert titles(brain, "walk me through the purchase") == ["Offer", "Keys", "Bins"]


@pytest.mark.parametrize("correction", ["Actually, make it Tuesday.", "Correction: it is on Tuesday."])
@pytest.mark.parametrize("query", ["when is the regatta?", "list every regatta"])
def test_a_message_is_shown_with_its_own_correction(brain, query, correction):
    filler = "There is much to pack, and the van is small. " * 25
    capture(brain.home, chat("Plans", f"The regatta is on Monday. {filler}{correction}"))
    (passage,) = brain.recall(query=query)["results"][0]["passages"]
    assert "regatta is on Monday" in passage and passage.endswith(f" … {correction}")
