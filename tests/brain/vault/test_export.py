import base64
import re
import shutil
import tempfile
import unicodedata
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from brain.errors import BrainError
from brain.files import DRAFT_PREFIX
from brain.vault import export as exporting
from brain.vault.export import export
from tests.support.brain import IDENTITY, Brain
from tests.support.server import run_command

AWKWARD = [
    "CON",
    "nul.txt",
    "index",
    "log",
    "a/b",
    "a:b",
    "A?B",
    "..",
    "tea.",
    "x.md",
    "x.files",
    "x",
    "Archive",
    "é",
    "長" * 200,
    "- [x]: y",
    "\u2028q",
    "true",
]
titles = st.sampled_from(AWKWARD) | st.text(
    st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=12
)
bodies = (
    st.sampled_from(
        [
            "# H\n\n- a\n  - b",
            "|a|b|\n|-|-|\n|1|2|",
            '<p style="color:red">x&nbsp;y</p>',
            "---\nid: abcd\n---",
        ]
    )
    | titles
)
files = st.lists(st.tuples(titles, st.binary(min_size=1, max_size=20)), max_size=2)


def exported(brain, folder):
    export(brain.home, folder, lambda *_: None)
    return folder


@settings(max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(titles, bodies, st.none() | titles, files, st.booleans()), max_size=6))
@example(notes=[("Tea", "Oolong.", None, [("](", b"x")], False)])
def test_an_export_restores_the_same_brain(imported, everything, notes):
    with (
        tempfile.TemporaryDirectory() as name,
        Brain(Path(name, "a")) as one,
        Brain(Path(name, "b")) as other,
    ):
        last = one.note("First")
        for title, body, domain, attachments, archive in notes:
            where = {"kind": "information", "domain": domain} if domain else {"kind": "user"}
            failed, _ = one.reply(
                "remember", title=title, body=f"{body}\n\n[link](#root/{last})", topics=[title], **where
            )
            if not failed:
                note = one.history(limit=1)["changes"][0]["noteId"]
                one.reply("connect", fromNoteId=note, relation="supports", toNoteId=last)
                one.reply("label", noteId=note, name="type", value=body)
                for file, data in attachments:
                    one.reply(
                        "attach",
                        noteId=note,
                        title=file,
                        mime="image/png",
                        content=base64.b64encode(data).decode(),
                    )
                archive and one.reply("forget", noteId=note)
                last = note
        one.close(summary="Done.", identity=IDENTITY, force=True, backup=False)
        folder = exported(one, Path(name, "export"))
        assert imported(other, folder).problems == []
        assert everything(other) == everything(one)
        other.advance(days=1)
        assert other.maintain(deep=True, dryRun=True)["seals"] == {"days": 1, "records": 1, "broken": 0}
        check_portable(folder)


def check_portable(folder):
    paths = [each.relative_to(folder) for each in folder.rglob("*")]
    assert len({unicodedata.normalize("NFD", str(each).casefold()) for each in paths}) == len(paths)
    for path in paths:
        assert (
            not re.search(r'[<>:"\\|?*]|[. ]$|^(con|nul)(\.|$)', path.name, re.IGNORECASE)
            and len(path.name.encode()) < 200
        )
        if path.suffix == ".md":
            _, front, body = (folder / path).read_text(encoding="utf-8").split("---\n", 2)
            fields = YAML(typ="safe").load(front)
            assert (
                path.stem not in ("index", "log")
                and isinstance(fields["type"], str)
                and isinstance(fields["title"], str)
            )
            for token in (each for block in MarkdownIt().parse(body) for each in block.children or ()):
                if target := token.attrs.get("href", token.attrs.get("src", "")).partition("#")[0]:
                    assert (folder / path.parent / unquote(target)).is_file()
            for target in fields.get("supports", ()):
                assert (folder / f"{target[2:-2]}.md").is_file()


def test_a_file_reads_as_a_person_would_write_it(brain, tmp_path):
    beans = brain.note("Beans", "Sow in May.", kind="information", domain="Garden", topics=["veg"])
    brain.note(
        "Plot",
        f"See [beans](#root/{beans}).",
        private=True,
        connect=[{"relation": "supports", "toNoteId": beans}],
    )
    text = (exported(brain, tmp_path / "out") / "Knowledge/Master/Plot.md").read_text(encoding="utf-8")
    assert "title: Plot\ncreated: 2026-03-02\nprivate: true\nsupports:\n" in text
    assert text.endswith(
        '  - "[[Knowledge/Domains/Garden/Beans]]"\n---\nSee [beans](../Domains/Garden/Beans.md).\n'
    )


def test_edits_to_an_export_come_back_and_a_second_run_adds_nothing(brain, imported, titled, tmp_path):
    note = brain.note("Tea", '<p style="color:red">Kept</p><p>Oolong.</p>', format="html")
    file = exported(brain, tmp_path / "out") / "Knowledge/Master/Tea.md"
    file.write_bytes(file.read_bytes().replace(b"Oolong", b"Assam").replace(b"\n", b"\r\n"))
    file.with_name("Cake.md").write_text("Goes with [[Tea]].", encoding="utf-8")
    with Brain(tmp_path / "other") as other:
        imported(other, tmp_path / "out")
        assert '<p style="color:red">Kept</p>' in other.stored(note).content and "Assam" in other.content(
            note
        )
        assert other.read(ids=[note])["notes"][0]["backlinks"][0]["title"] == "Cake"
        other.revise(noteId=note, body="Later.")
        before = other.last_change()
        imported(other, tmp_path / "out")
        assert other.last_change() == before
    with pytest.raises(BrainError, match=r"Tea\.md has been edited"):
        exported(brain, tmp_path / "out")


def test_into_a_brain_in_use_it_joins_the_one_tree(any_brain, imported, tmp_path):
    any_brain.remember(kind="preferences", section="Communication", body="Be brief.")
    with Brain(tmp_path / "other") as other:
        other.remember(kind="preferences", section="Working style", body="Small steps.")
        note = other.note("Tea")
        folder = exported(other, tmp_path / "out")
    for _ in range(2):
        assert imported(any_brain, folder).problems == []
        text = any_brain.content(any_brain.place("preferences"))
        assert text.count("Be brief.") == text.count("Small steps.") == text.count("## Working style") == 1
    assert any_brain.stored(note).parents == (any_brain.place("users"),)


def test_the_command_repeats_into_its_own_export_and_refuses_other_folders(brain, tmp_path):
    note, out = brain.note("Tea"), tmp_path / "out"
    assert run_command(brain.data_dir, "export", str(out)).returncode == 0
    brain.revise(noteId=note, title="Coffee")
    assert run_command(brain.data_dir, "export", str(out)).returncode == 0
    assert [each.name for each in (out / "Knowledge/Master").iterdir()] == ["Coffee.md"]
    assert "holds other files" in run_command(brain.data_dir, "export", str(tmp_path)).stderr
    assert "an export of a brain" in run_command(tmp_path / "new", "import", str(out)).stdout
    assert "Coffee" in run_command(tmp_path / "new", "call", "read", f'{{"ids": ["{note}"]}}').stdout


@pytest.mark.parametrize(("name", "cause"), [("plan.txt", "edited"), ("later.txt", "added")])
def test_a_second_export_overwrites_no_ones_attachment(brain, tmp_path, name, cause):
    note = brain.note("Tea")
    brain.attach(noteId=note, title="plan.txt", content="Stored.")
    exported(brain, tmp_path / "out")
    brain.attach(noteId=note, title="plan.txt", content="Newer.")
    folder = exported(brain, tmp_path / "out") / "Knowledge/Master/Tea.files"
    assert (folder / "plan.txt").read_text(encoding="utf-8") == "Newer."
    (folder / name).write_text("Mine.", encoding="utf-8")
    brain.attach(noteId=note, title="later.txt", content="Stored.")
    with pytest.raises(BrainError, match=f"{name} has been {cause}"):
        exported(brain, tmp_path / "out")
    assert (folder / name).read_text(encoding="utf-8") == "Mine."


def test_a_damaged_sidecar_costs_only_the_exact_form(brain, imported, titled, tmp_path):
    note = brain.note("Tea", "Oolong.")
    next(exported(brain, tmp_path / "out").glob(f".brainllm/notes/{note}.*")).write_text(
        "{", encoding="utf-8"
    )
    with Brain(tmp_path / "other") as other:
        assert len(imported(other, tmp_path / "out").problems) == 1
        assert "Oolong." in titled(other, "Tea").content


def cut_short(brain, folder, monkeypatch, files):
    """As a kill leaves it, with the draft of the next file. False if there were no more files than that."""
    write, left = exporting.write_whole, iter(range(files))

    def dying(file, *arguments, **options):
        if next(left, None) is None:
            file.with_name(f"{DRAFT_PREFIX}left").write_bytes(b"\xff")
            raise SystemExit
        write(file, *arguments, **options)

    with monkeypatch.context() as patched, suppress(SystemExit):
        patched.setattr(exporting, "write_whole", dying)
        exported(brain, folder)
        return False
    return True


def files_in(folder):
    return {each.relative_to(folder): each.read_bytes() for each in folder.rglob("*") if each.is_file()}


@pytest.mark.parametrize("over_older", [False, True])
def test_an_export_cut_short_anywhere_is_refused_and_can_be_repeated(
    brain, imported, tmp_path, monkeypatch, over_older
):
    note, gone = brain.note("Tea"), brain.note("Cake")
    brain.attach(noteId=note, title="plan.txt", content="Old.")
    older = exported(brain, tmp_path / "older")
    brain.forget(noteId=gone, hard=True)
    brain.revise(noteId=note, title="Cake", body="New.")
    brain.attach(noteId=note, title="plan.txt", content="New.")
    whole = files_in(exported(brain, tmp_path / "whole"))
    with Brain(tmp_path / "other") as other:
        before = other.last_change()
        for files in (0, 1, 2, len(whole) // 3, *range(len(whole) - 6, len(whole) + 1)):
            folder = tmp_path / f"cut{files}"
            if over_older:
                shutil.copytree(older, folder)
            assert cut_short(brain, folder, monkeypatch, files)
            if files:
                with pytest.raises(BrainError, match="cut short"):
                    imported(other, folder)
            assert cut_short(brain, folder, monkeypatch, 3)
            assert files_in(exported(brain, folder)) == whole
        assert other.last_change() == before


def test_an_edit_to_an_unfinished_export_is_not_overwritten(brain, tmp_path, monkeypatch):
    brain.note("Tea")
    file = exported(brain, tmp_path / "out") / "Knowledge/Master/Tea.md"
    cut_short(brain, tmp_path / "out", monkeypatch, 2)
    file.write_text("Mine.", encoding="utf-8")
    with pytest.raises(BrainError, match=r"Tea\.md has been edited"):
        exported(brain, tmp_path / "out")
