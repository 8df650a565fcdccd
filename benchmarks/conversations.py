"""Measures `recall` over conversations, and what a long history does to the recall of notes, through MCP over stdio.

    python -m benchmarks.conversations [--beam FILE] [--locomo FILE] [--messages N] [--only PART] [--folder DIR]

BEAM and LoCoMo are not part of the project: give their files here, or by BENCH_BEAM and BENCH_LOCOMO. The parts are
`beam`, `locomo` (which needs both files) and `zipf` (which needs neither).
"""

import argparse
import asyncio
import json
import os
import random
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import UTC
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import corpus, quality, servers, timing
from benchmarks.report import Figures, table
from brain.caller import CLI
from brain.clock import Clock
from brain.home import DATABASE_NAME, Home
from brain.policy.conversations import intake
from brain.store import Transaction
from brain.transcript import Message, Speaker, Transcript

_CLOCK = Clock(UTC)
_RUN = 12  # words
_PER_CHAT = 20  # messages
_NOTES = 10_000
_MINUTE = 60_000


def chats_of(history: dict[str, Any]) -> Iterator[Transcript]:
    """One for each session."""
    sessions: defaultdict[int, list[Message]] = defaultdict(list)
    for exchange in history["notes"]:
        messages = sessions[exchange["session"]]
        for message in exchange["messages"]:
            at = _CLOCK.start_of(exchange["date"]) + _MINUTE * len(messages)
            messages.append(Message(str(len(messages)), message["role"], message["text"], at))
    return (Transcript("claude.ai", str(n), messages, f"Session {n}") for n, messages in sessions.items())


def dealt(text_of: Callable[[Speaker], str], count: int) -> Iterator[Transcript]:
    """Chats of 20 messages, two hours apart."""
    speakers: list[Speaker] = ["user", "assistant"]
    for number in range(count // _PER_CHAT):
        start = _CLOCK.start_of("2024-01-01") + 120 * _MINUTE * number
        messages = [
            Message(str(turn), speakers[turn % 2], text_of(speakers[turn % 2]), start + _MINUTE * turn)
            for turn in range(_PER_CHAT)
        ]
        yield Transcript("claude.ai", str(number), messages)


def keep(folder: Path, chats: Iterable[Transcript]) -> None:
    waiting = (intake.prepare(chat, 0) for chat in chats)

    def keep_batch(tx: Transaction) -> None:
        for each in batch:
            intake.keep(tx, each)

    with closing(Home(folder, _CLOCK)) as home:
        while batch := list(islice(waiting, 100)):
            home.write(CLI, "import", keep_batch)


def reached(evidence: Sequence[str], reply: str) -> float:
    """The share of the messages of which twelve words in a row stand in the reply's first characters."""
    shown = _runs(re.sub(r"\\[nrt]|(\\\\)", lambda found: found[1] or " ", reply[: quality.BUDGET]))
    return mean(not shown.isdisjoint(_runs(text)) for text in evidence)


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", text.lower())
    return set(zip(*(words[start:] for start in range(_RUN)), strict=False))


async def beam(histories: Sequence[dict[str, Any]], folder: Path, model: str) -> dict[str, Figures]:
    tasks = map(quality.ordinary_task, (quality.SHORT_NOTES, quality.LONG_NOTES))
    unrelated = [each.text for task in tasks for each in task.questions if not each.titles]
    scores: defaultdict[str, list[float]] = defaultdict(list)
    empty: list[bool] = []
    for number, history in enumerate(histories):
        keep(folder / f"beam{number}", chats_of(history))
        async with servers.ours(folder / f"beam{number}", model) as brain:
            if model != "off":
                await brain.embedded()
            for each in history["questions"]:
                share = reached(each["evidence_turns"], await brain.recall(each["question"]))
                for group in ("all", each["category"].replace("_", " ")):
                    scores[group].append(share)
            empty += [not brain.titles(await brain.recall(text)) for text in unrelated]
    figures = {name: {"Questions": len(rows), "Reached": mean(rows)} for name, rows in sorted(scores.items())}
    return figures | {"unrelated": {"Questions": len(empty), "Empty": mean(empty)}}


async def locomo(tasks: Sequence[quality.Task], chats: Path, folder: Path) -> dict[str, Figures]:
    """Notes are ranked among themselves. In the strict R@5, a conversation takes a rank as a wrong note would."""
    scores: defaultdict[str, list[Figures]] = defaultdict(list)
    times: list[Figures] = []
    for task in tasks:
        with tempfile.TemporaryDirectory(dir=folder) as name:
            alone, beside = Path(name, "alone"), Path(shutil.copytree(chats, Path(name, "beside")))
            async with servers.ours(alone) as first, servers.ours(beside) as second:
                brains = {"notes alone": first, "beside chats": second}
                for label, brain in brains.items():
                    await quality.store(brain, task)
                    for question in task.questions:
                        reply = await brain.recall(question.text)
                        hits = json.loads(reply)["results"]
                        notes = [each["title"] for each in hits if each.get("kind") != "conversation"]
                        strict = quality.score(question, brain.titles(reply), reply)["R@5"]
                        scores[label].append({**quality.score(question, notes, reply), "Strict R@5": strict})
                times.append(await _in_turns(brains, [each.text for each in task.questions]))
    return {
        label: {
            metric: mean(row[metric] for row in rows) for metric in ("R@5", "MRR", "In budget", "Strict R@5")
        }
        | {
            "ms": mean(each[label] for each in times),
            "Ratio": mean(each[label] / each["notes alone"] for each in times),
        }
        for label, rows in scores.items()
    }


async def zipf(folder: Path, messages: int) -> dict[str, Figures]:
    """The chats have the same words as the notes, so that every query matches both."""
    words, alone, beside = corpus.Zipf(), folder / "zipf", folder / "zipf-chats"
    queries = [words.words(2) for _ in range(timing.MOST_RUNS + 1)]
    if not beside.exists():
        servers.fill(alone, islice(words.notes(), _NOTES))
        shutil.copytree(alone, beside)
        keep(beside, dealt(lambda speaker: _sentences(words, 2 if speaker == "user" else 8), messages))
    async with servers.ours(alone) as first, servers.ours(beside) as second:
        times = await _in_turns({"notes alone": first, "beside chats": second}, queries)
    megabytes = {"notes alone": _megabytes(alone), "beside chats": _megabytes(beside)}
    return {
        name: {"ms": ms, "Ratio": ms / times["notes alone"], "MB": megabytes[name]}
        for name, ms in times.items()
    }


def _sentences(words: corpus.Zipf, count: int) -> str:
    return " ".join(f"{words.words(14)}." for _ in range(count))


def _megabytes(folder: Path) -> float:
    return (folder / DATABASE_NAME).stat().st_size / 1e6


async def _in_turns(brains: dict[str, servers.Brain], queries: Sequence[str]) -> Figures:
    def step(brain: servers.Brain) -> timing.Step:
        return lambda run: brain.recall(queries[run % len(queries)])

    return await timing.in_turns({name: step(brain) for name, brain in brains.items()})


def _prose(histories: Sequence[dict[str, Any]]) -> Callable[[Speaker], str]:
    """BEAM's paragraphs, dealt at random: one for the user, and three for the assistant."""
    paragraphs: defaultdict[str, list[str]] = defaultdict(list)
    for message in (each for history in histories for note in history["notes"] for each in note["messages"]):
        paragraphs[message["role"]] += filter(str.strip, message["text"].split("\n\n"))
    chance = random.Random(3)
    return lambda speaker: "\n\n".join(chance.choices(paragraphs[speaker], k=1 if speaker == "user" else 3))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--beam", type=Path, default=os.environ.get("BENCH_BEAM") or None)
    parser.add_argument("--locomo", type=Path, default=os.environ.get("BENCH_LOCOMO") or None)
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--model", default="off", help="for BEAM, as in benchmarks.quality")
    parser.add_argument("--only", choices=("beam", "locomo", "zipf"))
    parser.add_argument("--folder", type=Path, help="keeps the filled brains there, for the next run")
    options = parser.parse_args()
    if missing := [each for each in (options.beam, options.locomo) if each and not each.is_file()]:
        parser.error(f"{missing[0]} is not a file")
    possible = {"beam": options.beam, "locomo": options.beam and options.locomo, "zipf": True}
    if options.only and not possible[options.only]:
        parser.error(f"{options.only} needs --beam" + " and --locomo" * (options.only == "locomo"))
    parts = [options.only] if options.only else [name for name, can in possible.items() if can]
    histories = json.loads(options.beam.read_bytes())["conversations"] if options.beam else []
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        if "beam" in parts:
            _show("BEAM as chats", asyncio.run(beam(histories, folder, options.model)))
        if "locomo" in parts:
            if not (chats := folder / "prose").exists():
                keep(chats, dealt(_prose(histories), options.messages))
            tasks = list(quality.locomo_tasks(options.locomo))
            _show(f"LoCoMo, and {options.messages:,} messages", asyncio.run(locomo(tasks, chats, folder)))
        if "zipf" in parts:
            _show(
                f"{_NOTES:,} notes, and {options.messages:,} messages",
                asyncio.run(zipf(folder, options.messages)),
            )


def _show(title: str, figures: dict[str, Figures]) -> None:
    print(f"\n{title}\n\n{table(figures, 3)}", flush=True)


if __name__ == "__main__":
    main()
