"""Tasks in sequences: repeated, ambiguous, edited by a person, and kept by several clients."""

import pytest


def texts(client, **arguments):
    return [each["text"] for each in client.tasks(**arguments)["tasks"]]


def placed(client, **arguments):
    return [(each["section"], each["text"]) for each in client.tasks(**arguments)["tasks"]]


def typed(brain, body):
    """A list as a person wrote it."""
    note = brain.task(text="First")["noteId"]
    brain.revise(noteId=note, mode="replace", body=body)
    return note


def test_completing_twice_keeps_the_first_day_and_reopening_clears_it(brain):
    note = brain.task(text="Mow", due="2026-03-01")["noteId"]
    first = brain.task(text="mow", action="complete")
    brain.advance(days=1)
    again = brain.task(text="mow", action="complete")
    assert (first["action"], again["action"], again["version"]) == (
        "completed",
        "unchanged",
        first["version"],
    )
    assert brain.content(note).endswith("- [x] Mow 📅 2026-03-01 ✅ 2026-03-02")
    assert brain.task(text="mow", action="reopen")["task"]["overdue"]
    assert brain.content(note).endswith("- [ ] Mow 📅 2026-03-01")
    assert brain.task(text="mow", action="reopen")["action"] == "unchanged"


@pytest.mark.parametrize(
    "text",
    [
        "Buy 2 * 3 planks",
        "Fix snake_case_name",
        "Ask R&D if a < b",
        "1. Call",
        "[ ] Call",
        "<!-- aside --> Call",
        "Read [draft]",
        "# 4",
        "See __init__.py",
        "Open https://example.org/a_b",
        "Call _Ines_",
    ],
)
def test_the_words_that_added_a_task_find_it_again(brain, text):
    brain.task(text=text)
    assert brain.task(text=text)["action"] == "already_written"
    [listed] = texts(brain)
    assert brain.task(text=listed, action="change", priority="low")["action"] == "changed"
    assert brain.task(text=text, action="complete")["action"] == "completed"
    assert texts(brain, status="all") == [listed]


def test_a_finished_task_can_be_added_again(brain):
    brain.task(text="Mow")
    brain.task(text="Mow", action="complete")
    assert brain.task(text="Mow")["action"] == "added"
    assert (texts(brain), texts(brain, status="done")) == (["Mow"], ["Mow"])


def test_of_equal_tasks_the_one_due_first_is_completed(brain):
    brain.task(text="Pay rent", due="2026-05-01")
    brain.task(text="Pay rent", due="2026-04-01")
    assert brain.task(text="rent", action="complete")["task"]["due"] == "2026-04-01"
    assert [each["due"] for each in brain.tasks()["tasks"]] == ["2026-05-01"]


def test_a_section_chooses_between_equal_tasks(brain):
    typed(brain, "## Home\n\n- [ ] Water plants\n\n## Work\n\n- [ ] Water plants")
    brain.task(text="Water plants", action="complete", section="work")
    assert brain.task(text="Water plants", action="complete", section="work")["action"] == "unchanged"
    assert placed(brain) == [("Home", "Water plants")]
    assert placed(brain, status="done") == [("Work", "Water plants")]


def test_whole_text_wins_over_part_and_doubt_changes_nothing(brain):
    typed(brain, "## Home\n\n- [ ] Paint door\n- [ ] Paint\n- [ ] Oil door")
    assert brain.task(text="paint", action="complete")["task"]["text"] == "Paint"
    before = brain.last_change()
    assert brain.error("task", text="door", action="complete")["matches"] == ["Paint door", "Oil door"]
    assert brain.error("task", text="roof", action="complete")["error"] == "not_found"
    assert brain.error("task", text="oil", action="move")["error"] == "missing_param"
    assert (
        brain.error("task", text="oil", action="complete", expectedVersion=1)["error"] == "version_conflict"
    )
    assert brain.last_change() == before


def test_markers_alone_are_no_task(brain):
    brain.task(text="Mow")
    before = brain.last_change()
    assert brain.error("task", text="📅 2026-04-01")["error"] == "missing_param"
    assert brain.error("task", text="⏫", action="complete")["error"] == "not_found"
    assert brain.error("task", text="Mow", action="change", newText="⏫")["error"] == "missing_param"
    assert brain.last_change() == before


def test_a_refused_first_call_begins_no_list(brain):
    assert brain.error("task", text="Mow", action="complete")["error"] == "not_found"
    assert brain.tasks() == {"sections": [], "total": 0, "tasks": []}


def test_a_move_takes_subtasks_along_and_leaves_other_text(brain):
    note = typed(
        brain,
        "## Home\n\nBefore May.\n\n- [ ] Paint\n  - [ ] Buy brush\n- [ ] Mow\n\n## Later\n\n### Someday\n\n- [ ] Sail",
    )
    assert brain.task(text="Paint", action="move", section="later")["action"] == "moved"
    assert brain.task(text="Paint", action="move", section="later")["action"] == "unchanged"
    assert brain.content(note) == (
        "## Home\n\nBefore May.\n\n- [ ] Mow\n\n## Later\n\n- [ ] Paint\n  - [ ] Buy brush\n\n### Someday\n\n- [ ] Sail"
    )
    assert texts(brain, section="Later") == ["Paint", "Buy brush", "Sail"]


def test_filters_and_pages(brain):
    typed(
        brain,
        "## Home\n\n- [ ] Mow ⏫ 📅 2026-03-09\n- [ ] Paint 📅 2026-03-10\n- [x] Sweep\n- A remark\n- [ ] Rest",
    )
    assert texts(brain, dueBy="2026-03-09") == texts(brain, priority="high") == ["Mow"]
    assert texts(brain, priority="none") == ["Paint", "Rest"]
    assert texts(brain, query="SWE", status="all") == ["Sweep"]
    page = brain.tasks(limit=2)
    assert (page["total"], texts(brain, offset=page["nextOffset"])) == (3, ["Rest"])
    assert brain.error("tasks", section="Garage")["sections"] == ["Home"]
    assert "due" not in brain.task(text="Mow", action="change", due="none")["task"]


def test_a_recovered_list_takes_in_the_tasks_added_meanwhile(brain):
    old = brain.task(text="Mow")["noteId"]
    brain.forget(noteId=old)
    new = brain.task(text="Paint")["noteId"]
    brain.task(text="File taxes", section="Desk", createSection=True)
    assert texts(brain) == ["Paint", "File taxes"]
    assert "have joined" in brain.recover(noteId=old)["hint"]
    assert placed(brain) == [("Inbox", "Mow"), ("Inbox", "Paint"), ("Desk", "File taxes")]
    assert brain.tasks()["noteId"] == old and brain.stored(new).archived


def test_a_client_that_cannot_see_the_list_keeps_its_own(brain):
    hidden = brain.task(text="Buy a ring")["noteId"]
    brain.label(noteId=hidden, name="private")
    guest = brain.client("guest", private=False)
    shared = guest.task(text="Book a table")["noteId"]
    assert guest.error("task", text="ring", action="complete")["error"] == "not_found"
    assert brain.task(text="Write a speech")["noteId"] == hidden != shared
    assert texts(brain) == ["Buy a ring", "Write a speech", "Book a table"]
    assert brain.task(text="table", action="complete")["noteId"] == shared
    assert texts(guest, status="all") == texts(guest, status="done") == ["Book a table"]


def test_a_task_is_found_in_other_words(brain):
    brain.remember(kind="user", title="Jürgen Müller", body="Sails.", aliases=["Jogi"])
    typed(brain, "- [ ] Call Jogi about the tender\n- [ ] Send offer to [[Jürgen Müller]]\n- [ ] Call Ana")
    for said in ("called Jogi", "Jogi tender", "Call Jürgen"):
        assert brain.task(text=said, action="change")["task"]["text"] == "Call Jogi about the tender"
    assert len(texts(brain, query="Jogi")) == 2
    assert brain.error("task", text="offer for Jogi", action="remove")["error"] == "not_found"
    for said in ("Ring Ana", "do not call Ana"):
        assert brain.error("task", text=said, action="complete")["matches"][0] == "Call Ana"


def test_a_hidden_persons_alias_finds_no_task(brain):
    brain.remember(kind="user", title="Ana Reis", body="Therapist.", aliases=["Doc"], private=True)
    brain.task(text="Call Doc")
    assert texts(brain, query="Reis") == ["Call Doc"]
    assert texts(brain.client("guest", private=False), query="Reis") == []


def test_recall_gives_the_task_that_matches_without_the_later_ones(brain):
    for text in ("Send the offer to Ines", "Mow the lawn", "Pay rent"):
        note = brain.task(text=text, section=text.split()[0], createSection=True)["noteId"]
        brain.advance(days=1)
    assert brain.recall(query="offer")["results"][0]["passages"] == ["[Send] - [ ] Send the offer to Ines"]
    brain.revise(noteId=note, body="She has withdrawn.")
    assert "withdrawn" in brain.recall(query="offer")["results"][0]["passages"][0]


def test_a_due_day_may_be_named_unless_that_is_ambiguous(brain):
    named = {
        "today": "2026-03-02",
        "Tomorrow 9:30": "2026-03-03",
        "friday": "2026-03-06",
        "Sunday": "2026-03-08",
    }
    assert {due: brain.task(text=f"Mow {due}", due=due)["task"]["due"] for due in named} == named
    assert brain.error("task", text="Mow", due="Monday")["error"] == "invalid_value"
