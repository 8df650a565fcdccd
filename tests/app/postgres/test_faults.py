"""A database that goes away, or whose answer to a commit is lost, as each surface tells of it."""

import json
import subprocess
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import pytest

from app.forms import once
from app.hooks.command import Run
from app.http import readiness
from app.links import invitation_link
from app.storage.postgres import disconnect
from auth.sign_in.submissions import Submission
from brain.backups.shelves import shelf_of
from brain.db import postgres
from brain.home import UNFINISHED_ERASURE
from tests.auth.harness import PASSWORD as OWNER_PASSWORD
from tests.support import needs
from tests.support.agents import ClaudeSession, repository
from tests.support.people import hidden, invite, join, share, the_owner
from tests.support.postgres import PASSWORD, Relay
from tests.support.server import (
    BEARER,
    TOKEN,
    ServerProcess,
    environment,
    free_port,
    is_listening,
    post,
    rpc,
    run_command,
    serving,
    tool_request,
    wait_until,
)

SETTINGS = {
    "BRAINLLM_OWNER_PASSWORD": OWNER_PASSWORD,
    "BRAINLLM_ADDRESS_RATE_LIMIT": 0,
    "BRAINLLM_RATE_LIMIT": 0,
}


@pytest.fixture
def relay(database_url, monkeypatch):
    monkeypatch.setattr(postgres, "CONNECT_SECONDS", 1)
    monkeypatch.setattr(readiness, "GOOD_FOR_SECONDS", 0)
    monkeypatch.setattr(readiness, "BAD_FOR_SECONDS", 0)
    with closing(Relay(database_url)) as made:
        yield made
        disconnect()


@pytest.fixture
def server(relay, tmp_path):
    with serving(tmp_path / "data", BRAINLLM_DATABASE_URL=relay.url, **SETTINGS) as served:
        served.tool = lambda name, **given: served.http.post(f"/api/tools/{name}", json=given, headers=BEARER)
        served.note = served.tool("remember", kind="user", title="Tea", body="Green.").json()["noteId"]
        served.text = lambda: served.tool("read", ids=[served.note]).text
        yield served
        relay.come_back()


def is_undecided(text):
    claims = ("nothing was", "not saved", "not been saved", "did not work", "does not work", "saved in")
    return "may or may not be saved" in text and not any(each in text.lower() for each in claims)


def recover(relay, server):
    relay.come_back()
    wait_until(lambda: server.http.get("/ready").is_success, "recovery")


def test_an_outage_is_told_of_with_no_401_and_passes(relay, server):
    owner = the_owner(server, OWNER_PASSWORD)
    tokens, named = owner.connect(), owner.token()
    refreshing = {"grant_type": "refresh_token", **tokens}
    relay.is_down = True
    calls = [
        server.http.post("/api/tools/health", headers={"Authorization": f"Bearer {token}"})
        for token in (TOKEN, named, tokens["access_token"])
    ]
    assert {each.json()["error"] for each in calls} == {"database_unavailable"}
    for reply in (*calls, server.http.post("/token", data=refreshing), owner.get()):
        assert reply.status_code == 503 and "database cannot be reached" in reply.text
    assert "database cannot be reached" in post(server, rpc("tools/list")).text
    assert (server.http.get("/ready").status_code, server.http.get("/health").status_code) == (503, 200)
    recover(relay, server)
    assert server.http.post("/token", data=refreshing).is_success and owner.get().is_success


def test_a_server_waits_for_its_database_and_outlasts_a_restart(cluster, database_url, tmp_path):
    cluster.stop()
    try:
        server = ServerProcess(tmp_path, BRAINLLM_DATABASE_URL=database_url, **SETTINGS)
        assert "refused" in server.wait_for("waiting_for_database")["hint"]
    finally:
        cluster.start()
    with server:
        note = server.tool("remember", kind="user", title="Tea", body="Green.").json()["noteId"]
        cluster.stop()
        try:
            assert server.tool("read", ids=[note]).json()["error"] == "database_unavailable"
            assert (
                "refused" in server.tool("read", ids=[note]).json()["detail"]
            )  # without waiting for the pool
        finally:
            cluster.start()
        wait_until(lambda: "Green." in server.tool("read", ids=[note]).text)
        assert server.stop() == 0
    assert PASSWORD not in server.log and not server.events("fault") + server.events("library")


@pytest.mark.parametrize("saved", [True, False])
def test_a_tool_does_not_know_and_its_request_id_settles_it(relay, server, saved):
    # An edit that would act twice. The same addition would be dropped even with no requestId.
    edit = {"noteId": server.note, "find": "Green.", "body": "Green. Oolong.", "requestId": "r1"}
    relay.cut_at_commit("Oolong.", saved=saved)
    reply = post(server, tool_request("revise", **edit))
    assert reply.json()["result"]["isError"] and is_undecided(reply.text)
    assert server.text().count("Oolong.") == saved
    assert server.tool("revise", **edit).is_success and server.text().count("Oolong.") == 1
    relay.cut_at_commit("Sencha.", saved=saved)
    assert server.tool("revise", noteId=server.note, body="Sencha.").status_code == 500


@pytest.mark.parametrize("then_down", [False, True])
@pytest.mark.parametrize("page", ["new", "notes/{}/edit"])
def test_a_page_does_not_know_and_a_reload_does_not_act_again(relay, server, page, then_down):
    owner, action = the_owner(server, OWNER_PASSWORD), f"/brain/{page.format(server.note)}"
    form = hidden(owner.get(page.format(server.note)), f'form[action^="{action}"]')
    form |= {"title": "Tea", "body": "Oolong."}
    relay.cut_at_commit("Oolong.", then_down=then_down)
    reply = owner.http.post(action, data=form)
    assert is_undecided(reply.text) and "Oolong." in reply.text
    recover(relay, server)
    assert is_undecided(owner.http.post(action, data=form).text)
    assert server.text().count("Oolong.") == 1


def thought(server, word):
    return server.tool("remember", kind="thought", title=word, body=word)


def moved(server, word):
    if not (made := thought(server, word[::-1])).is_success:
        return made
    return server.tool("share", noteId=made.json()["noteId"], to="Team", title=word, move=True)


WRITES = {
    "remember": thought,
    "revise": lambda server, word: server.tool("revise", noteId=server.note, body=word),
    "close": lambda server, word: server.tool("close", summary=word, force=True),
    "share": moved,
    "new token": lambda server, word: server.submit("connections", name=word, access="read"),
    "new person": lambda server, word: server.submit("people", name=word),
    "addition": lambda server, word: server.submit(f"notes/{server.note}/add", body=word),
}


@pytest.mark.parametrize("write", WRITES)
def test_an_outage_at_any_time_after_a_commit_is_no_refusal(relay, server, write):
    owner = the_owner(server, OWNER_PASSWORD)
    share(server, "Team", owner)
    form = hidden(owner.get("connections"), "form[method=post]")
    server.submit = lambda path, **fields: owner.http.post(f"/brain/{path}", data=form | fields)
    sends = 0
    for word in map("parcel{}x".format, count()):
        relay.go_down_after_commit(word, sends)
        reply = WRITES[write](server, word)
        if relay.awaits_commit:  # the pool was still short of connections
            assert reply.status_code == 503, reply.text
            continue
        assert reply.status_code < 400 or (reply.status_code == 500 and is_undecided(reply.text)), reply.text
        if not relay.is_down:
            break
        recover(relay, server)
        sends += 1 + sends // 3
    assert sends, "It asks nothing after its commit."


def test_an_outage_at_any_time_before_a_commit_has_one_code(relay, server):
    share(server, "Team", the_owner(server, OWNER_PASSWORD))
    note = server.tool("remember", kind="thought", title="Kettle", body="Tin.", space="Team").json()["noteId"]

    def is_saved():
        return "Copper." in wait_until(
            lambda: (read := server.tool("read", ids=[note])).is_success and read.text
        )

    for sends in count():
        relay.go_down_after(sends)
        reply = server.tool("revise", noteId=note, body="Copper.")
        recover(relay, server)
        if reply.status_code != 503:
            break
        assert reply.json()["error"] == "database_unavailable" and not is_saved(), reply.text
    assert sends and (is_saved() if reply.is_success else reply.json()["error"] == "outcome_unknown")


def token_form(server):
    """To act on it twice would find the name taken."""
    owner = the_owner(server, OWNER_PASSWORD)
    form = hidden(owner.get("connections"), "form[method=post]") | {"name": "phone", "access": "read"}
    return lambda: owner.http.post("/brain/connections", data=form)


@pytest.mark.parametrize("saved", [True, False])
def test_a_form_that_was_cut_off_before_it_acted_can_be_sent_again(relay, server, monkeypatch, saved):
    monkeypatch.setattr(once, "_PATIENCE_SECONDS", 10)
    send = token_form(server)
    relay.cut_at_commit("", saved=saved, schema="brainllm_auth")
    refused = send()
    assert refused.status_code == 503 and "may or may not" not in refused.text
    assert send().status_code == 200


def test_a_forms_outcome_outlasts_being_stored_twice(relay, server, monkeypatch):
    send, settle, settled = token_form(server), Submission.settle, []

    def cut_off_at_first(self, outcome):
        if not settled:
            settled.append("cut")
            relay.cut_at_commit("", schema="brainllm_auth")
        settle(self, outcome)
        settled.append("answered")

    monkeypatch.setattr(Submission, "settle", cut_off_at_first)
    assert (first := send()).status_code == 200 and relay.has_cut
    wait_until(lambda: "answered" in settled)
    assert send().text == first.text


def test_giving_a_form_up_late_leaves_its_repeat_alone(server):
    first, second, third = (server.application.oauth.submission("cookie", "page", "Tea") for _ in range(3))
    first.claim()
    first.settle(None)
    assert second.claim() == (True, None)
    first.settle(None)  # as when the answer to the first was lost
    assert third.claim() == (False, None)


@pytest.mark.parametrize("is_answered", [False, True])
def test_an_invitation_that_was_accepted_is_not_refused(relay, server, is_answered):
    ada, secret = invite(server, "Ada")
    form = hidden(ada.http.get(invitation_link(secret)))
    form |= {"new_password": ada.password, "repeated_password": ada.password}
    relay.go_down_after_commit("$argon2", 0) if is_answered else relay.cut_at_commit("$argon2")
    reply = ada.http.post(invitation_link(secret), data=form)
    assert reply.status_code == 500 and is_undecided(reply.text) and "requestId" not in reply.text
    recover(relay, server)
    assert wait_until(lambda: ada.sign_in().status_code == 303)


def test_signing_in_and_out_do_not_know(relay, server):
    owner = the_owner(server, OWNER_PASSWORD)
    tokens, page = owner.connect(), owner.consent_page()
    for text, send in (
        ("127.0.0.1/callback", lambda: owner.approve(page)),
        ("", lambda: server.http.post("/token", data={"grant_type": "refresh_token", **tokens})),
        ("", lambda: server.http.post("/revoke", data={"token": tokens["access_token"], **tokens})),
        ("", lambda: owner.post("sign-out")),
    ):
        relay.cut_at_commit(text, schema="brainllm_auth")
        reply = send()
        assert reply.status_code == 500 and is_undecided(reply.text), reply.text


def test_an_erasure_that_is_cut_short_is_no_refusal_and_a_reload_finishes_it(relay, server):
    owner = the_owner(server, OWNER_PASSWORD)
    form = hidden(owner.get("connections"), "form[method=post]") | {"sure": "1"}
    relay.go_down_after_commit(UNFINISHED_ERASURE, 0)
    reply = owner.http.post(f"/brain/notes/{server.note}/erase", data=form)
    assert reply.status_code == 500 and "The note is erased, but" in reply.text
    recover(relay, server)
    wait_until(lambda: owner.http.post(f"/brain/notes/{server.note}/erase", data=form).status_code == 303)


def test_making_a_brain_is_not_the_calls_change(relay, server):
    headers = {"Authorization": f"Bearer {(ada := join(server, 'Ada')).token()}"}
    relay.cut_at_commit("", schema=f"brainllm_brain_{ada.id}")
    assert server.http.post("/api/tools/health", headers=headers).json()["error"] == "database_unavailable"
    relay.go_down_after_commit("Master", 0)
    assert server.http.post("/api/tools/health", headers=headers).json()["error"] == "database_unavailable"
    recover(relay, server)
    wait_until(lambda: server.http.post("/api/tools/health", headers=headers).is_success)


def test_a_backup_that_is_refused_keeps_its_reason(server):
    (kept := shelf_of(server.toolbox.brains.first().store.database).schema).migrate()
    with kept.writing() as connection:
        connection.execute("UPDATE schema_version SET version = version + 1")
    assert server.tool("backup").json()["error"] == "newer_database"


def test_an_outage_does_not_read_as_something_that_is_gone(relay, server):
    owner = the_owner(server, OWNER_PASSWORD)
    space = share(server, "Team", owner)
    note = server.tool("remember", kind="thought", title="Kettle", body="Tin.", space="Team").json()["noteId"]
    link = server.tool("attach", noteId=server.note, upload=True).json()["link"]
    job = owner.post("data/export").headers["location"]
    for address, schema in (
        (f"/brain/notes/{note}", f"brain_{space}"),
        (job, "transfers"),
        (link, "brain_owner"),
    ):
        relay.cut_off = f"brainllm_{schema}"
        reply = owner.http.get(address)
        assert reply.status_code == 503 and "database cannot be reached" in reply.text, reply.text
        assert "does not work" not in reply.text and "Begin again" not in reply.text


@pytest.mark.parametrize("arguments", [("user", "add", "Lovelace"), ("import", "Ada.md")], ids=" ".join)
def test_a_command_that_has_committed_a_step_is_not_refused(relay, tmp_path, command, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    Path("Ada.md").write_text("Lovelace", encoding="utf-8")
    relay.go_down_after_commit("Lovelace", 0)
    done = command(tmp_path / "cli", *arguments, BRAINLLM_DATABASE_URL=relay.url)
    assert done.returncode == 1 and is_undecided(done.stderr), done.stderr


def test_an_upload_does_not_know(relay, server):
    link = server.tool("attach", noteId=server.note, upload=True).json()["link"]
    relay.cut_at_commit("leaf.txt")
    assert is_undecided(server.http.post(link, files=[("files", ("leaf.txt", b"A leaf."))]).text)
    assert "Saved in" in server.http.get(link).text


@pytest.mark.parametrize("is_hosted", [False, True])
def test_commands_do_not_know(relay, server, tmp_path, is_hosted):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/Beans.md").write_text("Sow in May.", encoding="utf-8")
    where = ["--url", server.origin] * is_hosted
    for text, *arguments in (
        ("Sow in May.", "import", tmp_path / "notes"),
        ("Oolong.", "call", "revise", json.dumps({"noteId": server.note, "body": "Oolong."})),
        *[("phone", "token", "create", "phone", "--access", "read")] * (not is_hosted),
    ):
        relay.cut_at_commit(text)
        done = run_command(
            tmp_path / "cli", *arguments, *where, BRAINLLM_DATABASE_URL=relay.url, MCP_AUTH_TOKEN=TOKEN
        )
        said = done.stdout + done.stderr
        assert done.returncode == 1 and is_undecided(said) and "Traceback" not in said, said


@pytest.mark.parametrize("is_hosted", [False, True])
@pytest.mark.parametrize("saved", [True, False])
def test_a_hook_stores_the_turn_once(relay, server, tmp_path, monkeypatch, saved, is_hosted):
    monkeypatch.setattr("app.hooks.command.SECONDS", dict.fromkeys(("session-start", "stop"), 60))
    session = ClaudeSession(tmp_path, repository(tmp_path / "shop", "git@example.com:acme/shop.git"))
    given = {
        "session_id": session.id,
        "transcript_path": str(session.path),
        "cwd": session.cwd,
        "source": "startup",
    }
    settings = environment(
        tmp_path / "hooks", CLAUDE_PROJECT_DIR="", BRAINLLM_DATABASE_URL=relay.url, MCP_AUTH_TOKEN=TOKEN
    )

    def hook(event):
        Run(
            ["hook", event, *["--url", server.url] * is_hosted], settings, lambda: json.dumps(given).encode()
        ).output()

    hook("session-start")
    session.turn("Which kettle?", "The copper one.")
    relay.cut_at_commit("The copper one.", saved=saved)
    hook("stop")
    assert is_undecided((tmp_path / "hooks/hooks/stop.failure").read_text(encoding="utf-8"))
    hook("stop")
    with server.toolbox.brains.first().store.database.reading() as connection:
        assert connection.execute("SELECT count(*) FROM messages").fetchone() == (2,)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda url: url.replace("tests:", "nobody:"),
        lambda url: url.replace(PASSWORD, f"{PASSWORD}@x"),
        lambda url: url.replace(PASSWORD, f"x/{PASSWORD}"),
        lambda url: url.replace(PASSWORD, f"%zz{PASSWORD}"),
        lambda url: url.replace(PASSWORD, "x") + f"?passwort={PASSWORD}",
        lambda url: f"postgresql://127.0.0.1:{PASSWORD}/db",
        lambda url: url.replace("postgresql:", "mysql:"),
    ],
)
def test_no_error_shows_the_password(database_url, tmp_path, command, spoil):
    url = spoil(database_url)
    checked = command(tmp_path, "doctor", BRAINLLM_DATABASE_URL=url)
    assert (
        checked.returncode == 1
        and "FAIL" in checked.stdout + checked.stderr
        and PASSWORD not in checked.stdout + checked.stderr
    )
    called = command(tmp_path, "call", "health", BRAINLLM_DATABASE_URL=url)
    assert called.returncode == 1 and PASSWORD not in called.stdout + called.stderr


def test_no_child_process_has_the_password(database_url, tmp_path, command, monkeypatch):
    needs.program("git")
    children, usual = {}, subprocess.Popen.__init__

    def noting(self, arguments, *more, env=None, **named):
        children[Path(arguments[0]).name, len(children)] = f"{arguments} {env}" if env else PASSWORD
        usual(self, arguments, *more, env=env, **named)

    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/Beans.md").write_text("![[seeds.pdf]]", encoding="utf-8")
    (tmp_path / "notes/seeds.pdf").write_bytes(b"%PDF-1.4 cut short")
    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    monkeypatch.setenv("BRAINLLM_DATABASE_URL", database_url)
    monkeypatch.setattr("app.hooks.command.SECONDS", {"session-start": 60})
    assert (
        command(
            tmp_path / "data", "import", tmp_path / "notes", BRAINLLM_DATABASE_URL=database_url
        ).returncode
        == 0
    )
    given = json.dumps({"session_id": "s", "cwd": str(tmp_path)})
    settings = environment(tmp_path / "data", BRAINLLM_DATABASE_URL=database_url)
    Run(["hook", "session-start"], settings, given.encode).output()
    assert {name[:3] for name, _ in children} == {"git", "pyt"}
    assert [name for name, seen in children.items() if PASSWORD in seen] == []


@contextmanager
def pgbouncer(cluster, folder):
    port = free_port()
    (folder / "users").write_text(f'"tests" "{PASSWORD}"', encoding="ascii")
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={cluster.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n"
        "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 4\n",
        encoding="ascii",
    )
    command = [needs.program("pgbouncer"), "--quiet", "pgbouncer.ini"]
    with subprocess.Popen(command, cwd=folder, user=cluster.user) as process:
        try:
            wait_until(lambda: is_listening(port), "pgbouncer")
            yield port
        finally:
            process.kill()


def test_a_pooler_in_transaction_mode_needs_no_setting(cluster, database_url, tmp_path, command):
    with pgbouncer(cluster, cluster.folder) as port:
        url = database_url.replace(f":{cluster.port}/", f":{port}/")
        with serving(tmp_path, BRAINLLM_DATABASE_URL=url, **SETTINGS) as server:
            owner = the_owner(server, OWNER_PASSWORD)
            headers = {"Authorization": f"Bearer {owner.connect()['access_token']}"}
            for title in ("Tea", "Coffee", "Cocoa"):
                note = {"kind": "user", "title": title, "body": f"{title} at four."}
                made = server.http.post("/api/tools/remember", json=note, headers=headers).json()
                assert (
                    made["noteId"]
                    in server.http.post("/api/tools/recall", json={"query": title}, headers=headers).text
                )
            assert server.toolbox.brains.first().erase(made["noteId"])
        checked = command(tmp_path, "doctor", BRAINLLM_DATABASE_URL=url)
        assert checked.returncode == 0 and "through a pooler" in checked.stdout + checked.stderr
        disconnect()
