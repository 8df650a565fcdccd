"""Measures basic-memory's search on LoCoMo, and on BEAM with a note for each exchange, through MCP over stdio.

    python -m benchmarks.basic_memory [--locomo FILE] [--beam FILE] [--first N] [--model NAME[,RERANKER]]...

BENCH_BASIC_MEMORY is its command, and its own BASIC_MEMORY_ settings pass through. It gets the notes as files and
indexes them at once. Each `--model` adds a run of ours.
"""

import argparse
import asyncio
import json
import os
import tempfile
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import mean

from benchmarks import quality, servers
from benchmarks.conversations import reached
from benchmarks.quality import Question, Task
from benchmarks.report import Figures, table


def beam_tasks(path: Path) -> Iterator[Task]:
    for history in json.loads(path.read_bytes())["conversations"]:
        titles = {note["id"]: note["title"] for note in history["notes"]}
        task = Task()
        for note in history["notes"]:
            said = (f"{each['role'].title()}: {each['text']}" for each in note["messages"])
            task.notes.append(
                {"kind": "user", "title": note["title"], "body": "\n\n".join([note["date"], *said])}
            )
        for each in history["questions"]:
            answering = [titles[note_id] for note_id in each["evidence_note_ids"]]
            task.questions.append(
                Question(each["question"], each["category"], answering, each["evidence_turns"])
            )
        yield task


@asynccontextmanager
async def _filled(task: Task, model: str | None) -> AsyncIterator[servers.Brain]:
    """Ours with that model, or else basic-memory."""
    with tempfile.TemporaryDirectory() as name:
        if model is None:
            async with servers.basic_memory(Path(name), task.notes) as brain:
                yield brain
            return
        servers.fill(Path(name), task.notes)
        async with servers.ours(Path(name), model) as brain:
            if model != "off":
                await brain.embedded()
            yield brain


async def measure(tasks: Sequence[Task], model: str | None) -> Figures:
    rows = []
    for task in tasks:
        async with _filled(task, model) as brain:
            for question in task.questions:
                reply = await brain.recall(question.text)
                scores = quality.score(question, list(dict.fromkeys(brain.titles(reply))), reply)
                rows.append(scores | {"Reached": reached(question.evidence, reply)})
    return {"Questions": len(rows), **{metric: mean(row[metric] for row in rows) for metric in rows[0]}}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--locomo", type=Path, default=os.environ.get("BENCH_LOCOMO") or None)
    parser.add_argument("--beam", type=Path, default=os.environ.get("BENCH_BEAM") or None)
    parser.add_argument("--model", action="append", default=[], help="as in benchmarks.quality")
    parser.add_argument("--first", type=int, help="only so many conversations of each set")
    options = parser.parse_args()
    given = {"LoCoMo": (options.locomo, quality.locomo_tasks), "BEAM": (options.beam, beam_tasks)}
    if missing := [file for file, _ in given.values() if file and not file.is_file()]:
        parser.error(f"{missing[0]} is not a file")
    sets = {name: list(read(file))[: options.first] for name, (file, read) in given.items() if file}
    runs: dict[str, str | None] = {"basic-memory": None} if servers.command_of("BENCH_BASIC_MEMORY") else {}
    runs |= {f"model {model}": model for model in options.model}
    if not (sets and runs):
        parser.error("give --locomo or --beam, and BENCH_BASIC_MEMORY or --model")
    for name, tasks in sets.items():
        figures = {label: asyncio.run(measure(tasks, model)) for label, model in runs.items()}
        print(f"\n{name}\n\n{table(figures, 3)}", flush=True)


if __name__ == "__main__":
    main()
