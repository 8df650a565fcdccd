"""Tasks that repeat, have a time, or are cancelled or removed. The brain's first day is Monday 2026-03-02."""

from itertools import islice

import pytest

from brain.policy.projects.recurrence import rule_of
from tests.brain.policy.projects.test_tasks import texts, typed


def dues(client, **arguments):
    return [each.get("due") for each in client.tasks(**arguments)["tasks"]]


@pytest.mark.parametrize(
    ("rule", "day", "following"),
    [
        ("every 3 days", "2026-03-02", "2026-03-05 2026-03-08"),
        ("Every  Week", "2026-03-04", "2026-03-11 2026-03-18"),
        ("every weekday", "2026-03-05", "2026-03-06 2026-03-09"),
        ("every Sunday", "2026-03-01", "2026-03-08 2026-03-15"),
        ("every week on Tuesday, Fri", "2026-03-03", "2026-03-06 2026-03-10"),
        ("every 2 weeks on Monday", "2026-03-02", "2026-03-16 2026-03-30"),
        ("every month", "2026-01-31", "2026-02-28 2026-03-31"),
        ("every month on the first", "2026-03-02", "2026-04-01 2026-05-01"),
        ("every month on the 31st", "2026-01-31", "2026-03-31 2026-05-31"),
        ("every month on the last", "2026-01-31", "2026-02-28 2026-03-31"),
        ("every month on the 2nd last Friday", "2026-03-01", "2026-03-20 2026-04-17"),
        ("every 6 months on the 2nd Wednesday", "2026-03-11", "2026-09-09 2027-03-10"),
        ("every April and December on the 1st and 24th", "2026-04-02", "2026-04-24 2026-12-01"),
        ("every year when done", "2028-02-29", "2029-02-28 2030-02-28"),
        ("every year", "9999-01-01", ""),
    ],
)
def test_the_days_of_a_rule(rule, day, following):
    assert list(islice(rule_of(rule).after(day), 2)) == following.split()


def test_a_rule_that_cannot_be_read_is_refused(brain):
    for rule in (
        *(
            "sometimes",
            "every 0 days",
            "every day at 9",
            "every week until 2027-01-01",
            "every day on Monday",
        ),
        *(
            "every February on the 30th",
            "every month on the 6th Friday",
            "every month on the 1st and 3rd Monday",
        ),
    ):
        assert "every weekday" in brain.error("task", text="Mow", repeat=rule)["hint"]
    assert brain.error("task", text="Mow 🔁 every blue moon")["error"] == "invalid_value"
    assert texts(brain) == []


@pytest.mark.parametrize(
    ("given", "stored", "due"),
    [
        ("every Tuesdays and Fridays", "every Tuesday and Friday", "2026-03-03"),
        ("weekly", "every week", "2026-03-02"),
        ("every two weeks", "every 2 weeks", "2026-03-02"),
        ("every first Tuesday of the month", "every month on the first Tuesday", "2026-03-03"),
        ("on the last day of each month", "every month on the last", "2026-03-31"),
        ("every year on May 10th", "every May on the 10th", "2026-05-10"),
        ("every other Friday", "every 2 weeks on Friday", "2026-03-06"),
        ("monthly on the last day", "every month on the last", "2026-03-31"),
    ],
)
def test_a_rule_alone_gives_the_first_day(brain, given, stored, due):
    added = brain.task(text="Mow", repeat=given)["task"]
    assert (added["repeat"], added["due"]) == (stored, due)
    brain.task(text="Mow", action="complete")
    assert brain.task(text="Mow", repeat=given)["action"] == "already_written"


def test_completing_makes_one_next_however_often_it_is_done_or_taken_back(brain):
    note = brain.task(text="Mow", due="2026-03-02 9:30", repeat="every week", priority="high")["noteId"]
    before = brain.content(note)
    first = brain.task(text="mow", action="complete", requestId="a")
    after = brain.content(note)
    assert after.splitlines()[2:] == [
        "- [ ] Mow ⏰ 09:30 ⏫ 🔁 every week 📅 2026-03-09",
        "- [x] Mow ⏰ 09:30 ⏫ 🔁 every week 📅 2026-03-02 ✅ 2026-03-02",
    ]
    assert brain.task(text="mow", action="complete", requestId="a")["nextTask"] == first["nextTask"]
    again = brain.client("second").task(text="mow", action="complete")
    assert (again["action"], again["nextTask"], brain.content(note)) == (
        "unchanged",
        first["nextTask"],
        after,
    )
    brain.task(text="mow", action="reopen")
    assert brain.content(note) == before
    brain.task(text="mow", action="complete")
    assert brain.content(note) == after
    brain.undo(changeId=brain.last_change(), dryRun=False)
    assert brain.content(note) == before
    for due in ("2026-03-02", "2026-03-09", "2026-03-09"):
        brain.task(text="mow", action="complete", due=due)
    assert [(each["due"], each["time"]) for each in brain.tasks()["tasks"]] == [("2026-03-16", "09:30")]
    assert brain.task(text="mow", action="reopen")["task"]["due"] == "2026-03-09"
    assert dues(brain) == ["2026-03-09"]


def test_reopening_leaves_a_next_one_that_was_changed(brain):
    brain.task(text="Mow", repeat="every week")
    brain.task(text="Mow", action="complete")
    brain.task(text="Mow", action="change", due="2026-03-11")
    assert "does not repeat" in brain.task(text="Mow", action="reopen")["hint"]
    brain.task(text="Mow", action="complete")
    assert dues(brain) == ["2026-03-11"]


def test_an_overdue_one_keeps_its_rhythm_and_says_what_it_skips(brain):
    brain.task(text="Mow", due="2026-02-11", repeat="every week")
    brain.task(text="Descale", due="2026-02-11", repeat="every week when done")
    assert "2 dates from 2026-02-18 to 2026-02-25" in brain.task(text="Mow", action="complete")["hint"]
    assert "hint" not in brain.task(text="Descale", action="complete")
    assert dues(brain) == ["2026-03-04", "2026-03-09"]


def test_series_of_one_name_stay_apart(brain):
    for time in ("20:00", "08:00"):
        brain.task(text="Pill", due=f"2026-03-02T{time}", repeat="every day")
    assert [brain.task(text="Pill", action="complete")["task"]["time"] for _ in range(2)] == [
        "08:00",
        "20:00",
    ]
    assert dues(brain) == ["2026-03-03", "2026-03-03"]


@pytest.mark.parametrize(
    ("line", "following"),
    [
        ("Mow 🔁 every day", "Mow 🔁 every day 📅 2026-03-03"),
        ("Mow 📅 2026-03-02 🔁\ufe0fEvery week #garden ^ab12", "Mow #garden 🔁 Every week 📅 2026-03-09"),
        ("Mow 🔁 every week ⏳ 2026-03-03", "Mow ⏳ 2026-03-10 🔁 every week"),
        (
            "Mow ⏰ 7:00 🆔 a1 🔁 every week ➕ 2026-01-01 🛫 2026-03-01 📅 2026-03-03",
            "Mow ⏰ 07:00 🛫 2026-03-08 🔁 every week 📅 2026-03-10",
        ),
    ],
)
def test_a_marker_that_a_person_typed(brain, line, following):
    note = typed(brain, f"- [ ] {line}\n  - [ ] Oil it")
    assert [brain.task(text="Mow", action="complete")["action"] for _ in range(2)] == [
        "completed",
        "unchanged",
    ]
    made, done, subtask = brain.content(note).splitlines()
    assert (made, subtask) == (f"- [ ] {following}", "  - [ ] Oil it")
    assert done.endswith("^ab12" if "^" in line else "✅ 2026-03-02")


def test_a_typed_rule_that_cannot_be_read_is_reported_and_can_be_mended(brain):
    typed(brain, "- [ ] Mow 🔁 every week until 2027-01-01 📅 2026-03-02")
    assert "No next task" in brain.task(text="Mow", action="complete")["hint"]
    brain.task(text="Mow", action="complete", repeat="every Monday")
    assert (texts(brain), dues(brain)) == (["Mow"], ["2026-03-09"])


def test_a_checkbox_that_a_person_ticked_or_cleared(brain):
    note = typed(brain, "## Home\n\n- [x] Mow 🔁 every week 📅 2026-03-02")
    assert dues(brain.client("reader", access="read")) == ["2026-03-09"]
    brain.client("adder", access="write").task(text="Paint")
    brain.task(text="Mow", action="change", newText="Scythe")
    assert texts(brain) == ["Scythe", "Paint"]
    brain.task(text="Scythe", action="complete")
    brain.revise(noteId=note, mode="replace", body=brain.content(note).replace("[x] Scythe", "[ ] Scythe"))
    brain.task(text="Scythe", action="complete")
    assert dues(brain, query="Scythe") == ["2026-03-16"]


def test_completing_into_another_section(brain):
    brain.task(text="Mow", repeat="every week")
    brain.task(text="Mow", action="complete", section="Garden", createSection=True)
    assert dues(brain, section="Garden", status="all") == ["2026-03-09", "2026-03-02"]


def test_cancelling_survives_markdown_and_an_editors_checkbox(brain):
    note = brain.task(text="Mow *low*", repeat="every week")["noteId"]
    assert "series has ended" in brain.task(text="mow", action="cancel")["hint"]
    assert brain.task(text="mow", action="cancel")["action"] == "unchanged"
    line = "[-] Mow *low* 🔁 every week 📅 2026-03-02 ❌ 2026-03-02"
    assert brain.content(note) == f"## Inbox\n\n- {line}"
    for body in (f"- [ ] {line}", f"- {line}"):
        brain.revise(noteId=note, mode="replace", body=body)
        assert (texts(brain), texts(brain, status="done")) == ([], [])
        assert texts(brain, status="cancelled") == ["Mow *low*"]
    brain.task(text="mow", action="reopen")
    assert brain.content(note) == "- [ ] Mow *low* 🔁 every week 📅 2026-03-02"


def test_removing_takes_the_whole_text_and_names_the_subtasks(brain):
    note = typed(brain, "- [ ] Paint\n  - [ ] Buy brush\n- [ ] Paint door")
    assert brain.task(text="paint", action="remove")["subtasks"] == ["Buy brush"]
    assert brain.error("task", text="paint", action="remove")["matches"] == ["Paint door"]
    assert brain.content(note) == "- [ ] Paint door"


@pytest.mark.parametrize("rights", [{"access": "write"}, {"access": "read"}, {"domains": ["work"]}])
def test_cancelling_and_removing_need_the_right_to(brain, rights):
    brain.task(text="Mow")
    for action in ("cancel", "remove"):
        assert (
            brain.client("other", **rights).error("task", text="Mow", action=action)["error"] == "forbidden"
        )
    assert texts(brain) == ["Mow"]


def test_a_time_is_set_changed_and_cleared(brain):
    assert brain.task(text="Dentist", due="2026-03-04 14:30")["task"]["time"] == "14:30"
    for due in ("2026-03-04 25:00", "2026-03-04T14:30Z", "14:30"):
        assert brain.error("task", text="Dentist", action="change", due=due)["error"] == "invalid_value"
    moved = brain.task(text="Dentist", action="change", due="2026-03-05")
    assert moved["task"]["time"] == "14:30"
    assert "time" not in brain.task(text="Dentist", action="change", due="2026-03-05 none")["task"]
    assert brain.task(text="Dentist", action="move", due="2026-03-06")["task"]["due"] == "2026-03-06"
    assert "due 2026-03-06" in brain.task(text="dentist", due="2026-03-09")["hint"]


@pytest.mark.parametrize(
    ("rule", "following"), [("weekly", "03-10"), ("monthly", "04-03"), ("yearly", "03-03")]
)
def test_postponing_one_of_a_series_says_how_to_keep_the_rest(brain, rule, following):
    brain.task(text="VAT", due="2026-03-03", repeat=rule)
    kept = brain.task(text="VAT", action="change", due="2026-03-05")["hint"].split('"')[1]
    assert "hint" not in brain.task(text="VAT", action="change", repeat=kept)
    assert brain.task(text="VAT", action="complete")["nextTask"]["due"][5:] == following


@pytest.mark.parametrize(
    ("line", "changed"),
    [
        ("[/] Mow 📅 2026-03-04", "[/] Mow ⏫ 📅 2026-03-04"),
        ("[>] Mow 📅  2026-03-04", "[>] Mow ⏫ 📅 2026-03-04"),
        ("[ ] Mow 📅\xa02026-03-04\n- [ ] ", "[ ] Mow ⏫ 📅 2026-03-04\n- [ ]"),
        ("[ ] Mow 📅 [[2026-03-04]]", "[ ] Mow ⏫ 📅 2026-03-04"),
        ("[ ] Mow 📅 2026-03-04 9:00", "[ ] Mow ⏰ 09:00 ⏫ 📅 2026-03-04"),
        ("[ ] Mow 🔁 every week, [[Lawn]] 📅 2026-03-04", "[ ] Mow [[Lawn]] ⏫ 🔁 every week 📅 2026-03-04"),
        (
            "[ ] Mow 📅 2026-03-04 🔁 every day ^a\n  not low\n\n  ```\n  oil\n  ```",
            "[ ] Mow ⏫ 🔁 every day 📅 2026-03-04 ^a\n  not low\n  ```\n  oil\n  ```",
        ),
    ],
)
def test_a_line_as_people_type_it(brain, line, changed):
    note = typed(brain, f"- {line}")
    assert dues(brain) == ["2026-03-04"]
    brain.task(text="Mow", action="change", priority="high")
    assert brain.content(note).replace("\n\n", "\n") == f"- {changed}"
    brain.task(text="Mow", action="complete")
    assert [each["closedOn"] for each in brain.tasks(status="done")["tasks"]] == ["2026-03-02"]


def test_start_shows_the_coming_week_most_urgent_first(brain):
    typed(
        brain,
        "- [ ] Far 📅 2026-03-10\n- [ ] Week 🔺 📅 2026-03-09\n- [ ] Any time 📅 2026-03-02\n- [ ] Undated\n"
        "- [ ] Noon ⏰ 12:00 📅 2026-03-02\n- [ ] Vital ⏫ 📅 2026-03-02\n- [ ] Late 🔽 📅 2026-02-01\n"
        "- [-] Dropped 📅 2026-03-02",
    )
    due = brain.start()["tasksDue"]
    assert [each["text"] for each in due["tasks"]] == ["Late", "Vital", "Noon", "Any time", "Week"]
    assert due["total"] == 5
