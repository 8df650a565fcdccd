"""What a save outdates in a hand-off, and names that are slips."""

import json
import re

import pytest

from tests.brain.policy.projects.test_workstreams import save, state


def offered(receipt):
    found = re.findall(r"remove=(\[.*?\])\.", receipt.get("hint", ""))
    return [name for each in found for name in json.loads(each)]


def test_a_completed_step_is_no_longer_open(brain):
    brain.handoff(project="shop", nextSteps=["Tax", "Form"], activeState={"inProgress": ["Cards"]})
    save(brain, steps=["Tax"], workstream="other")
    assert "displaced" not in save(brain.client("second"), done=["tax", "Cards"])
    assert state(brain) == {
        "nextSteps": ["Form"],
        "activeState": {"recentlyCompleted": ["tax", "Cards"]},
        "workstreams": [{"name": "other", "nextSteps": ["Tax"]}],
    }
    save(brain, steps=["Form", "Tax"], done=["Tax"])
    save(brain.client("adds", access="write"), done=["Form"])
    assert state(brain)["nextSteps"] == ["Form", "Tax"]


@pytest.mark.parametrize(
    ("change", "doubted"),
    [
        ({"facts": {"stack": ["Node", "Redis", "date-fns"]}}, ["Stack: moment"]),
        ({"facts": {"stack": ["Node", "Prisma"]}}, []),
        ({"decisions": ["Use SQS for retries"]}, ["Decisions: Use Redis for retries"]),
        ({"decisions": ["Use TOML for the settings"]}, []),
        ({"decisions": [{"what": "Use Redis for retries", "why": "Fast"}]}, []),
        ({"remove": ["Redis"]}, ["Decisions: Use Redis for retries", "Known issues: Redis drops keys"]),
        ({"workstream": "pay", "activeState": {"recentlyCompleted": ["Form"]}}, []),
        ({"workstream": "pay", "activeState": {"recentlyCompleted": ["Form", "Tax"]}}, ["Workstream: pay"]),
    ],
)
def test_a_receipt_offers_to_remove_what_seems_outdated(brain, change, doubted):
    first = save(
        brain,
        "Take cards",
        ["Form", "Tax"],
        workstream="pay",
        facts={"stack": ["Node", "Redis", "moment"]},
        decisions=["Use Redis for retries", "Use pnpm"],
        knownIssues=["Redis drops keys"],
    )
    assert "hint" not in first
    assert offered(brain.handoff(project="shop", **change)) == doubted
    if doubted:
        assert offered(brain.handoff(project="shop", remove=doubted)) == []
        assert not any(each.partition(": ")[2] in str(state(brain)) for each in doubted)


@pytest.mark.parametrize(
    ("change", "doubted"),
    [
        ({"facts": {"stack": ["Go 1.25"]}}, ["Stack: Go 1.24"]),
        ({"facts": {"stack": ["Go kit", "S4"]}}, []),
        ({"remove": ["Redux Toolkit"]}, []),
        ({"activeState": {"recentlyCompleted": ["Migrated billing"]}}, ["Next steps: Migrate billing"]),
        ({"activeState": {"recentlyCompleted": ["Migrated reports"]}}, []),
        (
            {
                "workstream": "keys",
                "nextSteps": ["Load"],
                "activeState": {"recentlyCompleted": ["TTL config"]},
            },
            ["Next steps: Add TTL config"],
        ),
    ],
)
def test_a_receipt_offers_an_older_version_and_a_step_done_in_other_words(brain, change, doubted):
    save(
        brain,
        steps=["Migrate billing", "Add TTL config"],
        facts={"stack": ["Go 1.24", "S3", "Redux Toolkit"]},
        decisions=["Replace Redux Toolkit with Zustand"],
    )
    assert offered(brain.handoff(project="shop", **change)) == doubted
    if doubted:
        assert brain.handoff(project="shop", remove=doubted)["removed"]


@pytest.mark.parametrize("name", ["Dates", "Workstream: dates"])
def test_a_workstream_ends_in_the_save_that_reports_its_last_step(brain, name):
    save(brain, "Launch", ["Announce"])
    save(brain, "Drop moment", ["Billing"], workstream="dates")
    save(brain, steps=["Reports"], workstream="dates", remove=[name])
    assert state(brain)["workstreams"] == [{"name": "dates", "nextSteps": ["Reports"]}]
    assert "hint" not in save(brain, steps=[], done=["Reports"], workstream="dates", remove=[name])
    assert state(brain) == {
        "activeState": {"currentGoal": "Launch", "recentlyCompleted": ["Reports"]},
        "nextSteps": ["Announce"],
    }


def test_a_client_that_cannot_remove_is_not_asked_to(brain):
    save(brain, decisions=["Use Redis for retries"])
    assert "hint" not in save(brain.client("adds", access="write"), decisions=["Use SQS for retries"])
    assert brain.client("reads", access="read").handoff(project="shop", remove=[])["decisions"]


def test_a_slip_in_a_projects_name_is_pointed_out_and_can_be_taken_back(brain):
    phone = brain.client("phone", mode="lean")
    phone.handoff(project="billing-ui", nextSteps=["Page"])
    assert "hint" not in phone.handoff(project="ledger", nextSteps=["Sum"])
    assert "hint" not in brain.handoff(project="billing-api", nextSteps=["Retry"])
    by_path = brain.handoff(project="/src/ledger", nextSteps=["Sum"])["hint"]
    assert 'Did you mean "ledger"?' in by_path
    hint = phone.handoff(project="biling-ui", nextSteps=["Sort"])["hint"]
    assert 'Did you mean "billing-ui"?' in hint
    for each in (hint, by_path):
        phone.forget(noteId=re.search(r'noteId="(\w+)"', each)[1])
    opening = phone.start()
    assert sorted(opening["projects"]) == opening["domains"] == ["billing-api", "billing-ui", "ledger"]
    assert '"ledger"' in phone.close(summary="Summed.", project="ledgr")["hint"]
    assert '"ledger"' in phone.start(project="ledgr")["hint"]
    assert "hint" not in phone.start(project="ledger")


def test_project_and_domain_are_one_word(brain):
    note = brain.remember(kind="information", project="shop", title="Ports", body="Port 4000.")["noteId"]
    brain.remember(kind="information", domain="shed", title="Ports", body="Port 5000.")
    assert [each["id"] for each in brain.recall(query="port", project="shop")["results"]] == [note]
    assert brain.call("read", noteId=note)["notes"][0]["id"] == note
    assert brain.error("recall", query="port", project="shop", domain="shed")["error"] == "invalid_param"
    limited = brain.client("limited", domains=["shop"])
    assert "Pass domain" in limited.error("handoff", project="shed", nextSteps=["Tag"])["hint"]
    assert limited.handoff(domain="shop", nextSteps=["Tag"])["project"] == "shop"
    assert "activeState.blockers" in brain.error("handoff", project="shop", blockers=["Review"])["hint"]


@pytest.mark.parametrize(
    "question", ["What did we use before?", "which date library were we using previously in shop"]
)
def test_recall_finds_what_left_the_stack(brain, question):
    gone = ["moment", "Redis", "Jest", "Yarn", "Gulp"]
    brain.handoff(project="shop", facts={"stack": ["Node", *gone]})
    brain.handoff(project="shed", facts={"stack": ["Go"]})
    for name in gone:
        brain.advance(days=1)
        brain.handoff(project="shop", remove=[name])
    found = brain.recall(query=question)["results"]
    marked = str([each for each in found[0]["passages"] if "held 20" in each])
    assert all(name in marked for name in gone) and "Node" not in marked and "shed" not in str(found)
    assert "moment" not in str(brain.recall(query="which dentist did I use before?"))
    assert "moment" not in str(brain.client("shed", domains=["shed"]).recall(query=question))
