"""Copies of several people's brains and their spaces, and the ways back."""

import shutil
from contextlib import closing, contextmanager
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import pytest

from app.offsite import restore_copy, restore_if_asked
from app.people.backups import OtherBackups
from app.runtime import folder_of, open_people, open_toolbox
from app.settings import read_settings
from brain.backups.offsite import copies, workspace
from brain.backups.offsite.places import Folder
from brain.caller import CLI, FIRST, SYSTEM
from brain.errors import BrainError
from brain.store import EVERYTHING, snapshots
from tests.support.server import environment, wait_until

WORDS = {"Heron", "Walrus", "Narwhal", "Quokka", "Later"}


class Server:
    """A data directory whose brains are closed between uses."""

    def __init__(self, data, **given):
        self.data, self.given = data, given

    def settings(self, **more):
        return read_settings(environ=environment(self.data, **self.given | more))

    @contextmanager
    def opened(self, brain=FIRST):
        with closing(open_toolbox(self.settings())) as toolbox, toolbox.brains.using(brain) as home:
            yield home

    def note(self, person, title, target=0):
        with closing(open_toolbox(self.settings())) as toolbox:
            chosen = toolbox.brains.targets(replace(CLI, person=person))[target]
            toolbox.run_in(chosen, "remember", {"kind": "user", "title": title, "body": "Seen."})

    def titles(self, brain):
        with self.opened(brain) as home:
            return home.read(SYSTEM, lambda view: {each.title for each in view.find(EVERYTHING)}) & WORDS

    def send(self):
        with self.opened() as home:
            home.backups.offsite.send()
            return home.backups.others.send()

    def told(self):
        with self.opened() as home:
            return " ".join(map(" ".join, home.backups.others_concerns()))


def peopled(server):
    people = open_people(server.settings())
    ann, bob, space = people.add("Ann").id, people.add("Bob").id, people.create_space("Home").id
    people.add("Cy")  # who never comes
    people.set_member(space, ann, "write")
    for note in ((FIRST, "Heron"), (ann, "Walrus"), (bob, "Narwhal"), (ann, "Quokka", 1)):
        server.note(*note)
    return SimpleNamespace(ann=ann, bob=bob, space=space)


@pytest.fixture
def away(tmp_path):
    (folder := tmp_path / "away").mkdir()
    return folder


@pytest.fixture
def server(tmp_path, away, pair):
    return Server(tmp_path / "data", BRAINLLM_BACKUP_URL=away, BRAINLLM_BACKUP_KEY=pair.public)


@pytest.fixture
def ids(server):
    return peopled(server)


@pytest.fixture
def run(command, server, pair):
    return lambda *arguments: command(
        server.data, *arguments, **server.given, BRAINLLM_BACKUP_SECRET_KEY=pair.secret
    )


def there(away, brain):
    return copies.among(Folder(away).sizes(f"brains/{brain}/"))


@pytest.mark.sqlite
def test_a_lost_brains_log_does_not_reach_the_one_that_is_restored(server, ids, run):
    run("backup", "one", "--user", "Ann")
    live = folder_of(server.settings(), ids.ann) / "brain.db"
    log = live.with_name("brain.db-wal")
    with server.opened(ids.ann):  # which keeps the log
        server.note(ids.ann, "Later")
        left = log.read_bytes()
    live.unlink()
    log.write_bytes(left)
    assert run("restore", "one", "--user", "Ann").returncode == 0
    assert server.titles(ids.ann) == {"Walrus"}


def test_everyone_comes_back_from_a_bucket_but_those_who_were_removed(tmp_path, bucket, pair):
    server = Server(
        tmp_path / "data", **bucket.access, BRAINLLM_BACKUP_URL=bucket.url, BRAINLLM_BACKUP_KEY=pair.public
    )
    ids = peopled(server)
    assert (server.send(), server.send()) == (3, 0)
    with closing(open_toolbox(server.settings())) as toolbox:
        toolbox.brains.erase(ids.bob)
        assert bucket.place.sizes(f"brains/{ids.bob}/")
        toolbox.brains.first().backups.others.send()
    assert not bucket.place.sizes(f"brains/{ids.bob}/")
    shutil.rmtree(server.data)
    asked = server.settings(BRAINLLM_RESTORE="latest", BRAINLLM_BACKUP_SECRET_KEY=pair.secret)
    restore_if_asked(asked)
    assert [(each.name, len(each.spaces)) for each in open_people(asked).everyone()[1:]] == [
        ("Ann", 1),
        ("Cy", 0),
    ]
    assert [server.titles(each) for each in (FIRST, ids.ann, ids.space)] == [
        {"Heron"},
        {"Walrus"},
        {"Quokka"},
    ]
    assert not folder_of(asked, ids.bob).exists()
    server.note(ids.ann, "Later")
    restore_if_asked(asked)
    assert server.titles(ids.ann) == {"Walrus", "Later"} and server.send() and not server.told()


def test_a_server_copies_brains_that_it_never_opens_and_again_as_it_stops(server, ids, away, pair, tmp_path):
    with closing(open_toolbox(server.settings(), serving=True)) as toolbox:
        toolbox.brains.first()
        wait_until(lambda: all(there(away, each) for each in vars(ids).values()))
        server.note(ids.bob, "Later")
    new = Server(tmp_path / "new", **server.given)
    restore_if_asked(new.settings(BRAINLLM_RESTORE="latest", BRAINLLM_BACKUP_SECRET_KEY=pair.secret))
    assert new.titles(ids.bob) == {"Narwhal", "Later"}


def test_a_brain_that_was_only_visited_is_not_read_again(server, ids, monkeypatch):
    def visit():
        with server.opened(ids.ann) as home:
            home.catch_up(lambda: False)

    monkeypatch.setattr(workspace, "_SETTLED_SECONDS", -1)
    visit()
    others = OtherBackups(server.settings())
    assert others.send() == 3
    monkeypatch.setattr(snapshots, "copy", copy := mock.Mock(wraps=snapshots.copy))
    visit()
    assert not server.told() and others.send() == 0 and not copy.called
    server.note(ids.ann, "Later")
    assert others.send() == copy.call_count == 1


def test_one_brain_goes_back_and_nobody_else(server, ids, away, run):
    assert "other brains: 3" in run("backup").stderr
    file = run("backup", "early", "--space", "home").stdout.strip()
    early = run("restore", away, "--list", "--user", "ann").stdout.split()[0]
    for note in ((FIRST, "Later"), (ids.ann, "Later"), (ids.bob, "Later"), (ids.ann, "Later", 1)):
        server.note(*note)
    server.send()

    def later():
        return [int("Later" in server.titles(each)) for each in (FIRST, ids.ann, ids.bob, ids.space)]

    assert run("restore", away, "--user", "ann", "--copy", early).returncode == 0 and later() == [1, 0, 1, 1]
    assert "--user or --space" in run("restore", file).stderr and later() == [1, 0, 1, 1]
    assert run("restore", file, "--space", "home").returncode == 0 and later() == [1, 0, 1, 0]
    first = copies.among(Folder(away).sizes())[0].id
    assert run("restore", away, "--copy", first).returncode == 0 and later() == [0, 0, 1, 0]
    open_people(server.settings()).change(ids.bob, max_bytes=1000)
    bobs = run("backup", "early", "--user", "bob").stdout.strip()
    assert "raise the limit" in run("restore", bobs, "--user", "bob").stderr


def test_a_file_replaces_no_other_brain_here_but_may_move_to_another_server(server, ids, command, tmp_path):
    files = {}
    for brain in (FIRST, ids.bob):
        with server.opened(brain) as home:
            home.backups.make("early")
            files[brain] = home.data_dir / "backups" / "early.db"
    fetched = shutil.copy(files[ids.bob], tmp_path)
    for file, *whose in ((fetched,), (fetched, "--user", "ann"), (files[FIRST], "--user", "ann")):
        assert "Say whose backup" in command(server.data, "restore", file, *whose).stderr
    assert (server.titles(FIRST), server.titles(ids.ann)) == ({"Heron"}, {"Walrus"})
    new = Server(tmp_path / "new")
    robert = open_people(new.settings()).add("Robert").id
    assert command(new.data, "restore", fetched, "--user", "robert").returncode == 0
    assert new.titles(robert) == {"Narwhal"}


def test_a_server_starts_though_the_brain_that_it_is_to_restore_was_removed(server, ids, pair):
    server.send()
    with closing(open_toolbox(server.settings())) as toolbox:
        toolbox.brains.erase(ids.bob)
    asked = server.settings(BRAINLLM_RESTORE=f"brains/{ids.bob}/", BRAINLLM_BACKUP_SECRET_KEY=pair.secret)
    restore_if_asked(asked)
    assert not folder_of(asked, ids.bob).exists()


@pytest.mark.parametrize("lost", ["its file", "its folder", "its copy"])
def test_a_lost_brain_is_not_replaced_by_an_empty_one(server, ids, away, run, lost):
    server.send()
    server.note(ids.ann, "Later")
    server.send()
    folder, (good, last) = folder_of(server.settings(), ids.ann), there(away, ids.ann)
    if lost == "its file":
        (folder / "brain.db").unlink()
    elif lost == "its folder":
        shutil.rmtree(folder)
    else:
        (away / "brains" / ids.ann / last.name).write_bytes(b"Spoilt.")
        shutil.rmtree(server.data)
        done = run("restore", away)
        assert done.returncode == 1 and "Ann is not restored" in done.stderr
    with pytest.raises(BrainError, match="missing"):
        server.note(ids.ann, "Heron")
    server.send()
    assert "Ann: The brain's file is missing" in server.told() and len(there(away, ids.ann)) == 2
    assert server.titles(ids.bob) == {"Narwhal"}
    assert run("restore", away, "--copy", f"brains/{ids.ann}/{good.id}").returncode == 0
    assert server.titles(ids.ann) == {"Walrus"} and not server.told()


@pytest.mark.sqlite
def test_a_brain_that_is_lost_while_open_is_missing_and_not_removed(server, ids):
    server.send()
    with closing(open_toolbox(server.settings())) as toolbox:
        with toolbox.brains.using(ids.ann) as home:
            home.store.database.path.unlink()
            with pytest.raises(BrainError, match="missing"), toolbox.brains.using(ids.ann):
                pass  # while another call is in it
        with pytest.raises(BrainError, match="missing"), toolbox.brains.using(ids.ann):
            pass


def test_losing_the_sign_ins_is_told_and_loses_nobody(server, ids, away, run):
    server.send()
    (before,) = copies.among(Folder(away).sizes())
    (server.data / "auth.db").unlink()
    open_people(server.settings()).add("Dee")
    server.send()
    assert all(there(away, each) and each in server.told() for each in vars(ids).values())
    (server.data / "auth.db").unlink()
    assert run("restore", away, "--user", "owner", "--copy", before.id).returncode == 0
    assert server.titles(ids.ann) == {"Walrus"} and "belongs to no person" not in server.told()


def test_a_restore_names_the_brains_that_its_sign_ins_do_not_know(server, ids, away, run):
    server.send()
    (early,) = copies.among(Folder(away).sizes())
    server.note(dee := open_people(server.settings()).add("Dee").id, "Later")
    server.send()
    shutil.rmtree(server.data)
    done = run("restore", away, "--copy", early.id)
    assert done.returncode == 1 and f"brains/{dee} is not restored" in done.stderr
    (server.data / "auth.db").unlink()
    assert run("restore", away).returncode == 0 and server.titles(dee) == {"Later"}


@pytest.mark.parametrize("brain", [FIRST, None])
def test_restoring_a_lost_first_brain_leaves_todays_people(server, ids, away, pair, brain):
    server.send()
    people = open_people(server.settings())
    people.remove(ids.bob)
    (server.data / "brain.db").unlink()
    assert not server.titles(FIRST)
    restore_copy(server.settings(), str(away), "latest", pair.secret, brain)
    assert server.titles(FIRST) == {"Heron"} and people.find(ids.bob) is None


def test_the_owner_learns_whose_backups_fail_and_each_person_only_of_their_own(server, ids, away):
    (away / "brains").mkdir()
    (away / "brains" / ids.ann).touch()
    (folder_of(server.settings(), ids.bob) / "backups").touch()
    with server.opened(ids.bob) as home:
        home.backups.make_if_due()
    assert server.send() == 2
    told = server.told()
    assert "Ann: The last copy off the machine failed" in told and "Bob: The last backup failed" in told
    assert not [each for each in (*WORDS, "Home") if each in told]
    with closing(open_toolbox(server.settings())) as toolbox:
        own, anns = (
            toolbox.run(replace(CLI, person=each), "health", {})["flags"] for each in (FIRST, ids.ann)
        )
    assert own == [] and anns == ["The last copy off the machine failed. Tell the server's owner."]
    (away / "brains" / ids.ann).unlink()
    assert server.send() == 1 and "Ann" not in server.told()


def test_named_backups_are_bounded_for_all_but_the_owner(server, ids):
    with server.opened(ids.ann) as home:
        for name in (*"abcdefghij", "a", None):
            home.backups.make(name)
        with pytest.raises(BrainError, match="10 named"):
            home.backups.make("k")
