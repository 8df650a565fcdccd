"""What each grant can do and see, through every tool."""

import itertools

import pytest

from app.toolkit.schema import REQUIRED
from app.tools.catalogue import TOOLS
from brain.transcript import Project
from tests.support.brain import IDENTITY
from tests.support.transcripts import capture, chat, import_chats

MARKER = "zq7secret"


@pytest.fixture
def planted(brain):
    """A visible note among hidden ones that carry the marker wherever text can go."""
    seen = brain.note(
        "Open plan", "## Part\n\nThe work plan. port 80\n\n## Aside\n\nx", kind="information", domain="Work"
    )
    moved = brain.split(noteId=seen, sections=["Aside"], into=f"Aside {MARKER}")["newNoteId"]
    brain.label(noteId=moved, name="private")
    text = f"The work plan. port {MARKER}"
    hidden = [
        moved,
        brain.note(f"Plan {MARKER}", text, kind="information", domain="Work", private=True, topics=[MARKER]),
        brain.note(f"Other {MARKER}", text, kind="information", domain=f"Dom {MARKER}"),
        brain.note(f"Person {MARKER}", text),
        brain.remember(kind="thread", title=f"Thread {MARKER}", goal=text)["noteId"],
        brain.claim(assertion=f"Claim {MARKER}", check=text)["claimId"],
        brain.task(text=text, due="2026-01-01")["noteId"],
        brain.handoff(project=f"Proj {MARKER}", nextSteps=[text])["noteId"],
        brain.remember(kind="thought", body=text)["noteId"],
    ]
    for each in hidden[1:4]:
        brain.revise(noteId=each, find=f"port {MARKER}", body=f"gate 7 of {MARKER}")
    reopened = brain.note("Reopened plan", text, kind="information", domain="Work", private=True)
    brain.revise(noteId=reopened, find=f"port {MARKER}", body="gate 7")
    brain.label(noteId=reopened, name="private", remove=True)
    brain.remember(kind="preferences", body=text)
    brain.revise(noteId=hidden[4], body=text, identity=IDENTITY)
    brain.attach(noteId=hidden[1], title=MARKER, content=text)
    for each in hidden[1:4]:
        brain.connect(fromNoteId=seen, relation="worksWith", toNoteId=each)
    brain.forget(noteId=brain.note(f"Gone {MARKER}", text), hard=True)
    brain.diary(body=text, identity=IDENTITY)
    graph = brain.graph()["graphNoteId"]
    closed = brain.close(summary=text, identity=IDENTITY, force=True)
    brain.backup(name=MARKER)
    shared = [
        graph,
        closed["noteId"],
        closed["log"],
        *map(brain.place, ("root", "domains", "users", "preferences")),
    ]
    return seen, hidden, shared


def calls(tool, note_id):
    """The tool with its required arguments, then with each other argument in turn."""
    samples = {
        "noteId": note_id, "id": note_id, "ids": [note_id], "fromNoteId": note_id, "toNoteId": note_id,
        "claimId": note_id, "thread": note_id, "supersedes": note_id, "ack": [note_id], "repair": [note_id],
        "query": "previous work plan", "asOf": "2026-03-02",
        "pattern": r"port (\w+)", "regex": "port", "subject": "work plan", "name": "Work",
        "domain": "Work", "project": "Work", "title": "Plan", "body": "The work plan. port 81", "find": "port",
        "identity": IDENTITY, "since": "2026-03-02", "date": "2026-03-02", "sections": ["Part"], "version": 1,
        "section": "Part", "changeId": 3, "client": "first", "revisionId": "1", "block": "1", "at": "today",
    }  # fmt: skip
    schema = tool.input_schema()["properties"]

    def values(name):
        if name in samples:
            return [samples[name]]
        kind = schema.get(name, {})
        return kind.get("enum") or {"boolean": [True], "string": ["plan"]}.get(kind.get("type"), [])

    required = [name for name, each in tool.parameters.items() if each.default is REQUIRED]
    aimed = {name: samples[name] for name in ("noteId", "id", "identity", "query") if name in tool.parameters}
    for chosen in itertools.product(*(values(name)[:4] for name in required)):
        base = dict(zip(required, chosen, strict=True))
        yield base
        for name in tool.parameters.keys() - base.keys():
            for value in values(name)[:2]:
                yield base | aimed | {name: value}
                yield base | {name: value}


@pytest.mark.parametrize("access", ["read", "full"])
def test_no_tool_shows_a_limited_client_what_is_hidden(brain, planted, access):
    seen, hidden, shared = planted
    limited = brain.caller("limited", access=access, domains=["work"], private=False)
    before, leaked_to_owner = [brain.stored(each) for each in hidden], set()
    for tool in sorted((each for each in TOOLS if not each.raw), key=lambda each: each.tool_class != "read"):
        for note_id in (seen, hidden[1], hidden[4], *shared):
            for arguments in calls(tool, note_id):
                if note_id != seen and note_id not in str(arguments):
                    continue
                reply = brain.toolbox.call(limited, tool.name, arguments)
                assert reply.fault is None, (tool.name, arguments)
                assert MARKER not in reply.text, (tool.name, arguments)
                assert not [each for each in hidden if each in reply.text and each != note_id], (
                    tool.name,
                    arguments,
                )
                if (
                    tool.tool_class == "read"
                    and MARKER in brain.toolbox.call(brain.caller("all"), tool.name, arguments).text
                ):
                    leaked_to_owner.add(tool.name)
    assert len(leaked_to_owner) > 20, "the calls must be ones that would show the marker"
    assert [brain.stored(each).content for each in hidden] == [each.content for each in before]


@pytest.mark.parametrize(
    "rights", [{"private": False}, {"domains": ["work"], "private": False}, {"domains": ["play"]}]
)
def test_no_tool_shows_a_conversation_outside_the_grant(brain, rights):
    text = f"The work plan. port {MARKER}"
    hidden = capture(brain.home, chat(f"Plan {MARKER}", text, f"{text}!", project=Project("/src/work")))
    import_chats(brain.home, chat(f"Other {MARKER}", text), domain=f"Dom {MARKER}")
    limited, leaked_to_owner = brain.caller("limited", **rights), set()
    session = {"source": "codex", "session": "s", "path": "/src/work"}
    for tool in (each for each in TOOLS if not each.raw):
        own = {
            name: value
            for name, value in (session | {"prompt": text[:19]}).items()
            if name in tool.parameters
        }
        for arguments in [own] if tool.hidden else calls(tool, hidden):
            reply = brain.toolbox.call(limited, tool.name, arguments)
            assert reply.fault is None and MARKER not in reply.text, (tool.name, arguments)
            assert hidden in str(arguments) or hidden not in reply.text, (tool.name, arguments)
            is_harmless = tool.tool_class == "read" or tool.hidden
            if is_harmless and MARKER in brain.toolbox.call(brain.caller("all"), tool.name, arguments).text:
                leaked_to_owner.add(tool.name)
    assert leaked_to_owner >= {"read", "hook_session_start"}, (
        "the calls must be ones that would show the marker"
    )


def test_a_hidden_note_looks_like_none(brain, planted):
    limited = brain.client("limited", domains=["work"], private=False)
    hidden = planted[1][1]
    assert (
        limited.reply("inspect", noteId=hidden)[1].replace(hidden, "x")
        == limited.reply("inspect", noteId="x")[1]
    )
    assert (
        limited.remember(kind="information", domain="Work", title=f"Plan {MARKER}", body="Mine.")["action"]
        == "created"
    )


def test_a_read_grant_changes_nothing_whatever_it_calls(brain, planted):
    reader, before = brain.caller("reader", access="read"), brain.last_change()
    brain.advance(days=60)
    for tool in TOOLS:
        for arguments in calls(tool, planted[0]) if tool.tool_class != "read" else ():
            assert brain.toolbox.call(reader, tool.name, arguments).fault is None, (tool.name, arguments)
    assert brain.last_change() == before
    client = brain.client("reader", access="read")
    assert client.start()["status"] == "ready" and client.attach(noteId=planted[1][1], title=MARKER)["size"]
    assert "remember" not in {tool["name"] for tool in client.tools()}


def test_a_write_grant_adds_and_never_replaces(brain):
    note, other = brain.note("Tea", "Green."), brain.note("Cups")
    writer = brain.client("writer", access="write")
    writer.revise(noteId=note, body="And white.")
    writer.connect(fromNoteId=note, relation="causes", toNoteId=other)
    writer.task(text="Buy tea")
    writer.close(summary="Done.", identity=IDENTITY, force=True)
    for tool, arguments in [
        ("revise", {"noteId": note, "find": "Green", "body": "Black"}),
        ("revise", {"noteId": note, "title": "Coffee"}),
        ("forget", {"noteId": note}),
        ("label", {"noteId": note, "name": "private"}),
        ("connect", {"fromNoteId": note, "relation": "causes", "toNoteId": other, "remove": True}),
        ("remember", {"kind": "user", "title": "New", "body": "x", "supersedes": note}),
        ("backup", {"name": "mine"}),
    ]:
        assert writer.error(tool, **arguments)["error"] == "forbidden"


def test_a_limited_client_reads_only_its_own_blocks(brain):
    limited = brain.client("limited", private=False)
    brain.diary(body="Theirs.", identity=IDENTITY)
    diary = limited.diary(body="Mine.", identity=IDENTITY)["noteId"]
    assert "Theirs." not in limited.content(diary) and "Mine." in limited.content(diary)
    assert "Theirs." in brain.content(diary) and "Mine." in brain.content(diary)
