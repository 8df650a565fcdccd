import base64
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from brain.caller import SYSTEM
from brain.errors import BrainError
from brain.policy.upkeep.reviews import CONFLICT
from brain.store import Where
from brain.vault import naming
from brain.vault.live import worktree
from brain.vault.sidecar import Sidecar
from tests.support.brain import IDENTITY
from tests.support.server import ServerProcess, post, run_command, tool_request, wait_until
from tests.support.vault import TEA, edit, git, history_of, move


def test_each_change_is_a_commit_that_names_its_client_and_request(tea):
    tea.client("agent").revise(noteId=tea.id, find="First", body="One", requestId="r-1")
    tea.revise(noteId=tea.id, find="Last", body="Two")
    assert tea.health()["vault"]["pending"] == 2
    tea.sync()
    assert git(tea.vault, "log", "-2", "--format=%an %s").splitlines() == [
        "first revise by first",
        "agent revise by agent",
    ]
    shown = git(tea.vault, "show", "HEAD^", "--", TEA)
    assert "Request: r-1" in shown and "+One." in shown and "Two" not in shown
    assert git(tea.vault, "status", "--porcelain") == "" and tea.health()["vault"] == {"pending": 0}
    head, change = git(tea.vault, "rev-parse", "HEAD"), tea.last_change()
    tea.sync()
    assert (git(tea.vault, "rev-parse", "HEAD"), tea.last_change()) == (head, change)


def test_links_stay_as_typed_through_an_edit_of_their_file_and_go_with_their_text(tea):
    cake = tea.note("Cake", "With [[Tea#Green|tea]], not \\[\\[Tea\\]\\]. Sweet.")
    file = tea.vault / "Knowledge/Master/Cake.md"
    for old, new, backlinks in [("Sweet", "Dry", 1), ("[[Tea#Green|tea]]", "jam", 0), ("jam", "[[Tea]]", 1)]:
        tea.sync()
        edit(file, old, new)
        tea.sync()
        assert len(tea.explore(noteId=tea.id, mode="backlinks")["backlinks"]) == backlinks
        assert ("[[Tea#Green|tea]]" in tea.content(cake)) == (new == "Dry")
    edit(file, "[Tea](Tea.md)", "jam")
    tea.sync()
    assert tea.explore(noteId=tea.id, mode="backlinks")["backlinks"] == []


def test_edits_new_files_renames_and_deletions_come_back(tea, titled):
    edit(tea.vault / TEA, "---\nFirst.", "tags: [Hot drinks]\nrating: 5\n---\nFirst, *edited*.")
    (tea.vault / "Knowledge/Domains/Baking").mkdir(parents=True)
    (tea.vault / "Knowledge/Domains/Baking/Cake.md").write_text(
        "Goes with [[Tea]]. ![[pie.png]]", encoding="utf-8"
    )
    (tea.vault / "pie.png").write_bytes(b"\x89PNG")
    tea.sync()
    note, cake = tea.stored(tea.id), titled(tea, "Cake")
    assert tea.content(tea.id).startswith("First, *edited*.") and (
        note.label("topic"),
        note.label("rating"),
    ) == ("hot-drinks", "5")
    assert tea.history(noteId=tea.id)["changes"][0]["client"] == "owner"
    assert (cake.kind, cake.label("domain"), len(cake.attachments)) == (
        "information",
        "baking",
        1,
    )
    assert tea.explore(noteId=cake.id, mode="links")["links"] == [
        {"id": tea.id, "via": "references", "title": "Tea"}
    ]

    (tea.vault / TEA).rename(tea.vault / "Knowledge/Domains/Baking/Chai.md")
    tea.sync()
    assert (tea.stored(tea.id).title, tea.stored(tea.id).parents) == ("Chai", cake.parents)
    assert "[Tea](Chai.md)" in (tea.vault / "Knowledge/Domains/Baking/Cake.md").read_text(encoding="utf-8")
    shutil.copy(
        tea.vault / "Knowledge/Domains/Baking/Chai.md", tea.vault / "Knowledge/Domains/Baking/Chai 1.md"
    )
    (tea.vault / "Knowledge/Domains/Baking/Cake.md").unlink()
    tea.sync()
    assert titled(tea, "Cake").archived and (tea.vault / "Archive/Knowledge/Domains/Baking/Cake.md").is_file()
    assert tea.recall(query="edited")["results"][1:] and git(tea.vault, "status", "--porcelain") == ""


def contents_titled(brain, title):
    found = brain.home.read(SYSTEM, lambda view: view.find(Where(title=title)))
    return sorted(brain.content(each.id) for each in found)


def save_private(brain, text):
    (brain.vault / "Untitled.md").write_text(f"---\nprivate: true\n---\n{text}", encoding="utf-8")
    brain.sync()


def test_a_new_private_file_that_is_saved_again_stays_one_note(tea, titled):
    for text in ("Marker one.", "Marker one. Two.", "Marker one.", "Marker one. Three."):
        save_private(tea, text)
        assert contents_titled(tea, "Untitled") == [text]
    assert "Marker" not in history_of(tea.vault) and not (tea.vault / "Untitled.md").exists()
    tea.revise(noteId=titled(tea, "Untitled").id, find="Three.", body="A client's.")
    save_private(tea, "Marker one. Four.")
    assert contents_titled(tea, "Untitled") == ["Marker one. A client's.", "Marker one. Four."]


def test_another_private_file_of_the_same_name_replaces_nothing(tea):
    save_private(tea, "About the bank.")
    save_private(tea, "A dream last night.")
    assert contents_titled(tea, "Untitled") == ["A dream last night.", "About the bank."]


def test_a_private_file_that_is_saved_again_keeps_its_attachment(tea, titled):
    (tea.vault / "scan.txt").write_text("Marker scan.", encoding="utf-8")
    save_private(tea, "See ![[scan.txt]]")
    save_private(tea, "See ![[scan.txt]] and more.")
    (text,) = contents_titled(tea, "Untitled")
    assert "and more." in text and [each.title for each in titled(tea, "Untitled").attachments] == [
        "scan.txt"
    ]


def test_moving_a_file_out_of_the_archive_brings_the_note_back(tea):
    newer = tea.note("Cake")
    tea.resolve(noteId=tea.id, outcome="Replaced.", status="superseded", supersededBy=newer)
    tea.sync()
    move(tea.vault, f"Archive/{TEA}", TEA)
    tea.sync()
    note = tea.stored(tea.id)
    assert (note.archived, note.label("closed"), note.label("status")) == (False, None, "active")
    assert (tea.vault / TEA).is_file() and not tea.stored(newer).relates("supersedes", tea.id)
    move(tea.vault, TEA, f"Archive/{TEA}")
    tea.sync()
    assert tea.stored(tea.id).archived and tea.stored(tea.id).parents == note.parents


@pytest.mark.parametrize("endings", [[""], [".md"], ["", ".md"]])
def test_renaming_a_domains_folder_or_file_renames_the_domain(tea, titled, endings):
    note, domains = tea.note("Sleep", kind="information", domain="Health"), tea.vault / "Knowledge/Domains"
    domain = titled(tea, "Health").id
    tea.sync()
    for ending in endings:
        move(domains, f"Health{ending}", f"Fitness{ending}")
    tea.sync()
    assert (tea.stored(domain).title, tea.stored(domain).label("domain")) == ("Fitness", "fitness")
    assert (tea.stored(note).parents, tea.stored(note).label("domain")) == ((domain,), "fitness")
    assert sorted(each.relative_to(domains).as_posix() for each in domains.rglob("*.md")) == [
        "Fitness.md",
        "Fitness/Sleep.md",
        "Fitness/Sources.md",
    ]


def test_a_plain_folder_is_renamed_and_what_moves_changes_domain(tea, titled):
    tea.note("Sleep", kind="information", domain="Health")
    tea.note("Beans", kind="information", domain="Garden")
    tea.sync()
    domains = tea.vault / "Knowledge/Domains"
    move(domains, "Health/Sleep.md", "Health/Night/Sleep.md")
    tea.sync()
    folder = titled(tea, "Night").id
    move(domains, "Health/Night", "Health/Rest")
    tea.sync()
    assert tea.stored(folder).title == "Rest" and titled(tea, "Sleep").parents == (folder,)
    move(domains, "Health/Rest.md", "Garden/Rest.md")
    move(domains, "Garden/Beans.md", "../Master/Beans.md")
    tea.sync()
    assert titled(tea, "Sleep").label("domain") == "garden" and not titled(tea, "Beans").has("domain")
    assert "domain: Garden" in titled(tea, "Sleep").content and "domain:" not in titled(tea, "Beans").content


def empty(folder):
    for each in folder.iterdir():
        if each.name != ".git":
            shutil.rmtree(each) if each.is_dir() else each.unlink()


@pytest.mark.parametrize(
    "mishap",
    [
        shutil.rmtree,
        empty,
        lambda vault: shutil.rmtree(vault / "Knowledge/Master"),
        lambda vault: shutil.rmtree(vault / ".git"),
        lambda vault: shutil.rmtree(vault / ".brainllm"),
        lambda vault: [each.unlink() for each in vault.rglob("*.md")],
        lambda vault: (vault / TEA).write_bytes(b""),
    ],
)
def test_a_missing_or_emptied_folder_changes_no_note(tea, everything, mishap):
    tea.note("Cake")
    tea.sync()
    before = everything(tea)
    mishap(tea.vault)
    tea.sync()
    assert everything(tea) == before
    assert sorted(each.name for each in (tea.vault / "Knowledge/Master").iterdir()) == ["Cake.md", "Tea.md"]
    assert "Middle." in (tea.vault / TEA).read_text(encoding="utf-8")


def test_separate_blocks_merge_and_a_clash_keeps_both(tea):
    edit(tea.vault / TEA, "First.", "Theirs.")
    tea.revise(noteId=tea.id, find="Last.", body="Ours.")
    tea.sync()
    assert tea.content(tea.id) == "Theirs.\n\nMiddle.\n\nOurs." and not tea.maintain()["findings"]
    edit(tea.vault / TEA, "Middle.", "Their middle.")
    tea.revise(noteId=tea.id, find="Middle.", body="Our middle.")
    tea.sync()
    assert "Our middle.\n\nTheir middle." in (tea.vault / TEA).read_text(encoding="utf-8")
    assert tea.maintain()["findings"][0]["check"] == "conflict"


def test_a_file_that_cannot_be_read_is_reported_and_left(tea):
    edit(tea.vault / TEA, "---\nFirst.", "expires: soon\n---\nChanged.")
    tea.sync()
    assert "expires is not a date" in tea.health()["vault"]["unreadable"][0]
    edit(tea.vault / TEA, "expires: soon\n", "")
    tea.sync()
    assert tea.content(tea.id).startswith("Changed.") and "unreadable" not in tea.health()["vault"]


@pytest.mark.parametrize("files_written", [0, 1, 2, 3])
def test_a_crash_between_two_files_is_caught_up(tea, monkeypatch, files_written):
    tea.revise(noteId=tea.id, find="First.", body="New.")
    tea.note("Cake")
    before, write, left = tea.last_change(), worktree.write_whole, iter(range(files_written))

    def failing(*arguments, **options):
        if next(left, None) is None:
            raise OSError(28, "No space left on device")
        write(*arguments, **options)

    monkeypatch.setattr(worktree, "write_whole", failing)
    with pytest.raises(BrainError):
        tea.sync()
    assert "No space" in tea.health()["vault"]["problem"]
    monkeypatch.undo()
    tea.sync()
    assert tea.last_change() == before and "New." in git(tea.vault, "show", f"HEAD:{TEA}")
    assert tea.health()["vault"] == {"pending": 0}


def test_private_notes_stay_out_of_files_and_history(device, remote):
    brain = device(remote=remote)
    brain.sync()
    public = brain.note("Tea")
    hidden = brain.note("Marker title", "Marker text.", private=True)
    brain.connect(fromNoteId=public, relation="supports", toNoteId=hidden)
    brain.close(summary="Done.", identity=IDENTITY, force=True, backup=False)
    brain.graph()
    (brain.vault / "Typed.md").write_text("---\nprivate: true\n---\nMarker typed.", encoding="utf-8")
    brain.sync()
    history = git(remote, "log", "--all", "-p")
    assert "Tea" in history and "Marker" not in history and hidden not in history
    brain.label(noteId=public, name="private")
    brain.sync()
    brain.sync()
    assert not any("Tea" in each.read_text(encoding="utf-8") for each in brain.vault.rglob("*.md"))
    assert not brain.stored(public).archived and brain.stored(public).relates("supports", hidden)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_refused_private_file_waits_on_disk_outside_git(tea, titled, encoding):
    file, scan = tea.vault / "Typed.md", tea.vault / "scan.txt"
    text = "---\nPrivate: yes\nexpires: soon\n---\nMarker typed. ![[scan.txt]]"
    file.write_text(text, encoding=encoding)
    scan.write_text("Marker scan.", encoding="utf-8")
    tea.sync()
    tea.note("Cake")
    tea.sync()
    assert file.read_text(encoding=encoding) == text and scan.is_file()
    assert "Typed.md" in tea.health()["vault"]["unreadable"][0]
    file.write_text(text.replace("expires: soon\n", ""), encoding="utf-8")
    tea.sync()
    assert titled(tea, "Typed").has("private") and len(titled(tea, "Typed").attachments) == 1
    assert not file.exists() and not scan.exists() and tea.health()["vault"] == {"pending": 0}
    assert "Cake" in history_of(tea.vault)
    assert not any(word in history_of(tea.vault) for word in ("Marker", "Typed", "scan"))


@pytest.mark.parametrize("name", ["Tea.md", "Chai.md"])
def test_a_refused_edit_that_makes_a_note_private_is_held_and_then_merged(tea, name):
    file = (tea.vault / TEA).rename((tea.vault / TEA).with_name(name))
    edit(file, "---\nFirst.", "private: true\nexpires: never\n---\nMarker.")
    tea.sync()
    tea.revise(noteId=tea.id, find="Last.", body="Ours.")
    tea.sync()
    assert "First." in git(tea.vault, "show", f"HEAD:{TEA}")
    edit(file, "expires: never\n", "")
    tea.sync()
    assert tea.content(tea.id) == "Marker.\n\nMiddle.\n\nOurs." and tea.stored(tea.id).has("private")
    assert "Marker" not in history_of(tea.vault) and git(tea.vault, "status", "--porcelain") == ""


def test_an_unreadable_edit_outlasts_its_note_turning_private(tea):
    edit(tea.vault / TEA, "---\nFirst.", "expires: soon\n---\nMarker.")
    tea.label(noteId=tea.id, name="private")
    tea.sync()
    assert "Marker" in (tea.vault / TEA).read_text(encoding="utf-8") and "Marker" not in history_of(tea.vault)
    assert TEA not in git(tea.vault, "ls-files")
    (tea.vault / TEA).unlink()
    tea.sync()
    assert tea.health()["vault"] == {"pending": 0} and not tea.stored(tea.id).archived


def test_a_date_that_is_none_is_kept_as_a_label(tea):
    edit(tea.vault / TEA, "created: 2026-03-02", "created: last week\nupdated: 03/04/2026")
    tea.sync()
    note = tea.stored(tea.id)
    assert (note.label("source_created"), note.label("source_updated")) == ("last week", "03/04/2026")
    assert note.label("created") == "2026-03-02" and tea.health()["vault"] == {"pending": 0}


def test_a_private_notes_attachments_stay_out_and_none_is_lost(tea):
    tea.attach(noteId=tea.id, title="plan.txt", content="Public.")
    tea.sync()
    folder = tea.vault / "Knowledge/Master/Tea.files"
    edit(tea.vault / TEA, "---\nFirst.", "private: true\n---\nFirst.")
    (folder / "plan.txt").write_text("Marker plan.", encoding="utf-8")
    (folder / "loose.txt").write_text("Marker loose.", encoding="utf-8")
    tea.sync()
    (tea.vault / "copy.txt").write_text("Marker plan.", encoding="utf-8")
    tea.sync()
    assert tea.stored(tea.id).attachments[0].size == len("Marker plan.")
    assert [each.name for each in folder.iterdir()] == ["loose.txt"] and (tea.vault / "copy.txt").is_file()
    assert "Marker" not in history_of(tea.vault)


@pytest.mark.parametrize("typed_on", ["server", "phone"])
def test_an_unreadable_edit_outlasts_other_changes_to_its_note(device, remote, tmp_path, typed_on):
    brain, phone = device(remote=remote), tmp_path / "phone"
    note = brain.note("Tea", "First.\n\nMiddle.\n\nLast.")
    brain.sync()
    git(tmp_path, "clone", "--quiet", str(remote), "phone")
    bad, good = (brain.vault, phone) if typed_on == "server" else (phone, None)
    edit(bad / TEA, "---\nFirst.", "expires: soon\n---\nTyped.")
    if good:
        edit(good / TEA, "Last.", "Other.")
    else:
        brain.revise(noteId=note, find="Last.", body="Other.")
    git(phone, "commit", "-qam", "Edit")
    git(phone, "push", "-q")
    brain.sync()
    brain.revise(noteId=note, title="Chai")
    newer = brain.note("Tea")
    brain.sync()
    edit(brain.vault / TEA, "expires: soon\n---\nTyped.", "---\nTyped.")
    brain.sync()
    assert brain.content(note) == "Typed.\n\nMiddle.\n\nOther." and brain.stored(note).title == "Chai"
    assert newer in (brain.vault / TEA).read_text(encoding="utf-8")
    assert brain.health()["vault"] == {"pending": 0, "unpushed": 0}


def test_a_committed_edit_that_is_unreadable_leaves_git_but_not_the_disk(tea):
    edit(tea.vault / TEA, "---\nFirst.", "expires: soon\n---\nChanged.")
    tea.sync()
    tea.label(noteId=tea.id, name="private")
    tea.sync()
    assert "Changed." in (tea.vault / TEA).read_text(encoding="utf-8") and TEA not in git(
        tea.vault, "ls-files"
    )
    edit(tea.vault / TEA, "expires: soon\n", "")
    tea.sync()
    assert tea.content(tea.id).startswith("Changed.") and tea.stored(tea.id).has("private")
    assert not (tea.vault / TEA).exists() and tea.health()["vault"] == {"pending": 0}


def test_the_owner_can_opt_private_notes_in(device):
    brain = device(private=True)
    brain.note("Tea", private=True)
    brain.sync()
    assert "private: true" in (brain.vault / TEA).read_text(encoding="utf-8")


def test_a_clone_is_another_device(device, remote, tmp_path):
    brain = device(remote=remote)
    note = brain.note("Tea", "First.\n\nMiddle.\n\nLast.")
    brain.sync()
    git(tmp_path, "clone", "--quiet", str(remote), "phone")
    edit(tmp_path / "phone" / TEA, "First.", "From the phone.")
    git(tmp_path / "phone", "commit", "-qam", "Edit")
    git(tmp_path / "phone", "push", "-q")
    brain.revise(noteId=note, find="Last.", body="From the server.")
    brain.sync()
    git(tmp_path / "phone", "pull", "-q", "--ff-only")
    assert brain.content(note) == "From the phone.\n\nMiddle.\n\nFrom the server."
    assert (tmp_path / "phone" / TEA).read_text(encoding="utf-8").endswith(brain.content(note) + "\n")
    assert brain.health()["vault"] == {"pending": 0, "unpushed": 0}


@pytest.mark.parametrize("used_before", [False, True])
def test_two_brains_share_one_tree_and_converge(device, remote, everything, used_before):
    one, other = device("a", remote), device("b", remote)
    shared, secret, doomed = one.note("Tea", "First.\n\nLast."), one.note("Secret"), one.note("Doomed")
    one.sync()
    if used_before:
        other.remember(kind="preferences", section="Communication", body="Be brief.")
        other.note("Tea", "The other's own.")
    other.sync()
    assert other.place("root") == one.place("root")
    one.revise(noteId=shared, find="First.", body="From one.")
    other.revise(noteId=shared, find="Last.", body="From the other.")
    one.label(noteId=secret, name="private")
    one.forget(noteId=doomed, hard=True)
    for brain, words in ((one, "One's day."), (other, "The other's day.")):
        brain.diary(body=words, identity=IDENTITY)
        brain.remember(kind="thought", body=words)
    for brain in (one, other, one, other):
        brain.sync()

    def essentials(brain):
        return {
            k: (n["title"], n["content"], n["parents"], set(n["labels"]))
            for k, n in everything(brain).items()
        }

    assert essentials(one) == essentials(other) and one.content(shared) == "From one.\n\nFrom the other."
    assert (
        other.stored(secret).has("private") and not other.stored(secret).archived and not other.stored(doomed)
    )
    assert [each[0] for each in essentials(one).values()].count("[2026-03-02]") == 1
    head = git(remote, "rev-parse", "HEAD")
    one.sync()
    other.sync()
    assert git(remote, "rev-parse", "HEAD") == head == git(one.vault, "rev-parse", "HEAD")


def test_the_vault_follows_an_attachment_that_trilium_names_late(device, trilium):
    brain = device(trilium=trilium)
    note, gone = brain.note("Tea"), brain.note("Gone")
    brain.attach(noteId=gone, title="old.txt", content="Old.")
    brain.forget(noteId=gone, hard=True)
    trilium.fail_from(1)
    assert brain.attach(noteId=note, title="leaf.txt", content="Green.")["pending"]
    (vault,) = brain.home.followers
    vault.synchronise()
    trilium.heal()
    brain.sync()
    (attachment,) = brain.stored(note).attachments
    assert attachment.id in git(brain.vault, "grep", "--no-color", "attachmentId", "HEAD")
    assert brain.home.disagreements() == []


@pytest.mark.parametrize("kept", ["folder", "remote"])
def test_a_new_data_directory_writes_nothing_stale_to_trilium(device, remote, trilium, kept):
    remote = remote if kept == "remote" else None
    old = device("old", remote, trilium)
    note, doomed, rescued = old.note("Tea", "First.\n\nLast."), old.note("Doomed"), old.note("Cake", "Plain.")
    old.sync()
    trilium.write(note, trilium.body(note).replace("First.", "Corrected."))
    trilium.ask("PATCH", f"notes/{note}", title="Chai")
    for each in (doomed, rescued):
        trilium.ask("DELETE", f"notes/{each}")
    edit(old.vault / TEA, "Last.", "Typed.")
    edit(old.vault / "Knowledge/Master/Cake.md", "Plain.", "Lemon.")
    if remote:
        git(old.vault, "commit", "-qam", "Edit")
        git(old.vault, "push", "-q", str(remote), "HEAD:trunk")
    new = device("new", remote, trilium, None if remote else old.vault)
    new.sync()
    assert (new.stored(note).title, new.content(note)) == ("Chai", "Corrected.\n\nTyped.")
    assert not new.stored(note).has(CONFLICT) and not trilium.exists(doomed)
    assert "Lemon." in trilium.body(rescued) and trilium.disagreements(new) == []
    assert sorted(each.name for each in (new.vault / "Knowledge/Master").iterdir()) == ["Cake.md", "Chai.md"]


def test_two_copies_of_one_trilium_leave_it_to_decide(device, remote, trilium, tmp_path):
    one = device("a", remote, trilium)
    note = one.note("Tea", "First.")
    one.sync()
    other = device("b", remote, trilium)
    other.sync()
    one.revise(noteId=note, find="First.", body="Second.")
    one.sync()
    one.revise(noteId=note, find="Second.", body="Third.")
    other.sync()
    assert other.content(note) == "Third." and not other.stored(note).has(CONFLICT)
    # What a copy writes for a note that it has not yet heard of.
    git(tmp_path, "clone", "--quiet", str(remote), "behind")
    (tmp_path / "behind" / TEA).unlink()
    tombstone = Sidecar(gone="deleted", from_trilium=one.place("root"))
    (tmp_path / "behind" / naming.sidecar_path(note)).write_bytes(tombstone.written())
    git(tmp_path / "behind", "commit", "-qam", "Behind")
    git(tmp_path / "behind", "push", "-q")
    other.sync()
    assert trilium.exists(note) and "Third." in git(remote, "show", f"HEAD:{TEA}")


def test_a_brain_without_trilium_takes_its_notes_and_the_two_settle(device, remote, trilium):
    one, other = device("a", remote, trilium), device("b", remote)
    note = one.note("Tea", "First.")
    one.sync()
    other.sync()
    other.revise(noteId=note, find="First.", body="Second.")
    for brain in (other, one, other):
        brain.sync()
    head = git(remote, "rev-parse", "HEAD")
    one.sync()
    other.sync()
    assert "Second." in trilium.body(note) and git(remote, "rev-parse", "HEAD") == head


@pytest.mark.parametrize("last", ["Last.", "Never pushed."])
def test_a_note_that_is_public_again_merges_on_the_other_device(device, remote, last):
    one, other = device("a", remote), device("b", remote)
    note = one.note("Tea", "First.\n\nMiddle.\n\nLast.")
    one.sync()
    other.sync()
    one.label(noteId=note, name="private")
    one.sync()
    if last != "Last.":
        other.revise(noteId=note, find="Last.", body=last)
        other.label(noteId=note, name="private")
    other.sync()
    one.revise(noteId=note, find="First.", body="Corrected.")
    one.label(noteId=note, name="private", remove=True)
    for brain in (one, other, one):
        brain.sync()
    for brain in (one, other):
        assert brain.content(note) == f"Corrected.\n\nMiddle.\n\n{last}"
        assert not brain.stored(note).has(CONFLICT) and not brain.stored(note).has("private")


def test_a_remote_that_is_gone_holds_up_nothing_and_recovers(device, remote):
    brain = device(remote=remote)
    brain.sync()
    away = remote.rename(remote.with_name("away"))
    brain.note("Tea")
    with pytest.raises(BrainError):
        brain.sync()
    state = brain.health()["vault"]
    assert (
        (brain.vault / TEA).is_file() and state["unpushed"] == 1 and "BRAINLLM_GIT_REMOTE" in state["problem"]
    )
    away.rename(remote)
    brain.sync()
    assert brain.health()["vault"] == {"pending": 0, "unpushed": 0}


def test_someones_own_vault_is_not_taken_over(device):
    brain = device()
    brain.vault.mkdir()
    (brain.vault / "Mine.md").write_text("Mine.", encoding="utf-8")
    with pytest.raises(BrainError, match="not this brain's"):
        brain.sync()
    assert [each.name for each in brain.vault.iterdir()] == ["Mine.md"]


def test_the_token_is_sent_and_reaches_no_file_or_message(tmp_path):
    heard = []

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers["Authorization"])
            self.send_error(403)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        given = {"BRAINLLM_VAULT_DIR": str(tmp_path / "vault"), "BRAINLLM_GIT_TOKEN": "marker-token"}
        done = run_command(
            tmp_path / "data",
            "sync",
            BRAINLLM_GIT_REMOTE=f"http://127.0.0.1:{server.server_port}/r.git",
            **given,
        )
        server.shutdown()
    encoded = base64.b64encode(b"x-access-token:marker-token")
    assert (
        heard[0] == f"Basic {encoded.decode()}"
        and done.returncode == 1
        and json.loads(done.stdout)["vault"]["problem"]
    )
    everything = (done.stdout + done.stderr).encode() + b"".join(
        each.read_bytes() for each in tmp_path.rglob("*") if each.is_file()
    )
    assert b"marker-token" not in everything and encoded not in everything
    refused = run_command(
        tmp_path / "data", "sync", BRAINLLM_GIT_REMOTE="https://marker@example.com/r.git", **given
    )
    assert refused.returncode == 1 and "marker" not in refused.stderr


def test_a_server_and_a_command_keep_it_current_by_themselves(tmp_path, remote):
    given = {"BRAINLLM_VAULT_DIR": str(tmp_path / "vault"), "BRAINLLM_GIT_REMOTE": str(remote)}
    run_command(
        tmp_path / "data", "call", "remember", '{"kind": "user", "title": "Tea", "body": "Oolong."}', **given
    )
    edit(tmp_path / "vault" / TEA, "Oolong", "Assam")
    assert "Assam" in run_command(tmp_path / "data", "call", "recall", '{"query": "tea"}', **given).stdout
    with ServerProcess(tmp_path / "data", **given) as server:
        edit(tmp_path / "vault" / TEA, "Assam", "Sencha")
        wait_until(lambda: "Sencha" in post(server, tool_request("recall", query="tea")).text)
        post(server, tool_request("remember", kind="user", title="Cake", body="Lemon."))
        wait_until(lambda: "Lemon" in git(remote, "log", "--all", "-p"))
