"""Each person's sign-in, on a clock that the tests move."""

import sqlite3
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from argon2 import PasswordHasher

from app.runtime import open_toolbox
from app.settings import load_settings
from auth.errors import BadChoice, BadRequest, StoreUnavailable, TooManyAttempts, WrongCredentials
from auth.people import INVITATION_DAYS
from auth.sign_in import backoff, passwords
from auth.store.schema import MIGRATIONS
from brain.caller import CLI
from brain.db.sqlite import migrate
from tests.auth.harness import DAY, PASSWORD, SEED, html
from tests.support.people import password_of
from tests.support.server import environment, run_command, wait_until


class Hasher:
    """Argon2 at its cheapest. It counts its runs, and fails if the store is locked during one."""

    def __init__(self, store):
        self.runs, self._store, self._real = 0, store, PasswordHasher(1, 8, 1)

    def __getattr__(self, name):
        self.runs += 1
        with closing(sqlite3.connect(self._store, timeout=0)) as db:
            db.execute("BEGIN EXCLUSIVE")
        return getattr(self._real, name)


@pytest.fixture(autouse=True)
def hasher(site, monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", made := Hasher(site.store))
    return made


def add(site, name, seed=None):
    person = site.server.people.add(name).id
    secret = site.server.people.invite(person)
    return site.server.enrolment.accept(secret, password_of(name), seed, site.code(), None, "203.0.113.1")


def attempt(site, name, password=None, code="", address="192.0.2.1", **options):
    try:
        return site.server.sign_in.verify(password or password_of(name), code, address, name, **options)
    except WrongCredentials:
        return "wrong"
    except TooManyAttempts:
        return "wait"


def test_the_name_is_asked_for_only_once_there_is_a_second_person_and_may_be_left_out(site):
    client = site.new_client()
    assert not html(site.ask(client)).css("[name=user], [name=code]")
    add(site, "Ada")
    assert len(html(site.ask(client)).css("[name=user], [name=code]")) == 2
    assert site.caller(site.connect()).person == "owner"
    assert attempt(site, "Ada", PASSWORD) == attempt(site, "", password_of("Ada")) == "wrong"


def test_no_answer_wait_or_work_tells_whether_an_account_exists(site, hasher):
    add(site, "Plain"), add(site, "Coded", SEED), site.server.people.add("Invited")
    site.server.people.change(add(site, "Disabled"), is_disabled=True)
    site.server.people.change("owner", name="Olga")
    page, seen = site.ask(site.new_client()), set()
    for host, name in enumerate(("Plain", "Coded", "Invited", "Disabled", "Olga", "Nobody")):
        site.address, hasher.runs = f"192.0.2.{host}", 0
        site.clock.now += 1 + backoff.WINDOW_SECONDS * (host == 3)
        password = "a guess" if name in ("Plain", "Disabled") else password_of(name)
        replies = [site.submit(page, user=name, password=password) for _ in range(6)]
        told = ((each.status_code, html(each).css_first("#problem").text()) for each in replies)
        seen.add((*told, hasher.runs))
    ((*_, fifth, sixth, runs),) = seen
    assert (fifth[0], sixth[0], runs) == (401, 429, 5)


def test_one_persons_failures_do_not_hold_up_another_at_their_address(site):
    _, bo = add(site, "Ada"), add(site, "Bo")
    for _ in range(25):
        site.clock.now += 140
        attempt(site, "Ada", "forgotten")
    attempt(site, "Ada", "forgotten")
    assert attempt(site, "Bo") == bo and attempt(site, "", PASSWORD) == "owner"
    assert attempt(site, "ADA") == "wait"  # their signing in forgave nothing of hers


def test_guessing_across_accounts_is_bounded_even_for_someone_who_has_one_and_unlock_ends_it(site):
    ada, outcomes = add(site, "Ada"), []
    for number in range(25):
        attempt(site, "Ada")
        outcomes.append(attempt(site, f"name {number}"))
    assert outcomes == ["wrong"] * 20 + ["wait"] * 5 and attempt(site, "Ada") == "wait"
    assert run_command(site.data_dir, "unlock", "192.0.2.1").returncode == 0
    assert attempt(site, "Ada") == ada


def test_a_person_cannot_exempt_any_number_of_networks_from_the_overall_limits(site, monkeypatch):
    monkeypatch.setattr(backoff, "FAMILIAR_NETWORKS", 2)
    monkeypatch.setattr(backoff, "OVERALL_LIMIT", 1)
    add(site, "Ada")
    for host in range(3):
        site.clock.now += 1
        attempt(site, "Ada", address=f"192.0.2.{host}")
    attempt(site, "", "guess", address="198.51.100.1")
    assert [attempt(site, "", "guess", address=f"192.0.2.{host}") for host in range(3)] == [
        "wait",
        "wrong",
        "wrong",
    ]


def test_codes_and_their_replay_are_each_persons_own(site):
    site.start(seed=SEED)
    ada, bo = add(site, "Ada", SEED), add(site, "Bo", SEED)
    assert attempt(site, "Ada", code=site.code()) == "wrong"  # it confirmed the invitation
    site.clock.now += 30
    everyone = (("Ada", None), ("Bo", None), ("", PASSWORD))
    assert [attempt(site, *each, site.code()) for each in everyone] == [ada, bo, "owner"]
    assert [attempt(site, *each, site.code()) for each in everyone] == ["wrong"] * 3
    for host in range(backoff.CODE_GUESSES_PER_HOUR):
        attempt(site, "Ada", code="no", address=f"198.51.100.{host}")
    assert [attempt(site, *each, site.code(1)) for each in everyone] == ["wrong", bo, "owner"]


def test_a_crowd_is_hashed_one_at_a_time_and_the_rest_are_turned_away(hasher, monkeypatch):
    started, go_on = [], threading.Event()
    monkeypatch.setattr(hasher, "hash", lambda password: (started.append(password), go_on.wait(60)))
    with ThreadPoolExecutor(10) as pool:
        crowd = [pool.submit(passwords.matches, "a guess", None) for _ in range(10)]
        wait_until(lambda: started and sum(each.done() for each in crowd) == 2)
        at_once = len(started)
        go_on.set()
    assert at_once == 1 and sum(isinstance(each.exception(), StoreUnavailable) for each in crowd) == 2


def test_a_disabled_person_is_told_so_only_once_they_have_proved_who_they_are(site):
    site.server.people.change(ada := add(site, "Ada", SEED), is_disabled=True)
    site.clock.now += 30
    page, proof = site.ask(site.new_client()), {"user": "Ada", "password": password_of("Ada")}
    replies = [site.submit(page, code=code, **proof) for code in ("", site.code(), site.code())]
    assert {each.status_code for each in replies} == {401}
    assert ["is disabled" in each.text for each in replies] == [False, True, False]
    assert attempt(site, "Ada", code=site.code(1), disabled_too=True) == ada


def test_a_made_up_voucher_takes_the_same_work_whether_or_not_the_account_exists(site, monkeypatch):
    add(site, "Ada")
    page, store, counts = site.ask(site.new_client()), site.server._database, Counter()
    read = store.read
    monkeypatch.setattr(store, "read", lambda: (counts.update([name]), read())[1])
    for name in ("Ada", "Nobody"):
        assert site.submit(page, user=name, voucher="made up").status_code == 401
    assert counts["Ada"] == counts["Nobody"] > 0


def test_a_new_invitation_ends_the_wait_that_the_forgotten_password_caused(site):
    ada = add(site, "Ada")
    assert [attempt(site, "Ada", "forgotten") for _ in range(6)][-1] == "wait"
    secret = site.server.people.reset(ada)
    site.server.enrolment.accept(secret, password_of("Ada"), None, "", None, "192.0.2.1")
    assert attempt(site, "Ada") == ada


def test_a_sign_in_that_a_reset_overtakes_gets_nothing(site, monkeypatch):
    people, verify = site.server.people, site.server.sign_in.verify
    add(site, "Ada"), add(site, "Bo")

    def overtaken(*proof):
        people.reset(person := verify(*proof))
        return person

    monkeypatch.setattr(site.server.sign_in, "verify", overtaken)
    with pytest.raises(WrongCredentials):
        site.server.sessions.open(password_of("Ada"), "", site.address, "Ada")
    assert site.submit(site.ask(site.new_client()), user="Bo", password=password_of("Bo")).status_code == 401


def test_the_owners_address_stays_familiar_when_the_person_who_came_first_is_removed(site, monkeypatch):
    monkeypatch.setattr(backoff, "OVERALL_LIMIT", 1)
    ada = add(site, "Ada")
    assert [attempt(site, "Ada"), attempt(site, "", PASSWORD), attempt(site, "Ada")] == [ada, "owner", ada]
    site.server.people.remove(ada)
    attempt(site, "", "guess", address="198.51.100.1")
    assert attempt(site, "", PASSWORD) == "owner"


@pytest.mark.parametrize("names", [("राम", "रीमा"), ("นิด", "นุด"), ("カイ", "ガイ")])
def test_names_that_differ_in_a_vowel_sign_are_two_people(site, names):
    ids = [add(site, each) for each in names]
    assert [attempt(site, each) for each in names] == ids


def test_an_invitation_expires_is_replaced_and_waits_while_its_person_is_disabled(site):
    people, invited = site.server.people, site.server.enrolment.invited
    ada = people.add("Ada").id
    first, second = people.invite(ada), people.invite(ada)
    with pytest.raises(BadRequest):
        invited(first)
    people.change(ada, is_disabled=True)
    with pytest.raises(BadRequest):
        invited(second)
    people.change(ada, is_disabled=False)
    site.clock.now += INVITATION_DAYS * DAY - 1
    assert invited(second).id == ada
    site.clock.now += 1
    with pytest.raises(BadRequest):
        invited(second)
    for refused in (people.invite, people.reset, people.remove):
        with pytest.raises(BadChoice):
            refused("owner")
    with pytest.raises(BadChoice):
        people.invite(add(site, "Bo"))


def test_a_new_owner_password_ends_only_the_owners_sessions(site):
    ada = add(site, "Ada")
    sessions = [site.server.sessions.begin(each) for each in ("owner", ada)]
    assert list(map(site.start(password=PASSWORD * 2).server.sessions.person_of, sessions)) == [None, ada]


def test_a_client_that_signs_out_while_its_person_is_disabled_stays_out(site):
    ada = add(site, "Ada")
    tokens = site.connect(user="Ada", password=password_of("Ada"))
    site.server.people.change(ada, is_disabled=True)
    site.http.post("/revoke", data={"client_id": tokens["client_id"], "token": tokens["refresh_token"]})
    site.server.people.change(ada, is_disabled=False)
    assert site.caller(tokens) is None


@pytest.mark.parametrize("state", ["absent", "damaged", "newer", "unreadable", "older and unwritable"])
def test_one_person_keeps_their_notes_whatever_state_the_store_is_in(tmp_path, state):
    store = tmp_path / "alone" / "auth.db"
    store.parent.mkdir()
    if state == "damaged":
        store.write_bytes(b"not a database" * 100)
    elif state == "unreadable":
        store.mkdir()
    elif state != "absent":
        with closing(sqlite3.connect(store, isolation_level=None)) as db:
            migrate(db, MIGRATIONS[:4] + ((),) * 9 * (state == "newer"))
        store.with_name("auth.db.lock").mkdir()  # permissions would not stop a test that runs as root
    with closing(open_toolbox(load_settings(environ=environment(store.parent)))) as tools:
        tools.run(CLI, "remember", {"kind": "user", "title": "Tea", "body": "Likes oolong."})
        assert "Tea" in str(tools.run(CLI, "recall", {"query": "oolong"}))
    assert store.exists() == (state != "absent")
