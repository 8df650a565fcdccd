import pytest

from tests.support.brain import IDENTITY


def test_a_note_reads_back_as_it_was_written(brain):
    body = "Uses `List<String>` where a < b.\n\n- one\n  - two\n\n| A | B |\n|---|---|\n| 1 | 2 |"
    receipt = brain.remember(kind="user", title="Code", body=body)
    assert receipt | {"noteId": ""} == {
        "action": "created",
        "noteId": "",
        "kind": "user",
        "title": "Code",
        "location": "Knowledge/Master",
        "version": 1,
    }
    assert brain.content(receipt["noteId"]) == body
    assert brain.content(receipt["noteId"], format="html").startswith(
        "<p><em>user · 2026-03-02</em></p>\n<hr>\n"
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [("Café notes", " cafe   NOTES"), ("Привет", "привет"), ("東京 旅行", "東京旅行"), ("R&amp;D", "R&D")],
)
def test_the_same_title_adds_to_the_note(brain, first, second):
    note_id = brain.note(first, "One.")
    receipt = brain.remember(kind="user", title=second, body="Two.")
    assert (receipt["action"], receipt["noteId"]) == ("updated", note_id)
    assert brain.content(note_id) == "One.\n\n## Addendum — 2026-03-02\n\nTwo."


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Project Apollo", "Project Apollo 2"),
        ("C# notes", "C++ notes"),
        ("мой", "мои"),
        ("かき", "かぎ"),
        ("List<String>", "List<Integer>"),
        ("Bug (fixed)", "Bug"),
        ("🌱", "🌳"),
        ("x" * 200 + "a", "x" * 200 + "b"),
    ],
)
def test_different_titles_never_merge(brain, first, second):
    assert brain.note(first) != brain.note(second)


def test_titles_are_matched_over_every_note(brain):
    first = brain.note("Note 0")
    for number in range(1, 110):
        brain.note(f"Note {number}")
    assert brain.note("note 0", "More.") == first


@pytest.mark.parametrize(
    "arguments",
    [
        {"kind": "user", "title": "Tea", "body": "Green."},
        {"kind": "information", "domain": "Tea", "title": "Sencha", "body": "## Brewing\n\n70 °C."},
        {"kind": "preferences", "body": "Short answers."},
        {"kind": "preferences", "section": "Communication", "body": "Short answers."},
        {"kind": "thread", "title": "Move", "goal": "Find a flat.", "body": "By June."},
        {"kind": "thread", "title": "Move", "body": "## Context\n\nBy June."},
        {"kind": "thought", "body": "Ring the plumber."},
    ],
)
def test_an_exact_repeat_changes_nothing(brain, arguments):
    first = brain.remember(**arguments)
    change = brain.last_change()
    again = brain.remember(**arguments)
    assert (again["action"], again["noteId"], brain.last_change()) == (
        "already_written",
        first["noteId"],
        change,
    )


def test_a_domain_is_born_with_its_sources_and_scopes_titles(brain):
    first = brain.remember(kind="information", domain="Сад", title="Soil", body="Clay.")
    other = brain.remember(kind="information", domain="Огород", title="Soil", body="Sand.")
    again = brain.remember(kind="information", domain="сад", title="Water", body="Daily.")
    assert first["createdDomain"] == "Сад" and "createdDomain" not in again
    assert first["domainId"] == again["domainId"] != other["domainId"]
    assert first["noteId"] != other["noteId"]
    sources = brain.remember(kind="sources", domain="Сад", body="- ✅ A book")
    assert brain.stored(sources["noteId"]).parents == (first["domainId"],)


def test_a_section_of_a_singleton_is_written_in_place(brain):
    note_id = brain.remember(kind="goals", section="near-term", body="Run 10 km.")["noteId"]
    assert "## Near-term\n\nRun 10 km.\n\n## Long-term" in brain.content(note_id)
    receipt = brain.remember(kind="goals", section="Longer term", body="Sail.")
    assert (receipt["newSection"], receipt["didYouMean"]) == (True, "Long-term")


def test_a_thread_gathers_timed_blocks_in_one_entry_a_day(brain):
    thread = brain.remember(kind="thread", title="Move", goal="Find a flat.")["noteId"]
    first = brain.remember(kind="thread", title="Move", body="Saw one.", identity=f"{IDENTITY} · Run 4")
    brain.advance(minutes=5)
    second = brain.remember(kind="thread", title="Move", body=f"### {IDENTITY}\n\nSaw two.")
    assert (first["entryAction"], second["entryAction"], second["entryId"]) == (
        "created",
        "appended",
        first["entryId"],
    )
    assert second["previousRun"]["run"] == 4
    assert brain.content(first["entryId"]).endswith(f"## Addendum — 09:05\n\n### {IDENTITY}\n\nSaw two.")
    assert brain.stored(first["entryId"]).parents == (thread,)


def test_a_collection_holds_titled_entries(brain):
    brain.remember(kind="thread", title="Recipes", goal="Collect them.", shape="collection")
    entry = brain.remember(kind="threadEntry", thread="recipes", title="Dal", body="Lentils.")
    assert brain.content(entry["noteId"]) == "Lentils."
    twin = brain.error("remember", kind="threadEntry", thread="Recipes", title="dal", body="Other.")
    dated = brain.error("remember", kind="thread", title="Recipes", body="Text.", identity=IDENTITY)
    assert (twin["error"], dated["error"]) == ("already_exists", "collection_thread")


@pytest.mark.parametrize("kind", ["user", "information", "thread"])
def test_a_superseded_note_names_its_latest_replacement(brain, kind):
    extra = {"information": {"domain": "Home"}, "thread": {"goal": "Know it."}}.get(kind, {})
    first = brain.note("Address", "Elm Street.", kind, **extra)
    second = brain.note("Address", "Oak Street.", kind, supersedes=first, **extra)
    third = brain.note("New address", "Ash Street.", kind, supersedes=second, **extra)
    (old,) = brain.read(ids=[first])["notes"]
    assert (old["status"], old["archived"], old["supersededBy"]["id"]) == ("superseded", True, third)
    assert "Oak" not in old["content"]


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("missing_param", {"kind": "user", "title": " \u200b", "body": "Text."}),
        ("missing_param", {"kind": "information", "title": "Soil", "body": "Text."}),
        ("missing_goal", {"kind": "thread", "title": "Move"}),
        ("rejected_kind", {"kind": "diary", "body": "Text."}),
        ("invalid_value", {"kind": "banana", "title": "Tea"}),
        ("invalid_value", {"kind": "user", "title": "Tea", "date": "2026-02-30"}),
        ("invalid_value", {"kind": "user", "title": "Tea", "expires": "soon"}),
        ("invalid_value", {"kind": "user", "title": "Tea", "icon": '"><script>'}),
        ("conflicting_params", {"kind": "user", "title": "Tea", "goal": "Lost."}),
        (
            "structure_violation",
            {"kind": "thread", "title": "T", "goal": "G", "body": "## Resolution\n\nDone."},
        ),
        ("body_repaired", {"kind": "user", "title": "Tea", "body": "<script>x</script>", "strict": True}),
        ("secret_detected", {"kind": "user", "title": "Key", "body": "ghp_" + "a1" * 18}),
        ("not_found", {"kind": "information", "domain": "New", "title": "T", "supersedes": "nothing"}),
        (
            "not_found",
            {"kind": "user", "title": "T", "connect": [{"relation": "supports", "toNoteId": "nothing"}]},
        ),
    ],
)
def test_a_refused_call_changes_nothing(brain, code, arguments):
    change = brain.last_change()
    assert brain.error("remember", **arguments)["error"] == code
    assert brain.last_change() == change


def test_a_secret_can_be_allowed(brain):
    body = "-----BEGIN RSA PRIVATE KEY-----"
    assert "PRIVATE KEY" in brain.content(brain.note("Example", body, allowSecrets=True))


def test_a_stale_version_is_refused_with_the_current_one(brain):
    brain.note("Tea", "One.")
    brain.note("Tea", "Two.", expectedVersion=1)
    refusal = brain.error("remember", kind="user", title="Tea", body="Three.", expectedVersion=1)
    assert (refusal["error"], refusal["currentVersion"]) == ("version_conflict", 2)


def test_a_request_id_gives_the_first_receipt_again(brain):
    arguments = {"kind": "user", "title": "Tea", "body": "One.", "requestId": "r1"}
    assert brain.remember(**arguments) == brain.remember(**arguments)
    assert brain.error("remember", **arguments | {"body": "Two."})["error"] == "request_id_reused"
    assert brain.client("second").remember(**arguments | {"body": "Two."})["action"] == "updated"


def test_an_expired_title_is_free_again(brain):
    old = brain.remember(kind="user", title="Parking", body="Level 3.", expires="2d")
    assert old["expires"] == "2026-03-04"
    brain.advance(days=2)
    assert brain.note("Parking", "Level 1.") != old["noteId"]


def test_a_thought_needs_only_its_text(brain):
    receipt = brain.remember(kind="thought", body="Ring the plumber about the **tap**.")
    assert (receipt["title"], receipt["location"]) == ("Ring the plumber about the tap.", "Memory/Inbox")


@pytest.mark.parametrize(
    "where",
    [
        {"kind": "user", "title": "Medication"},
        {"kind": "user", "title": "Medication", "section": "Daily"},
        {"kind": "biography", "section": "Present"},
        {"kind": "thread", "title": "Medication", "identity": IDENTITY},
    ],
)
def test_a_text_that_is_true_again_is_no_repeat(brain, where):
    brain.remember(kind="thread", title="Medication", goal="Get well.")
    actions = []
    for text in ("Takes metoprolol.", "Stopped.", "Takes metoprolol.", "Takes metoprolol."):
        brain.advance(minutes=1)
        actions.append(brain.remember(**where, body=text)["action"])
    assert [each == "already_written" for each in actions] == [False, False, False, True]
    said = " ".join(brain.recall(query="metoprolol")["results"][0]["passages"])
    assert said.index("Takes") < said.index("Stopped")
