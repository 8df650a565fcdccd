"""Measures speed over MCP on stdio, for this project and whichever peers are given, in one run.

    python -m benchmarks.speed [PART]... [--notes N] [--locomo FILE] [--chart FILE] [--keep FOLDER] [--against CHECKOUT]

Times are medians in milliseconds. benchmarks/servers.py lists the settings for peers.
"""

import argparse
import asyncio
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
)
from itertools import islice, product
from pathlib import Path
from statistics import median

from benchmarks import chart, corpus, postgres, quality, servers
from benchmarks.report import Figures, table
from benchmarks.servers import Brain
from benchmarks.timing import MOST_RUNS, calls, in_turns, steps_of
from brain.search import DEFAULT_MODEL

MEMORY = "memory, MB"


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
        self.kept: Path | None = options.keep
        self.against: Path | None = options.against
        self.columns: dict[str, Figures] = {}
        self.others: Figures = {}

    async def floor(self) -> None:
        bare = [sys.executable, str(Path(__file__).with_name("bare_server.py"))]
        async with servers.connected(bare) as client:
            self.others |= await in_turns({"An empty tool call": lambda _: client.call_tool("nothing", {})})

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
        if "On SQLite" not in self.columns:  # else it was measured beside the original
            with scratch(self.notes) as folder:
                await self._side_by_side({"On SQLite": (servers.ours(folder), self.notes)})

    async def growth(self) -> None:
        with ExitStack() as stack:
            sizes = (self.notes // 10, self.notes, self.notes * 10)
            await self._side_by_side(
                {f"Growth, {n:,} notes": (servers.ours(stack.enter_context(scratch(n))), n) for n in sizes}
            )

    async def databases(self) -> None:
        if postgres.URL:
            from benchmarks import databases  # which needs the extra

            await databases.compare(self.notes, self.kept, self.against)

    async def _side_by_side(self, chosen: dict[str, tuple[AbstractAsyncContextManager[Brain], int]]) -> None:
        """Each server, with the number of notes that it holds."""
        processes: dict[str, set[int]] = {}
        steps = {}
        async with AsyncExitStack() as stack:
            for name, (server, held) in chosen.items():
                before = servers.resident_megabytes().keys()
                steps[name] = steps_of(await stack.enter_async_context(server), held)
                processes[name] = servers.resident_megabytes().keys() - before
            for name, figures in (await calls(steps)).items():
                memory = sum(
                    size for pid, size in servers.resident_megabytes().items() if pid in processes[name]
                )
                self.columns[name] = figures | {MEMORY: memory}

    async def semantic(self) -> None:
        @asynccontextmanager
        async def with_model(folder: Path) -> AsyncIterator[Brain]:
            began = time.perf_counter()
            async with servers.ours(folder, DEFAULT_MODEL) as brain:
                await brain.embedded()
                self.others["Embedding the notes"] = 1000 * (time.perf_counter() - began)
                yield brain

        with scratch(self.notes) as folder:
            await self._side_by_side({"On SQLite, semantic": (with_model(folder), self.notes)})
        await self.prose(DEFAULT_MODEL)

    async def prose(self, model: str = "off") -> None:
        tasks = (
            list(quality.locomo_tasks(self.locomo))
            if self.locomo
            else [quality.ordinary_task(quality.LONG_NOTES)]
        )
        paragraphs = [
            p for task in tasks for note in task.notes for p in servers.text_of(note).split("\n\n") if p
        ]
        questions = [each.text for task in tasks for each in task.questions]
        questions = questions[:: len(questions) // (MOST_RUNS + 1)]
        keywords = [" ".join(sorted(each.strip("?").split(), key=len)[-2:]) for each in questions]
        label = "Prose" if model == "off" else "Prose, semantic"
        with scratch() as folder:
            servers.fill(folder, islice(corpus.prose(paragraphs), self.notes))
            async with servers.ours(folder, model) as brain:
                if model != "off":
                    began = time.perf_counter()
                    await brain.embedded()
                    self.others[f"{label}: embedding the notes"] = 1000 * (time.perf_counter() - began)
                self.others |= await in_turns(
                    {
                        f"{label}: recall of two keywords": lambda run: brain.recall(keywords[run]),
                        f"{label}: recall of a question": lambda run: brain.recall(questions[run]),
                    }
                )
                self.others[f"{label}: {MEMORY}"] = _memory()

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
                    body, before, began = text(count), _memory(), time.perf_counter()
                    key = await brain.remember(
                        {"kind": "user", "title": "Large", "body": f"{body}\n\nThe end."}
                    )
                    await brain.read(key)
                    await brain.call("revise", noteId=key, find="The end.", body="Fin.")
                    self.others[f"{count:,} {shape}: write, read, edit"] = 1000 * (
                        time.perf_counter() - began
                    )
                    self.others[f"{count:,} {shape}: growth, MB"] = _memory() - before

    async def importing(self) -> None:
        with scratch() as source, scratch() as folder:
            for note in islice(corpus.Zipf().notes(), self.notes):
                (source / note["domain"]).mkdir(exist_ok=True)
                (source / note["domain"] / f"{note['title']}.md").write_text(note["body"], encoding="utf-8")
            self.others["Import of a Markdown folder"] = _command(folder, "import", str(source))

    async def trilium(self) -> None:
        if not servers.TRILIUM["TRILIUM_BASE_URL"]:
            return
        with servers.borrowed_trilium(), scratch(self.notes) as own, scratch() as source, scratch() as copy:
            shutil.copytree(own, source, dirs_exist_ok=True)
            self.others["Moving into Trilium"] = _command(source, "sync", "--to-trilium", **servers.TRILIUM)
            self.others["Adoption from Trilium"] = _command(copy, "sync", **servers.TRILIUM)
            chosen = {"On Trilium": (servers.ours(copy, **servers.TRILIUM), self.notes)}
            if servers.command_of("BENCH_ORIGINAL"):
                held = self.notes + 2 * MOST_RUNS  # past the notes that ours writes to the same Trilium
                chosen |= {
                    "On SQLite": (servers.ours(own), held),
                    "The original": (servers.original(source), held),
                }
            await self._side_by_side(chosen)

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
                    await self._side_by_side(
                        {name: (server(folder, islice(corpus.Zipf().notes(), notes)), notes)}
                    )


def _memory() -> float:
    return sum(servers.resident_megabytes().values())


def _command(folder: Path, *arguments: str, **settings: str) -> float:
    began = time.perf_counter()
    environment = servers.environment(**servers.our_settings(folder), **settings)
    subprocess.run([*servers.OURS, *arguments], env=environment, check=True, capture_output=True)
    return 1000 * (time.perf_counter() - began)


PARTS = (
    "floor",
    "trilium",
    "embedded",
    "peers",
    "prose",
    "sizes",
    "importing",
    "growth",
    "databases",
    "semantic",
)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--locomo", type=Path, default=os.environ.get("BENCH_LOCOMO") or None)
    parser.add_argument("--chart", type=Path, help="write an SVG chart here")
    parser.add_argument(
        "--keep", type=Path, help="databases: keep the brains here, and in PostgreSQL, for next time"
    )
    parser.add_argument("--against", type=Path, help="databases: another checkout, to compare on SQLite")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if "databases" in options.parts and not postgres.URL:
        parser.error("the part databases needs BENCH_POSTGRES_URL")
    run = Run(options)
    for part in options.parts or PARTS:
        asyncio.run(getattr(run, part)())
        print(f"After {part}: {json.dumps([run.columns, run.others])}", file=sys.stderr)
    if theirs := run.columns.get("The original"):
        for name in ("On SQLite", "On Trilium"):
            if mine := run.columns.get(name):
                run.columns[f"The original ÷ {name}"] = {call: theirs[call] / mine[call] for call in mine}
    if run.columns:
        print(f"At {run.notes:,} notes\n\n{table(run.columns, 1)}\n")
    if run.others:
        print(table({name: {"ms, unless it says": value} for name, value in run.others.items()}, 1))
    if options.chart:
        shown = {
            name: run.columns[name]
            for name in ("On SQLite", "On Trilium", "The original")
            if name in run.columns
        }
        options.chart.write_text(chart.bars(shown, f"Median time at {run.notes:,} notes"), encoding="utf-8")


if __name__ == "__main__":
    main()
