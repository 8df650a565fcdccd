"""Hand-offs that several agents keep: workstreams, what a save displaces or removes, and names that look alike."""

import pytest

from tests.brain.policy.conversations.test_briefing import told


def save(client, goal=None, steps=None, done=None, **more):
    active = {"currentGoal": goal, "recentlyCompleted": done}
    return client.handoff(project="shop", activeState=active, nextSteps=steps, **more)


def state(client, project="shop"):
    about = ("project", "noteId", "version", "lastUpdated")
    return {name: value for name, value in client.handoff(project=project).items() if name not in about}


def test_workstreams_stay_apart_show_together_and_can_go(brain):
    save(brain, "Take cards", ["Refunds"], workstream="Pay <1>", facts={"stack": ["Go"]})
    save(brain.client("second"), "Find things", ["Index"], workstream="search")
    assert "displaced" not in save(brain, "Launch", ["Announce"])
    assert save(brain, steps=["Receipts"], workstream="PAY <1>")["workstream"] == "Pay <1>"
    search = {"name": "search", "activeState": {"currentGoal": "Find things"}, "nextSteps": ["Index"]}
    pay = {"name": "Pay <1>", "activeState": {"currentGoal": "Take cards"}, "nextSteps": ["Receipts"]}
    whole = {"activeState": {"currentGoal": "Launch"}, "nextSteps": ["Announce"], "facts": {"stack": ["Go"]}}
    assert state(brain) == whole | {"workstreams": [pay, search]}
    reader = brain.client("reader", access="read")
    assert reader.handoff(project="shop", workstream="search")["workstreams"] == [pay, search]
    assert all(each in told(brain) for each in ("Workstream: search", "Receipts", "Launch"))
    assert brain.handoff(project="shop", remove=["Search"])["removed"] == {"workstreams": [search]}
    note = save(brain, "", [], workstream="pay <1>")["noteId"]
    assert state(brain) == whole and "Workstream" not in brain.content(note)


@pytest.mark.parametrize("shares_the_credential", [True, False])
def test_a_save_returns_what_another_conversation_wrote(brain, shares_the_credential):
    other = brain.client("first" if shares_the_credential else "second")
    save(brain, "Take cards", ["Refunds"], decisions=[{"what": "Stripe", "why": "Cheap"}])
    receipt = save(other, "Find things", ["Index"], decisions=[{"what": "stripe", "why": "Known"}])
    assert "workstream" in receipt["hint"]
    assert receipt["displaced"] == {
        "activeState": {"currentGoal": "Take cards"},
        "nextSteps": ["Refunds"],
        "decisions": [{"what": "Stripe", "why": "Cheap"}],
    }
    assert save(brain, "Take cards", ["Receipts"], ["Refunds"])["displaced"]["nextSteps"] == ["Index"]
    assert save(brain, "Take cards", ["Tax"], ["Receipts"]).keys().isdisjoint({"displaced", "hint"})
    assert save(other, "Take cards", ["Rank"])["displaced"] == {"nextSteps": ["Tax"]}


def test_a_lone_agents_saves_stay_short(brain):
    receipts = [
        save(brain, "Take cards", ["Form", "Refunds"]),
        save(brain, "Take cards", ["Write the refunds", "Tax"]),
        save(brain, "Ship", ["Announce"], ["Tax"]),
        save(brain, steps=["Rest"], expectedVersion=3),
        save(brain, "Find things", ["Index"], workstream="search"),
        save(brain, steps=["Rank"], workstream="search"),
    ]
    assert not any("displaced" in each for each in receipts)


def test_what_came_from_a_person_another_client_or_another_day_is_returned(brain):
    note = save(brain, "Find things", ["Index"], workstream="search")["noteId"]

    def displaced(client, step):
        return save(client, steps=[step], workstream="search")["displaced"]["workstreams"][0]["nextSteps"]

    brain.outside_edit(note, lambda n: n.with_content(n.content.replace("</ul>", "<li>Ask Ines</li></ul>")))
    assert displaced(brain, "Rank") == ["Ask Ines"]
    brain.advance(days=1)
    assert displaced(brain, "Tune") == ["Rank"]
    assert displaced(brain.client("second"), "Cache") == ["Tune"]


def test_any_item_can_be_removed(brain):
    gone = {
        "facts": {"stack": ["poetry"], "environment": {"PY": "3.9"}, "architecture": "One box"},
        "decisions": [{"what": "Pin all", "reversible": False}],
        "keyFiles": [{"path": "Makefile"}],
        "knownIssues": [{"issue": "Slow lock"}],
        "nextSteps": ["Upgrade"],
    }
    note = brain.handoff(project="shop", **gone)["noteId"]
    names = ["Poetry", "PY", "one box", "pin all", "Makefile", "slow lock", "upgrade"]
    assert brain.handoff(project="shop", remove=names, facts={"stack": ["uv"]})["removed"] == gone
    assert state(brain) == {"facts": {"stack": ["uv"]}} and brain.content(note).count("##") == 1


def test_a_removal_in_doubt_changes_nothing(brain):
    save(brain, steps=["Test"], workstream="a", facts={"stack": ["poetry 1.8", "Go"], "custom": ["go"]})
    save(brain, steps=["Test"], workstream="b")
    before = brain.last_change()

    def refusal(name, client=brain, project="shop"):
        return client.error("handoff", project=project, remove=["poetry 1.8", name], nextSteps=["New"])

    assert refusal("poetry")["matches"] == ["Stack: poetry 1.8"]
    assert refusal("go")["matches"] == ["Stack: Go", "Facts: go"]
    assert refusal("test")["matches"] == ["a / Next steps: Test", "b / Next steps: Test"]
    assert [refusal(name)["error"] for name in ("Rust", " ")] == ["not_found"] * 2
    assert refusal("a", project="shed")["projects"] == ["shop"]
    for access in ("write", "read"):
        assert refusal("a", brain.client(access, access=access))["error"] == "forbidden"
    assert brain.last_change() == before
    brain.handoff(project="shop", workstream="b", remove=["test", "Facts: go"])
    assert state(brain) == {
        "workstreams": [{"name": "a", "nextSteps": ["Test"]}],
        "facts": {"stack": ["poetry 1.8", "Go"]},
    }


def test_replace_says_what_it_removed(brain):
    note = save(brain, "Cards", ["Refunds"], workstream="pay", facts={"stack": ["Go", "Make"]})["noteId"]
    brain.revise(noteId=note, section="Musings", body="Perhaps a **GUI**.")
    assert save(brain, "Cards", workstream="pay", replace=True)["removed"] == {
        "workstreams": [{"name": "pay", "nextSteps": ["Refunds"]}]
    }
    assert brain.handoff(project="shop", facts={"stack": ["Go"]}, replace=True)["removed"] == {
        "workstreams": [{"name": "pay", "activeState": {"currentGoal": "Cards"}}],
        "facts": {"stack": ["Make"]},
        "otherText": "## Musings\n\nPerhaps a **GUI**.",
    }


def test_a_persons_links_columns_and_workstream_outlive_a_save(brain):
    note = save(brain, "Launch")["noteId"]
    body = (
        "## workstream:docs\n\n### Next Steps\n\n1. Proofread\n\n"
        "## Stack\n\n- [Go](https://go.dev)\n- poetry\n\n"
        "## Key files\n\nSee the *wiki*.\n\n| Path | Role | Owner |\n|---|---|---|\n| `a.go` | Entry | Ines |"
    )
    brain.revise(noteId=note, mode="replace", body=body)
    assert "nextSteps" not in state(brain)
    assert state(brain)["workstreams"] == [{"name": "docs", "nextSteps": ["Proofread"]}]
    files = [{"path": "a.go", "role": "Main"}, {"path": "b.go"}]
    brain.handoff(project="shop", remove=["poetry"], facts={"stack": ["uv"]}, keyFiles=files)
    assert f"{body.replace('poetry', 'uv').replace('Entry', 'Main')}\n| b.go |" in brain.content(note)


@pytest.mark.parametrize("names", [("work/app", "work-app"), ("work-app", "work/app")])
def test_a_slash_makes_another_project(brain, names):
    first = brain.handoff(project=names[0], nextSteps=[names[0]])["noteId"]
    assert brain.error("handoff", project=names[1])["projects"] == [names[0]]
    limited = brain.client("limited", domains=["work-app"])
    second = brain.handoff(project=names[1], nextSteps=[names[1]])["noteId"]
    for name, spelling in (("work/app", "Work / App"), ("work-app", "Work App")):
        assert state(brain, name) == state(brain, spelling) == {"nextSteps": [name]}
    assert limited.handoff(project="work-app")["noteId"] == first
    assert [each["project"] for each in limited.handoff()["projects"]] == [names[0]]
    assert (
        brain.stored(brain.note("Ports", kind="information", domain=names[1])).parents
        == brain.stored(second).parents
    )
    brain.forget(noteId=brain.stored(second).parents[0])
    assert brain.handoff(project=names[1], nextSteps=["Resume"])["noteId"] == second


def test_a_hand_off_of_an_earlier_format_answers_to_both_names(brain):
    note = brain.handoff(project="work/app", nextSteps=["Tag"])["noteId"]
    brain.outside_edit(note, lambda each: each.with_labels(handoff=""))
    assert brain.handoff(project="work-app")["noteId"] == note
    receipt = brain.handoff(project="work-app", facts={"stack": ["Go"]})
    assert receipt["noteId"] == note and "means work/app" in receipt["hint"]


def test_the_briefing_never_shows_the_other_projects_hand_off(brain):
    told(brain, project={"path": "/home/app"})
    assert '"work/app"' in told(brain, project={"path": "/home/me/work/app"})
    brain.handoff(project="work-app", nextSteps=["Hyphen"])
    brain.handoff(project="work/app", nextSteps=["Slash"])
    brain.handoff(project="play-app", nextSteps=["Hyphen"])
    text = told(brain, project={"path": "/home/me/work/app"})
    assert "Slash" in text and "Hyphen" not in text
    assert "Hyphen" not in told(brain, project={"path": "/play/app"})
    assert "Hyphen" in told(brain, project={"path": "/src/work-app"})
