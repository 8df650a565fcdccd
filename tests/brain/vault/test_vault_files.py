"""The vault neither deletes nor overwrites a file that it did not write."""

from dataclasses import replace

import pytest

from brain.files import DRAFT_PREFIX
from brain.store.erasure import erase
from brain.vault.live import worktree
from tests.support.vault import TEA, edit, git, history_of, move

FOLDER = "Knowledge/Master/Tea.files"
LARGE = bytes(30 * 2**20)


def put(brain, path, data=b"Mine."):
    (brain.vault / path).parent.mkdir(parents=True, exist_ok=True)
    (brain.vault / path).write_bytes(data)
    return brain.vault / path


def reported(brain):
    return "\n".join(brain.health()["vault"].get("unreadable", ()))


def attachments(brain, note):
    return sorted((each.title, each.size) for each in brain.stored(note).attachments)


CHANGES = {
    "revise": lambda brain: brain.revise(noteId=brain.id, body="More."),
    "rename": lambda brain: brain.revise(noteId=brain.id, title="Chai"),
    "archive": lambda brain: brain.forget(noteId=brain.id),
    "delete": lambda brain: brain.forget(noteId=brain.id, hard=True),
    "erase": lambda brain: brain.as_owner(lambda tx: erase(tx, brain.id)),
    "private": lambda brain: brain.label(noteId=brain.id, name="private"),
    "move by hand": lambda brain: move(brain.vault, TEA, "Knowledge/Chai.md"),
    "delete by hand": lambda brain: (brain.vault / TEA).unlink(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_an_unlinked_file_stays_and_is_reported_on_both_devices(device, remote, change):
    one, other = device("a", remote), device("b", remote)
    one.id = one.note("Tea")
    one.attach(noteId=one.id, title="plan.txt", content="Stored.")
    one.sync()
    paths = [f"{FOLDER}/early.png", f"{FOLDER}/deep/plan.txt", f"{FOLDER}/late.md"]
    for path in paths[:2]:
        put(one, path)
    one.sync()
    other.sync()
    put(one, paths[2])
    CHANGES[change](one)
    for brain in (one, other, one):
        brain.sync()
    for brain, there in ((one, paths), (other, paths[:2])):
        for path in there:
            assert (brain.vault / path).read_bytes() == b"Mine." and path in reported(brain)
        assert (brain.vault / FOLDER / "plan.txt").exists() == (change == "revise")


def test_a_file_that_is_linked_later_is_attached(tea):
    file = put(tea, f"{FOLDER}/leaf.png")
    tea.sync()
    assert "add a link" in reported(tea)
    edit(tea.vault / TEA, "Last.", "![[leaf.png]]")
    tea.sync()
    assert attachments(tea, tea.id) == [("leaf.png", 5)] and not reported(tea)
    assert list(file.parent.iterdir()) == [file]


def test_a_clients_attachment_takes_another_name(tea):
    file = put(tea, f"{FOLDER}/Plan.txt")
    tea.attach(noteId=tea.id, title="Plan.txt", content="Stored.")
    for change in ("revise", "revise"):
        tea.sync()
        assert file.read_bytes() == b"Mine." and attachments(tea, tea.id) == [("Plan.txt", 7)]
        CHANGES[change](tea)
    edit(tea.vault / TEA, "Middle.", "[mine](Tea.files/Plan.txt)")
    tea.sync()
    assert file.read_bytes() == b"Mine." and len(list(file.parent.iterdir())) == 2
    assert attachments(tea, tea.id) == [("Plan.txt", 5), ("Plan.txt", 7)]


def test_two_devices_that_choose_one_name_keep_both_files(device, remote):
    one, other = device("a", remote), device("b", remote)
    note = one.note("Tea")
    one.sync()
    other.sync()
    one.attach(noteId=note, title="plan.txt", content="Stored.")
    put(other, f"{FOLDER}/plan.txt")
    for brain in (one, other, one, other):
        brain.sync()
    for brain in (one, other):
        assert sorted(each.read_bytes() for each in (brain.vault / FOLDER).iterdir()) == [
            b"Mine.",
            b"Stored.",
        ]
        assert attachments(brain, note) == [("plan.txt", 7)] and "plan (conflict" in reported(brain)


def test_a_file_that_is_too_large_stays_and_is_reported(tea):
    tea.attach(noteId=tea.id, title="plan.txt", content="Stored.")
    tea.sync()
    files = [put(tea, f"{FOLDER}/{name}", LARGE) for name in ("film.bin", "plan.txt")]
    edit(tea.vault / TEA, "Last.", "[film](Tea.files/film.bin)")
    for _ in range(2):
        tea.sync()
        assert [each.stat().st_size for each in files] == [len(LARGE)] * 2
        assert reported(tea).count("larger than 25 MiB") == 2 and attachments(tea, tea.id) == [
            ("plan.txt", 7)
        ]
        CHANGES["rename"](tea)


def test_a_private_notes_large_file_stays_out_of_git(tea):
    file = put(tea, "scan.bin", LARGE)
    put(tea, "Secret.md", b"---\nprivate: true\n---\n![[scan.bin]]")
    for _ in range(2):
        tea.sync()
        CHANGES["revise"](tea)
    assert file.is_file() and "scan.bin" in reported(tea) and "scan" not in history_of(tea.vault)


@pytest.mark.parametrize("change", ["erase", "delete by hand"])
def test_an_edit_to_an_attachment_that_was_not_taken_in_stays(tea, change):
    tea.attach(noteId=tea.id, title="plan.txt", content="Stored.")
    tea.sync()
    file = put(tea, f"{FOLDER}/plan.txt")
    CHANGES[change](tea)
    tea.sync()
    assert file.read_bytes() == b"Mine." and "plan.txt" in reported(tea)


def test_notes_that_swap_names_take_their_attachments_along(tea):
    cake = tea.note("Cake")
    for note, name in ((tea.id, "tea.txt"), (cake, "cake.txt")):
        tea.attach(noteId=note, title=name, content=name)
        tea.attach(noteId=note, title="plan.txt", content=f"Plan of {name}")
    tea.sync()
    for note, title in ((tea.id, "Spare"), (cake, "Tea"), (tea.id, "Cake")):
        tea.revise(noteId=note, title=title)
    tea.sync()
    found = {each.name: each.read_text(encoding="utf-8") for each in (tea.vault / FOLDER).iterdir()}
    assert found == {"cake.txt": "cake.txt", "plan.txt": "Plan of cake.txt"} and not reported(tea)


def test_a_deleted_notes_file_that_is_saved_again_is_a_new_note(tea, titled):
    text = (tea.vault / TEA).read_bytes()
    CHANGES["delete"](tea)
    tea.sync()
    put(tea, TEA, text + b"\nTyped since.")
    tea.sync()
    assert tea.content(titled(tea, "Tea").id).endswith("Typed since.") and (tea.vault / TEA).is_file()


def test_an_edit_to_an_erased_note_stays_on_disk_and_out_of_git(tea, titled):
    CHANGES["erase"](tea)
    for old, new in (("First.", "Marker one."), ("Last.", "Marker two.")):
        edit(tea.vault / TEA, old, new)
        tea.sync()
        assert new in (tea.vault / TEA).read_text(encoding="utf-8") and "was erased" in reported(tea)
    assert "Marker" not in history_of(tea.vault) and TEA not in git(tea.vault, "ls-files")
    assert titled(tea, "Tea") is None


def test_no_control_character_reaches_a_commit(tea):
    marks = "\x00\x07\x1b[2J\x7f\x85\x9b\r\n\u202e\u2028"

    def write(tx):
        tx.journal.request_id = f"r{marks}1"
        tx.save(tx.require(tea.id).with_content("<p>New.</p>"))

    tea.home.write(tea.caller(f"agent{marks}é"), f"tool{marks}", write)
    tea.sync()
    commit = git(tea.vault, "cat-file", "commit", "HEAD")
    assert commit.replace("\n", "").isprintable()
    assert commit.endswith(
        f"tool [2J by agent [2J é\n\nClient: agent [2J é\nChange: {tea.last_change()}\nRequest: r [2J 1\n"
    )


@pytest.mark.parametrize(
    ("form", "typed", "cause"),
    [
        ({"protected": True}, "---\nMy words.\n", "encrypted in Trilium"),
        ({"protected": True}, "mood: My words.\n---\n", "encrypted in Trilium"),
        ({"type": "file"}, "---\nMy words.\n", "holds no text"),
        ({"type": "image"}, "---\nMy words.\n", "holds no text"),
    ],
)
def test_an_edit_that_the_note_cannot_hold_stays_and_is_reported(tea, form, typed, cause):
    tea.as_owner(lambda tx: tx.save(replace(tx.require(tea.id), content="", **form)))
    tea.sync()
    file, stored = tea.vault / TEA, tea.stored(tea.id)
    written = file.read_text(encoding="utf-8")
    file.write_text(written.removesuffix("---\n") + typed, encoding="utf-8")
    for _ in range(2):
        tea.sync()
        assert "My words." in file.read_text(encoding="utf-8") and cause in reported(tea)
    file.write_text(f"{written}\n", encoding="utf-8")
    tea.sync()
    assert not reported(tea) and tea.stored(tea.id) == stored


@pytest.mark.parametrize("is_first", [True, False])
def test_the_draft_of_a_killed_round_is_removed_and_never_committed(device, monkeypatch, is_first):
    def dying(file, *_, **__):
        file.with_name(f"{DRAFT_PREFIX}0123abcd").write_bytes(b"Half")
        raise SystemExit

    brain = device()
    if not is_first:
        brain.sync()
    brain.note("Tea")
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(worktree, "write_whole", dying)
        brain.sync()
    brain.sync()
    assert not list(brain.vault.rglob(f"{DRAFT_PREFIX}*")) and "0123abcd" not in history_of(brain.vault)
    assert (brain.vault / TEA).is_file()


@pytest.mark.parametrize("path", [TEA, "Knowledge/Master/Film.md"])
@pytest.mark.parametrize("embed", ['<iframe src="https://example.com/v"></iframe>', "<style>p {}</style>"])
def test_an_embed_is_not_dropped_from_a_file_without_a_word(tea, titled, path, embed):
    before = (tea.vault / path).read_bytes() if path == TEA else b""
    file = put(tea, path, before + f"\nWatch:\n\n{embed}\n".encode())
    for _ in range(2):
        CHANGES["revise"](tea)
        tea.sync()
        assert embed in file.read_text(encoding="utf-8") and "A note cannot hold <" in reported(tea)
    edit(file, embed, f"`{embed}`")
    tea.sync()
    assert embed in tea.content(titled(tea, file.stem).id) and not reported(tea)
    assert "More." in (tea.vault / TEA).read_text(encoding="utf-8")


def test_a_type_or_an_id_of_ones_own_is_kept(tea, titled):
    put(tea, "Knowledge/Master/Dune.md", b"---\ntype: novel\nid: z20240101\n---\nSand.")
    put(tea, "Knowledge/Master/Chai.md", (tea.vault / TEA).read_bytes().replace(b"Tea", b"Chai"))
    put(tea, "Knowledge/Master/Flag.md", b"---\nid: true\n---\nSet.")
    edit(tea.vault / TEA, "type: user", "type: drink")
    for _ in range(2):
        tea.sync()
        notes = [titled(tea, title) for title in ("Dune", "Chai", "Tea")]
        kept = [(each.label("source_type"), each.label("source_id")) for each in notes]
        assert kept == [("novel", "z20240101"), (None, None), ("drink", None)]
