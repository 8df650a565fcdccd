"""A vault that its owner goes on keeping, and imports again."""

from collections import Counter

import pytest

from benchmarks import vaults
from tests.brain.vault.test_own_vault import FILES, contents, exported, linked, text, write
from tests.support.vault import edit, move

LOAF = "Bread/Loaf.md"


@pytest.fixture
def source(brain, imported, tmp_path):
    imported(brain, folder := write(tmp_path / "Bakery", FILES))
    return folder


@pytest.fixture
def again(brain, imported, source, tmp_path):
    """Imports it twice more, and gives the first run's report."""

    def run():
        report, change = imported(brain, source), brain.last_change()
        assert not imported(brain, source).counts["updated"] and brain.last_change() == change
        return report

    return run


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda top: write(top, {"Media/p.png": "retouched"}), id="picture edited"),
        pytest.param(lambda top: move(top, "Media/t.webm", "Films/t.webm"), id="film moved"),
        pytest.param(lambda top: edit(top / "Tin.md", "![[p.png]] ", ""), id="embed removed"),
        pytest.param(lambda top: edit(top / LOAF, " #sour", ""), id="hashtag removed"),
        pytest.param(lambda top: move(top, "Flour.md", "Larder/Flour.md"), id="note moved"),
        pytest.param(lambda top: move(top, "Flour.md", "Meal.md"), id="note renamed"),
        pytest.param(lambda top: (top / "Kitchen").rename(top / "Galley"), id="folder renamed"),
        pytest.param(
            lambda top: (move(top, LOAF, "Cake/Loaf.md"), edit(top / "Cake/Loaf.md", "cool", "cold")),
            id="note moved and edited",
        ),
    ],
)
def test_the_export_follows_the_vault(brain, source, again, tmp_path, change):
    change(source)
    report, top = again(), exported(brain, tmp_path / "out")
    assert not report.counts["added"] and not report.remarks
    assert list(vaults.compare(source, top, Counter())) == []
    extra = [each.name for each in contents(top).keys() - contents(source).keys()]
    assert len(extra) == 1 and extra[0].startswith("Sources (")  # the domain's own
    assert "tags" not in text(top, next(top.rglob("List.md")))


def test_a_picture_that_was_missing_arrives(brain, source, again, tmp_path):
    write(source, {"Oven.md": '---\ncover: "[[front.png]]"\n---\n![[door.png]]\n'})
    for name in ("", "door.png", "front.png"):
        write(source, {name: name} if name else {})
        assert again().counts["updated"] == 1
    assert list(vaults.compare(source, exported(brain, tmp_path / "out"), Counter())) == []


def test_a_note_follows_its_title_unless_a_client_renamed_it(brain, titled, source, again):
    tin, flour, oven = (titled(brain, each).id for each in ("Loaf tin", "Flour", "Oven"))
    brain.revise(noteId=oven, title="Range")
    edit(source / "Tin.md", "Loaf tin", "Bread tin")
    move(source, "Flour.md", "Meal.md")
    move(source, "Oven.md", "Stove.md")
    again()
    assert [brain.stored(each).title for each in (tin, flour, oven)] == ["Bread tin", "Meal", "Range"]
    assert titled(brain, "Loaf").id in linked(brain, brain.stored(tin), "backlinks")


def test_a_file_that_has_gone_is_named_and_its_note_stays(brain, imported, titled, source, again):
    assert not imported(brain, source / "Oven.md").remarks
    (source / "Flour.md").unlink()
    write(source, {"Salt.md": "Coarse.\n"})
    assert again().remarks == ["No longer in the source, but still notes: Flour.md."]
    brain.forget(noteId=titled(brain, "Flour").id)
    assert titled(brain, "Salt") and not again().remarks


def test_one_file_given_alone_keeps_the_pictures_that_lie_elsewhere(brain, imported, titled, source):
    edit(source / "Tin.md", "2 lb", "3 lb")
    assert imported(brain, source / "Tin.md").counts["updated"] == 1
    assert [each.title for each in titled(brain, "Loaf tin").attachments] == ["p.png"]


def test_only_the_properties_that_changed_overrule_a_client(brain, titled, source, again, tmp_path):
    loaf = titled(brain, "Loaf").id
    brain.label(noteId=loaf, name="rating", value="9")
    brain.label(noteId=loaf, name="code", value="8")
    brain.label(noteId=loaf, name="done", remove=True)
    brain.revise(noteId=loaf, find="cool", body="cold")
    edit(source / LOAF, 'code: "007"', 'code: "006"')
    edit(source / LOAF, 'cast:\n  - "[[Oven]]"\n', "")
    again()
    note, written = brain.stored(loaf), text(exported(brain, tmp_path / "out"))
    assert [note.values(each) for each in ("rating", "code", "done", "cast")] == [["9"], ["006"], [], []]
    assert [each.name for each in note.relations] == ["type"]
    assert 'rating: 9\ncode: "006"\n' in written and "cold" in written and "Addendum" not in written
