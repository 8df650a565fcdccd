"""Several people's transfers on one server, through its routes and its Data page."""

import io
import random
import re
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import httpx
import pytest

from app.cli.progress import progress_bar
from app.pages.session import SESSION_COOKIE
from app.transfers import jobs, rights
from app.transfers.hosted import HostedTransfers
from app.transfers.importing import Choices
from auth.principal import Rights
from brain.caller import CLI, FIRST
from brain.formats.sources import open_source
from tests.support.exports import zipped
from tests.support.server import serving, wait_until

TEA = zipped({"Tea.md": "Green."})
WORDS = {"owner": "heron", "Ann": "walrus", "Bob": "narwhal", "Home": "quokka"}


class Member:
    """With a token for the routes, and a session for the pages."""

    def __init__(self, server, person):
        self.server, self.id, oauth = server, person, server.application.oauth
        self.roster = oauth.roster.of(person)
        self.token = self.roster.create_token("laptop", Rights())
        self.http = httpx.Client(
            base_url=server.origin,
            headers={"Authorization": f"Bearer {self.token}"},
            cookies={SESSION_COOKIE: oauth.sessions.begin(person)},
            trust_env=False,
            verify=False,
        )

    def call(self, tool, target=0, **arguments):
        toolbox = self.server.toolbox
        return toolbox.run_in(toolbox.brains.targets(replace(CLI, person=self.id))[target], tool, arguments)

    def begin(self, kind, query="", **asked):
        return self.http.post(f"/api/transfers/{kind}{query}", json=asked)

    def send(self, data, query=""):
        begun = self.begin("import", query, origin={"path": "in/notes.zip"}, size=len(data))
        self.http.put(f"{route(begun)}/file?offset=0", content=data)
        return route(begun)

    def ended(self, address):
        return wait_until(lambda: (job := self.http.get(address).json()).get("state") != "running" and job)

    def fetched(self, kind, query=""):
        address = route(self.begin(kind, query))
        assert self.ended(address)["state"] == "done"
        return self.http.get(f"{address}/file").content

    def post(self, address, file=None, **fields):
        csrf = re.search(r'name="csrf" value="([^"]+)"', self.http.get("/brain/data").text)[1]
        return self.http.post(address, data={"csrf": csrf, **fields}, files=file and {"file": file})

    def settled(self, response):
        assert response.status_code == 303, response.text
        address = response.headers["location"]
        wait_until(lambda: "refresh" not in self.http.get(address).headers)
        return address, self.http.get(address).text


def route(begun):
    return f"/api/transfers/{begun.raise_for_status().json()['id']}"


def words_in(data):
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            data = b"".join(map(archive.read, archive.namelist()))
    return [name for name, word in WORDS.items() if word.encode() in data]


@pytest.fixture
def team(tmp_path):
    """Ann has full access to the space, Bob may read it, and the owner is no member."""
    with serving(tmp_path / "data", BRAINLLM_OWNER_PASSWORD="a long enough owner password") as team:
        people = team.people = team.toolbox.brains.people
        team.space = people.create_space("Home").id
        team.data = f"/brain/in/{team.space}/data"
        team.owner = Member(team, FIRST)
        team.ann, team.bob = (Member(team, people.add(name).id) for name in ("Ann", "Bob"))
        people.set_member(team.space, team.ann.id, "full")
        people.set_member(team.space, team.bob.id, "read")
        places = (team.owner, 0), (team.ann, 0), (team.bob, 0), (team.ann, 1)
        for (member, target), word in zip(places, WORDS.values(), strict=True):
            member.call("remember", target, kind="user", title="Seen", body=f"A {word}.")
        with team.owner.http, team.ann.http, team.bob.http:
            yield team


def test_a_download_holds_one_brain_and_follows_the_membership(team, tmp_path):
    for name, member in (("owner", team.owner), ("Ann", team.ann), ("Bob", team.bob)):
        assert words_in(member.fetched("export")) == words_in(member.fetched("backup")) == [name]
    assert words_in(team.bob.fetched("export", "?space=home")) == ["Home"]
    with closing(HostedTransfers(team.origin, team.ann.token, progress_bar, "Home")) as hosted:
        assert words_in(hosted.backup("named", tmp_path)[0].read_bytes()) == ["Home"]
    assert team.bob.begin("backup", "?space=Home").status_code == 403
    assert team.bob.begin("import", "?space=Home", origin={"path": "a.zip"}, size=5).status_code == 403
    assert team.owner.begin("export", "?space=Home").json() == team.owner.begin("export", "?space=No").json()
    asking = (team.ann, team.bob, team.owner)
    assert [each.http.get(f"{team.data}/backups/named").status_code for each in asking] == [200, 403, 404]
    assert team.bob.post(f"{team.data}/backups/named/restore").status_code == 403
    assert team.bob.post(f"{team.data}/backups/named/delete").status_code == 403
    page = team.bob.http.get(team.data).text
    assert "Make an export" in page and "backups/named" not in page and "Upload and check" not in page
    address, _ = team.bob.settled(team.bob.post(f"{team.data}/export"))
    assert words_in(team.bob.http.get(f"{address}/file").content) == ["Home"]
    assert team.ann.http.get(f"{address}/file").status_code == 404


def test_a_token_for_a_space_alone_moves_nothing_of_its_persons(team):
    token = team.ann.roster.create_token(
        "shared", Rights(domains=frozenset(), spaces=frozenset({team.space}))
    )
    team.ann.http.headers["Authorization"] = f"Bearer {token}"
    assert team.ann.begin("export").status_code == 403
    assert words_in(team.ann.fetched("backup", "?space=Home")) == ["Home"]


def test_an_import_neither_blocks_nor_shows_to_another(team, held):
    anns = team.ann.send(TEA)
    assert (
        team.ann.begin("export").status_code == 409 and "notes.zip" in team.ann.http.get("/brain/data").text
    )
    for other in (team.owner, team.bob):
        assert other.fetched("export") and "notes.zip" not in other.http.get("/brain/data").text
        page = anns.replace("/api/", "/brain/data/")
        answers = (
            other.http.get(anns),
            other.http.delete(anns),
            other.http.get(page),
            other.post(f"{page}/drop"),
        )
        assert {each.status_code for each in answers} == {404}
    held.set()
    assert team.ann.ended(anns)["state"] == "done"
    assert ["Tea" in str(each.call("recall", query="green")) for each in (team.ann, team.owner)] == [
        True,
        False,
    ]


def test_jobs_past_the_servers_bound_wait_for_a_turn(team, held):
    others = [Member(team, team.people.add(f"P{number}").id) for number in range(jobs.MOST_RUNNING + 1)]
    begun = [(each, each.send(TEA)) for each in others]
    wait_until(lambda: sum(job.is_waiting for job in team.application.jobs.all()) == 1)
    held.set()
    for each, address in begun:
        with closing(each.http):
            assert each.ended(address)["state"] == "done"


@pytest.mark.parametrize("change", ["leaves", "is disabled", "may only add"])
def test_an_import_ends_with_the_rights_that_it_began_with(team, held, change):
    address = team.ann.send(TEA, "?space=Home")
    if change == "leaves":
        team.people.remove_member(team.space, team.ann.id)
    elif change == "is disabled":
        team.people.change(team.ann.id, is_disabled=True)
    else:
        team.people.set_member(team.space, team.ann.id, "write")
    held.set()
    (job,) = team.application.jobs.all()
    job.thread.join()
    assert job.error.code == "forbidden" and not job.folder.exists()
    assert team.ann.http.get(address).status_code in (401, 403)
    assert "Tea" not in str(team.bob.call("recall", 1, query="green"))


def test_a_member_who_may_add_can_import(team):
    team.people.set_member(team.space, team.bob.id, "write")
    address, page = team.bob.settled(team.bob.post(f"{team.data}/import", ("Tea.zip", TEA)))
    assert "Import it</button>" in page
    assert "1 added" in team.bob.settled(team.bob.post(address, confirmed="1"))[1]
    assert "Tea" in str(team.ann.call("recall", 1, query="green"))


def test_leaving_a_space_cuts_its_download_short(team, monkeypatch):
    monkeypatch.setattr(rights, "_TRUSTED_SECONDS", 0)
    address = route(team.bob.begin("export", "?space=Home"))
    team.bob.ended(address)
    team.application.jobs.all()[0].file.write_bytes(random.Random(1).randbytes(2**20) * 64)  # past any buffer
    with team.bob.http.stream("GET", f"{address}/file") as response:
        team.people.remove_member(team.space, team.bob.id)
        with pytest.raises(httpx.RemoteProtocolError):
            response.read()
    assert team.bob.http.get(f"{address}/file").status_code == 403


def test_a_restore_is_of_ones_own_brain_and_within_its_quota(team, tmp_path):
    ann, early = team.ann, team.ann.fetched("backup")
    for each in (ann, team.bob):
        each.call("remember", kind="user", title="Later", body="An otter.")

    def checked(data):
        return ann.settled(ann.post("/brain/data/restore", ("early.db", data)))

    (altered := tmp_path / "altered.db").write_bytes(early)
    with closing(sqlite3.connect(altered)) as db:
        db.execute("CREATE TRIGGER extra AFTER INSERT ON notes BEGIN SELECT 1; END")
    assert "has been altered" in checked(altered.read_bytes())[1]
    team.people.change(ann.id, max_bytes=1000)
    assert "larger than your limit" in checked(early)[1]
    team.people.change(ann.id, max_bytes=None)
    assert "Restored." in ann.settled(ann.post(checked(early)[0], sure="on"))[1]
    assert ["Later" in str(each.call("recall", query="otter")) for each in (ann, team.bob)] == [False, True]


def test_a_backup_replaces_no_other_brain(team):
    ann, club = team.ann, team.people.create_space("Club").id
    team.people.set_member(club, ann.id, "full")
    own, shared = ann.fetched("backup"), ann.fetched("backup", "?space=Home")
    for member, page, backup, told in (
        (ann, team.data, own, "cannot replace a space"),
        (ann, "/brain/data", shared, "cannot replace a person"),
        (ann, f"/brain/in/{club}/data", shared, "another brain"),
        (team.owner, "/brain/data", own, "another brain"),
        (ann, team.data, shared, "Restore this backup"),
    ):
        assert told in member.settled(member.post(f"{page}/restore", ("thu.db", backup)))[1]


@pytest.mark.parametrize("is_empty", [True, False])
def test_a_space_takes_a_spaces_export_under_a_members_name_and_no_persons(team, is_empty):
    bob = team.bob
    team.people.set_member(team.people.create_space("Club").id, bob.id, "write")
    club = next(n for n, each in enumerate(team.people.find(bob.id).spaces, 1) if each.name == "Club")
    if not is_empty:
        bob.call("remember", club, kind="user", title="Rules", body="None.")
    bob.call("diary", body="A narwhal again.")
    refused = bob.ended(bob.send(bob.fetched("export"), "?space=Club"))
    assert refused["error"]["error"] == "not_in_space"
    taken = bob.ended(bob.send(bob.fetched("export", "?space=Home"), "?space=Club"))
    assert taken["result"]["problems"] == []
    assert words_in(bob.fetched("export", "?space=Club")) == ["Home"]
    assert [each["author"] for each in bob.call("recall", club, query="quokka")["results"]] == ["Bob"]


def test_a_spaces_export_that_was_fetched_to_a_folder_goes_back_in(team, tmp_path):
    with closing(HostedTransfers(team.origin, team.ann.token, progress_bar, "Home")) as hosted:
        hosted.export(tmp_path / "home")
        with closing(open_source(tmp_path / "home")) as source:
            assert hosted.import_(source, Choices()).problems == []


def test_an_import_stops_at_the_quota(team):
    team.people.change(team.ann.id, max_bytes=(most := team.toolbox.brains.size(team.ann.id) + 100_000))
    notes = {f"Note {each}.md": random.Random(each).randbytes(20_000).hex(" ", 4) for each in range(30)}
    job = team.ann.ended(team.ann.send(zipped(notes)))
    assert job["error"] or job["result"]["lost"]
    assert team.toolbox.brains.size(team.ann.id) <= most
