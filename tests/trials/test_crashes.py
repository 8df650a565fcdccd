import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from app.runtime import open_home
from app.settings import read_settings
from tests.support import needs
from tests.support.server import ServerProcess, environment, run_command, wait_until
from tests.trials.workload import SOAK, Ledger

KILLS = 200 if SOAK else 3


def write_until_killed(server, ledger, seed):
    chance = random.Random(seed)
    while True:
        number, tool, arguments = ledger.next_write(chance)
        try:
            reply = server.tool(tool, **arguments)
        except httpx.TransportError:
            return
        assert reply.status_code == 200, reply.text
        ledger.acknowledged.add(number)
        time.sleep(chance.random() * 0.4)


@pytest.mark.parametrize("home", ["embedded", "trilium"])
def test_kills_at_random_moments_lose_and_double_nothing(request, tmp_path, home):
    needs.program("git")
    data, chance = tmp_path / "data", random.Random(1)
    settings = {"BRAINLLM_VAULT_DIR": str(tmp_path / "vault"), "BRAINLLM_TZ": "UTC"}
    settings |= request.getfixturevalue("trilium").settings if home == "trilium" else {}
    assert run_command(data, "init", **settings).returncode == 0
    ledger = Ledger([])
    for kill in range(KILLS):
        with ServerProcess(data, **settings) as server, ThreadPoolExecutor() as pool:
            if kill % 20 == 0:
                ledger.shared[:0] = [
                    server.tool(
                        "remember", kind="user", title=f"Shared {kill} {n}", body="## Log\n\nStart."
                    ).json()["noteId"]
                    for n in range(2)
                ]
            writers = [pool.submit(write_until_killed, server, ledger, chance.random()) for _ in range(8)]
            before = len(ledger.acknowledged)
            wait_until(lambda: len(ledger.acknowledged) > before or writers[0].done())  # noqa: B023
            # Now and then, long enough to meet the vault's next round.
            time.sleep(chance.random() * (2.5 if kill % 5 == 2 else 0.3))
            server.kill()
            for writer in writers:
                writer.result()
        # Sometimes the next server must do the recovering itself, and be killed at it.
        for _ in range(chance.random() < 0.2):
            with ServerProcess(data, **settings):
                time.sleep(chance.random() * 0.3)
        with closing(open_home(read_settings(environ=environment(data, **settings)))) as opened:
            opened.synchronise(lambda *_: None)
            ledger.check(opened)
    print(f"\n{home}: {KILLS} kills, {len(ledger.acknowledged):,} acknowledged writes, none lost or doubled")
