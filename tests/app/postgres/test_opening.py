"""The whole product on PostgreSQL: what is opened, what is refused, and what the data directory holds."""

import json
import re
import shutil
from contextlib import closing
from datetime import UTC

import pytest

from app.runtime import open_home
from app.settings import SettingsError, read_settings
from app.storage import MARKER_NAME, at
from auth.principal import Rights
from auth.roster import Roster
from auth.store import postgres as sign_ins
from brain.caller import FIRST
from brain.clock import Clock
from brain.errors import Unavailable
from brain.home import Home
from brain.search import index
from tests.support.postgres import PASSWORD, Relay, replicas
from tests.support.server import BEARER, COMMAND, ServerProcess, environment, run_command, serving

TEA = {"kind": "user", "title": "Tea", "body": "Green."}


def opened(data_dir, url=""):
    return closing(open_home(read_settings(environ=environment(data_dir, BRAINLLM_DATABASE_URL=url))))


def refusal(data_dir, url=""):
    with pytest.raises((SettingsError, Unavailable)) as caught, opened(data_dir, url):
        pass
    return f"{caught.value.detail} {caught.value.hint}"


def test_servers_that_start_together_share_one_memory_and_keep_none_of_it(database_url, tmp_path):
    with replicas(database_url, tmp_path, 3, BRAINLLM_OWNER_PASSWORD="a long enough password") as servers:
        saved = servers[0].tool("remember", **TEA).json()
        for each in servers:
            assert "Green." in each.tool("read", ids=[saved["noteId"]]).text
            assert each.http.get("/ready").status_code == 200
    assert [each.name for each in tmp_path.rglob("*") if each.name in ("brain.db", "auth.db")] == []


def test_a_replica_outwaits_a_migration_that_is_longer_than_a_call_would_wait(database_url, tmp_path):
    impatient = "import brain.db.sql, runpy; brain.db.sql.LOCK_PATIENCE_SECONDS = 0.1"
    impatient += "; runpy.run_path(%r, None, '__main__')"
    command = [COMMAND[0], "-c", impatient % COMMAND[1]]
    with at(tmp_path, database_url).database(FIRST, upgrade=False).unchecked(writes=True):
        server = ServerProcess(tmp_path, command=command, BRAINLLM_DATABASE_URL=database_url)
        assert "busy" in server.wait_for("waiting_for_database")["hint"]
    with server:
        assert server.tool("remember", **TEA).is_success


def test_a_change_of_setting_never_starts_an_empty_memory(cluster, database_url, tmp_path):
    with opened(tmp_path / "files"), opened(tmp_path / "replica", database_url):
        pass
    assert "brainllm migrate --to" in refusal(tmp_path / "files", database_url)
    assert "brainllm migrate --from" in refusal(tmp_path / "replica")
    other = cluster.new_database()
    assert "has no brain" in refusal(tmp_path / "replica", other)
    assert not at(tmp_path, other).exists(FIRST) and not (tmp_path / "replica/brain.db").exists()
    (tmp_path / "replica" / MARKER_NAME).unlink()
    with opened(tmp_path / "replica", other) as home:
        home.check()


def test_a_url_that_never_worked_does_not_bar_the_way_back(database_url, tmp_path):
    assert "password authentication failed" in refusal(tmp_path, database_url.replace(PASSWORD, "wrong"))
    with opened(tmp_path) as home:
        home.check()


def test_trilium_and_a_missing_extra_are_refused_with_the_reason(tmp_path, monkeypatch):
    url = "postgresql://127.0.0.1/unused"
    with pytest.raises(SettingsError, match="belong to one machine"):
        read_settings(
            environ=environment(tmp_path, BRAINLLM_DATABASE_URL=url, TRILIUM_BASE_URL="http://127.0.0.1")
        )
    monkeypatch.setattr("app.storage.find_spec", lambda _name: None)
    assert 'pip install ".[postgres]"' in refusal(tmp_path, url)


def test_railway_needs_no_volume(database_url, tmp_path):
    with serving(tmp_path, BRAINLLM_DATABASE_URL=database_url, RAILWAY_ENVIRONMENT_ID="e") as server:
        assert server.http.post("/api/tools/remember", json=TEA, headers=BEARER).status_code == 200


def test_credentials_are_settings(database_url, tmp_path, command):
    made = command(tmp_path, "init", BRAINLLM_DATABASE_URL=database_url).stdout
    printed = dict(re.findall(r"^  ([A-Z_]+)=(\S+)$", made, re.MULTILINE))
    assert printed.keys() == {"MCP_AUTH_TOKEN", "BRAINLLM_OWNER_PASSWORD"}
    assert (
        f"Bearer {printed['MCP_AUTH_TOKEN']}" in made and "--show-token" not in made
    )  # it would make others
    assert not (tmp_path / "credentials.json").exists()

    earlier = {"version": 1, "token": "from-before-the-move", "ownerPassword": "so-is-this"}
    (tmp_path / "credentials.json").write_text(json.dumps(earlier), encoding="utf-8")
    assert "PASSWORD=so-is-this" in command(tmp_path, "init", BRAINLLM_DATABASE_URL=database_url).stdout
    with (
        pytest.raises(SettingsError, match="other replicas would not have it"),
        serving(tmp_path, BRAINLLM_DATABASE_URL=database_url),
    ):
        pass
    with serving(tmp_path, BRAINLLM_DATABASE_URL=database_url, **printed) as server:
        for token, status in ((earlier["token"], 401), (printed["MCP_AUTH_TOKEN"], 200)):
            assert (
                server.http.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code
                == status
            )


def test_commands_need_nothing_of_the_data_directory(database_url, tmp_path, command):
    def run(*arguments):
        shutil.rmtree(tmp_path / "scratch", ignore_errors=True)
        done = command(
            tmp_path / "scratch",
            *arguments,
            BRAINLLM_DATABASE_URL=database_url,
            BRAINLLM_OWNER_PASSWORD="p" * 20,
        )
        assert done.returncode == 0 and PASSWORD not in done.stdout + done.stderr, done
        return done.stdout

    run("init")
    run("user", "add", "Ada")
    run("call", "remember", json.dumps(TEA), "--user", "Ada")
    run("token", "create", "phone", "--access", "read", "--user", "Ada")
    assert "phone" in run("token", "list", "--user", "Ada")
    assert "Green." in run("call", "recall", '{"query": "tea"}', "--user", "Ada")
    assert "Green." not in run("call", "recall", '{"query": "tea"}')
    run("export", tmp_path / "out", "--user", "Ada")
    run("import", tmp_path / "out")
    assert "Green." in run("call", "recall", '{"query": "tea"}')
    run("unlock", "192.0.2.1")
    run("sync")
    checked = run("doctor", "--rebuild-index")
    assert re.search(r"PostgreSQL [\d.]+ answers, and", checked) and "Turn on fsync" in checked
    assert "agree with their indexes: 1 of 1" in checked

    storage = at(tmp_path, database_url)
    ada = re.search(r"person_\w+", str(storage.server.ask("SELECT nspname FROM pg_namespace")))[0]
    run("user", "remove", "Ada", "--yes")
    assert ada not in str(storage.server.ask("SELECT nspname FROM pg_namespace"))


def test_setup_refuses_a_url_that_the_client_would_not_have(database_url, tmp_path, command):
    settings = {"BRAINLLM_DATABASE_URL": database_url, "HOME": tmp_path, "USERPROFILE": tmp_path}
    refused = command(tmp_path, "setup", "cursor", "--dry-run", **settings)
    assert "would not reach this brain" in refused.stderr
    (tmp_path / ".env").write_text(f"BRAINLLM_DATABASE_URL={database_url}", encoding="utf-8")
    done = command(tmp_path, "setup", "cursor", "--dry-run", **settings)
    assert done.returncode == 0 and PASSWORD not in done.stdout + done.stderr


def test_a_call_asks_the_sign_in_store_twice(database_url, tmp_path):
    with closing(Relay(database_url)) as relay, serving(tmp_path, BRAINLLM_DATABASE_URL=relay.url) as server:
        storage, people = server.toolbox.brains.storage, server.toolbox.brains.people
        ada = people.add("Ada")
        people.change(ada.id, max_bytes=2**30, calls_per_minute=100)
        headers = {
            "Authorization": f"Bearer {Roster(storage.sign_ins, person=ada.id).create_token('t', Rights())}"
        }
        counts = []
        for title in "ABC":  # a connection takes a trip to prepare a statement that is new to it
            relay.trips.clear()
            assert server.http.post(
                "/api/tools/remember", json=TEA | {"title": title}, headers=headers
            ).is_success
            counts.append(relay.trips.count("brainllm_auth"))
        assert 6 <= min(counts) <= 8  # of BEGIN, a SELECT and COMMIT: for the token, and for its person
        server.toolbox.close()


def test_an_older_replica_fails_and_does_not_rebuild_the_indexes_back(database_url, tmp_path, monkeypatch):
    def open_here():
        return closing(Home(tmp_path, Clock(UTC), database=at(tmp_path, database_url).database(FIRST)))

    with open_here() as older:
        with monkeypatch.context() as newer_release:
            newer_release.setattr(index, "FORMAT", index.FORMAT + 1)
            with open_here():
                pass
        for attempt in (older.check, open_here):
            with pytest.raises(Unavailable, match="Another release"):
                attempt()
    monkeypatch.setattr(index, "FORMAT", index.FORMAT + 1)
    with open_here() as newer:
        newer.check()


def test_an_older_replica_refuses_newer_sign_ins_with_no_401(database_url, tmp_path, monkeypatch):
    storage = at(tmp_path, database_url)
    headers = {"Authorization": f"Bearer {Roster(storage.sign_ins).create_token('t', Rights())}"}
    with ServerProcess(tmp_path, BRAINLLM_DATABASE_URL=database_url) as older:
        monkeypatch.setattr(sign_ins, "MIGRATIONS", (*sign_ins.MIGRATIONS, ("CREATE TABLE later (id TEXT)",)))
        sign_ins.AuthSchema(storage.server).prepare()
        reply = older.http.post("/api/tools/health", headers=headers)
        assert reply.status_code == 503 and "newer release" in reply.text
        assert older.http.get("/ready").status_code == 503
    again = run_command(
        tmp_path, "serve", "--port", "0", BRAINLLM_DATABASE_URL=database_url, MCP_AUTH_TOKEN="t"
    )
    assert again.returncode == 1 and "newer release" in again.stderr


def test_unlock_on_a_new_database_asks_about_its_url(database_url, tmp_path, command):
    done = command(tmp_path, "unlock", "192.0.2.9", BRAINLLM_DATABASE_URL=database_url)
    assert done.returncode == 1 and "BRAINLLM_DATABASE_URL" in done.stderr
    assert str(tmp_path) not in done.stderr


@pytest.mark.parametrize("in_postgres", [False, True])
def test_doctor_advises_restoring_a_brain_that_may_be_lost(database_url, tmp_path, command, in_postgres):
    done = command(tmp_path, "doctor", BRAINLLM_DATABASE_URL=database_url * in_postgres)
    assert done.returncode == 1 and "`brainllm restore`" in done.stdout
