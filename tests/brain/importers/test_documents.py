import json
import shutil

import pytest

from benchmarks.sample_files import docx, pdf
from benchmarks.vaults import round_trip
from brain.caller import SYSTEM
from brain.errors import BrainError
from brain.policy.write.attachments import MAX_BYTES
from tests.brain.importers.test_import import folder, losses
from tests.support.server import run_command

FILES = {
    "Lease.pdf": b"%PDF-1.4 one",
    "Lease.docx": b"PK two",
    "Car/a [1] #2 (50%) *x*_.csv": b"a,b\n",
    "Car/memory.txt": b"# not a heading",
    "page.HTML": b"<p>Hi",
    "Car/dent.jpg": b"\xff\xd8",
    "empty.txt": b"",
}


def held(brain, everything):
    notes = [each for each in everything(brain).values() if each["attachments"]]
    assert all(len(each["attachments"]) == 1 for each in notes)
    files = [each["attachments"][0] for each in notes]
    return brain.home.read(
        SYSTEM, lambda view: sorted((each.title, view.blob(each.digest)) for each in files)
    )


def named(files):
    return sorted((path.rpartition("/")[2], data) for path, data in files.items())


@pytest.mark.parametrize("is_zip", [False, True])
def test_a_folder_of_documents(any_brain, imported, everything, tmp_path, is_zip):
    brain, source = (
        any_brain,
        folder(tmp_path, FILES | {"song.mp3": "la", "Thumbs.db": "", "~$Lease.docx": ""}),
    )
    source = type(source)(shutil.make_archive(source, "zip", source)) if is_zip else source
    before = brain.last_change()
    assert imported(brain, source, dry_run=True).counts["added"] == len(FILES)
    assert brain.last_change() == before
    report = imported(brain, source)
    assert (report.format, losses(report), held(brain, everything)) == ("documents", [], named(FILES))
    after, again = brain.last_change(), imported(brain, source)
    assert brain.last_change() == after
    for each in (report, again):
        assert (
            each.counts["other files that no note links to, left out"] == 1 and "song.mp3" in each.remarks[0]
        )


def test_a_changed_file_updates_its_note_and_undo_takes_it_back(
    brain, imported, everything, titled, tmp_path
):
    file = folder(tmp_path, {"Lease.pdf": b"one", "Other.pdf": b"other"}) / "Lease.pdf"
    imported(brain, file)
    brain.revise(noteId=titled(brain, "Lease").id, body="Ends in May.")
    file.write_bytes(b"two")
    assert imported(brain, file).counts["updated"] == 1
    assert held(brain, everything) == [("Lease.pdf", b"two")]
    text = brain.content(titled(brain, "Lease").id)
    assert text.count("Lease.pdf") == 1 and "Ends in May." in text
    brain.undo(changeId=brain.last_change())
    assert held(brain, everything) == [("Lease.pdf", b"one")]


@pytest.mark.parametrize("is_annotated", [False, True])
@pytest.mark.parametrize("path", ["Old Lease.pdf", "Flat/Lease.pdf"])
def test_a_renamed_or_moved_file_keeps_its_note(
    any_brain, imported, everything, titled, tmp_path, path, is_annotated
):
    brain, source = any_brain, folder(tmp_path, {"Lease.pdf": b"one", "Flat/Other.pdf": b"other"})
    imported(brain, source)
    note_id = titled(brain, "Lease").id
    if is_annotated:
        brain.revise(noteId=note_id, body="Ends in May.")
    file = (source / "Lease.pdf").rename(source / path)
    for data in (b"one", b"two"):
        file.write_bytes(data)
        assert imported(brain, source).counts["updated"] == 1
        assert held(brain, everything) == [(file.name, data), ("Other.pdf", b"other")]
    text = brain.content(note_id)
    assert titled(brain, file.stem).id == note_id
    assert text.count("Lease.pdf") == 1 and ("Ends in May." in text) == is_annotated


def test_a_namesake_from_elsewhere_replaces_nothing(brain, imported, everything, tmp_path):
    for year in ("2025", "2026"):
        imported(brain, folder(tmp_path / year, {"scan.pdf": year}))
    assert held(brain, everything) == [("scan.pdf", b"2025"), ("scan.pdf", b"2026")]


def test_a_refused_file_stops_no_other(brain, imported, everything, tmp_path):
    source = folder(tmp_path, {"a.pdf": "", "c.pdf": "c"})
    with (source / "a.pdf").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    [large] = losses(imported(brain, source, all_files=True))
    assert large.startswith("a.pdf:1: It is larger than 25 MiB")
    assert held(brain, everything) == [("c.pdf", b"c")]


def test_what_imported_as_text_still_does(brain, imported, everything, titled, tmp_path):
    entity = json.dumps({"type": "entity", "name": "Ana", "entityType": "person"})
    source = folder(tmp_path, {"saved.txt": entity})
    assert imported(brain, source / "saved.txt").format == "server-memory"
    files = {"a.pdf": b"a", "b.pdf": b"b"}
    imported(brain, folder(tmp_path / "papers", files | {"README.md": "Start with [this](a.pdf)."}))
    assert held(brain, everything) == named(files) and titled(brain, "README").attachments


def test_a_vaults_unlinked_files_come_only_when_asked_for(brain, imported, everything, tmp_path):
    linked, others = {"img/a.png": b"a"}, {"img/b.png": b"b", "Board.canvas": b"{}", "LICENSE": b"c"}
    source = folder(
        tmp_path, {".obsidian/app.json": "{}", "Note.md": "![[a.png]] `![[b.png]]`"} | linked | others
    )
    assert imported(brain, source).counts["other files that no note links to, left out"] == 3
    assert held(brain, everything) == named(linked)
    assert imported(brain, source, all_files=True).counts["added"] == 3
    assert held(brain, everything) == named(linked | others)
    with pytest.raises(BrainError, match="--all-files"):
        imported(brain, folder(tmp_path / "code", {"CLAUDE.md": "Be kind."}), all_files=True)


def test_an_import_can_be_searched_with_no_server(tmp_path):
    files = {
        "Manual.pdf": pdf(["Welcome.", "The drain hose is kinked."]),
        "Lease.docx": docx(["No hose pipes."]),
    }
    done = run_command(tmp_path / "data", "import", folder(tmp_path, files))
    assert done.returncode == 0 and "documents: 2 added" in done.stdout
    found = run_command(tmp_path / "data", "call", "recall", '{"query": "hose"}').stdout
    assert "[Manual.pdf, page 2] The drain hose" in found and "No hose pipes" in found


@pytest.mark.parametrize("extra", [{}, {".obsidian/app.json": "{}", "Lease.md": "![[Lease.pdf]]"}])
@pytest.mark.parametrize("is_zip", [False, True])
def test_an_export_gives_every_file_back_at_its_path(tmp_path, extra, is_zip):
    files = {
        "Lease.pdf": b"a",
        "Lease.docx": b"b",
        "Car/a (1) 5%.png": b"c",
        "Car/x.canvas": b"d",
        "LICENSE": b"e",
    }
    source = folder(tmp_path, files | extra)
    if is_zip:  # as a file manager makes it, with the folder on top
        source = type(source)(shutil.make_archive(source, "zip", source.parent, source.name))
    exported, _ = round_trip(source, tmp_path, "--all-files")
    assert {path: (exported / path).read_bytes() for path in files} == files
