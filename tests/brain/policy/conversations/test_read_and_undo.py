import re

from brain.caller import OWNER
from tests.support.transcripts import capture, chat, import_chats, said


def test_read_starts_at_a_message_and_names_speakers_and_times(brain):
    found = capture(brain.home, chat("Tea", "Which tea?", "Oolong.", "Thanks."))
    [page] = brain.read(ids=[found], offset=1)["notes"]
    assert page["content"] == "[assistant, 2026-02-10 10:01]\nOolong.\n\n[user, 2026-02-10 10:02]\nThanks."
    assert (page["kind"], page["source"], page["messages"]) == ("conversation", "claude.ai", 3)
    assert "nextOffset" not in page
    assert "3 messages" in brain.error("read", ids=[found], offset=3)["detail"]
    assert brain.error("read", ids=[found], section="Tea")["error"] == "conflicting_params"
    assert brain.client("public", private=False).read(ids=[found])["notes"][0]["missing"]


def test_a_tool_for_notes_says_that_an_id_is_a_conversations(brain):
    found = capture(brain.home, chat("Tea", "Which tea?"))
    for tool, more in (("forget", {}), ("outline", {}), ("revise", {"body": "Green."})):
        assert "Only the owner can erase it" in brain.error(tool, noteId=found, **more)["hint"]
        assert "conversation" not in str(brain.client("p", private=False).error(tool, noteId=found, **more))


def test_pages_give_every_character_once_even_of_a_huge_message(brain):
    texts = ["Short.", "".join(f"{n}ü " for n in range(9000)), *(f"{n}:" + "x" * 90 for n in range(450))]
    found, offset, pages = capture(brain.home, chat("Long", *texts)), 0, []
    while offset is not None:
        [page] = brain.read(ids=[found], offset=offset)["notes"]
        pages.append(page["content"])
        offset = page.get("nextOffset")
    assert max(map(len, pages)) <= 12_000
    assert "".join(re.sub(r"(\n\n)?\[\w+, [^\]]+\]\n", "", page) for page in pages) == "".join(texts)


def test_an_import_is_one_row_that_can_be_undone_and_brought_back(brain):
    capture(brain.home, chat("Tea", "a"))
    change = import_chats(brain.home, chat("Tea", "a", "b"), chat("Cake", "c", "d"))
    everything = said(brain.home)
    [row] = [each for each in brain.history()["changes"] if each["tool"] == "import"]
    assert (row["changeId"], row["conversations"], row["messages"]) == (change, 2, 3)
    assert brain.undo(changeId=change, dryRun=True)["messagesRemoved"] == 3
    assert said(brain.home) == everything
    assert brain.undo(changeId=change)["messagesRemoved"] == 3
    assert said(brain.home) == {"Tea": ["a"]}
    assert brain.undo(changeId=change)["alreadyUndone"] == 1
    undo, imported = brain.history(limit=2)["changes"]
    assert (undo["action"], imported["undoneBy"]) == ("deleted", undo["changeId"])
    assert brain.undo(changeId=undo["changeId"])["messagesRestored"] == 3
    assert said(brain.home) == everything
    assert brain.undo(changeId=change)["messagesRemoved"] == 3


def test_an_undone_import_can_be_run_again(brain):
    brain.undo(changeId=import_chats(brain.home, chat("Tea", "a", "b")))
    again = import_chats(brain.home, chat("Tea", "a", "b"))
    assert said(brain.home) == {"Tea": ["a", "b"]}
    brain.undo(changeId=again)
    assert said(brain.home) == {}


def test_undoing_a_newer_export_brings_back_the_older_branch(brain):
    import_chats(brain.home, chat("Tea", "a", "b"))
    brain.undo(changeId=import_chats(brain.home, chat("Tea", "a", "retry", abandoned=["b"])))
    assert said(brain.home) == {"Tea": ["a", "b"]}


def test_history_pages_through_notes_and_imports_in_order(brain):
    for name in "abc":
        brain.note(name)
        import_chats(brain.home, chat(name, name))
    titles = [brain.history(limit=1, offset=offset)["changes"][0]["title"] for offset in range(6)]
    assert titles == ["Chats", "c", "Chats", "b", "Chats", "a"]
    assert brain.undo(client=OWNER.name, since="today")["undone"] == 3
    assert said(brain.home) == {}


def test_a_limited_client_neither_sees_nor_undoes_an_import(brain):
    change = import_chats(brain.home, chat("Tea", "a"))
    public = brain.client("public", private=False)
    assert all(row["tool"] != "import" for row in public.history()["changes"])
    assert public.error("undo", changeId=change)["error"] == "not_found"
