import asyncio
import random
import statistics
import subprocess
import time
from collections import defaultdict
from contextlib import AsyncExitStack, closing
from datetime import UTC
from itertools import islice

import httpx
import pytest

from benchmarks import corpus, servers
from brain.clock import Clock
from brain.home import Home
from tests.support.server import (
    BEARER,
    ServerProcess,
    call,
    post,
    run_command,
    stdio_client,
    tool_request,
    tool_result,
)
from tests.trials.workload import SOAK, Ledger

NOTES, SECONDS, CLIENTS = (10_000, 600, 32) if SOAK else (200, 3, 8)


def megabytes(server):
    listed = subprocess.run(
        ["ps", "-o", "rss=", "-p", str(server.process.pid)], capture_output=True, check=True
    )
    return int(listed.stdout) // 1024


class Load:
    def __init__(self, server, ledger):
        self.server, self.ledger, self.words = server, ledger, corpus.Zipf()
        self.times = defaultdict(list)
        self.deadline = time.monotonic() + SECONDS

    async def timed(self, name, step):
        began = time.perf_counter()
        await step
        self.times[name].append(1000 * (time.perf_counter() - began))

    async def client(self, ask, seed):
        chance = random.Random(seed)
        while time.monotonic() < self.deadline:
            if chance.random() < 0.2:
                number, tool, arguments = self.ledger.next_write(chance)
                # One diary a day takes every block, and thousands of them in ten minutes are no one's use.
                if tool != "diary" or number % 20 == 0:
                    await self.timed("write", ask(tool, **arguments))
                    self.ledger.acknowledged.add(number)
            elif chance.random() < 0.5:
                await self.timed("recall", ask("recall", query=self.words.words(2)))
            else:
                await self.timed("read", ask("read", ids=[chance.choice(self.ledger.shared)]))

    async def over_http(self, seed):
        async with httpx.AsyncClient(base_url=self.server.origin, timeout=120, verify=False) as http:

            async def ask(tool, /, **arguments):
                headers = BEARER | {"Accept": "application/json, text/event-stream"}
                reply = await http.post("/mcp", json=tool_request(tool, **arguments), headers=headers)
                assert reply.status_code == 200 and not reply.json()["result"].get("isError"), reply.text

            await self.client(ask, seed)

    async def probing(self, memory):
        async with httpx.AsyncClient(base_url=self.server.origin, timeout=120) as http:
            while time.monotonic() < self.deadline:
                await self.timed("/health", http.get("/health"))
                if len(self.times["/health"]) % 10 == 1:
                    memory.append(await asyncio.to_thread(megabytes, self.server))
                await asyncio.sleep(0.1)

    def chores(self, data, source):
        """Deep upkeep, a backup and an import, beside everything else."""
        for number in range(5 if SOAK else 1):
            (source / str(number)).mkdir(parents=True)
            for note in islice(self.words.notes(), NOTES // 50):
                (source / str(number) / f"{note['title']}.md").write_text(note["body"], encoding="utf-8")
            assert (
                self.server.tool("maintain", deep=True).status_code
                == self.server.tool("backup").status_code
                == 200
            )
            assert run_command(data, "import", str(source / str(number))).returncode == 0
            time.sleep(SECONDS / 8)


@pytest.mark.anyio
async def test_many_clients_and_three_processes_lose_nothing(tmp_path):
    data, memory = tmp_path / "data", []
    servers.fill(data, islice(corpus.Zipf().notes(), NOTES))
    unlimited = {"BRAINLLM_RATE_LIMIT": "0", "BRAINLLM_ADDRESS_RATE_LIMIT": "0", "BRAINLLM_TZ": "UTC"}
    with ServerProcess(data, **unlimited) as server:
        made = (
            tool_request("remember", kind="user", title=f"Shared {n}", body="## Log\n\nStart.")
            for n in range(NOTES // 20)
        )
        ledger = Ledger([tool_result(post(server, each).json())["noteId"] for each in made])
        async with AsyncExitStack() as stack:
            local = [await stack.enter_async_context(stdio_client(data, **unlimited)) for _ in range(2)]
            load = Load(server, ledger)
            await asyncio.gather(
                *(load.over_http(seed) for seed in range(CLIENTS)),
                *(
                    load.client(lambda tool, /, c=client, **given: call(c, tool, **given), -n)
                    for n, client in enumerate(local, 1)
                ),
                load.probing(memory),
                asyncio.to_thread(load.chores, data, tmp_path / "source"),
            )
        assert not server.events("fault") and "locked" not in server.log
    with closing(Home(data, Clock(UTC))) as home:
        ledger.check(home)
    assert ledger.acknowledged
    calls = sum(len(load.times[name]) for name in ("write", "recall", "read"))
    print(f"\n{calls / SECONDS:.0f} calls a second, {len(ledger.acknowledged):,} writes")
    for name, times in load.times.items():
        print(
            f"{name}: median {statistics.median(times):.0f} ms, p99 {sorted(times)[len(times) * 99 // 100]:.0f} ms"
        )
    print("Memory in MB, by tenths of the run:", memory[:: max(len(memory) // 10, 1)], memory[-1])
    if SOAK:
        assert memory[-1] < 1.25 * memory[len(memory) // 3]
