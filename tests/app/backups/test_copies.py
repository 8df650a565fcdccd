"""What is sent and when, and the ways back, with a folder and a clock that the tests move."""

import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from app.offsite import restore_copy, restore_if_asked, workspace_of
from app.settings import Settings, SettingsError, read_settings
from brain.backups.offsite import archive, copies, places
from brain.backups.offsite.keys import new_pair
from brain.backups.offsite.places import Folder
from brain.backups.offsite.sender import Sender, Target
from brain.errors import BrainError
from brain.vault.live.mirror import Vault, VaultSettings
from tests.support import needs
from tests.support.brain import Brain, titles
from tests.support.server import ROOT, environment, run_command
from tests.support.vault import TEA, git


def sending(brain, folder, key):
    workspace = workspace_of(Settings(data_dir=brain.data_dir))
    brain.home.backups.offsite = Sender(
        workspace, Target(Folder(folder), key, 900), brain.home.clock, lambda *_: None
    )
    return brain.home.backups.offsite


@pytest.fixture
def away(brain, tmp_path, pair):
    folder = tmp_path / "away"
    folder.mkdir()
    brain.note("Tea", random.Random(1).randbytes(20_000).hex(" ", 4))
    return SimpleNamespace(
        folder=folder,
        send=sending(brain, folder, pair.public).send,
        there=lambda: copies.among(Folder(folder).sizes()),
        restore=lambda into, wanted="latest", key=pair.secret: restore_copy(
            Settings(data_dir=into), str(folder), wanted, key
        ),
    )


def dump(data_dir):
    with closing(sqlite3.connect(data_dir / "brain.db")) as connection:
        return [
            connection.execute(f"SELECT * FROM {each}").fetchall() for each in ("notes", "bodies", "versions")
        ]


def test_nothing_is_sent_twice_and_a_small_change_sends_little(brain, away, tmp_path):
    full = away.send()
    assert full.since is None and away.send() is None
    states = {}
    for title in ("Coffee", "Cocoa"):
        brain.note(title)
        sent = away.send()
        assert sent.since == full.stamp and sent.size < full.size / 4
        states[sent.id] = dump(brain.data_dir)
    for number, (name, state) in enumerate(states.items()):
        away.restore(tmp_path / str(number), name)
        assert dump(tmp_path / str(number)) == state
    brain.advance(days=1)
    assert brain.health()["flags"] == [] and away.send() is None
    brain.note("Mate")
    assert away.send().since is None


def test_differentials_give_way_to_a_full_copy_and_an_erasure_reaches_the_next(brain, away, tmp_path):
    away.send()
    secret, kinds = brain.note("Quokka"), []
    for number in range(12):
        brain.note(f"Note {number}")
        kinds.append(away.send().since)
    assert kinds[0] and None in kinds
    brain.home.erase(secret)
    away.send()
    away.restore(tmp_path / "new")
    assert dump(tmp_path / "new") == dump(brain.data_dir)
    assert b"Quokka" not in (tmp_path / "new/brain.db").read_bytes()


def test_a_copy_that_has_gone_or_a_new_key_starts_a_full_one(brain, away, tmp_path):
    (away.folder / away.send().name).unlink()
    assert away.send().since is None
    public, secret = new_pair()
    assert sending(brain, away.folder, public).send().since is None
    away.restore(tmp_path / "new", key=secret)


def test_days_weeks_and_months_stay_whole_and_other_files_untouched(brain, away, tmp_path):
    (away.folder / "theirs").mkdir()
    (away.folder / "theirs/keep.age").touch()
    for number, days in enumerate((*[40] * 7, *[1] * 9)):
        brain.advance(days=days)
        for each in "ab":
            brain.note(f"{each}{number}")
            away.send()
    days = sorted({each.stamp[4:8] for each in away.there()})
    assert days == ["0521", "0630", "0809", "0918", "1028", *(f"12{day}" for day in range(10, 17))]
    assert (away.folder / "theirs/keep.age").exists()
    away.restore(tmp_path / "old", f"{away.there()[0].series}/202605")
    assert [row[2] for row in dump(tmp_path / "old")[0]][-1] == "b1"


def test_a_failure_and_its_age_are_flagged_until_a_copy_gets_through(brain, away):
    away.send()
    away.folder.rename(unmounted := away.folder.with_name("unmounted"))
    brain.note("Coffee")
    with pytest.raises(BrainError):
        away.send()
    (flag,) = brain.health()["flags"]
    assert "mounted" in flag and not away.folder.exists()
    brain.advance(minutes=16)
    assert brain.health()["flags"][0].startswith("No copy off the machine holds the changes")
    unmounted.rename(away.folder)
    assert away.send(if_due=True) and brain.health()["flags"] == []
    brain.note("Cocoa")
    assert away.send(if_due=True) is None
    brain.advance(minutes=10)
    assert away.send(if_due=True) and brain.health()["backups"]["offsite"]


def test_a_small_volume_is_spared_the_work(brain, away, monkeypatch, tmp_path):
    (spare := tmp_path / "spare").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(spare))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(BrainError, match="room"):
        away.send()
    monkeypatch.setattr(shutil, "disk_usage", lambda at: SimpleNamespace(free=2**40 * (at == spare)))
    assert away.send() and not list(spare.iterdir())


def test_an_empty_server_leaves_the_copies_alone_and_says_that_they_are_there(brain, away, pair, tmp_path):
    good = away.send()
    with Brain(tmp_path / "fresh") as fresh:
        fresh.advance(days=400)
        sender = sending(fresh, away.folder, pair.public)
        fresh.start()
        assert sender.send() is None and away.there() == [good]
        assert f"BRAINLLM_RESTORE={good.series[:8]} " in fresh.health()["flags"][-1]
        fresh.note("Coffee")
        assert sender.send().series != good.series and good in away.there()
    with pytest.raises(BrainError, match="several servers"):
        away.restore(tmp_path / "fresh")
    assert away.restore(tmp_path / "fresh", good.series[:8]).replaced
    assert dump(tmp_path / "fresh") == dump(brain.data_dir)


def test_a_restored_brain_takes_over_unless_the_first_is_still_sending(brain, away, pair, tmp_path):
    away.send()
    away.restore(tmp_path / "second")
    with Brain(tmp_path / "second") as second:
        second.note("Coffee")
        sent = sending(second, away.folder, pair.public).send()
        assert second.health()["flags"] == []
    assert away.restore(tmp_path / "third").copy == sent
    brain.advance(hours=1)
    brain.note("Cocoa")
    away.send()
    with pytest.raises(BrainError, match="several servers"):
        away.restore(tmp_path / "fourth")


def test_a_brain_that_replaces_a_lost_file_does_not_pass_for_the_lost_one(brain, away, pair, tmp_path):
    away.send()
    away.restore(data := tmp_path / "second")
    with Brain(data) as second:
        second.note("Coffee")
        good = sending(second, away.folder, pair.public).send()
    (data / "brain.db").unlink()
    with Brain(data) as empty:
        sender = sending(empty, away.folder, pair.public)
        assert sender.send() is None and "BRAINLLM_RESTORE" in empty.health()["flags"][-1]
        empty.note("Cocoa")
        sender.send()
    assert away.restore(data, good.series[:8]).copy == good


def test_a_restore_at_start_that_is_killed_is_done_again(brain, away, pair, tmp_path):
    away.send()
    asked = {
        "BRAINLLM_BACKUP_URL": str(away.folder),
        "BRAINLLM_BACKUP_KEY": pair.public,
        "BRAINLLM_RESTORE": "latest",
        "BRAINLLM_BACKUP_SECRET_KEY": pair.secret,
    }
    dying = """
import os, sqlite3, brainllm, brain.db.sqlite
def dying(self, target):
    sqlite3.Connection.backup(self, target, pages=5, progress=lambda *_: os._exit(9))
brain.db.sqlite.SqliteConnection.backup = dying
brainllm.main()"""
    given = environment(data := tmp_path / "new", **asked)

    def while_copying():
        assert subprocess.run([sys.executable, "-c", dying, "serve"], cwd=ROOT, env=given).returncode == 9

    # After the first, only the brain's file is lost, so the value has acted before.
    for kill in (while_copying, while_copying, (data / "brain.db").touch):
        kill()
        restore_if_asked(read_settings(environ=given))
        assert dump(data) == dump(brain.data_dir)
        (data / "brain.db").unlink()


def test_a_restore_names_a_later_copy_that_it_passed_over(brain, away, tmp_path):
    first = away.send()
    brain.note("Coffee")
    later = away.send()
    assert away.restore(tmp_path / "old", first.id).later == later
    assert away.restore(tmp_path / "new").later is None


def test_copies_stay_small_and_are_pruned_after_the_clock_was_years_ahead(brain, away, tmp_path):
    away.send()
    brain.advance(days=1500)
    brain.note("Coffee")
    away.send()
    brain.advance(days=-1500)
    sent = []
    for number in range(120):
        brain.advance(minutes=15)
        (brain.data_dir / "trilium.token").write_text(str(number), encoding="utf-8")
        sent.append(away.send())
    assert sum(not each.since for each in sent) < 20 and sent[1] not in away.there()
    assert away.restore(tmp_path / "new").copy == sent[-1]


@pytest.mark.parametrize("which", [0, 1])
def test_a_copy_that_was_cut_short_afterwards_is_replaced(brain, away, tmp_path, which):
    away.send()
    brain.note("Coffee")
    away.send()
    os.truncate(away.folder / away.there()[which].name, 100)
    away.send()
    away.restore(tmp_path / "new")
    assert dump(tmp_path / "new") == dump(brain.data_dir)


def test_a_series_that_cannot_be_read_is_not_passed_over(away, tmp_path):
    series = away.send().series
    (away.folder / series.replace("2026", "2027")).touch()  # root, who may run the tests, can read any folder
    with pytest.raises(BrainError, match="cannot be used"):
        away.restore(tmp_path / "new")


def test_the_other_files_come_back_but_going_back_in_time_keeps_todays(brain, away, tmp_path):
    for name in ("credentials.json", "brainllm.json", ".env", "trilium.token"):
        (brain.data_dir / name).write_text("{}", encoding="utf-8")
    away.send()
    (brain.data_dir / "trilium.token").unlink()
    away.send()
    done = away.restore(tmp_path / "new")
    assert {Path(each).name for each in done.written} == {
        "credentials.json",
        "brainllm.json",
        ".env.restored",
    }
    (tmp_path / "new/credentials.json").write_text("changed", encoding="utf-8")
    away.restore(tmp_path / "new")
    assert (tmp_path / "new/credentials.json").read_text(encoding="utf-8") == "changed"


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        *[(each, "wrong_key") for each in ("other key", "public key", "mistyped key")],
        *[(each, "bad_backup") for each in ("cut", "empty", "flipped", "no full copy", "another full copy")],
        ("newer", "newer_backup"),
        ("no such copy", "not_found"),
    ],
)
def test_a_restore_that_cannot_be_done_changes_nothing(brain, away, pair, tmp_path, monkeypatch, fault, code):
    brain.note("Earlier")
    earlier = away.folder / away.send().name
    brain.advance(days=1)
    brain.note("Cocoa", random.Random(2).randbytes(20_000).hex(" ", 4))
    full = away.folder / away.send().name
    brain.note("Coffee")
    with monkeypatch.context() as patch:
        patch.setattr(archive, "FORMAT", 2 if fault == "newer" else 1)
        assert away.send().since
    data = full.read_bytes()
    spoilt = {"cut": data[:-100], "empty": b"", "flipped": data[:500] + bytes([data[500] ^ 1]) + data[501:]}
    full.write_bytes({**spoilt, "another full copy": earlier.read_bytes()}.get(fault, data))
    if fault == "no full copy":
        full.unlink()
    keys = {"other key": new_pair()[1], "public key": pair.public, "mistyped key": pair.secret[:-1]}
    with Brain(tmp_path / "here") as here:
        here.note("Mine")
    before = dump(tmp_path / "here")
    with pytest.raises(BrainError) as refusal:
        away.restore(
            tmp_path / "here", "zz" if fault == "no such copy" else "latest", keys.get(fault, pair.secret)
        )
    assert refusal.value.code == code and "Nothing was changed" in str(refusal.value.as_reply())
    assert dump(tmp_path / "here") == before and not (tmp_path / "here/backups").exists()


def test_the_manuals_recipe_recovers_a_brain_with_standard_tools(brain, away, pair, tmp_path):
    needs.program("age")
    full = away.send()
    brain.note("Coffee")
    changes = away.send()
    (new := tmp_path / "new").mkdir()
    (new / "key.txt").write_text(pair.secret, encoding="utf-8")
    shutil.copy(away.folder / full.name, new / "full.tar.gz.age")
    shutil.copy(away.folder / changes.name, new / "since.tar.gz.age")
    manual = (ROOT / "docs/backups.md").read_text(encoding="utf-8")
    recipe = re.search(r"```sh\n(age -d.*?)```", manual, re.DOTALL)[1]
    done = subprocess.run([needs.program("sh"), "-ec", recipe], cwd=new, check=True, capture_output=True)
    assert b"tar:" not in done.stderr
    assert changes.since and dump(new) == dump(brain.data_dir)
    with Brain(new) as recovered:
        assert titles(recovered, "coffee") == ["Coffee"] and recovered.home.disagreements() == []


def test_the_commands_make_a_key_send_list_and_restore(tmp_path):
    key, folder, first, second = (tmp_path / name for name in ("key.txt", "away", "first", "second"))
    folder.mkdir()
    made = run_command(first, "backup-key", key)
    assert "AGE-SECRET" not in made.stdout and run_command(first, "backup-key", key).returncode == 1
    settings = {"BRAINLLM_BACKUP_URL": folder.as_uri(), "BRAINLLM_BACKUP_KEY": made.stdout.split("=")[-1]}
    shown = run_command(first, "init").stdout
    assert "Sent " in run_command(first, "backup", **settings).stderr
    assert "Nothing new" in run_command(first, "backup", **settings).stderr
    assert "The last copy off the machine was made" in run_command(first, "doctor", **settings).stdout
    name = run_command(second, "restore", folder, "--list").stdout.split()[0]
    assert "--key-file" in run_command(second, "restore", folder).stderr
    assert (
        f"Restored {name}."
        in run_command(second, "restore", folder, "--copy", name, "--key-file", key).stdout
    )
    assert re.search(r"Owner password: .*", shown)[0] in run_command(second, "init", "--show-token").stdout


def test_a_url_needs_the_public_key(pair, tmp_path):
    given = {"BRAINLLM_DATA_DIR": str(tmp_path), "BRAINLLM_BACKUP_URL": "s3://memory"}
    for key, hint in (("", "backup-key"), (pair.secret, "must stay off the server")):
        with pytest.raises(SettingsError) as refusal:
            read_settings(environ=given | {"BRAINLLM_BACKUP_KEY": key})
        assert hint in refusal.value.hint and pair.secret not in str(refusal.value.as_reply())


def test_a_missing_extra_is_named(brain, away, monkeypatch):
    monkeypatch.setattr(places, "find_spec", lambda _: None)
    with pytest.raises(BrainError):
        away.send()
    assert ".[offsite]" in brain.health()["flags"][0]


def test_a_lost_vault_is_written_again_and_its_remote_brings_later_changes(brain, away, tmp_path):
    def synchronised(opened):
        if not opened.home.followers:
            chosen = VaultSettings(
                opened.data_dir / "vault", str(tmp_path / "remote"), None, False, dict(os.environ)
            )
            opened.home.followers.append(Vault(opened.home, chosen))
        opened.home.synchronise(lambda *_: None)
        return opened.health()["vault"]

    git(tmp_path, "init", "--bare", "remote")
    synchronised(brain)
    away.send()
    brain.note("Coffee")
    synchronised(brain)
    away.restore(tmp_path / "new")
    with Brain(tmp_path / "new") as new:
        assert not synchronised(new).get("problem") and (new.data_dir / "vault" / TEA).exists()
        assert (titles(new, "tea"), titles(new, "coffee")) == (["Tea"], ["Coffee"])


def test_a_restored_trilium_home_catches_up_with_trilium(copy, trilium, pair, tmp_path):
    (folder := tmp_path / "away").mkdir()
    copy.note("Tea")
    sending(copy, folder, pair.public).send()
    copy.note("Coffee")
    restore_copy(Settings(data_dir=tmp_path / "new"), str(folder), "latest", pair.secret)
    with trilium.brain(tmp_path / "new") as new:
        new.home.synchronise(lambda *_: None)
        assert (titles(new, "tea"), titles(new, "coffee")) == (["Tea"], ["Coffee"])
