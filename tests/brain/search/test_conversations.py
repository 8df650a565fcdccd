"""`recall` over conversations."""

import json
from itertools import product

import pytest

from brain.search.conversations import pattern_scan
from brain.transcript import Project
from tests.support.brain import titles
from tests.support.transcripts import capture, chat, import_chats

FILLER = "Here are some general remarks on planning, with nothing in particular to say. " * 40


@pytest.fixture
def client(brain):
    import_chats(
        brain.home,
        chat(
            "Pottery",
            "Hello",
            "Hi",
            "I fire the kiln to cone six",
            "Cone six suits stoneware",
            day="2026-01-05",
        ),
        chat("Ports", "Which port does staging listen on?", "8443, behind the proxy.", day="2026-02-01"),
        chat(
            "Bread",
            "How do I store it",
            f"{FILLER}Keep the sourdough starter cold. {FILLER}",
            day="2026-02-25",
        ),
    )
    return brain


def passages(client, query, **arguments):
    return [text for each in client.recall(query=query, **arguments)["results"] for text in each["passages"]]


def test_a_hit_names_its_speaker_and_leads_to_the_message(client):
    (hit,) = client.recall(query="how hot do I fire the kiln?")["results"]
    assert hit == {
        "id": hit["id"],
        "title": "Pottery",
        "kind": "conversation",
        "date": "2026-01-05",
        "offset": 2,
        "passages": ["User: I fire the kiln to cone six"],
    }
    page = json.dumps(client.read(ids=[hit["id"]], offset=hit["offset"]))
    assert "I fire the kiln" in page and "Hello" not in page


def test_a_long_message_gives_the_part_that_matches(client):
    (text,) = passages(client, "sourdough starter")
    assert (
        text.startswith("Assistant: …") and text.endswith("…") and "starter cold" in text and len(text) < 1000
    )


def test_a_question_brings_its_answer(client):
    assert passages(client, "staging port")[1] == "Assistant: 8443, behind the proxy."


def test_the_user_outranks_the_assistant(brain, client):
    capture(brain.home, chat("Guess", "Hm", "Your bicycle is green"))
    capture(brain.home, chat("Told", "My bicycle is blue", day="2026-01-01"))
    assert titles(client, "bicycle") == ["Told", "Guess"]


def test_a_note_that_answers_comes_first_and_one_that_barely_matches_does_not(client):
    for number in range(12):
        client.note(f"Shopping {number}", "A new kiln shelf.")
    assert titles(client, "fire kiln cone")[0] == "Pottery"
    client.note("Firing", "Fire the kiln to cone five.")
    assert titles(client, "fire kiln cone")[:2] == ["Firing", "Pottery"]


@pytest.mark.parametrize(
    "correct",
    [
        lambda brain, note: brain.revise(noteId=note, body="Stopped on doctor's orders."),
        lambda brain, note: brain.revise(noteId=note, find="I take sertraline", body="Stopped the dose"),
        lambda brain, note: brain.note("Pills", "Stopped on doctor's orders.", supersedes=note),
    ],
)
def test_a_message_comes_after_the_note_that_corrects_it(brain, client, correct):
    query = "what dose of sertraline do I take every morning?"
    note = brain.note("Medication", "I take sertraline.")
    capture(brain.home, chat("Coffee", "I take a 50 mg dose of sertraline every morning"))
    brain.advance(days=30)
    correct(brain, note)
    for arguments in ({}, {"limit": 1}, {"maxChars": 300}):
        assert "Stopped" in passages(client, query, **arguments)[0], arguments
    assert "50 mg" in passages(client, query)[-1]
    capture(brain.home, chat("Again", "I take a 25 mg dose of sertraline every morning", day="2026-05-01"))
    brain.advance(days=60)
    assert "25 mg" in str(passages(client, query))


def test_what_the_user_said_later_is_shown(brain, client):
    again = [
        chat(f"Old {n}", "My dentist is Dr Amsel, the best dentist", day="2025-05-01") for n in range(30)
    ]
    import_chats(
        brain.home, chat("New", "I have changed dentist and now see Dr Birk, down by the river"), *again
    )
    assert titles(client, "who is my dentist?", limit=2)[1] == "New"
    capture(brain.home, chat("Party", "The party is on Friday", "Noted", "Actually, make that Sunday"))
    assert passages(client, "party") == ["User: The party is on Friday", "User: Actually, make that Sunday"]


def test_a_later_message_has_a_place_among_many_notes(brain, client):
    for number in range(12):
        client.note(f"Limit {number}", "The rate limit is 100.")
    capture(brain.home, chat("Raised", "We raised the rate limit to 500", day="2026-03-02"))
    assert titles(client, "rate limit")[-1] == "Raised"


def test_a_message_of_another_day_has_its_date(brain, client):
    capture(brain.home, chat("Pottery", "The kiln broke", day="2026-02-20"))
    assert passages(client, "kiln cone") == [
        "User: I fire the kiln to cone six",
        "Assistant: Cone six suits stoneware",
        "User, 2026-02-20: The kiln broke",
    ]


def test_every_argument_counts(client):
    client.note("Kiln", "An electric one.")
    cases = [
        ({"query": "kiln"}, ["Kiln", "Pottery"]),
        ({"query": "kiln", "limit": 1}, ["Kiln"]),
        ({"query": "kiln", "kinds": ["user"]}, ["Kiln"]),
        ({"query": "kiln", "kinds": ["conversation"]}, ["Pottery"]),
        ({"query": "kiln", "kinds": ["conversation", "user"]}, ["Kiln", "Pottery"]),
        ({"query": "kiln", "since": "2026-01-06"}, ["Kiln"]),
        ({"query": "kiln", "asOf": "2026-01-05"}, ["Pottery"]),
        ({"query": "kiln", "asOf": "2026-01-04", "until": "2026-02-01"}, []),
        ({"query": "kiln", "since": "2026-01-05", "until": "2026-01-05"}, ["Pottery"]),
        ({"query": "kiln", "since": "0001-01-01", "until": "9999-12-31"}, ["Kiln", "Pottery"]),
        ({"query": "kiln", "orderBy": "dateModified", "orderDirection": "asc"}, ["Pottery", "Kiln"]),
        ({"query": "kiln", "orderBy": "title"}, ["Kiln", "Pottery"]),
        ({"query": "kiln", "orderBy": "title", "orderDirection": "desc", "limit": 1}, ["Pottery"]),
        ({"query": "kiln", "fastSearch": True}, ["Kiln"]),
        ({"query": "pottery", "fastSearch": True}, ["Pottery"]),
        ({"query": "pottery"}, ["Pottery"]),
        ({"query": '"cone six"'}, ["Pottery"]),
        ({"query": '"six cone"'}, []),
        ({"query": '"six cone" pottery'}, []),
        ({"query": "sourdugh"}, ["Bread"]),
        ({"query": "sourdugh", "fuzzy": False}, []),
        ({"regex": r"\b84\d\d\b"}, ["Ports"]),
        ({"regex": "^Pot", "fastSearch": True}, ["Pottery"]),
        ({"regex": "stoneware", "fastSearch": True}, []),
        ({"query": "*", "kinds": ["conversation"]}, ["Bread", "Ports", "Pottery"]),
        ({"query": "*", "kinds": ["conversation"], "orderBy": "title"}, ["Bread", "Ports", "Pottery"]),
        ({"query": "*", "kinds": ["conversation"], "until": "2026-01-31"}, ["Pottery"]),
        ({"query": "what did we talk about last week?", "kinds": ["conversation"]}, ["Bread"]),
        ({"query": "What is the capital of Mongolia?"}, []),
        ({"query": "How do general elections work in India?"}, []),
    ]
    for arguments, expected in cases:
        assert [each["title"] for each in client.recall(**arguments)["results"]] == expected, arguments


def test_a_date_in_the_query_steers_it(brain, client):
    import_chats(brain.home, *(chat(day, "We went hiking", day=day) for day in ("2025-06-10", "2025-09-10")))
    assert titles(client, "hiking in June 2025")[0] == "2025-06-10"
    assert titles(client, "hiking in September 2025")[0] == "2025-09-10"


def test_the_latest_notes_are_not_buried_and_a_cut_scan_says_so(client, monkeypatch):
    assert 'kinds=["conversation"]' in client.recall(query="*")["note"]
    monkeypatch.setattr(pattern_scan, "MOST_SCANNED", 100)
    assert "2 conversations were not searched" in client.recall(regex="stoneware")["note"]


def test_the_reply_fits(brain, client):
    import_chats(brain.home, *(chat(f"Plan {n}", FILLER, FILLER) for n in range(12)))
    for _ in range(2):
        for room, more in product([300, 450, 800, 2000], [{}, {"verbose": True}, {"orderBy": "dateCreated"}]):
            _, text = client.reply("recall", query="general planning", maxChars=room, **more)
            assert len(text) <= room and json.loads(text)["results"] and "more" in json.loads(text)["note"]
        client.note("Planning", FILLER)


def test_what_is_undone_or_abandoned_is_not_found(brain, client):
    capture(brain.home, chat("Retry", "Pick a colour", "Vermilion"))
    capture(brain.home, chat("Retry", "Pick a colour", "Ochre", abandoned=["Vermilion"]))
    assert (titles(client, "vermilion"), titles(client, "ochre")) == ([], ["Retry"])
    client.undo(changeId=import_chats(brain.home, chat("Gone", "A marzipan pig")))
    for arguments in ({"query": "marzipan"}, {"query": "marzipen"}, {"regex": "marzipan"}, {"query": "gone"}):
        assert client.recall(**arguments)["results"] == []


def test_what_a_grant_cannot_see_sways_nothing(brain, client):
    shop = Project("/code/shop")
    capture(brain.home, chat("Deploy", "The canary runs on Fridays", "The ledger is nightly", project=shop))
    assert (
        titles(client, "canary", domain="shop") == ["Deploy"] and titles(client, "kiln", domain="shop") == []
    )
    limited = brain.client("limited", domains=["shop"])
    asked = ["canary ledger", "canery", "kiln", "sourdugh", "is the canary in Lisbon?", "*"]

    def replies():
        return [limited.recall(query=each, kinds=["conversation"], verbose=True) for each in asked]

    before = replies()
    assert [len(each["results"]) for each in before] == [1, 1, 0, 0, 0, 1]
    import_chats(brain.home, *(chat(f"Canary {n}", "canary canery Lisbon", "canary") for n in range(300)))
    assert replies() == before
    public = brain.client("public", private=False)
    assert titles(public, "canary") == []
    assert "private rights" in public.recall(query="canary", kinds=["conversation"])["note"]


def test_a_conversation_cannot_be_remembered(client):
    assert client.error("remember", kind="conversation", title="A", body="B")["error"] == "invalid_value"
