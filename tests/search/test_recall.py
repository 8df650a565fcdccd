import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.brain import IDENTITY


def titles(brain, query, **arguments):
    return [result["title"] for result in brain.recall(query=query, **arguments)["results"]]


@pytest.mark.parametrize(
    ("body", "decoy", "query"),
    [
        ("We write the client in C#.", "The driver is in C and the engine in C++.", "C#"),
        ("Pinned to v2.1 for now.", "It took 2 days and 1 night.", "v2.1"),
        ("Logs go to /var/log/app.log", "The app has a log of each var.", "/var/log/app.log"),
        ("It fails with ERR_CONN_RESET.", "Reset the conn if you err.", "ERR_CONN_RESET"),
        ("Call getUserName first.", "Nothing here.", "user name"),
        ("Lunch at the café.", "Nothing here.", "cafe"),
        ("The mortgage is fixed.", "Nothing here.", "mortgaeg"),
        ("We bought a kayak.", "A kayak is a boat.", "When did we buy the kayak?"),
        ("我明天去北京开会。", "我喜欢南京。", "北京"),
        ("来週東京で会議があります。", "京都は静かです。", "東京"),
        ("ฉันชอบกินข้าวผัดมาก", "วันนี้ฝนตก", "ข้าวผัด"),
        ("Мы купили новую машину.", "Погода хорошая.", "машина"),
        ("The red kite flew.", "The kite is red.", '"red kite"'),
    ],
)
def test_finds_the_note_and_not_its_lookalike(brain, body, decoy, query):
    brain.note("Wanted", body)
    brain.note("Decoy", decoy)
    assert titles(brain, query)[0] == "Wanted"


def test_a_quoted_phrase_must_be_there(brain):
    brain.note("Apart", "The kite was red.")
    assert titles(brain, '"red kite"') == []


def test_a_row_comes_with_its_section_and_header(brain):
    brain.note("Family", "## Birthdays\n\n| Who | When |\n|---|---|\n| Mum | May |\n| Dad | June |")
    (result,) = brain.recall(query="dad")["results"]
    assert result["passages"][0].startswith("[Birthdays] | Who | When |\n")
    assert "| Dad | June |" in result["passages"][0]
    assert set(result) == {"id", "title", "kind", "updated", "passages"}


def test_goals_resolutions_topics_and_code_are_searched(brain):
    thread = brain.remember(kind="thread", title="Shed", goal="Keep the mower dry.")["noteId"]
    brain.note("Snippet", "```\nrsync --partial\n```", topics=["Plumbing"])
    assert titles(brain, "mower") == ["Shed"]
    assert titles(brain, "rsync") == titles(brain, "plumbing") == ["Snippet"]
    brain.resolve(noteId=thread, outcome="Used corrugated bitumen.")
    assert "includeArchived" in brain.recall(query="bitumen")["note"]
    assert titles(brain, "bitumen", includeArchived=True) == ["Shed"]


def test_a_maintained_note_outranks_a_diary_mention(brain):
    brain.note("Habits", "The favourite tea is oolong.")
    brain.diary(body="The favourite tea is assam.", identity=IDENTITY)
    assert titles(brain, "favourite tea")[0] == "Habits"


def test_a_correction_outranks_what_it_corrects(brain):
    old = brain.note("Dentist", "The dentist is in Leeds.")
    new = brain.note("Moved", "Since spring, and for good, we have used a dentist in York.")
    assert titles(brain, "dentist") == ["Dentist", "Moved"]
    brain.connect(fromNoteId=new, relation="corrects", toNoteId=old)
    first, second = brain.recall(query="dentist")["results"]
    assert (first["id"], second["replacedBy"]) == (new, new)


def test_dates_steer_the_ranking(brain):
    brain.note("Early", "Planted beans.")
    brain.advance(days=70)
    brain.note("Late", "Planted beans.")
    brain.advance(days=7)
    assert titles(brain, "What did I plant in March 2026?")[0] == "Early"
    assert titles(brain, "What did I plant last week?")[0] == "Late"


def test_filters_apply_before_the_limit(brain):
    for number in range(40):
        brain.note(f"Walnut {number}", "walnut walnut walnut")
    brain.note("Trees", "One walnut among many other trees.", kind="information", domain="Garden")
    assert titles(brain, "walnut", domain="garden", limit=1) == ["Trees"]
    assert titles(brain, "walnut", kinds=["information"], limit=1) == ["Trees"]
    assert "more" in brain.recall(query="walnut")["note"]


def test_fast_search_reads_titles_only(brain):
    brain.note("Walnut", "A tree.")
    brain.note("Cake", "With walnut.")
    assert titles(brain, "walnut", fastSearch=True) == ["Walnut"]


@pytest.mark.parametrize("budget", [300, 1000, 4000])
def test_the_reply_keeps_to_its_budget(brain, budget):
    for number in range(12):
        brain.note(
            f"Note {number}", "\n\n".join(f"Walnut fact {each}. " + "Filler. " * 30 for each in range(9))
        )
    failed, text = brain.reply("recall", query="walnut", maxChars=budget)
    assert not failed and len(text) <= budget and json.loads(text)["results"]


def test_an_edit_is_findable_at_once_and_the_old_text_is_not(brain):
    note = brain.note(
        "Long", "\n\n".join(f"Paragraph {each} about quince. " * 9 for each in range(120)) + "\n\nA medlar."
    )
    brain.revise(noteId=note, find="A medlar.", body="A loquat.")
    assert titles(brain, "loquat") == ["Long"] and titles(brain, "medlar") == []
    assert brain.home.disagreements() == []


def test_an_unrelated_question_finds_nothing(brain):
    brain.note("Boiler", "The boiler was serviced in the autumn, at a good price.")
    assert titles(brain, "What is the price of a flight to the moon of Jupiter?") == []


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(alphabet="\"*()^:-+ '\\{}a§東"))
def test_no_query_is_a_syntax_error(brain, query):
    assert "results" in brain.recall(query=f"{query} NEAR OR")
