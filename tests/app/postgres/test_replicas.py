"""Two replicas with a data directory each, behind a proxy that sends each request to the other one."""

import io
import zipfile
from dataclasses import replace
from unittest import mock

import pytest

from app.people.rounds import Rounds
from app.settings import SettingsError, load_settings
from app.transfers import hosted, shared
from brain.caller import SYSTEM
from brain.home import UNFINISHED_ERASURE
from tests.app.transfers.test_hosted import begin, ended, files_in, send
from tests.support import people
from tests.support.caddy import caddy
from tests.support.exports import saved, zipped
from tests.support.server import BEARER, TOKEN, environment, free_port, serving, wait_until

PASSWORD = people.password_of("the owner")
NOTES = {"Tea.md": "Green, see [[Café]].", "Places/Café.md": "On the corner."}


@pytest.fixture
def pair(database_url, tmp_path):
    settings = {"BRAINLLM_DATABASE_URL": database_url, "BRAINLLM_OWNER_PASSWORD": PASSWORD}
    with serving(tmp_path / "one", **settings) as one, serving(tmp_path / "two", **settings) as two:
        yield one, two


@pytest.fixture
def front(pair, tmp_path):
    with caddy(tmp_path, free_port(), [each.port for each in pair]) as origin:
        yield replace(pair[0], origin=origin)


def tool(server, name, token=TOKEN, /, **arguments):
    reply = server.http.post(
        f"/api/tools/{name}", json=arguments, headers={"Authorization": f"Bearer {token}"}
    )
    assert reply.status_code == 200, reply.text
    return reply.json()


def titles(server, query):
    return [each["title"] for each in tool(server, "recall", query=query).get("results", [])]


def test_import_export_and_backup_by_url(command, pair, front, tmp_path, monkeypatch):
    monkeypatch.setattr("app.logs._logger", mock.Mock())  # the servers share the command's output
    monkeypatch.setattr(hosted, "PART_BYTES", 100)
    monkeypatch.setattr(shared, "PART_BYTES", 1000)
    monkeypatch.chdir(tmp_path)
    for arguments in (["import", saved(tmp_path / "Home", NOTES)], ["export", tmp_path / "out"], ["backup"]):
        done = command(tmp_path / "unused", *arguments, "--url", front.origin, MCP_AUTH_TOKEN=TOKEN)
        assert done.returncode == 0, done.stderr
    assert any(b"On the corner." in each for each in files_in(tmp_path / "out").values())
    assert b"On the corner." in next(tmp_path.glob("*.db")).read_bytes()
    for each in pair:
        each.application.jobs.tidy()
        assert not files_in(each.application.jobs.folder)


def test_the_data_page(pair):
    """Each step goes to the replica that did not do the one before."""
    owner = people.the_owner(pair[0], PASSWORD)

    def step(path, files=None, **fields):
        """Posts a form, and gives the job's address and its page once the job has ended."""
        csrf = people.hidden(owner.get("connections"), "form[method=post]")["csrf"]
        posted = owner.http.post(path, data={"csrf": csrf, **fields}, files=files)
        assert posted.status_code == 303, posted.text
        owner.http.base_url = next(each.origin for each in pair if each.port != owner.http.base_url.port)
        address = posted.headers["location"]
        wait_until(lambda: "refresh" not in owner.http.get(address).headers)
        page = owner.http.get(address).text
        assert 'role="alert"' not in page, page
        return address.partition("?")[0], page

    address, page = step("/brain/data/import", {"file": ("notes.zip", zipped(NOTES))})
    assert "Import it" in page and not titles(pair[0], "corner")
    assert "/brain/undo" in step(address, confirmed="1")[1] and titles(pair[0], "corner") == ["Café"]

    with zipfile.ZipFile(
        io.BytesIO(owner.http.get(f"{step('/brain/data/export')[0]}/file").content)
    ) as archive:
        assert any(name.endswith("Café.md") for name in archive.namelist())

    assert "Backed up as kept" in step("/brain/data/backups", name="kept")[1]
    backup = owner.get("data/backups/kept").content
    for begun in (("/brain/data/backups/kept/restore",), ("/brain/data/restore", {"file": ("a.db", backup)})):
        tool(pair[0], "remember", kind="user", title="Later", body="Afterwards.")
        assert "Restored." in step(step(*begun)[0], sure="1")[1]
        assert [titles(each, "afterwards corner") for each in pair] == [["Café"]] * 2


def test_a_job_is_one_at_a_time_and_is_stopped_from_any_replica(pair, held):
    one, two = pair
    route = send(one, zipped(NOTES))
    assert begin(two, 5).json()["error"] == "blocked"
    two.http.delete(route, headers=BEARER)
    wait_until(lambda: all(job.is_stopping for job in one.application.jobs._running.values()))
    held.set()
    assert ended(two, route)["error"]["error"] == "stopped" and not titles(two, "corner")


def test_a_job_whose_replica_fell_silent_says_so_and_that_replica_leaves_it_alone(pair, held, monkeypatch):
    one, two = pair
    route = send(one, zipped(NOTES))
    (job,) = one.application.jobs._running.values()
    with job.turn, monkeypatch.context() as patch:  # which keeps it from reporting
        patch.setattr(shared, "DEAD_SECONDS", 0.5)
        assert ended(two, route)["error"]["error"] == "interrupted"
        assert begin(two, 5).status_code == 200
    held.set()
    job.thread.join()
    assert ended(one, route)["error"]["error"] == "interrupted"


def test_steps_that_depend_on_an_earlier_call_may_reach_another_replica(pair):
    one, two = pair
    note = {"kind": "user", "title": "Tea", "body": "Green.", "requestId": "a"}
    assert tool(one, "remember", **note)["noteId"] == tool(two, "remember", **note)["noteId"]
    asked = {"client": "bearer", "since": "2020-01-01"}
    assert tool(one, "undo", dryRun=True, **asked)["undone"] == 1
    tool(one, "remember", kind="user", title="Coffee", body="Black.")  # which the preview did not show
    assert tool(two, "undo", **asked)["undone"] == 1
    assert titles(one, "green black") == ["Coffee"]


def test_one_replica_makes_the_rounds_and_finishes_what_a_dead_one_began(pair, monkeypatch):
    one, two = pair
    ada = people.join(one, "Ada")
    brains, storage = two.toolbox.brains, two.toolbox.brains.storage
    with one.toolbox.brains.visiting(ada.id) as home, home.store.transaction(SYSTEM, "erase") as tx:
        tx.set_state(UNFINISHED_ERASURE, "killed before it compacted")
    monkeypatch.setattr(type(storage), "written", lambda _self, ids: dict.fromkeys(ids, 1))
    visits = [mock.Mock(side_effect=brains.visiting) for _ in range(2)]
    first, second = (Rounds(storage, lambda: [ada.id], each) for each in visits)
    first.is_for_everyone = second.is_for_everyone = True

    def after_a_round():
        first.worker.is_stopped or first.make()
        second.make()
        return [each.call_count for each in visits]

    with storage.database(ada.id).lock("documents"):  # as a dead replica leaves it
        assert [after_a_round(), after_a_round()] == [[1, 0], [2, 0]]
    assert [after_a_round(), after_a_round()] == [[3, 0], [3, 0]]
    with brains.visiting(ada.id) as home:
        assert home.read(SYSTEM, lambda view: view.state(UNFINISHED_ERASURE)) is None
    first.close()
    assert after_a_round() == [3, 1]
    second.close()


def test_a_stopping_replica_fails_its_health_check_and_serves_on(pair):
    one, _ = pair
    one.application.drain.begun = True
    assert one.http.get("/health").status_code == 503
    assert tool(one, "remember", kind="user", title="Tea", body="Green.")["noteId"]


def test_what_belongs_to_one_machine_is_refused_with_the_reason(pair, database_url, tmp_path):
    one, _ = pair
    for reply in (one.http.get("/sse", headers=BEARER), one.http.post("/messages", headers=BEARER)):
        assert reply.status_code == 501 and "one replica" in reply.json()["detail"]
    assert "/sse" not in one.http.get("/").text
    chosen = {"BRAINLLM_DATABASE_URL": database_url, "BRAINLLM_VAULT_DIR": tmp_path / "vault"}
    with pytest.raises(SettingsError, match="one machine"):
        load_settings(environ=environment(tmp_path / "three", **chosen))
