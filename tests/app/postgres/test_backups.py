"""Backups, copies off the machine and erasing, where no disk lasts."""

import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from app.people.backups import OtherBackups
from brain.backups.local import named
from brain.backups.offsite import copies
from brain.backups.offsite.keys import new_pair
from brain.backups.offsite.places import Folder
from brain.caller import FIRST
from brain.errors import BrainError
from brain.home import Home
from tests.app.backups.test_people import Server, peopled
from tests.app.pages.conftest import owning
from tests.app.pages.test_data import restore, settled, titles, upload
from tests.support.brain import Brain
from tests.support.postgres import Relay, replicas
from tests.support.server import TOKEN, ServerProcess, run_command, wait_until


@pytest.fixture
def server(tmp_path, database_url):
    return Server(tmp_path / "replica", BRAINLLM_DATABASE_URL=database_url)


@pytest.fixture
def offsite(tmp_path):
    (away := tmp_path / "away").mkdir()
    public, secret = new_pair()
    return {"BRAINLLM_BACKUP_URL": away, "BRAINLLM_BACKUP_KEY": public}, secret


def sent(offsite):
    return copies.among(Folder(offsite[0]["BRAINLLM_BACKUP_URL"]).sizes())


def test_backups_outlast_the_disk_and_keep_the_usual_rules(server):
    def open_home(folder, clock):
        return Home(folder, clock, database=server.settings().storage.database(FIRST))

    with Brain(server.data, open_home=open_home) as brain:
        assert brain.backup(name="early")["keptIn"] == "database"
        for day in range(3):
            brain.note(f"Day {day}")
            brain.home.backups.make_if_due()
            brain.advance(days=7)
        assert brain.backup(name="early")["replaced"]
        before = brain.health()["backups"]
    assert (len(before["rollingSlots"]), len(before["older"]), list(before["named"])) == (1, 2, ["early"])
    assert not list(server.data.rglob("*.db"))
    shutil.rmtree(server.data)
    with Brain(server.data, open_home=open_home) as brain:
        assert brain.health()["backups"] == before


def test_either_kind_of_deploy_restores_the_others_backup(server, tmp_path):
    plain = Server(tmp_path / "plain")
    plain.note(FIRST, "Heron")
    server.note(FIRST, "Walrus")
    theirs = run_command(plain.data, "backup", "one").stdout.strip()
    made = run_command(server.data, "backup", "one", cwd=tmp_path, **server.given)
    assert made.stdout.strip() == str(tmp_path / "database-one.db") and "in the database" in made.stderr
    assert run_command(plain.data, "restore", made.stdout.strip()).returncode == 0
    done = run_command(server.data, "restore", theirs, **server.given)
    assert (plain.titles(FIRST), server.titles(FIRST)) == ({"Walrus"}, {"Heron"}), done.stderr
    replaced = done.stdout.split("kept as ")[1].split(",")[0]
    assert run_command(tmp_path / "another", "restore", replaced, **server.given).returncode == 0
    assert server.titles(FIRST) == {"Walrus"}

    with closing(sqlite3.connect(theirs)) as altered, altered:
        altered.execute("INSERT INTO bodies VALUES (9999, 'Of no note')")
    with server.opened() as home:
        before = home.backups.status().files
        done = run_command(server.data, "restore", theirs, **server.given)
        assert "PostgreSQL refuses" in done.stderr and "Of no note" not in done.stderr
        assert home.backups.status().files == before and home.disagreements() == []
    assert server.titles(FIRST) == {"Walrus"}


def test_the_files_of_several_brains_backups_do_not_replace_each_other(server, tmp_path):
    ids = peopled(server)
    files = [
        Path(run_command(server.data, "backup", *whose, cwd=tmp_path, **server.given).stdout.strip())
        for whose in ((), ("--user", "Ann"), ("--user", "Bob"))
    ]
    assert [b"Walrus" in each.read_bytes() for each in files] == [False, True, False]
    assert ids.ann in files[1].name


def test_a_backup_succeeds_where_its_file_cannot_be_written(server, offsite, tmp_path):
    server.note(FIRST, "Walrus")
    (tmp_path / "database-one.db").mkdir()
    done = run_command(server.data, "backup", "one", cwd=tmp_path, **server.given, **offsite[0])
    assert (done.returncode, done.stdout) == (0, "") and "cannot be written" in done.stderr
    assert "Sent " in done.stderr and "one" in named(server.settings().storage.shelf(FIRST))


def test_the_data_page_restores_while_another_replica_writes(server, tmp_path):
    with (
        owning(tmp_path / "first", **server.given) as owner,
        ServerProcess(server.data, **server.given) as other,
    ):
        tea = owner.sign_in().note("Tea", "Oolong.")
        settled(owner, owner.post("data/backups", name="early"))
        assert "If the database is lost" in owner.http.get("/brain/data").text
        early = owner.http.get("/brain/data/backups/early").content
        owner.note("Coffee", "Arabica.")
        assert "Coffee" in other.tool("recall", query="arabica").text
        replies, is_over = {}, threading.Event()

        def write():
            while not is_over.is_set():
                title = f"Entry {len(replies)}"
                replies[title] = other.tool("remember", kind="user", title=title, body=title)

        (writer := threading.Thread(target=write)).start()
        try:
            wait_until(lambda: len(replies) > 1)
            replaced = restore(owner, "early")
        finally:
            is_over.set()
            writer.join()
        assert [each.text for each in replies.values() if not each.is_success] == []
        assert "Coffee" not in other.tool("recall", query="arabica").text
        assert "Tea" in other.tool("recall", query="oolong").text and owner.home.disagreements() == []
        since = titles(owner.home.store)
        restore(owner, replaced)
        assert {"Coffee", *replies} <= since | titles(owner.home.store)
        job, _ = settled(owner, upload(owner, "restore", "early.db", early))
        assert "Restored." in settled(owner, owner.post(job, sure="on"))[1]
        assert "Coffee" not in titles(owner.home.store)

        fetched = run_command(tmp_path, "backup", "--url", other.origin, cwd=tmp_path, MCP_AUTH_TOKEN=TOKEN)
        assert fetched.returncode == 0, fetched.stderr
        assert all(
            f"{each.name}/delete" in owner.http.get("/brain/data").text
            for each in owner.home.backups.status().files
        )
        wait_until(lambda: not list(tmp_path.rglob(".brainllm-draft*")), "the downloads' files to go")
        assert "write-ahead log" in owner.http.get(f"/brain/notes/{tea}/erase").text


def test_another_replica_continues_the_copies(server, offsite, tmp_path):
    server.given |= offsite[0]
    ids = peopled(server)
    with server.opened() as home, home.store.database.writing() as connection:
        connection.execute("INSERT INTO blobs VALUES ('large', ?)", (bytes(range(256)) * 8000,))
    assert server.send() == 3
    shutil.rmtree(server.data)
    assert (server.send(), len(sent(offsite)), server.told()) == (0, 1, "")
    with server.opened() as home, home.store.database.lock("offsite"):
        server.note(FIRST, "Later")
        assert home.backups.offsite.send(wait=False) is None
    assert server.send() == 0
    full, later = sent(offsite)
    assert (later.series, later.since) == (full.series, full.stamp)

    plain = Server(tmp_path / "plain", BRAINLLM_BACKUP_SECRET_KEY=offsite[1])
    done = run_command(plain.data, "restore", offsite[0]["BRAINLLM_BACKUP_URL"], **plain.given)
    assert (plain.titles(FIRST), plain.titles(ids.space)) == ({"Heron", "Later"}, {"Quokka"}), done.stderr


def test_replicas_that_start_together_restore_once_and_an_empty_database_sends_nothing(
    server, offsite, tmp_path
):
    plain = Server(tmp_path / "plain", **offsite[0])
    ids = peopled(plain)
    token = run_command(
        plain.data, "token", "create", "t", "--access", "read", "--user", "Ann"
    ).stdout.strip()
    plain.send()
    before = sent(offsite)
    server.given |= offsite[0]
    assert server.send() == 0 and sent(offsite) == before

    asked = {"BRAINLLM_RESTORE": "latest", "BRAINLLM_BACKUP_SECRET_KEY": offsite[1], **offsite[0]}
    with replicas(server.given["BRAINLLM_DATABASE_URL"], tmp_path, 3, **asked) as started:
        assert sorted(len(each.events("restored")) for each in started) == [0, 0, 4]
        for each in started:
            as_ann = {"Authorization": f"Bearer {token}"}
            assert (
                "Walrus" in each.http.post("/api/tools/recall", json={"query": "walrus"}, headers=as_ann).text
            )
    assert server.titles(ids.bob) == {"Narwhal"}


def test_a_server_that_is_to_restore_waits_for_its_database(cluster, database_url, offsite, tmp_path):
    plain = Server(tmp_path / "plain", **offsite[0])
    plain.note(FIRST, "Heron")
    plain.send()
    asked = {"BRAINLLM_RESTORE": "latest", "BRAINLLM_BACKUP_SECRET_KEY": offsite[1], **offsite[0]}
    cluster.stop()
    try:
        replica = ServerProcess(tmp_path / "replica", BRAINLLM_DATABASE_URL=database_url, **asked)
        replica.wait_for("waiting_for_database")
    finally:
        cluster.start()
    with replica:
        assert "Heron" in replica.tool("recall", query="heron").text and replica.events("restored")


def test_a_cut_connection_leaves_nobody_out_of_a_restore_at_start(server, database_url, offsite, tmp_path):
    plain = Server(tmp_path / "plain", **offsite[0])
    ids = peopled(plain)
    plain.send()
    asked = {"BRAINLLM_RESTORE": "latest", "BRAINLLM_BACKUP_SECRET_KEY": offsite[1], **offsite[0]}
    with closing(Relay(database_url)) as relay:
        relay.cut_at_commit("Walrus", saved=False)
        with ServerProcess(tmp_path / "cut", BRAINLLM_DATABASE_URL=relay.url, **asked):
            assert relay.has_cut and server.titles(ids.ann) == {"Walrus"}


@pytest.mark.parametrize("saved", [False, True])
def test_a_cut_restore_leaves_a_lost_brain_missing_or_whole(server, database_url, tmp_path, saved):
    ann = peopled(server).ann
    run_command(server.data, "backup", "one", "--user", "Ann", cwd=tmp_path, **server.given)
    server.settings().storage.database(ann).drop()
    arguments = "restore", "one", "--user", "Ann"
    with closing(Relay(database_url)) as relay:
        relay.cut_at_commit("Walrus", saved=saved, then_down=True)
        failed = run_command(tmp_path / "cut", *arguments, BRAINLLM_DATABASE_URL=relay.url)
    assert "may or may not be saved" in failed.stderr
    if not saved:
        with pytest.raises(BrainError, match="missing"):
            server.titles(ann)
        assert run_command(server.data, *arguments, **server.given).returncode == 0
    assert server.titles(ann) == {"Walrus"}


def test_a_lost_brain_that_is_restored_from_a_backup_goes_on_with_its_copies(server, offsite, tmp_path):
    server.given |= offsite[0]
    ann = peopled(server).ann
    run_command(server.data, "backup", "one", "--user", "Ann", cwd=tmp_path, **server.given)
    server.settings().storage.database(ann).drop()
    run_command(server.data, "restore", "one", "--user", "Ann", **server.given)
    server.note(ann, "Later")
    server.send()
    new = Server(tmp_path / "new", BRAINLLM_BACKUP_SECRET_KEY=offsite[1])
    done = run_command(new.data, "restore", offsite[0]["BRAINLLM_BACKUP_URL"], **new.given)
    assert done.returncode == 0, done.stderr
    assert new.titles(ann) == {"Walrus", "Later"}


@pytest.fixture
def lost_sign_ins(server, offsite):
    """Ann's id, and the settings with which a copy from before the loss can be restored."""
    server.given |= offsite[0]
    ann = peopled(server).ann
    server.send()
    server.settings().storage.sign_ins.schema.drop()
    return ann, {**server.given, "BRAINLLM_BACKUP_SECRET_KEY": offsite[1]}


def test_a_cut_restore_of_the_sign_ins_can_be_run_again(server, database_url, lost_sign_ins):
    ann, given = lost_sign_ins
    arguments = "restore", given["BRAINLLM_BACKUP_URL"], "--user", "owner"
    with closing(Relay(database_url)) as relay:
        relay.cut_at_commit(ann, saved=False)
        failed = run_command(server.data, *arguments, **given | {"BRAINLLM_DATABASE_URL": relay.url})
    assert "may or may not be saved" in failed.stderr
    assert "Wrote the sign-in store" in run_command(server.data, *arguments, **given).stdout
    assert server.titles(ann) == {"Walrus"}


def test_losing_the_sign_ins_is_told_by_schema_and_loses_nobody(server, database_url, lost_sign_ins):
    ann, given = lost_sign_ins
    run_command(server.data, "user", "add", "Dee", **given)
    said = run_command(server.data, "doctor", **given).stdout
    assert f"brainllm_brain_{ann}" in said and "belongs to no person" in said and "auth.db" not in said
    with psycopg.connect(database_url) as session:
        session.execute("ALTER SCHEMA brainllm_auth RENAME TO old_auth")
    done = run_command(server.data, "restore", given["BRAINLLM_BACKUP_URL"], "--user", "owner", **given)
    assert "Wrote the sign-in store" in done.stdout, done.stderr
    assert server.titles(ann) == {"Walrus"} and "belongs to no person" not in server.told()


def test_a_move_keeps_the_copies_one_brains(server, offsite, tmp_path):
    plain = Server(tmp_path / "plain", **offsite[0])
    plain.note(FIRST, "Heron")
    plain.send()
    running = OtherBackups(plain.settings()).sender(FIRST)
    run_command(plain.data, "migrate", "--to", server.given["BRAINLLM_DATABASE_URL"])
    with pytest.raises(BrainError, match="moved"):
        running.send()
    server.given |= offsite[0]
    server.note(FIRST, "Later")
    server.send()
    assert copies.chosen(sent(offsite), copies.LATEST) == sent(offsite)[1]
    with server.opened() as home:
        assert home.backups.status().concerns == []


def test_a_lost_brain_stays_shut_and_a_removed_one_takes_its_backups_along(server):
    ids, storage = peopled(server), server.settings().storage
    for brain in (ids.ann, ids.bob):
        with server.opened(brain) as home:
            home.backups.make("early")
    storage.stored(ids.ann).drop()
    with pytest.raises(BrainError, match="missing"):
        server.titles(ids.ann)
    assert "Ann: The brain's file is missing" in server.told()
    assert run_command(server.data, "restore", "early", "--user", "Ann", **server.given).returncode == 0
    assert server.titles(ids.ann) == {"Walrus"}

    done = run_command(server.data, "user", "remove", "Bob", "--yes", cwd=server.data.parent, **server.given)
    assert "standbys" in done.stdout and "Erased Bob" in done.stdout, done.stderr
    assert not [name for (name,) in storage.server.ask("SELECT nspname FROM pg_namespace") if ids.bob in name]
