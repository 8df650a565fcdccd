import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.brain import IDENTITY, titles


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


def test_no_number_of_diary_mentions_crowds_out_the_note(brain):
    brain.note("Health", "Blood type O. Glasses since 2019. Dentist: in York. Flu jab each October.")
    for number in range(40):
        brain.advance(days=1)
        brain.diary(body=f"My dentist is in Leeds, visit {number}.", identity=IDENTITY)
    assert titles(brain, "dentist")[0] == titles(brain, "Who is my dentist?")[0] == "Health"


def test_a_replacement_comes_even_if_only_the_old_note_matches(brain):
    old = brain.note("Dentist", "My dentist is in Leeds.")
    new = brain.note("Switch", "Changed to the York surgery.")
    brain.connect(fromNoteId=new, relation="corrects", toNoteId=old)
    first, second = brain.recall(query="Where is my dentist?", verbose=True)["results"]
    assert (first["passages"], first["matchedBy"]) == (["Changed to the York surgery."], ["replacement"])
    assert (first["replaces"], second["replacedBy"]) == (old, new)
    assert titles(brain, "dentist", fastSearch=True) == titles(brain, '"in Leeds"') == ["Dentist"]


def test_a_superseded_note_leads_to_the_last_of_its_replacements(brain):
    first = brain.note("Office wifi", "It is called Heron.")
    second = brain.note("Network change", "It was renamed to Osprey.", supersedes=first)
    third = brain.note("Latest", "Now it is Kestrel.", supersedes=second)
    assert titles(brain, "office wifi") == ["Latest"]
    assert titles(brain, "office wifi", includeArchived=True) == ["Latest", "Office wifi"]
    assert titles(brain, "office wifi", kinds=["information"]) == []
    brain.label(noteId=third, name="private")
    assert titles(brain.client("guest", private=False), "office wifi") == []


def test_an_entry_is_found_by_its_thread_under_its_latest_title(brain):
    threads = {}
    for title, quote in (("Kitchen renovation", 9000), ("Roof repair", 700), ("Car insurance", 400)):
        threads[title] = brain.remember(kind="thread", title=title, goal="Settle it.")["noteId"]
        brain.revise(noteId=threads[title], body=f"Got a quote of {quote}.", identity=IDENTITY)
    best = brain.recall(query="What was the quote for the kitchen renovation?")["results"][0]
    assert best["thread"] == "Kitchen renovation" and "9000" in best["passages"][0]
    brain.revise(noteId=threads["Roof repair"], title="Slates")
    assert "700" in brain.recall(query="slates quote")["results"][0]["passages"][0]
    assert titles(brain, "roof") == [] and titles(brain, "slates", fastSearch=True) == ["Slates"]
    assert brain.home.disagreements() == []


def test_an_entry_does_not_give_away_the_title_of_a_hidden_thread(brain):
    thread = brain.remember(kind="thread", title="Zebra merger", goal="Settle it.")["noteId"]
    entry = brain.revise(noteId=thread, body="Apples here.", identity=IDENTITY)["entryId"]
    brain.outside_edit(entry, lambda note: note.with_labels(domain="work"))
    colleague = brain.client("colleague", domains=["work"])
    assert titles(colleague, "apples") and titles(colleague, "zebra") == []


def test_a_sorted_question_reaches_past_the_best_matches(brain):
    for number in range(40):
        brain.advance(days=1)
        brain.note(f"Fruit {number}", "We ate mango. " * (5 if number < 30 else 1))
    assert titles(brain, "When did we eat mango?", orderBy="dateCreated", limit=2) == ["Fruit 39", "Fruit 38"]


def test_a_note_is_found_by_its_alias(brain):
    note = brain.note("Kubernetes", "Three nodes.")
    assert titles(brain, "k8s") == []
    brain.label(noteId=note, name="alias", value="k8s")
    assert titles(brain, "k8s") == titles(brain, "k8s", fastSearch=True) == ["Kubernetes"]


def test_a_subject_is_found_as_it_was_spelled(brain):
    brain.note("Records", "They compare by value.", topics=["C#"])
    brain.note("Moves", "They leave a husk.", kind="information", domain="C++")
    assert titles(brain, "C#") == ["Records"] and "Moves" in titles(brain, "C++")


def test_a_phrase_and_a_pattern_run_through_markup(brain):
    brain.note(
        "Setup", "Read [the guide](https://example.org/a) before the **big** day. See `C:\\dir\\_tmp`."
    )
    assert titles(brain, '"guide before the big day"') == titles(brain, "example.org") == ["Setup"]
    for pattern in ("big day", r"\*\*big", r"dir\\_tmp", "guide before"):
        assert titles(brain, "", regex=pattern) == ["Setup"]


def test_sorting_does_not_change_what_must_match(brain):
    brain.note("Walnut", "A tree.", kind="information", domain="Garden")
    brain.note("Cake", "With walnut oil.")
    assert titles(brain, "walnut", fastSearch=True, orderBy="title") == ["Walnut"]
    assert titles(brain, '"purple elephant" walnut', orderBy="title") == []
    assert titles(brain, "walnut oil", domain="garden", orderBy="title") == ["Walnut"]
    assert titles(brain, "Where is the walnut?", orderBy="title") == ["Cake", "Walnut"]


@pytest.mark.parametrize("order", [{}, {"orderBy": "title"}])
def test_passages_left_out_are_told_of_and_within_reach(brain, order):
    filler = "\n\n".join(["Filler words. " * 50] * 6)
    brain.note("Plan", "".join(f"## Part {n}\n\n{filler}\n\nThe budget is £{n}.\n\n" for n in range(14)))
    assert "maxChars" in brain.recall(query="budget", **order)["note"]
    assert json.dumps(brain.recall(query="budget", maxChars=20_000, **order)).count("The budget") == 14


def test_a_query_that_is_cut_says_where(brain):
    brain.remember(kind="user", title="Tea", body="Green.")
    many = " ".join(f"word{number}" for number in range(60))
    assert "first 48 words" in brain.recall(query=f"tea {many}")["note"]
    assert "first 4,000 characters" in brain.recall(query="tea " * 1001)["note"]


def test_every_row_of_a_long_table_is_within_reach(brain):
    brain.note(
        "Birthdays", "| Who | When |\n|---|---|\n" + "".join(f"| p{n} | March |\n" for n in range(250))
    )
    assert "maxChars" in brain.recall(query="birthdays", maxChars=1000)["note"]
    whole = brain.recall(query="birthdays", maxChars=20_000)
    assert json.dumps(whole).count("| March |") == 250 and "note" not in whole


def test_a_cut_passage_keeps_the_match(brain):
    brain.note("Vault", "Some filler here. " * 37 + "The code is xyzzy.")
    failed, text = brain.reply("recall", query="xyzzy", maxChars=400)
    assert not failed and "xyzzy" in text and len(text) <= 400


def test_half_a_name_and_grammar_alone_find_nothing(brain):
    brain.note("Trip", "We took the coast road. La maison du voisin est grande.")
    assert titles(brain, "Who travelled along the Silk Road?") == titles(brain, "la capitale du Pérou") == []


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


def test_an_edit_is_findable_at_once_and_the_old_text_is_marked(brain):
    note = brain.note(
        "Long", "\n\n".join(f"Paragraph {each} about quince. " * 9 for each in range(120)) + "\n\nA medlar."
    )
    brain.revise(noteId=note, find="A medlar.", body="A loquat.")
    assert titles(brain, "loquat") == ["Long"]
    (hit,) = brain.recall(query="medlar")["results"]
    assert hit["passages"] == ["A loquat.", "[Replaced: held on 2026-03-02] A medlar."]
    assert brain.home.disagreements() == []


def test_an_unrelated_question_finds_nothing(brain):
    brain.note("Boiler", "The boiler was serviced in the autumn, at a good price.")
    assert titles(brain, "What is the price of a flight to the moon of Jupiter?") == []


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(alphabet="\"*()^:-+ '\\{}a§東"))
def test_no_query_is_a_syntax_error(brain, query):
    assert "results" in brain.recall(query=f"{query} NEAR OR")
