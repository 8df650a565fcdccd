"""`brainllm migrate`: there and back, and what a refusal, a failure or a kill leaves."""

import itertools
import json
import shutil
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime

import pytest

from app import storage
from app.runtime import open_toolbox
from app.storage import migration
from auth import inheritance
from auth.people import People
from brain.backups.offsite.keys import new_pair
from brain.caller import FIRST, SYSTEM
from brain.db.sql import Fence
from brain.errors import BrainError
from brain.search import index
from brain.store import INDEX_EDITION, copying
from brain.store.stored import set_fence
from tests.app.backups.test_people import Server, peopled
from tests.auth.harness import Site
from tests.support.brain import Brain
from tests.support.postgres import PASSWORD
from tests.support.server import ServerProcess, run_command, wait_until
from tests.support.transcripts import said
from tests.upgrades.fixture import notes_of
from tests.upgrades.test_upgrades import RELEASES


def files(folder):
    return storage.at(folder, None)


def move(source, target):
    migration.migrate(source, target, lambda _: None)


def refusal(action, *arguments):
    with pytest.raises(BrainError) as caught:
        action(*arguments)
    return caught.value


def everything(place):
    found = {}
    for name in (None, FIRST, *place.others()):
        with place.stored(name).unchecked() as connection:
            tables = (copying.BRAIN if name else migration.SIGN_INS).tables
            found[name] = {
                each: sorted(
                    repr(row)
                    for row in connection.execute(f"SELECT * FROM {each}")
                    if row[0] != INDEX_EDITION
                )
                for each in tables
            }
    return found


@pytest.fixture
def here(tmp_path):
    return Server(tmp_path / "here")


@pytest.fixture
def there(tmp_path, database_url):
    return Server(tmp_path / "replica", BRAINLLM_DATABASE_URL=database_url)


def kept(server):
    return storage.at(server.data, server.given.get("BRAINLLM_DATABASE_URL"))


def test_everyone_moves_there_and_back_twice(here, cluster, database_url, tmp_path):
    ids = peopled(here)
    with closing(open_toolbox(here.settings())) as toolbox, toolbox.brains.using(ids.ann) as home:
        home.backups.make("early")
    named = (home.data_dir / "backups" / "early.db").read_bytes()
    token = run_command(
        here.data, "token", "create", "laptop", "--access", "read", "--user", "Ann"
    ).stdout.split()[-1]
    for turn, url in enumerate((database_url, cluster.new_database())):
        before = everything(kept(here))
        done = run_command(here.data, "migrate", "--to", "THE_URL", THE_URL=url)
        assert done.returncode == 0 and done.stdout.count("Verified") == 5, done.stderr
        assert everything(storage.at(tmp_path, url)) == before == everything(kept(here))
        assert "is in PostgreSQL" in run_command(here.data, "call", "health").stderr
        with ServerProcess(here.data, BRAINLLM_DATABASE_URL=url) as server:
            as_ann = {"Authorization": f"Bearer {token}"}
            found = server.http.post("/api/tools/recall", json={"query": "walrus quokka"}, headers=as_ann)
            assert {"Walrus", "Quokka"} <= {each["title"] for each in found.json()["results"]}
            assert server.tool("remember", kind="user", title=f"Turn {turn}", body="é 茶").is_success
            here = Server(tmp_path / f"back{turn}")
            bare = url.replace(f":{PASSWORD}", "")
            done = run_command(here.data, "migrate", "--from", bare, PGPASSWORD=PASSWORD)
            assert done.returncode == 0, done.stderr
            assert server.tool("remember", kind="user", title="Late", body="x").json()["error"] == "moved"
            assert server.http.get("/ready").status_code == 503
        assert everything(kept(here)) == everything(storage.at(tmp_path, url))
    assert here.titles(ids.bob) == {"Narwhal"}
    with here.opened(ids.ann) as home:
        assert home.disagreements() == [] and (home.data_dir / "backups" / "early.db").read_bytes() == named


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_release_moves_whole_and_is_left_as_it_was(release, there, tmp_path):
    shutil.unpack_archive(release, tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text(encoding="utf-8"))
    old = files(tmp_path / "data")

    def formats():
        with old.stored(FIRST).unchecked() as brain, old.stored(None).unchecked() as sign_ins:
            return [each.execute("PRAGMA user_version").fetchone() for each in (brain, sign_ins)]

    before = formats()
    move(old, kept(there))
    with there.opened() as home:
        assert home.disagreements() == [] and said(home) == expected.get("said", {})
    move(kept(there), files(tmp_path / "back"))
    with Brain(tmp_path / "back") as brain:
        assert notes_of(brain) == expected["notes"] and brain.home.disagreements() == []
        assert "Oolong" in brain.history(noteId=expected["tea"], version=1)["note"]["content"]

    site = Site(tmp_path / "back").start()
    assert site.caller(expected["oauth"]) and site.refresh(expected["oauth"]).is_success
    assert migration.reopen(old) and formats() == before


def test_a_server_that_still_writes_loses_nothing_that_it_acknowledged(here, there):
    saved, refused = [], []

    def write():
        while (reply := server.tool("diary", body=(entry := f"Entry {len(saved)} ends."))).is_success:
            saved.append(entry)
        refused.append(reply.json())

    with ServerProcess(here.data) as server:
        (writer := threading.Thread(target=write)).start()
        wait_until(lambda: len(saved) > 3 or refused)
        move(kept(here), kept(there))
        writer.join()
        assert refused[0]["error"] == server.tool("recall", query="entry").json()["error"] == "moved"
    text = str(everything(kept(there))[FIRST]["bodies"])
    assert saved and all(each in text for each in saved)


def test_only_an_empty_target_and_a_current_source_will_do(here, there, cluster, tmp_path):
    assert refusal(move, kept(here), kept(there)).code == "not_found"
    here.note(FIRST, "Heron")
    there.note(FIRST, "Walrus")
    assert refusal(move, kept(here), kept(there)).code == "already_exists"
    assert refusal(move, kept(there), kept(here)).code == "already_exists"
    assert (here.titles(FIRST), there.titles(FIRST)) == ({"Heron"}, {"Walrus"})

    signed_in, started = (
        Server(tmp_path / each, BRAINLLM_DATABASE_URL=cluster.new_database()) for each in "ab"
    )
    assert (
        run_command(there.data, "token", "create", "laptop", "--access", "read", **signed_in.given).returncode
        == 0
    )
    assert refusal(move, kept(here), kept(signed_in)).code == "already_exists"
    assert started.titles(FIRST) == set()
    move(kept(here), kept(started))
    started.note(FIRST, "Later")
    assert refusal(move, kept(here), kept(started)).code == "moved"
    assert refusal(move, kept(here), storage.at(tmp_path, cluster.new_database())).code == "moved"
    assert "left behind" in refusal(move, kept(started), kept(here)).detail
    assert "Reopened" in run_command(here.data, "migrate", "--reopen").stdout
    assert (here.titles(FIRST), started.titles(FIRST)) == ({"Heron"}, {"Heron", "Later"})
    assert run_command(here.data, "migrate", "--reopen").returncode == 1

    with here.opened() as home, home.store.transaction(SYSTEM, "test") as tx:
        tx.set_state("trilium", {"url": "elsewhere"})
    assert "--detach" in refusal(move, kept(here), storage.at(tmp_path, cluster.new_database())).hint


def test_one_data_directory_serves_before_a_move_after_it_and_after_the_move_back(here, database_url):
    here.note(FIRST, "Heron")
    there = Server(here.data, BRAINLLM_DATABASE_URL=database_url)
    move(kept(here), kept(there))
    there.note(FIRST, "Later")
    assert "Take brain.db, auth.db, backups and brains out of" in refusal(move, kept(there), kept(here)).hint
    for name in ("brain.db", "auth.db"):
        (here.data / name).unlink()
    move(kept(there), kept(here))
    assert here.titles(FIRST) == {"Heron", "Later"}
    assert "Unset it to use that brain" in refusal(there.titles, FIRST).hint


def test_an_older_replica_does_not_rebuild_what_a_move_or_a_restore_indexed(here, there, monkeypatch):
    def older_one_is_refused():
        with monkeypatch.context() as older:
            older.setattr(index, "FORMAT", index.FORMAT - 1)
            assert refusal(there.titles, FIRST).code == "newer_database"

    with here.opened() as home:
        home.backups.make("early")
    move(kept(here), kept(there))
    older_one_is_refused()
    kept(there).workspace(FIRST).restore_brain(here.data / "backups" / "early.db", datetime.now(UTC))
    older_one_is_refused()


def test_nothing_moves_onto_a_disk_that_the_next_deploy_discards(there):
    there.note(FIRST, "Heron")
    done = run_command(
        there.data, "migrate", "--from", "BRAINLLM_DATABASE_URL", RAILWAY_ENVIRONMENT_ID="e", **there.given
    )
    assert "has no volume" in done.stderr and there.titles(FIRST) == {"Heron"}


def test_a_row_that_arrives_changed_fails_the_move(here, there, monkeypatch):
    here.note(FIRST, "Heron")
    usual = copying.Layout.replace

    def spoiling(layout, source, target):
        usual(layout, source, target)
        if layout is copying.BRAIN:
            target.execute("UPDATE bodies SET content = replace(content, 'Seen', 'Been')")

    with monkeypatch.context() as patch:
        patch.setattr(copying.Layout, "replace", spoiling)
        assert "rows of bodies" in refusal(move, kept(here), kept(there)).detail
    assert refusal(there.titles, FIRST).code == "moved"
    here.note(FIRST, "Later")
    move(kept(here), kept(there))
    assert there.titles(FIRST) == {"Heron", "Later"}


def test_a_failed_move_is_not_resumed_once_another_has_succeeded(here, there, cluster, tmp_path, monkeypatch):
    here.note(FIRST, "Heron")
    given_up = storage.at(tmp_path, cluster.new_database())
    with monkeypatch.context() as patch:
        patch.setattr(copying.Layout, "replace", lambda *_: None)
        assert refusal(move, kept(here), given_up).code == "not_verified"
    move(kept(here), kept(there))
    assert "moved before" in refusal(move, kept(here), given_up).detail


def test_a_move_that_was_killed_as_it_opened_is_not_finished_once_another_has_succeeded(
    here, there, cluster, tmp_path, monkeypatch
):
    here.note(FIRST, "Heron")
    given_up = storage.at(tmp_path, cluster.new_database())
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(migration, "_open", lambda _: sys.exit(set_fence(given_up.stored(FIRST), Fence.NONE)))
        move(kept(here), given_up)
    assert migration.reopen(files(here.data))
    move(kept(here), kept(there))
    assert "moved before" in refusal(move, kept(here), given_up).detail


def test_a_lost_brain_is_not_moved_as_an_empty_one(here, there):
    ids = peopled(here)
    backup = run_command(here.data, "backup", "one", "--user", "Ann").stdout.strip()
    (kept(here).folder(ids.ann) / "brain.db").unlink()
    error = refusal(move, kept(here), kept(there))
    assert error.code == "brain_missing" and ids.ann in error.detail
    assert run_command(here.data, "restore", backup, "--user", "Ann").returncode == 0
    move(kept(here), kept(there))
    assert there.titles(ids.ann) == {"Walrus"}


@pytest.mark.parametrize("from_files", [True, False])
def test_a_lost_brain_that_has_only_copies_off_the_machine_is_not_moved(here, there, tmp_path, from_files):
    source, target = (here, there) if from_files else (there, here)
    (away := tmp_path / "away").mkdir()
    public, secret = new_pair()
    source.given |= {"BRAINLLM_BACKUP_URL": away, "BRAINLLM_BACKUP_KEY": public}
    ids = peopled(source)
    source.send()
    lost = kept(source).stored(ids.ann)
    lost.path.unlink() if from_files else lost.drop()
    error = refusal(move, kept(source), kept(target))
    assert error.code == "brain_missing" and ids.ann in error.detail
    given = source.given | {"BRAINLLM_BACKUP_SECRET_KEY": secret}
    assert run_command(source.data, "restore", away, "--user", "Ann", **given).returncode == 0
    move(kept(source), kept(target))
    assert target.titles(ids.ann) == {"Walrus"}


def test_a_second_move_back_does_not_advise_removing_the_brain_that_came(here, there):
    there.note(FIRST, "Heron")
    move(kept(there), kept(here))
    error = refusal(move, kept(there), kept(here))
    assert "moved before" in error.detail and "brain.db" not in error.hint


def test_the_sign_ins_of_the_original_are_not_taken_over_after_a_move_back(here, there, tmp_path):
    there.note(FIRST, "Heron")
    (tmp_path / inheritance.FILE_NAME).write_text(json.dumps({"secret": "s" * 64}), encoding="utf-8")
    assert inheritance.unclaimed([tmp_path], here.data)
    move(kept(there), kept(here))
    assert inheritance.unclaimed([tmp_path], here.data) is None


@pytest.mark.parametrize("steps", [1, 3, 6, 7])
def test_a_move_that_is_killed_never_leaves_both_open_and_can_be_repeated(steps, here, there, monkeypatch):
    here.note(FIRST, "Heron")
    here.note(ann := People(kept(here).sign_ins).add("Ann").id, "Walrus")
    usual, count = migration.set_fence, itertools.count(1)

    def dying(store, fence):
        if next(count) > steps:
            raise SystemExit
        usual(store, fence)

    with monkeypatch.context() as patch:
        patch.setattr(migration, "set_fence", dying)
        patch.setattr(migration, "_after_failure", lambda *_: None)
        with pytest.raises(SystemExit):
            move(kept(here), kept(there))

    def serves(server):
        try:
            return server.titles(FIRST) == {"Heron"} or pytest.fail("It serves a part.")
        except BrainError as error:
            return error.code not in ("moved", "invalid_setting") and pytest.fail(error.detail)

    assert not (serves(here) and serves(there))
    move(kept(here), kept(there))
    assert serves(there) and there.titles(ann) == {"Walrus"} and not serves(here)


def test_the_password_is_never_printed(here, cluster):
    here.note(FIRST, "Heron")
    for arguments in (
        ("--to", f"{cluster.url}x"),
        ("--to", cluster.url.replace("://", ":/")),
        ("--to", cluster.url.replace(PASSWORD, f"{PASSWORD}@")),
        ("--from", cluster.url.replace("tests:", "nobody:")),
        (cluster.url,),
    ):
        done = run_command(here.data, "migrate", *arguments)
        assert done.returncode == 1 and "Traceback" not in done.stderr
        assert PASSWORD not in done.stdout + done.stderr
    assert here.titles(FIRST) == {"Heron"}
