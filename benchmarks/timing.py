"""Timing each kind of call. Servers that are compared take turns, so that a slow minute slows them all."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from itertools import islice
from statistics import median

from benchmarks import corpus
from benchmarks.report import Figures
from benchmarks.servers import Brain

IDENTITY = "LLM · benchmark · interactive"
MOST_RUNS = 100
_TURNS, _TURN_SECONDS, _PAUSE_SECONDS = 5, 1.5, 0.4
_PAUSE_AFTER_START = 3.0  # on Trilium, a listing of every note follows it

Step = Callable[[int], Awaitable[object]]  # given the number of the run, from 0 to MOST_RUNS


async def in_turns(
    steps: Mapping[str, Step], most: int = MOST_RUNS, pause: float = _PAUSE_SECONDS
) -> Figures:
    """The median milliseconds of each, after one run that is not timed."""
    times: dict[str, list[float]] = {name: [] for name in steps}
    for step in steps.values():
        await step(0)
    for _ in range(_TURNS):
        for name, step in steps.items():
            await asyncio.sleep(pause)  # for the last turn's work in the background
            deadline = time.perf_counter() + _TURN_SECONDS
            for _ in range(most // _TURNS):
                began = time.perf_counter()
                await step(len(times[name]) + 1)
                times[name].append(time.perf_counter() - began)
                if time.perf_counter() > deadline:
                    break
    return {name: 1000 * median(each) for name, each in times.items()}


def steps_of(brain: Brain, held: int) -> dict[str, Step]:
    """`held` is how many of the corpus's notes the server may hold already."""
    words = corpus.Zipf()
    queries = [words.words(2) for _ in range(MOST_RUNS + 1)]
    notes, keys = list(islice(words.notes(), held, held + MOST_RUNS + 1)), []

    async def remember(run: int) -> None:
        keys.append(await brain.remember(notes[run]))

    async def closing_calls(run: int) -> None:
        for tool in ("session", "addendum", "maintain", "remarks"):
            await brain.call(tool)
        await brain.call("diary", body=f"Diary {run}: {words.words(20)}", identity=IDENTITY)
        await brain.call("close", summary=f"Summary {run}: {words.words(20)}", identity=IDENTITY)

    steps: dict[str, Step] = {
        "recall": lambda run: brain.recall(queries[run]),
        "remember": remember,
        "read": lambda run: brain.read(keys[run % len(keys)]),
        "revise": lambda run: brain.revise(keys[run % len(keys)], words.words(12)),
    }
    if type(brain) is Brain:
        steps |= {
            "start": lambda _: brain.call("start"),
            "maintain(deep)": lambda _: brain.call("maintain", deep=True),
            "six closing calls": closing_calls,
        }
    return steps


async def calls(servers: Mapping[str, dict[str, Step]]) -> dict[str, Figures]:
    """By server, then by call."""
    figures: dict[str, Figures] = {name: {} for name in servers}
    for call in next(iter(servers.values())):
        most = 10 if call in ("maintain(deep)", "six closing calls") else MOST_RUNS
        pause = _PAUSE_AFTER_START if call == "start" else _PAUSE_SECONDS
        steps = {name: each[call] for name, each in servers.items()}
        for name, taken in (await in_turns(steps, most, pause)).items():
            figures[name][call] = taken
    return figures
