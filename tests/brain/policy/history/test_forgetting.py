import json

import pytest

from brain.caller import OWNER
from brain.document import to_text
from brain.policy.forgetting.names import checked
from brain.policy.history import seals
from brain.transcript import Message, Transcript
from tests.support.brain import FIRST_DAY, IDENTITY
from tests.support.forgetting import TALK, erase, plant, traces
from tests.support.transcripts import capture, chat, import_chats, said

INES = ["Ines Prado"]


def forget(client, about=INES, **more):
    return client.forget(about=about, confirm=client.forget(about=about, **more)["confirm"], **more)


def actions(preview):
    return {row["title"]: row["action"] for row in preview["found"]}


@pytest.mark.parametrize(
    ("name", "text", "is_in"),
    [
        ("Ines Prado", "INÉS  PRADO’s", True),
        ("Ines's", "ask ines", True),
        ("Ines Prado", "ines.prado@example.org", True),
        ("Ines", "business lines", False),
        ("Ines", "和Ines见面", True),
        ("田中", "昨日田中さんと", True),
        ("Krüger", "Herr Krueger", True),
        ("Krueger", "Herr KRU\u0308GER", True),
        ("Kruger", "Krüger", True),
        ("Søren", "Soeren", True),
        ("Michael", "Michal", False),
        ("Ines Prado", "Prado, Ines", True),
        ("Ines Prado", "Prado_Ines.pdf", True),
        ("Prado, Ines", "Ines Prado", True),
        ("Thomas Martin", "Martin Thomas", False),
        ("Ines Prado", "Ines M. Prado", True),
        ("Ines M. Prado", "Ines T. Prado", False),
        ("Dr. Ines Prado", "Ines Prado", True),
        ("Ines Prado", "inesprado85@example.org", True),
        ("Project 12", "Project 123", False),
        ("Al", "commit 3al9f", False),
        ("Li Na", "Lina", False),
        ("Li Na", "li_na", True),
        ("田中 太郎", "田中太郎", True),
        ("O'Brien", "O’Brien", True),
        ("Ирина", "ИРИНА!", True),
        ("राम", "रामायण", False),
        ("a.*b", "axxb", False),
    ],
)
def test_a_name_counts_as_whole_words(name, text, is_in):
    assert checked([name]).are_in(text) == is_in


def test_the_preview_lists_every_mention_and_changes_nothing(brain):
    plant(brain.call, brain.home)
    before = brain.last_change()
    preview = brain.forget(about="ines prado")
    assert brain.last_change() == before
    assert preview["names"] == ["ines prado", "Nessie"]
    assert sorted((row["action"], row["kind"], row["title"]) for row in preview["found"]) == [
        ("archive", "user", "Ines Prado"),
        ("hide", "user", "Dentist"),
        ("remove passages", "information", "Handoff"),
        ("remove passages", "note", "Tasks"),
        ("remove passages", "user", "Party"),
        ("remove passages", "user", "Plans"),
        ("remove passages", "user", "Tom"),
        ("stays", "conversation", "Kitchen"),
        ("stays", "diary", f"[{FIRST_DAY}]"),
        ("stays", "log", f"[{FIRST_DAY}]"),
        ("stays", "session", f"[{FIRST_DAY}]"),
        ("stays", "user", "Gift"),
        ("stays", "user", "Scrap"),
    ]
    assert preview["link"].startswith("https://brain.example/brain/forget?at=")
    assert "prado" not in preview["link"].lower() and "brainllm serve" in preview["hint"]


def test_it_is_one_change_that_keeps_the_structure_and_can_be_undone(any_brain):
    brain = any_brain
    ids = plant(brain.call, brain.home)
    before = {each: brain.stored(each) for each in (ids.person, ids.plans, ids.other, ids.former)}
    receipt = forget(brain, reason="Ines Prado asked")
    assert receipt["remains"] == {
        "archived notes": 1,
        "notes' earlier versions": 7,
        "deleted notes": 1,
        "records": 2,
        "logs": 1,
        "conversations": 1,
    }
    assert brain.content(ids.plans).endswith(
        "Intro stays.\n\n- Buy paint\n- Read about the Prados and Ines Pradolini\n\n"
        "| Who | Role |\n|---|---|\n| Tom | Builder |\n\n## Budget\n\nTen thousand."
    )
    assert brain.stored(ids.plans).values("topic") == ["house"]
    assert brain.stored(ids.person).archived and "asked" not in brain.content(ids.person)
    assert not brain.stored(ids.other).attachments
    assert "Prado" not in json.dumps([brain.tasks(), brain.handoff(project="House")])
    assert brain.forget(about=INES)["counts"] == {"stays": 13}
    brain.undo(changeId=receipt["changeId"])
    for note_id, was in before.items():
        now = brain.stored(note_id)
        assert to_text(now.content) == to_text(was.content)  # Trilium gives an attachment a new id
        assert (set(now.labels), len(now.attachments)) == (set(was.labels), len(was.attachments))
    assert "Prado" in json.dumps(brain.recall(query="who was the dentist before?", kinds=["user"]))


def test_recall_finds_neither_the_removed_nor_the_replaced_text(brain):
    plant(brain.call, brain.home)
    old = brain.note("Ines Prado's address", "Rua Nova, in Faro.")
    brain.note("Addresses", "None are kept.", supersedes=old)
    brain.advance(days=3)
    forget(brain)
    questions = (
        "Ines Prado",
        "who was the dentist before?",
        "who used to live in Porto?",
        "previous address in Faro",
    )
    searches = [
        *({"query": each} for each in (*questions, "surgery", "Braga")),
        {"regex": "Prado\\b|Porto|Faro"},
    ]
    for search in searches:
        for when in ({}, {"asOf": FIRST_DAY}, {"until": FIRST_DAY}, {"includeArchived": True}):
            found = json.dumps(brain.recall(**search, **when, kinds=["user", "information"])["results"])
            found = found.replace("Prados", "").replace("Pradolini", "")
            assert not [each for each in ("Prado", "Porto", "surgery", "Braga", "Faro") if each in found], (
                search,
                when,
            )
    assert "Hamburg" in json.dumps(brain.recall(query="where was the practice before?"))


def test_a_recovered_note_is_found_again_even_after_a_plain_forget(brain):
    note = brain.note("Ines Prado", "An architect.")
    forget(brain)
    brain.recover(noteId=note)
    brain.forget(noteId=note)
    assert brain.recall(query="architect", includeArchived=True)["results"][0]["id"] == note


def test_confirming_applies_only_what_the_preview_showed(brain):
    note = brain.note("Plans", "Paint.\n\nAsk Ines Prado.")
    token = brain.forget(about=INES)["confirm"]
    late = brain.note("Later", "Tiles.\n\nInes Prado called.")
    assert brain.error("forget", about=INES, confirm=token)["error"] == "version_conflict"
    assert "Prado" in brain.content(note)
    brain.revise(noteId=note, find="Paint", body="Varnish")
    assert brain.forget(about=INES, confirm=token, keep=[late])["counts"] == {"remove passages": 1, "keep": 1}
    assert "Prado" in brain.content(late) and brain.content(note).endswith("Varnish.")
    assert "Nothing was changed" in brain.forget(about=INES, confirm=token, keep=[late])["hint"]


def test_columns_code_links_lead_ins_and_addenda(brain):
    body = (
        "| Day | Ines Prado | Tom |\n|---|---|---|\n| Mon | off | on |\n\nInes Prado likes:\n\n- tea\n\n"
        "Her [page](https://example.org/Ines%20Prado).\n\n```\nport = 1\nowner = ines_prado\n```\n\n> Ines Prado"
    )
    note = brain.note("Rota", body)
    brain.note("Rota", "Ines Prado left.")
    only = brain.note("Sister", "Ines Prado is my sister.")
    forget(brain)
    assert brain.content(note).endswith("| Day | Tom |\n|---|---|\n| Mon | on |\n\n```\nport = 1\n```")
    assert brain.stored(only).archived


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("Tom 111\nInes Prado 222\nAnn 333", "Tom 111\nAnn 333"),
        ("**Tom** 111\nPrado, Ines 222\nInes Prado 444", "**Tom** 111"),
        ("Tiles.\n\nInes Prado 222\nInes Prado 444", "Tiles."),
        ("Tom 111\nInes Prado has\ndiabetes.\nAnn 333", "Tom 111\nAnn 333"),
        ("Tom 111\nInes Prado:\nRua Nova\nFaro", "Tom 111"),
        ("Tiles.\n\nWe met Ines\nPrado there.", "Tiles."),
        ("Tiles.\n\n<details><summary>Ines Prado</summary><p>Diabetic.</p></details>", "Tiles."),
    ],
)
def test_a_line_goes_alone_unless_it_runs_on(brain, body, left):
    note = brain.note("Phones", body)
    brain.advance(days=1)
    forget(brain)
    assert brain.content(note) == left and not brain.stored(note).archived
    assert "Prado" not in json.dumps(brain.recall(query="phones", asOf=FIRST_DAY, kinds=["user"]))
    erase(brain, *INES)
    assert brain.content(note) == left and not traces(brain.data_dir, "prado", "diabet", "rua nova")


def test_the_preview_says_how_much_goes_with_a_heading(brain):
    brain.note("Minutes", "Intro.\n\n## With Ines Prado\n\n" + "The roof leaks. " * 60)
    [row] = brain.forget(about=INES)["found"]
    assert row["passages"][0].endswith("… [975 characters in all]")


def test_a_domain_of_that_name_goes_and_comes_back_as_one(brain):
    note = brain.note("Fees", "Ninety an hour.", kind="information", domain="Ines Prado")
    [row] = brain.forget(about=INES)["found"]
    assert (row["kind"], row["notesInside"]) == ("domain", 2)
    forget(brain)
    assert not brain.recall(query="ninety", includeArchived=True)["results"]
    assert "confirm" not in brain.forget(about=INES)
    brain.recover(noteId=row["id"])
    assert brain.recall(query="ninety")["results"][0]["id"] == note
    erase(brain, *INES)
    assert not traces(brain.data_dir, "prado", "ninety")


def test_vague_and_common_names_wipe_nothing_and_long_lists_are_paged(brain):
    for about in (["x"], ["the"], ["Ines", "it's"], ["?!"], [" "], ["n" * 201]):
        brain.error("forget", about=about)
    for wrong in (
        {},
        {"about": INES, "hard": True},
        {"about": INES, "noteId": "abc"},
        {"about": INES, "keep": ["abc"]},
    ):
        brain.error("forget", **wrong)
    for number in range(40):
        brain.note(f"Note {number}", f"Text.\n\nCoffee {number}, {'and more ' * 30}")
    first = brain.forget(about=["coffee"])
    assert "confirm" not in first and first["counts"] == {"remove passages": 40}
    assert brain.forget(about=["coffee"], confirm="guess")["dryRun"]
    rest = brain.forget(about=["coffee"], offset=first["nextOffset"])
    assert len(actions(first) | actions(rest)) == 40 and "nextOffset" not in rest


def test_a_client_sees_and_touches_only_what_its_grant_allows(brain):
    plant(brain.call, brain.home)
    text = "Text.\n\nInes Prado signed."
    mine = brain.note("Contract", text, kind="information", domain="Work")
    hidden = brain.note("Salary", text, kind="information", domain="Work", private=True)
    was_hidden = brain.note("Review", text, kind="information", domain="Work", private=True)
    brain.revise(noteId=was_hidden, find="Ines Prado", body="Tom")
    brain.label(noteId=was_hidden, name="private", remove=True)
    client = brain.client("work", domains=["work"], private=False)
    preview = client.forget(about=INES)
    assert (preview["names"], actions(preview)) == (INES, {"Contract": "remove passages"})
    assert forget(client)["remains"] == {"notes' earlier versions": 1}
    assert "Prado" not in brain.content(mine) and "Prado" in brain.content(hidden)
    assert "must type Nessie" in client.forget(about=["Nessie"])["hint"]
    assert brain.client("adder", access="write").error("forget", about=INES)["error"] == "forbidden"


@pytest.mark.parametrize("forgotten_first", [False, True])
def test_erasing_leaves_no_trace_and_the_seals_hold(any_brain, forgotten_first):
    brain = any_brain
    ids = plant(brain.call, brain.home)
    brain.advance(days=1)
    brain.close(summary="Another day.", identity=IDENTITY, force=True, backup=False)
    if forgotten_first:
        forget(brain)
    words = (
        "prado\0",
        "ines prado",
        "ines-prado",
        "ines_prado",
        "nessie",
        "braga",
        "surgery",
        "zellige",
        "lisbon",
    )
    brain.revise(noteId=ids.plans, find="the Prados and Ines Pradolini", body="gardens")
    erase(brain, "Pradolini")
    assert traces(brain.data_dir, *words)
    erase(brain, "Ines Prado", "Nessie")
    assert not traces(brain.data_dir, "prado", *words)
    assert not brain.forget(about=INES).get("found")
    report = brain.home.read(OWNER, seals.check)
    assert (report.days, report.broken) == (2, [])
    assert "She was late" in brain.content(ids.diary) and "Ten thousand" in brain.content(ids.plans)
    assert "Hamburg" in json.dumps(brain.recall(query="where was the practice before?"))
    assert brain.home.disagreements() == []


def test_a_whole_block_of_a_record_goes_and_a_broken_seal_stays_broken(brain):
    ids = plant(brain.call, brain.home)
    session = next(row["id"] for row in brain.forget(about=INES)["found"] if row["kind"] == "session")
    brain.outside_edit(session, lambda note: note.with_content(note.content.replace("house", "shed")))
    erase(brain, *INES, wanted=lambda mention: mention.place == "block")
    diary = brain.content(ids.diary)
    assert diary.count("Addendum") == 1 and "Slept well" in diary
    assert not traces(brain.data_dir, "she was late")
    assert [each.note_id for each in brain.home.read(OWNER, seals.check).broken] == [session]


def test_no_import_or_hook_brings_an_erased_message_back(brain):
    untimed = Transcript(
        "claude.ai",
        "u",
        [Message("1", "user", "Hi", None), Message("2", "user", "Ines Prado!", None)],
        title="Untimed",
    )
    about = chat("On Ines Prado", "She is tall.")
    import_chats(brain.home, TALK, untimed, about)
    undone = import_chats(brain.home, chat("Undone", "Ines Prado, again."))
    brain.undo(changeId=undone)
    assert "Undone" not in actions(brain.forget(about=INES))
    erase(brain, *INES)
    import_chats(brain.home, TALK, untimed, about, chat("Undone", "Ines Prado, again."))
    capture(brain.home, chat("Kitchen", "Which tiles?", "Ines Prado likes zellige.", "Thanks.", "Welcome."))
    assert said(brain.home) == {"Kitchen": ["Which tiles?", "Thanks.", "Welcome."], "Untimed": ["Hi"]}
    assert not traces(brain.data_dir, "prado", "zellige")
    assert brain.recall(query="tiles")["results"][0]["title"] == "Kitchen"
    assert brain.home.disagreements() == []


def test_a_section_that_grew_is_erased_from_every_version(brain):
    note = brain.note("People", "Intro.\n\n## Ines Prado\n\nTall.")
    brain.revise(noteId=note, section="Ines Prado", mode="append", body="Diabetic.")
    for text in ("One.", "Two."):
        brain.revise(noteId=note, body=text)
    erase(brain, *INES)
    assert not traces(brain.data_dir, "prado", "diabetic") and "Two." in brain.content(note)


def test_undoing_an_erasure_brings_nothing_back_and_breaks_no_seal(brain):
    plant(brain.call, brain.home)
    forgetting = forget(brain)["changeId"]
    erase(brain, "Ines Prado", "Nessie")
    for change in range(brain.last_change(), forgetting - 1, -1):
        brain.reply("undo", changeId=change)
    assert not brain.forget(about=INES).get("found") and not brain.home.read(OWNER, seals.check).broken


def test_a_limited_client_keeps_the_rest_of_its_own_block(brain):
    client = brain.client("public", private=False)
    diary = client.diary(body="Tiles.\n\nInes Prado came.", identity=IDENTITY)["noteId"]
    erase(brain, *INES)
    assert client.content(diary).endswith("Tiles.")


def test_start_names_neither_a_forgotten_thread_nor_the_forgetting_as_the_last_work(brain):
    brain.close(summary="Began.", identity=IDENTITY, force=True, backup=False)
    brain.note("Old", "Text.\n\nInes Prado called.")
    brain.advance(days=1)
    brain.note("Tiles")
    thread = brain.remember(kind="thread", title="Pay Ines Prado", goal="Settle it.")["noteId"]
    brain.resolve(noteId=thread, outcome="Paid.")
    forget(brain)
    brain.advance(days=1)
    began = brain.start()
    assert [each["title"] for each in began["lastWorkedOn"]["notes"]] == ["Tiles"]
    assert began["changesSinceLastSession"] and "Prado" not in json.dumps(began)


def test_a_thread_that_would_lose_its_whole_goal_is_archived(brain):
    brain.remember(kind="thread", title="Audit", goal="Review the warehouse of Ines Prado.")
    brain.remember(kind="thread", title="Audit", body="Offered 12 days.")
    brain.remember(kind="thread", title="Party", goal="Hold a party.", body="Ines Prado comes.")
    planned = actions(brain.forget(about=INES))
    assert (planned["Audit"], planned["Party"]) == ("archive", "remove passages")
    forget(brain)
    assert [each["title"] for each in brain.start()["activeThreads"]] == ["Party"]
    assert not brain.recall(query="Offered")["results"]


def test_the_preview_names_the_short_forms_that_would_stay(brain):
    brain.note("Ines Prado", "Prado is her married name.")
    brain.note("Trip", "Ines Prado drives for Acme Ltd.\n\nAsk Ines about Other Ltd.")
    brain.note("Secret", "Acme pays late.", private=True)
    about = [*INES, "Acme Ltd"]
    assert "not looked for: Ines." in brain.client("guest", private=False).forget(about=about)["hint"]
    assert "not looked for" not in brain.forget(about=[*about, "Ines", "Acme"])["hint"]
