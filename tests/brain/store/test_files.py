"""The files under the store, as several processes share them."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from brain.db.sqlite import file_uri, write_lock
from brain.errors import Unavailable
from brain.files import DRAFT_PREFIX
from brain.store.database import SqliteDatabase
from brain.store.search.vector_file import VectorFile
from tests.support.brain import Brain
from tests.support.server import ROOT

pytestmark = pytest.mark.sqlite

# A backup that stops just before its draft would take its place.
HALTED_BACKUP = """
import os, sys
from pathlib import Path
from brain import backups
from brain.store import snapshots
from brain.store.database import SqliteDatabase
os.fsync = lambda _: (print(flush=True), input())
snapshots.snapshot(SqliteDatabase(Path(sys.argv[1], "brain.db")), backups.path_of(Path(sys.argv[1]), "halted"))
"""
CHECKPOINTER = """
import sys
from pathlib import Path
from brain.store.database import SqliteDatabase
with SqliteDatabase(Path(sys.argv[1])).exclusive() as connection:
    connection.execute("PRAGMA wal_checkpoint")
    print(flush=True), input()
"""


@contextmanager
def halted(script, argument):
    command = [sys.executable, "-c", script, argument]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


def drafts(data_dir):
    return sorted(data_dir.rglob(f"{DRAFT_PREFIX}*"))


@pytest.mark.parametrize("then", ["backup", "opening"])
def test_a_killed_backups_draft_is_removed(brain, then):
    folder = brain.home.data_dir
    with halted(HALTED_BACKUP, folder):
        assert drafts(folder)
    for of_an_earlier_release in (f"{DRAFT_PREFIX}a_b1c2d3", f"{DRAFT_PREFIX}a_b1c2d3-wal"):
        (folder / "backups" / of_an_earlier_release).touch()
    if then == "backup":
        brain.backup(name="next")
    else:
        with Brain(folder) as other:
            other.health()
    assert drafts(folder) == []


def test_a_live_backups_draft_is_left_alone(brain):
    folder = brain.home.data_dir
    with halted(HALTED_BACKUP, folder) as process:
        before = drafts(folder)
        with Brain(folder) as other:
            other.backup(name="next")
        assert drafts(folder) == before
        process.communicate(b"\n")
    assert sorted(file.name for file in (folder / "backups").iterdir()) == ["halted.db", "next.db"]


def test_no_commit_overlaps_another_processes_checkpoint(brain, monkeypatch):
    monkeypatch.setattr("brain.store.database.LOCK_PATIENCE_SECONDS", 0.05)
    with halted(CHECKPOINTER, brain.home.store.database.path):
        assert brain.error("remember", kind="user", title="Tea", body="Oolong.")["error"] == "busy"
        assert brain.recall(query="tea")["results"] == []
    assert brain.remember(kind="user", title="Tea", body="Oolong.")["action"] == "created"


def test_the_embeddings_are_written_under_their_lock_too(tmp_path, monkeypatch):
    monkeypatch.setattr("brain.store.search.vector_file._PATIENCE_SECONDS", 0.05)
    with closing(VectorFile(path := tmp_path / "embeddings.db", "model")) as file:
        with closing(sqlite3.connect(path)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM vectors").fetchall()
            with pytest.raises(Unavailable, match="reading"):
                file.compact()
        with write_lock(path):
            assert file.digests() == set()
            for write in (lambda: file.save({1: b"x"}), file.forget_other_models, file.compact):
                with pytest.raises(Unavailable):
                    write()


def test_an_old_sqlite_is_refused_before_anything_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    with pytest.raises(Unavailable, match=r"3\.34\.1.*3\.35 or newer"):
        SqliteDatabase(tmp_path / "data" / "brain.db")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\nas\my share\brain.db"), "file:////nas/my%20share/brain.db"),
        (PureWindowsPath(r"C:\Users\Zoë\brain.db"), "file:///C:/Users/Zo%C3%AB/brain.db"),
        (PurePosixPath("/data/50%?#/brain.db"), "file:///data/50%25%3F%23/brain.db"),
    ],
)
def test_a_files_address_has_no_host(path, uri):
    assert file_uri(path, "ro") == f"{uri}?mode=ro"
