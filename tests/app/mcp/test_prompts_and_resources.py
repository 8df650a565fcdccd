"""Prompts, resources, and ChatGPT's search and fetch: the same notes and rights as the tools."""

import json
import re

import pytest
from mcp import MCPError, types

from app.mcp.prompts import PROMPTS
from app.tools.catalogue import TOOLS
from tests.support.brain import ORIGIN
from tests.support.server import post, tool_request

NOTE = types.ResourceTemplateReference(uri="brainllm://note/{id}")


def text(client, uri):
    (content,) = client.request("read_resource", f"brainllm://{uri}").contents
    return content.text


def completed(client, reference, name, value):
    return client.request("complete", reference, {"name": name, "value": value}).completion.values


def prompt(client, name, **arguments):
    (message,) = client.request("get_prompt", name, arguments).messages
    return message.content.text


def test_a_client_has_only_the_prompts_that_it_can_carry_out(brain):
    def names(client):
        return [each.name for each in client.request("list_prompts").prompts]

    reader, lean = brain.client("reader", access="read"), brain.client("lean", mode="lean")
    assert names(brain) == names(lean) == list(PROMPTS)
    assert names(reader) == ["brief_me", "weekly_review"]
    assert "resolve" in prompt(lean, "weekly_review") and "resolve" not in prompt(reader, "weekly_review")
    assert "session" in prompt(brain, "wrap_up") and "session" not in prompt(lean, "wrap_up")
    for client, name, arguments in (
        (reader, "wrap_up", {}),
        (lean, "other", {}),
        (lean, "brief_me", {"day": "1"}),
    ):
        with pytest.raises(MCPError) as refusal:
            prompt(client, name, **arguments)
        assert refusal.value.code == types.INVALID_PARAMS


def test_the_calls_that_prompts_spell_out_are_in_the_lean_list():
    lean = {tool.name: tool.lean for tool in TOOLS}
    calls = [call for each in PROMPTS.values() for call in re.findall(r"(\w+)\((.*?)\)", each.steps)]
    assert calls
    for name, arguments in calls:
        assert set(re.findall(r"(\w+)=", arguments)) <= set(lean[name])


def test_a_prompts_project_completes_and_stays_text(brain):
    for project in ("Shop", "blog"):
        brain.handoff(project=project, nextSteps=["Ship it."])
    assert completed(brain, types.PromptReference(name="brief_me"), "project", "sh") == ["Shop"]
    assert prompt(brain, "wrap_up", project='a "b" {c}').endswith('The project is "a \\"b\\" {c}".')
    assert prompt(brain, "wrap_up", project=" ") == prompt(brain, "wrap_up")


def test_the_profile_and_the_tasks(brain):
    assert text(brain, "profile").startswith("Nothing is written")
    assert text(brain, "tasks") == "There are no open tasks."
    brain.remember(kind="preferences", section="Tone", body="Be brief.")
    brain.task(text="Order clay", due="2026-03-01")
    assert text(brain, "profile") == "# Preferences\n\n## Tone\n\nBe brief."
    assert re.search(r"- Order clay \(.*due: 2026-03-01, overdue\)", text(brain, "tasks"))
    outsider = brain.client("outsider", domains=["work"])
    assert "brief" not in text(outsider, "profile") and text(outsider, "tasks").endswith("may see.")


def test_notes_are_listed_completed_and_read_within_the_rights(brain):
    kiln, gift = brain.note("Gas kiln", "Fires at 1280."), brain.note("Gift kiln", "For May.", private=True)
    guest = brain.client("guest", private=False)
    assert [each.name for each in guest.request("list_resources").resources] == [
        "Profile",
        "Tasks",
        "Gas kiln",
    ]
    assert set(completed(brain, NOTE, "id", "KIL")) == {kiln, gift}
    assert completed(guest, NOTE, "id", "kil") == completed(guest, NOTE, "id", kiln[:6]) == [kiln]
    assert completed(guest, NOTE, "id", gift[:6]) == []
    assert text(guest, f"note/{kiln}") == "# Gas kiln\n\n> Last changed on 2026-03-02.\n\nFires at 1280."
    for uri in f"note/{gift}", "note/", f"note/{kiln}:x", "other":
        with pytest.raises(MCPError) as refusal:
            text(guest, uri)
        assert refusal.value.code == types.INVALID_PARAMS


def test_a_stale_note_says_so(brain):
    old = brain.note("Old flat", "In Hamburg.", expires="2026-03-05")
    new = brain.note("New flat", "In Kiel.", supersedes=old)
    fix = brain.note("The flat's town", "Altona.", connect=[{"relation": "corrects", "toNoteId": old}])
    brain.advance(days=9)
    shown = text(brain, f"note/{old}")
    assert "Expired on 2026-03-05" in shown
    assert f"Replaced by “New flat”, under the id {new}" in shown and f"under the id {fix}" in shown


def test_search_and_fetch_are_listed_by_choice_and_reach_a_whole_note(brain):
    chatgpt = brain.client("chatgpt", access="read", research=True)
    assert {"search", "fetch"} <= {each["name"] for each in chatgpt.tools()} - {
        e["name"] for e in brain.tools()
    }
    body = "\n\n".join(f"Firing {number} of the kiln went well enough." for number in range(1500))
    note = brain.note("Kiln log", body)

    found = chatgpt.request("call_tool", "search", {"query": "kiln"})
    hit = {"id": note, "title": "Kiln log", "url": f"{ORIGIN}/brain/notes/{note}"}
    assert found.structured_content == json.loads(found.content[0].text) == {"results": [hit]}

    parts, place = [], note
    while place:
        parts.append(chatgpt.fetch(id=place)["text"])
        place = next(iter(re.findall(r"goes on under the id (\S+)\]", parts[-1])), None)
    assert len(parts) > 1
    assert re.findall(r"Firing (\d+)", "".join(parts)) == [str(number) for number in range(1500)]


def test_a_title_stands_alone_and_a_thread_leads_to_its_entries(brain):
    thread = brain.remember(kind="thread", title="Kitchen", goal="Build it.")["noteId"]
    entry = brain.remember(kind="thread", title="Kitchen", body="Chose zellige.")["entryId"]
    brain.handoff(project="Shop", nextSteps=["Order zellige."])
    brain.diary(body="Dreamt of zellige.")
    claim = brain.claim(assertion="Zellige is cheap", check="Ask.")["claimId"]
    brain.claim(claimId=claim, holds=False, evidence="It is dear.")
    found = {each["title"]: each["id"] for each in brain.search(query="zellige")["results"]}
    day = f"[{brain.today}]"
    assert set(found) == {
        f"Kitchen: {day}",
        "Shop: Handoff",
        f"Diary {day}",
        "Zellige is cheap (broken claim)",
    }
    assert all(brain.fetch(id=each)["title"] == title for title, each in found.items())
    assert "Shop: Handoff" in [each.name for each in brain.request("list_resources").resources]
    assert f"under the ids {entry} ({brain.today})" in text(brain, f"note/{thread}")


def test_a_link_has_the_address_at_which_the_client_came(server):
    post(server, tool_request("remember", kind="user", title="Wheel", body="Electric."))
    (hit,) = post(server, tool_request("search", query="wheel")).json()["result"]["structuredContent"][
        "results"
    ]
    assert hit["url"] == f"{server.origin}/brain/notes/{hit['id']}"
