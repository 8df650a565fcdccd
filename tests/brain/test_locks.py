"""One process at a time holds a named lock, and another takes over from one that died or froze."""

import secrets
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from functools import partial

import pytest

from brain.db.locks import file_lock

HOLDER = """
import sys
from brain.db import postgres, postgres_locks
postgres_locks.LEASE_SECONDS = 2
with postgres_locks.postgres_lock(postgres.Server(sys.argv[1], prefix=sys.argv[2]), "job") as is_mine:
    print("held", flush=True)
    input()
    print(is_mine(), flush=True)
"""


@pytest.fixture
def server(cluster):
    from brain.db.postgres import Server

    with closing(Server(cluster.url, prefix=f"test{secrets.token_hex(4)}")) as opened:
        yield opened


@pytest.fixture
def in_postgres(server):
    from brain.db.postgres_locks import postgres_lock

    return partial(postgres_lock, server)


@pytest.fixture(params=["files", "postgres"])
def lock(request, tmp_path):
    return (
        partial(file_lock, tmp_path) if request.param == "files" else request.getfixturevalue("in_postgres")
    )


@contextmanager
def holder(cluster, server):
    command = [sys.executable, "-c", HOLDER, cluster.url, server.prefix]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "held\n"
            yield process
        finally:
            process.kill()


def test_a_lock_has_one_holder_until_it_is_let_go(lock):
    with lock("job") as first, lock("other") as other:
        for _ in range(2):  # one that was refused frees nothing
            with lock("job") as second:
                assert (first(), second(), other()) == (True, False, True)
    with lock("job") as third:
        assert (first(), third()) == (False, True)


def test_those_who_wait_take_turns(lock):
    steps = []

    def work():
        with lock("job", wait=True) as is_mine:
            steps.append(is_mine())
            time.sleep(0.02)
            steps.append("done")

    threads = [threading.Thread(target=work) for _ in range(4)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()
    assert steps == [True, "done"] * 4


def test_a_holder_renews_its_lock(cluster, server):
    def ends():
        with server.borrowed(f"SELECT ends FROM {server.prefix}_locks.locks", writes=False) as (_, row):
            return row

    with holder(cluster, server):
        first, deadline = ends(), time.monotonic() + 60
        while ends() == first and time.monotonic() < deadline:
            time.sleep(0.05)
        assert ends() > first


@pytest.mark.skipif(sys.platform == "win32", reason="no signal freezes a process there")
def test_a_frozen_holder_loses_its_lock_knows_it_and_leaves_the_next_one_alone(cluster, server, in_postgres):
    with holder(cluster, server) as process:
        process.send_signal(signal.SIGSTOP)
        with in_postgres("job", wait=True) as is_mine:
            process.send_signal(signal.SIGCONT)
            assert process.communicate("\n")[0] == "False\n"
            with in_postgres("job") as third:
                assert (is_mine(), third()) == (True, False)
