"""Conversations are in backups, and never in Trilium or the vault."""

from contextlib import closing

from brain import backups
from brain.home import Home
from brain.store.conversations.reader import Among
from brain.vault.export import export
from tests.support.brain import IDENTITY
from tests.support.transcripts import capture, chat, import_chats, said
from tests.support.vault import git

CHAT = chat("quokka", "my quokka", "your quokka")


def committed(brain):
    return git(brain.vault, "log", "--all", "--patch", "--stat")


def test_a_vault_with_private_notes_has_no_word_of_them(device):
    brain = device(private=True)
    brain.note("Tea", "Oolong.")
    import_chats(brain.home, CHAT)
    brain.close(summary="A day.", identity=IDENTITY, force=True)
    brain.sync()
    assert "Oolong" in committed(brain) and "quokka" not in committed(brain)


def test_an_export_that_becomes_a_vault_commits_none(brain, device, tmp_path):
    brain.note("Tea", "Oolong.")
    capture(brain.home, CHAT)
    export(brain.home, tmp_path / "export", lambda *_: None)
    other = device(vault=tmp_path / "export")
    other.sync()
    assert "Oolong" in committed(other) and "quokka" not in committed(other)


def test_a_backup_brings_them_back(brain, tmp_path):
    capture(brain.home, CHAT)
    brain.backup(name="kept")
    backups.restore(backups.path_of(brain.data_dir, "kept"), tmp_path / "new" / "brain.db", brain.now)
    with closing(Home(tmp_path / "new", brain.clock)) as home:
        assert said(home) == {"quokka": ["my quokka", "your quokka"]}


def test_trilium_gets_none_and_its_first_copy_removes_none(trilium, copy, tmp_path):
    with closing(Home(tmp_path / "second", copy.clock)) as home:
        import_chats(home, CHAT)
    with trilium.brain(tmp_path / "second") as second:
        second.note("Tea", "Oolong.")
        second.close(summary="A day.", identity=IDENTITY, force=True)
        assert list(said(second.home)) == ["quokka"]
        copy.home.synchronise(lambda *_: None)
        held = b"".join(file.read_bytes() for file in copy.data_dir.glob("brain.db*"))
        assert b"Oolong" in held and b"quokka" not in held
        assert second.home.erase_conversations(Among()) == 1
