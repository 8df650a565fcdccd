"""Measures speed over MCP on stdio, for this project and whichever peers are given, in one run.

    python -m benchmarks.speed [PART]... [--notes N] [--locomo FILE] [--chart FILE]

Times are medians in milliseconds. benchmarks/servers.py lists the settings for peers.
"""

import argparse
import asyncio
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from itertools import islice, product
from pathlib import Path
from statistics import median

from benchmarks import chart, corpus, quality, servers
from benchmarks.report import Figures, table
from benchmarks.servers import Brain
from brain.search import DEFAULT_MODEL

IDENTITY = "LLM · benchmark · interactive"
_MOST_RUNS, _FEWEST_RUNS, _SECONDS = 60, 5, 6.0


async def timed(step: Callable[[int], Awaitable[object]], most: int = _MOST_RUNS) -> float:
    await step(0)
    times: list[float] = []
    while len(times) < most and (len(times) < _FEWEST_RUNS or sum(times) < _SECONDS):
        began = time.perf_counter()
        await step(len(times) + 1)
        times.append(time.perf_counter() - began)
    return 1000 * median(times)


async def calls(brain: Brain, skip: int) -> Figures:
    """`skip` is how many of the corpus's notes the server holds already."""
    words = corpus.Zipf()
    queries = [words.words(2) for _ in range(_MOST_RUNS + 1)]
    fresh, keys = islice(words.notes(), skip, None), []
    notes = list(islice(fresh, _MOST_RUNS + 1))

    async def remember(run: int) -> None:
        keys.append(await brain.remember(notes[run]))

    async def closing_calls(run: int) -> None:
        for tool in ("session", "addendum", "maintain", "remarks"):
            await brain.call(tool)
        await brain.call("diary", body=f"Diary {run}: {words.words(20)}", identity=IDENTITY)
        await brain.call("close", summary=f"Summary {run}: {words.words(20)}", identity=IDENTITY)

    figures = {
        "recall": await timed(lambda run: brain.recall(queries[run])),
        "remember": await timed(remember),
        "read": await timed(lambda run: brain.read(keys[run % len(keys)])),
        "revise": await timed(lambda run: brain.revise(keys[run % len(keys)], words.words(12))),
    }
    if type(brain) is Brain:
        figures |= {
            "start": await timed(lambda _: brain.call("start")),
            "maintain(deep)": await timed(lambda _: brain.call("maintain", deep=True), 9),
            "six closing calls": await timed(closing_calls, 9),
        }
    return figures | {"memory, MB": servers.resident_megabytes()}


@contextmanager
def scratch(notes: int = 0) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        if notes:
            servers.fill(Path(name), islice(corpus.Zipf().notes(), notes))
        yield Path(name)


class Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self.notes: int = options.notes
        self.locomo: Path | None = options.locomo
        self.columns: dict[str, Figures] = {}
        self.others: Figures = {}

    async def floor(self) -> None:
        bare = [sys.executable, str(Path(__file__).with_name("bare_server.py"))]
        async with servers.connected(bare) as client:
            self.others["An empty tool call"] = await timed(lambda _: client.call_tool("nothing", {}))

        async def start(command: list[str], **settings: str) -> float:
            began = time.perf_counter()
            async with servers.connected(command, **settings):
                return 1000 * (time.perf_counter() - began)

        # As pip leaves an installed package, and the SDK.
        for package in ("app", "auth", "brain"):
            compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
        with scratch() as folder:
            settings = servers.our_settings(folder)
            pairs = [(await start(bare), await start([*servers.OURS], **settings)) for _ in range(9)]
        self.others["Start of a bare SDK server"] = median(pair[0] for pair in pairs)
        self.others["Start of ours"] = median(pair[1] for pair in pairs)

    async def embedded(self) -> None:
        await self._embedded("Embedded", self.notes)

    async def growth(self) -> None:
        for notes in (self.notes // 10, self.notes * 10):
            await self._embedded(f"Embedded, {notes:,} notes", notes)

    async def _embedded(self, name: str, notes: int) -> None:
        with scratch(notes) as folder:
            async with servers.ours(folder) as brain:
                self.columns[name] = await calls(brain, notes)

    async def semantic(self) -> None:
        with scratch(self.notes) as folder:
            async with servers.ours(folder, DEFAULT_MODEL) as brain:
                await brain.embedded()
                self.columns["Embedded, semantic"] = await calls(brain, self.notes)

    async def prose(self) -> None:
        tasks = (
            list(quality.locomo_tasks(self.locomo))
            if self.locomo
            else [quality.ordinary_task(quality.LONG_NOTES)]
        )
        paragraphs = [
            p for task in tasks for note in task.notes for p in servers.text_of(note).split("\n\n") if p
        ]
        questions = [each.text for task in tasks for each in task.questions]
        questions = questions[:: len(questions) // (_MOST_RUNS + 1)]
        keywords = [" ".join(sorted(each.strip("?").split(), key=len)[-2:]) for each in questions]
        with scratch() as folder:
            servers.fill(folder, islice(corpus.prose(paragraphs), self.notes))
            async with servers.ours(folder) as brain:
                self.others["recall on prose, two keywords"] = await timed(
                    lambda run: brain.recall(keywords[run])
                )
                self.others["recall on prose, a question"] = await timed(
                    lambda run: brain.recall(questions[run])
                )

    async def sizes(self) -> None:
        """Ten times the text should take about ten times as long."""
        words = corpus.Zipf()
        shapes: dict[str, Callable[[int], str]] = {
            "paragraphs": lambda n: "\n\n".join(f"**{words.words(1)}** {words.words(12)}" for _ in range(n)),
            "list items": lambda n: "\n".join(f"{'  ' * (each % 3)}- {words.words(12)}" for each in range(n)),
            "table rows": lambda n: (
                "|a|b|\n|-|-|\n" + "\n".join(f"|{words.words(6)}|{words.words(6)}|" for _ in range(n))
            ),
            "unclosed marks": lambda n: "[*_<a `" * 12 * n,
        }
        for (shape, text), count in product(shapes.items(), (1_000, 10_000)):
            with scratch() as folder:
                async with servers.ours(folder) as brain:
                    await brain.call("start")
                    body, before, began = text(count), servers.resident_megabytes(), time.perf_counter()
                    key = await brain.remember(
                        {"kind": "user", "title": "Large", "body": f"{body}\n\nThe end."}
                    )
                    await brain.read(key)
                    await brain.call("revise", noteId=key, find="The end.", body="Fin.")
                    self.others[f"{count:,} {shape}: write, read, edit"] = 1000 * (
                        time.perf_counter() - began
                    )
                    self.others[f"{count:,} {shape}: growth, MB"] = servers.resident_megabytes() - before

    async def importing(self) -> None:
        with scratch() as source, scratch() as folder:
            for note in islice(corpus.Zipf().notes(), self.notes):
                (source / note["domain"]).mkdir(exist_ok=True)
                (source / note["domain"] / f"{note['title']}.md").write_text(note["body"], encoding="utf-8")
            self.others["Import of a Markdown folder"] = _command(folder, "import", str(source))

    async def trilium(self) -> None:
        if not servers.TRILIUM["TRILIUM_BASE_URL"]:
            return
        with servers.borrowed_trilium(), scratch(self.notes) as source, scratch() as folder:
            self.others["Moving into Trilium"] = _command(source, "sync", "--to-trilium", **servers.TRILIUM)
            self.others["Adoption from Trilium"] = _command(folder, "sync", **servers.TRILIUM)
            async with servers.ours(folder, **servers.TRILIUM) as brain:
                self.columns["On Trilium"] = await calls(brain, self.notes)
            if servers.command_of("BENCH_ORIGINAL"):
                async with servers.original(source) as brain:
                    self.columns["The original"] = await calls(brain, self.notes + 2 * _MOST_RUNS)

    async def peers(self) -> None:
        # basic-memory indexes too slowly for the full size.
        for name, setting, server, notes in (
            ("server-memory", "BENCH_SERVER_MEMORY", servers.server_memory, self.notes),
            (
                f"basic-memory, {self.notes // 10:,} notes",
                "BENCH_BASIC_MEMORY",
                servers.basic_memory,
                self.notes // 10,
            ),
        ):
            if servers.command_of(setting):
                with scratch() as folder:
                    async with server(folder, islice(corpus.Zipf().notes(), notes)) as brain:
                        self.columns[name] = await calls(brain, notes)


def _command(folder: Path, *arguments: str, **settings: str) -> float:
    began = time.perf_counter()
    environment = servers.environment(**servers.our_settings(folder), **settings)
    subprocess.run([*servers.OURS, *arguments], env=environment, check=True, capture_output=True)
    return 1000 * (time.perf_counter() - began)


PARTS = ("floor", "embedded", "trilium", "peers", "prose", "sizes", "importing", "growth", "semantic")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--locomo", type=Path, default=os.environ.get("BENCH_LOCOMO") or None)
    parser.add_argument("--chart", type=Path, help="write an SVG chart here")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    run = Run(options)
    for part in options.parts or PARTS:
        asyncio.run(getattr(run, part)())
        print(f"After {part}: {json.dumps([run.columns, run.others])}", file=sys.stderr)
    if theirs := run.columns.get("The original"):
        for name in ("Embedded", "On Trilium"):
            if mine := run.columns.get(name):
                run.columns[f"The original ÷ {name}"] = {call: theirs[call] / mine[call] for call in mine}
    print(f"At {run.notes:,} notes\n\n{table(run.columns, 1)}\n")
    print(table({name: {"ms, unless it says": value} for name, value in run.others.items()}, 1))
    if options.chart:
        shown = {
            name: run.columns[name]
            for name in ("Embedded", "On Trilium", "The original")
            if name in run.columns
        }
        options.chart.write_text(chart.bars(shown, f"Median time at {run.notes:,} notes"), encoding="utf-8")


if __name__ == "__main__":
    main()
