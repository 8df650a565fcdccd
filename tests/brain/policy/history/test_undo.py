"""Undo and recover in sequences: twice, backwards, and beside other clients' work."""

import pytest

from tests.support.brain import IDENTITY, titles

ALL = {"client": "agent", "since": "today"}


@pytest.fixture
def agent(brain):
    return brain.client("agent")


def undo_last(brain):
    return brain.undo(changeId=brain.history(limit=1)["changes"][0]["changeId"])


def test_undoing_an_undo_brings_back_a_note_with_all_its_edits(brain, agent):
    note = agent.note("Tea", "Green.", kind="information", domain="Drinks")
    agent.revise(noteId=note, body="And white.")
    whole = brain.content(note)
    for _ in range(3):
        assert {each["action"] for each in brain.undo(**ALL)["notes"]} == {"deleted"}
        assert titles(brain, "tea") == []
        undo_last(brain)
        assert brain.content(note) == whole


def test_undoing_the_undo_of_a_note_that_came_and_went_leaves_it_gone(brain, agent):
    note = agent.note("Tea")
    agent.forget(noteId=note, hard=True)
    assert brain.undo(**ALL)["notes"] == []
    undo_last(brain)
    assert brain.stored(note) is None


@pytest.mark.parametrize("undoer", ["owner", "agent"])
def test_a_change_is_not_undone_twice(brain, agent, undoer):
    undoer = agent if undoer == "agent" else brain
    note, other = brain.note("Tea"), brain.note("Cups")
    agent.label(noteId=note, name="private")
    change = brain.last_change()
    undoer.undo(**ALL)
    assert [each.get("undoneBy") for each in brain.history(noteId=note)["changes"]] == [
        None,
        change + 1,
        None,
    ]
    brain.label(noteId=note, name="private")
    agent.revise(noteId=other, body="Blue.")
    assert undoer.undo(**ALL)["undone"] == 1
    assert f"changeId={change + 1}" in brain.undo(changeId=change)["hint"]
    assert brain.stored(note).has("private") and "Blue" not in brain.content(other)


def test_a_mark_that_the_owner_set_again_is_the_owners(brain, agent):
    note = brain.note("Tea")
    agent.label(noteId=note, name="private")
    brain.label(noteId=note, name="private", remove=True)
    brain.label(noteId=note, name="private")
    assert brain.undo(**ALL)["conflicts"] and brain.stored(note).has("private")


@pytest.mark.parametrize(
    "work",
    [
        lambda brain, note, other: brain.connect(fromNoteId=other, relation="supports", toNoteId=note),
        lambda brain, note, other: brain.connect(fromNoteId=note, relation="supports", toNoteId=other),
        lambda brain, note, other: brain.label(noteId=note, name="topic", value="kept"),
        lambda brain, note, other: brain.revise(noteId=note, body="Mine.", identity=IDENTITY),
    ],
)
@pytest.mark.parametrize("kind", [{"kind": "user"}, {"kind": "thread", "goal": "Brew."}])
def test_undoing_a_creation_keeps_what_others_built_on_it(brain, agent, kind, work):
    other, note = brain.note("Cups"), agent.remember(**kind, title="Tea", body="Green.")["noteId"]
    work(brain, note, other)
    before = brain.stored(note), brain.stored(other)
    assert brain.undo(**ALL)["conflicts"][0]["noteId"] == note
    assert (brain.stored(note), brain.stored(other)) == before


def test_undo_does_only_what_it_previewed(brain, agent):
    early = agent.note("Early")
    brain.advance(minutes=55)
    assert len(brain.undo(client="agent", since="1h", dryRun=True)["notes"]) == 1
    brain.advance(minutes=10)
    late = agent.note("Late")
    assert brain.undo(client="agent", since="1h")["laterChanges"] == 1
    assert brain.stored(early) is None and brain.stored(late)
    through = brain.undo(**ALL, dryRun=True)["through"]
    last = agent.note("Last")
    brain.client("other").undo(**ALL, through=through)
    assert brain.stored(late) is None and brain.stored(last)


@pytest.mark.parametrize(
    "kind",
    [{"kind": "user"}, {"kind": "information", "domain": "Drinks"}, {"kind": "thread", "goal": "Brew."}],
)
@pytest.mark.parametrize(
    "leave",
    [{"tool": "forget"}, {"tool": "forget", "hard": True}, {"tool": "revise", "title": "Other"}],
)
def test_nothing_comes_back_under_a_title_that_is_taken(brain, kind, leave):
    old, leave = brain.remember(**kind, title="Tea", body="Old.")["noteId"], dict(leave)
    brain.call(leave.pop("tool"), noteId=old, **leave)
    change = brain.last_change()
    new = brain.remember(**kind, title="tea", body="New.")["noteId"]
    assert new in brain.error("undo", changeId=change)["detail"]
    if not leave:
        assert brain.error("recover", noteId=old)["noteId"] == new
        assert brain.error("label", noteId=old, name="archived", remove=True)["noteId"] == new
    brain.revise(noteId=new, title="Coffee")
    brain.undo(changeId=change)
    assert sorted(titles(brain, "*", kinds=[kind["kind"]])) == ["Coffee", "Tea"]


def test_no_second_domain_comes_back_under_one_name(brain):
    book = brain.remember(kind="information", domain="R&D", title="One", body="x")["domainId"]
    brain.revise(noteId=book, title="Lab")
    change = brain.last_change()
    brain.note("Two", kind="information", domain="r and d")
    assert brain.error("undo", changeId=change)["error"] == "undo_conflict"


def test_an_archived_thread_does_not_wake_beside_its_namesake(brain):
    old = brain.remember(kind="thread", title="Kiln", goal="Fire it.")["noteId"]
    brain.advance(days=50)
    brain.start()
    new = brain.remember(kind="thread", title="Kiln", goal="Fire it again.", mustCreate=True)["noteId"]
    assert brain.error("revise", noteId=old, body="More.", identity=IDENTITY)["noteId"] == new


def test_undoing_the_sweep_outlasts_the_next_one(brain):
    thread = brain.remember(kind="thread", title="Kiln", goal="Fire it.")["noteId"]
    brain.advance(days=50)
    brain.maintain()
    undo_last(brain)
    assert brain.start()["activeThreads"][0]["id"] == thread


def test_a_record_can_be_retracted_again_after_its_retraction_was_undone(brain, agent):
    diary = agent.diary(body="Untrue.", identity=IDENTITY)["noteId"]
    brain.undo(**ALL)
    undo_last(brain)
    brain.undo(**ALL)
    said = [line for line in brain.content(diary).splitlines() if "Retracted" in line]
    assert ["the retraction" in line for line in said] == [False, True, False]
    assert brain.client("limited", private=False).undo(client="first", since="today")["undone"] == 0


def test_recover_leaves_the_body_as_it_was(brain):
    note = brain.note("Tea", "Green.")
    brain.forget(noteId=note)
    brain.recover(noteId=note)
    assert brain.content(note) == "Green."
    brain.forget(noteId=note, reason="Gave it up.")
    brain.recover(noteId=note)
    assert brain.content(note).endswith("Gave it up.*\n\n*Recovered 2026-03-02*")


def test_a_recovered_task_list_takes_in_the_tasks_added_meanwhile(brain):
    first = brain.task(text="Old")["noteId"]
    brain.forget(noteId=first)
    brain.task(text="New", due="2026-03-01")
    brain.task(text="Dig", section="Garden", createSection=True)
    brain.recover(noteId=first, reason="Still needed.")
    listed = brain.tasks()
    assert (listed["noteId"], listed["sections"]) == (first, ["Inbox", "Garden"])
    assert [each["text"] for each in listed["tasks"]] == ["Old", "New", "Dig"]
    assert brain.task(text="New", action="complete")["noteId"] == first
    assert titles(brain, "Tasks", fastSearch=True) == ["Tasks"]


def test_tasks_from_a_client_that_cannot_see_the_list_reach_the_owner(brain):
    brain.label(noteId=brain.task(text="Mine")["noteId"], name="private")
    public = brain.client("public", private=False)
    public.task(text="Theirs", due="2026-03-01")
    assert [each["text"] for each in brain.tasks(section="Inbox")["tasks"]] == ["Mine", "Theirs"]
    assert brain.start()["tasksDue"]["total"] == 1
    brain.task(text="Theirs", action="complete")
    assert public.tasks()["total"] == 0 and brain.tasks()["total"] == 1


def test_a_change_that_had_nothing_left_to_undo_can_be_undone_once_it_is_back(brain, agent):
    note = brain.note("Tea", "White.")
    brain.revise(noteId=note, body="Green.", mode="replace")
    agent.revise(noteId=note, body="Black.", mode="replace")
    black = brain.history(limit=1)["changes"][0]["changeId"]
    brain.revise(noteId=note, body="Green.", mode="replace")
    receipt = brain.undo(changeId=black)
    assert receipt["undone"] == 0 and "Nothing of it is left" in receipt["hint"]
    undo_last(brain)
    assert "Black." in brain.content(note)
    assert brain.undo(changeId=black)["undone"] == 1 and "Green." in brain.content(note)
