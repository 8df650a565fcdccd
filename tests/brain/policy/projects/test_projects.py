"""Thoughts, tasks and hand-offs."""

STATE = {
    "facts": {"stack": ["Go"], "architecture": "A CLI <with> *parts*", "environment": {"os": "Linux"}},
    "decisions": [{"what": "Use TOML", "why": "a | b", "reversible": False}],
    "activeState": {"currentGoal": "Ship", "recentlyCompleted": [f"Step {n}" for n in range(8)]},
    "keyFiles": [{"path": "main.go", "role": "Entry"}],
    "knownIssues": [{"issue": "Slow start", "severity": "low"}],
    "preferences": {"style": "Terse"},
    "nextSteps": ["Tag"],
}


def test_a_thought_waits_in_the_inbox(brain):
    assert brain.remember(kind="thought", body="Try oat milk")["location"] == "Memory/Inbox"
    assert brain.start()["inbox"] == 1


def test_a_tasks_life(brain):
    note = brain.task(text="Order *compost*", due="2026-03-01", priority="high")["noteId"]
    assert (
        brain.task(text="order *compost*", due="2026-03-01", priority="high")["action"] == "already_written"
    )
    brain.task(text="Call Ines")
    assert brain.content(note) == "## Inbox\n\n- [ ] Order *compost* ⏫ 📅 2026-03-01\n- [ ] Call Ines"
    assert brain.start()["tasksDue"]["tasks"][0]["overdue"]
    assert brain.error("task", text="compost", action="move", section="Garden")["sections"] == ["Inbox"]
    brain.task(text="compost", action="move", section="Garden", createSection=True)
    brain.task(text="compost", action="change", newText="Order mulch", priority="none")
    brain.task(text="mulch", action="complete")
    assert brain.content(note).endswith(
        "Call Ines\n\n## Garden\n\n- [x] Order mulch 📅 2026-03-01 ✅ 2026-03-02"
    )
    assert brain.tasks()["tasks"] == [{"text": "Call Ines", "section": "Inbox"}]
    assert "tasksDue" not in brain.start()


def test_tasks_that_a_person_typed_count(brain):
    note = brain.task(text="First")["noteId"]
    brain.revise(
        noteId=note,
        mode="replace",
        body="## Home\n\n- [ ] Paint door 🔁 every year 📆 2026-04-01\n- [ ] Paint wall",
    )
    assert brain.tasks(dueBy="2026-05-01")["tasks"][0]["repeat"] == "every year"
    assert brain.error("task", text="paint", action="complete")["error"] == "ambiguous"
    assert brain.error("task", text="Mow", due="soon")["error"] == "invalid_value"


def test_a_handoff_reads_back_and_merges(brain):
    brain.handoff(project="Kiln", **STATE)
    assert {name: brain.handoff(project="kiln")[name] for name in STATE} == STATE
    assert brain.handoff(project="Kiln", **STATE)["action"] == "unchanged"
    brain.handoff(
        project="Kiln",
        facts={"stack": ["go", "SQLite"]},
        decisions=[{"what": "use toml", "why": "Readable"}],
        activeState={"currentGoal": "Rest", "recentlyCompleted": ["A", "B", "C"]},
        nextSteps=["Sleep"],
    )
    state = brain.handoff(project="Kiln")
    assert state["facts"] == STATE["facts"] | {"stack": ["Go", "SQLite"]}
    assert state["decisions"] == [{"what": "Use TOML", "why": "Readable", "reversible": False}]
    assert state["activeState"]["recentlyCompleted"] == [*(f"Step {n}" for n in range(1, 8)), "A", "B", "C"]
    assert (state["activeState"]["currentGoal"], state["nextSteps"]) == ("Rest", ["Sleep"])


def test_replace_starts_over_and_history_keeps_the_old_state(brain):
    note = brain.handoff(project="Kiln", **STATE)["noteId"]
    brain.handoff(project="Kiln", nextSteps=["Begin"], replace=True)
    assert "facts" not in brain.handoff(project="Kiln")
    assert "main.go" in brain.history(noteId=note, version=1)["note"]["content"]
    assert [each["project"] for each in brain.handoff()["projects"]] == ["Kiln"]
    assert brain.error("handoff", project="Shed")["projects"] == ["Kiln"]
