"""The labels of the five-language set agree with its notes, and its scores mean what they say."""

import asyncio
from collections import Counter
from datetime import date

import pytest

from benchmarks import cases
from benchmarks.cases import Question, score
from brain.search import Models


def texts(days, since=date.min, until=date.max):
    """Each note's text after the writes of those days."""
    notes = {}
    for day, written in days.items():
        for note, change in written.items() if since <= day <= until else ():
            old = notes.get(note, "")
            notes[note] = (
                f"{old}\n{change}" if isinstance(change, str) else old.replace(change["find"], change["body"])
            )
    return notes


def is_true(question, days):
    given = {name: date.fromisoformat(day) for name, day in question.arguments.items() if name != "query"}
    now = texts(days)
    then = texts(days, given.get("since", date.min), given.get("until") or given.get("asOf", date.max))
    was_replaced = question.case in ("past", "as of")
    first = {note: change for day in sorted(days, reverse=True) for note, change in days[day].items()}
    if question.case == "past":
        then = first
    if question.absent and (
        question.absent in "".join(now.values()) or question.absent not in "".join(first.values())
    ):
        return False
    return all(
        text in then[note] and (text in now[note]) != was_replaced and text not in note
        for note, text in question.evidence.items()
    )


@pytest.mark.parametrize("language", cases.LANGUAGES)
def test_the_labels_agree_with_the_notes(language):
    days = cases.writes(language)
    tuning, unseen = cases.questions(language), cases.questions(language, unseen=True)
    assert len(texts(days)) >= 100
    assert Counter(bool(each.evidence) for each in tuning + unseen) == {True: 35, False: 30}
    more = Counter({"many answers": 5})
    assert Counter(each.case for each in tuning) == Counter(each.case for each in unseen * 2) + more
    # Cases only, so that a failure shows no held-out question.
    assert [each.case for each in tuning + unseen if not is_true(each, days)] == []


def result(name, passage="yes", **fields):
    return {"id": name, "title": name, "passages": [passage], **fields}


def scored(results, notes="a", case="present", absent=None):
    question = Question("English", case, {"query": "?"}, dict.fromkeys(notes, "yes"), absent)
    return score(question, {"results": results}, {note: note for note in notes})


def test_a_note_counts_only_among_the_first_five_and_with_its_evidence():
    assert scored([*map(result, "wxyza")]) == {"R@5": 1, "In reply": 1}
    assert scored([*map(result, "vwxyza")]) == {"R@5": 0, "In reply": 1}
    assert scored([result("a", "no"), result("b")]) == {"R@5": 0, "In reply": 0}


def test_a_long_list_gets_a_place_for_each_answer():
    assert scored([*map(result, "abcdef")], "abcdef")["R@5"] == 1
    assert scored([*map(result, "xyzabcdef")], "abcdef") == {"R@5": 0.5, "In reply": 1}


def test_replaced_text_and_boilerplate_spoil_an_answer():
    results = [result("a"), result("x", "old")]
    assert scored(results)["R@5"] == 1
    assert scored(results, absent="old")["R@5"] == 0
    assert scored(results, case="boilerplate")["R@5"] == 0


def test_a_note_with_a_twin_must_name_its_domain():
    twin = result("Blog/Deploy", title="Deploy")
    assert scored([result("Shop/Deploy", title="Deploy"), twin], ["Shop/Deploy"])["R@5"] == 0
    assert scored([result("Shop/Deploy", title="Deploy", domain="shop"), twin], ["Shop/Deploy"])["R@5"] == 1


def test_a_refusal_is_not_an_empty_reply():
    unrelated = Question("English", "unrelated", {"query": "?"})
    assert score(unrelated, {"results": []}, {}) == {"Empty": 1}
    assert score(unrelated, {"error": "invalid_value"}, {}) == {"Empty": 0}


def test_a_brain_is_built_on_its_days_and_scored_through_mcp():
    asked = [
        Question("Russian", "present", {"query": "Иннополисе"}, {"Адрес": "Иннополисе"}, "Чистопольской"),
        Question(
            "Russian", "same title", {"query": "Расписание", "verbose": True}, {"Дача/Расписание": "8:12"}
        ),
        Question("Russian", "period", {"query": "Улун", "until": "2025-01-31"}, {"Чай": "Улун"}),
        Question("Russian", "period", {"query": "Улун", "since": "2025-02-01"}, {"Чай": "Улун"}),
    ]

    async def outcomes():
        async with cases.built("Russian", Models()) as brain:
            return [await brain.ask(each) for each in asked]

    found = asyncio.run(outcomes())
    assert [each.is_miss for each in found] == [False, False, False, True]
    assert cases.summary(found)["period"] == {"Questions": 2, "R@5": 0.5, "In reply": 0.5}
