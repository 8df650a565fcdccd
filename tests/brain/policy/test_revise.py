import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.brain import IDENTITY

TABLE = "| Item | State |\n|---|---|\n"
BODY = f"## Tea\n\nGreen, **not** black.\n\n## Open\n\n{TABLE}| Cups | new |\n| Pot | old |"


@pytest.fixture
def note(brain):
    return brain.note("Kitchen", BODY, kind="information", domain="Home")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"body": "More."}, f"{BODY}\n\n## Addendum — 2026-03-02\n\nMore."),
        ({"body": "Only.", "mode": "replace"}, "Only."),
        ({"section": "tea", "body": "White."}, BODY.replace("Green, **not** black.", "White.")),
        ({"section": "Tea", "body": "First.", "mode": "prepend"}, BODY.replace("Green", "First.\n\nGreen")),
        ({"section": "Tea", "mode": "remove"}, BODY[BODY.index("## Open") :]),
        ({"find": "**not** black", "body": "*or* white"}, BODY.replace("**not** black", "*or* white")),
        ({"find": "<strong>not</strong>", "body": "<em>never</em>"}, BODY.replace("**not**", "*never*")),
        (
            {
                "edits": [
                    {"find": "Green", "body": "Red"},
                    {"find": "absent", "body": "x"},
                    {"find": "Red", "body": "Blue"},
                ]
            },
            BODY.replace("Green", "Blue"),
        ),
        ({"find": "Pot | old", "within": "tr", "body": "Pot | new"}, BODY.replace("old", "new")),
        ({"find": "Cups", "within": "tr", "mode": "remove"}, BODY.replace("| Cups | new |\n", "")),
        ({"append": {"table": "Open", "row": "Tray | List<T>"}}, BODY + "\n| Tray | List<T> |"),
    ],
)
def test_each_form_and_its_dry_run(brain, note, arguments, expected):
    before = brain.last_change()
    preview = brain.revise(noteId=note, dryRun=True, **arguments)
    assert (brain.last_change(), brain.content(note)) == (before, BODY)
    brain.revise(noteId=note, **arguments)
    assert brain.content(note) == expected
    assert all(line in expected for line in preview["after"].splitlines())


@settings(
    max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.data())
def test_a_dry_run_predicts_the_real_result(brain, note, data):
    brain.revise(noteId=note, mode="replace", body=BODY)
    start = data.draw(st.integers(0, len(BODY) - 1))
    find, body = (
        BODY[start : start + data.draw(st.integers(1, 20))],
        data.draw(st.text("ab *|<\n", max_size=6)),
    )
    before = brain.last_change()
    preview = brain.reply("revise", noteId=note, find=find, body=body, dryRun=True)
    assert brain.last_change() == before
    real = brain.reply("revise", noteId=note, find=find, body=body)
    assert preview[0] == real[0]
    if not real[0] and brain.last_change() != before:
        predicted, change = json.loads(preview[1]), brain.diff(noteId=note)
        assert predicted["after"] == "\n".join(change.get("added", []))
        assert predicted["replaced"] == json.loads(real[1])["replaced"]


def test_a_miss_changes_nothing_and_says_so(brain, note):
    before = brain.last_change()
    assert brain.revise(noteId=note, find="Green, not blue", body="x")["replaced"] == 0
    assert brain.revise(noteId=note, find="e", within="tr", mode="remove")["reason"] == "ambiguous"
    assert (
        brain.error("revise", noteId=note, section="Tee", body="x", strict=True)["error"]
        == "section_not_found"
    )
    assert brain.last_change() == before


def test_rows_move_whole_or_not_at_all(brain, note):
    done = brain.note("Done", f"## Closed\n\n{TABLE}| Lid | ok |")
    move = {"noteId": note, "within": "tr", "mode": "remove", "closure": {"note": done, "table": "Closed"}}
    bad = [{"find": "Cups", "row": ["Cups", "ok"]}, {"find": "Pot", "row": ["Pot", "ok", "extra"]}]
    assert brain.error("revise", moves=bad, **move)["error"] == "row_shape"
    assert brain.content(note) == BODY and "Cups" not in brain.content(done)
    assert brain.revise(moves=[{"find": "Cups"}, {"find": "Pot"}], **move)["written"] == 2
    assert brain.content(done).endswith("| Cups | new |\n| Pot | old |") and "Pot" not in brain.content(note)


def test_a_closure_without_an_identity_keeps_the_row(brain, note):
    brain.remember(kind="thread", title="Shopping", goal="Buy.")
    call = {
        "noteId": note,
        "find": "Cups",
        "within": "tr",
        "mode": "remove",
        "closure": {"thread": "shopping"},
    }
    assert brain.error("revise", identity="Me", **call)["error"] == "malformed_identity"
    assert brain.content(note) == BODY
    assert "Cups | new" in brain.content(brain.revise(identity=IDENTITY, **call)["closure"]["entryId"])


def test_a_domain_edit_previews_unless_told_otherwise(brain, note):
    assert brain.revise(domain="home", find="Green", body="Red")["notesMatched"] == 1
    assert brain.content(note) == BODY
    brain.revise(domain="home", find="Green", body="Red", dryRun=False)
    assert "Red" in brain.content(note)


def test_renaming_a_domain_relabels_what_it_holds(brain, note):
    brain.revise(noteId=brain.stored(note).parents[0], title="House")
    assert brain.domain(name="House")["total"] == 2 and brain.domain(name="Home")["total"] == 0


def test_a_thread_keeps_its_structure(brain):
    thread = brain.remember(kind="thread", title="Kiln", goal="Fire it.")["noteId"]
    assert (
        brain.error("revise", noteId=thread, section="Resolution", mode="remove")["error"]
        == "structure_violation"
    )


def test_split_moves_sections_and_leaves_a_pointer(brain, note):
    receipt = brain.split(noteId=note, sections=["Open", "Absent"], into="Orders")
    assert (receipt["moved"], receipt["missed"]) == (["Open"], ["Absent"])
    assert "| Pot | old |" in brain.content(receipt["newNoteId"])
    assert "Pot" not in brain.content(note) and receipt["newNoteId"] in brain.content(note)


def test_sources_merge_by_group_and_by_row(brain, note):
    for marker in ("v1", "v2"):
        receipt = brain.remember(
            kind="sources",
            domain="Home",
            body="### Books\n\n- ❇️ Tea Atlas",
            revision=[{"source": "Atlas", "marker": marker}],
        )
    text = brain.content(receipt["noteId"])
    assert (
        text.count("Tea Atlas") == 1
        and "| Atlas | v2 |" in text
        and "v1" not in text
        and "none yet" not in text
    )


@pytest.mark.parametrize(
    ("old", "new", "gap"),
    [
        ("1. Tag\n2. Build", "3. Post\n\nThen rest.", "\n"),
        ("- Tag", "- Post", "\n"),
        ("- [x] Tag", "- [ ] Post", "\n"),
        ("- Tag", "1. Post", "\n\n"),
        ("- Tag\n\nThen:", "- Post", "\n\n"),
    ],
)
def test_items_appended_to_a_section_continue_its_list(brain, old, new, gap):
    note = brain.note("Release", f"## Steps\n\n{old}\n\n## Signing\n\nGPG")
    brain.revise(noteId=note, section="Steps", mode="append", body=new)
    assert brain.content(note) == f"## Steps\n\n{old}{gap}{new}\n\n## Signing\n\nGPG"
