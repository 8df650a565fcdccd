from tests.support.brain import IDENTITY


def found(brain, query):
    return [result["id"] for result in brain.recall(query=query)["results"]]


def test_a_forgotten_note_leaves_recall_until_it_is_recovered(brain):
    note_id = brain.note("Bicycle", "A green tandem.")
    brain.forget(noteId=note_id, reason="Sold <b>it</b>")
    assert found(brain, "tandem") == []
    assert "Archived 2026-03-02: Sold <b>it</b>" in brain.content(note_id, text=True)
    assert brain.recover(noteId=note_id, reason="Bought back.")["status"] == "active"
    assert found(brain, "tandem") == [note_id]


def test_recovering_a_live_note_writes_nothing(brain):
    note_id = brain.note("Bicycle")
    assert brain.error("recover", noteId=note_id)["error"] == "not_archived"
    assert brain.stored(note_id).version == 1


def test_resolving_and_withdrawing_a_thread(brain):
    thread = brain.remember(kind="thread", title="Move", goal="Find a flat.")["noteId"]
    brain.resolve(noteId=thread, outcome="Took the one on Elm Street.")
    assert brain.content(thread).endswith(
        "## Resolution\n\nTook the one on Elm Street.\n\n*Closed 2026-03-02*"
    )
    brain.withdraw(noteId=thread, reason="It fell through.")
    note = brain.stored(thread)
    assert (note.archived, note.label("status"), note.label("closed")) == (False, "active", None)
    assert "Elm Street" in note.content and "<h2>Withdrawn — 2026-03-02</h2>" in note.content


def test_resolving_keeps_sections_that_follow_the_resolution(brain):
    note_id = brain.note("Bug", "## Resolution\n\nNone yet.\n\n## Logs\n\nKeep these.")
    brain.resolve(noteId=note_id, outcome="Fixed.")
    assert (
        brain.content(note_id) == "## Resolution\n\nFixed.\n\n*Closed 2026-03-02*\n\n## Logs\n\nKeep these."
    )


def test_deleting_is_refused_while_something_depends_on_the_note(brain):
    target = brain.note("Target")
    source = brain.note("Source", connect=[{"relation": "supports", "toNoteId": target}])
    assert brain.error("forget", noteId=target, hard=True)["backlinks"][0]["noteId"] == source
    brain.forget(noteId=source, hard=True)
    assert brain.forget(noteId=target, hard=True)["hardDeleted"] == target
    assert brain.read(ids=[target])["notes"] == [{"id": target, "missing": True}]


def test_records_and_structure_cannot_be_removed(brain):
    thread = brain.remember(kind="thread", title="Move", goal="Find a flat.")["noteId"]
    entry = brain.remember(kind="thread", title="Move", body="Saw one.", identity=IDENTITY)["entryId"]
    assert brain.error("forget", noteId=entry, hard=True)["error"] == "record_note"
    assert brain.error("resolve", noteId=entry, outcome="Done.")["error"] == "record_note"
    assert brain.error("forget", noteId=thread, hard=True)["error"] == "blocked"
    for place in ("root", "threads", "biography"):
        assert brain.error("forget", noteId=brain.place(place))["error"] == "protected_note"


def test_bootstrap_never_makes_a_second_tree(brain):
    receipt = brain.bootstrap()
    assert receipt["status"] == "already_initialized"
    assert [child["title"] for child in receipt["children"]] == [
        "Master",
        "LLM",
        "Memory",
        "Knowledge",
        "Insights",
    ]
    assert brain.bootstrap() == receipt


def test_an_attachments_type_follows_its_name_when_its_content_agrees(brain):
    note = brain.note("Offer")
    for title, content, mime, size in (
        ("scan.png", "iVBORw0KGgoAAAANSUhEUg==", "image/png", 16),
        ("offer.pdf", "To come from Ana soon", "text/plain", 21),
        ("code.txt", "iVBORw0KGgoAAAANSUhEUg==", "text/plain", 24),
    ):
        brain.attach(noteId=note, title=title, content=content)
        read = brain.attach(noteId=note, title=title)
        assert (read["mime"], read["size"], read["content"]) == (mime, size, content)
