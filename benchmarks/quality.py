"""Measures how well `recall` finds answers, through MCP over stdio.

    python benchmarks/quality.py [--locomo FILE] [--model NAME]... [--json]

It always runs the model-labelled notes beside this file. LoCoMo (CC BY-NC 4.0) is not part of the project: give
its file by --locomo or BENCH_LOCOMO. Each model gets a run of its own, and `off` is keywords alone.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent
from ruamel.yaml import YAML

from brain.search import DEFAULT_MODEL

NOTES = Path(__file__).with_name("quality_notes.yaml")
BUDGET = 4000
_LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "inference", 4: "single fact"}

Scores = dict[str, float]


@dataclass(frozen=True)
class Question:
    text: str
    category: str
    titles: Sequence[str]  # of the notes that answer; none for a question that nothing answers
    evidence: Sequence[str]


@dataclass
class Task:
    """One brain's notes, as arguments for `remember`, and the questions put to it."""

    notes: list[dict[str, Any]] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


def locomo_tasks(path: Path) -> Iterator[Task]:
    for conversation in json.loads(path.read_text(encoding="utf-8"))["conversations"]:
        titles = {note["id"]: note["title"] for note in conversation["notes"]}
        yield Task(
            [
                {"kind": "user", "title": note["title"], "body": note["body"]}
                for note in conversation["notes"]
            ],
            [
                Question(
                    each["question"],
                    _LOCOMO_CATEGORIES[each["category"]],
                    [titles[note_id] for note_id in each["evidence_note_ids"]],
                    each["evidence_turns"],
                )
                for each in conversation["questions"]
            ],
        )


def ordinary_task() -> Task:
    written = YAML(typ="safe").load(NOTES.read_text(encoding="utf-8"))
    task = Task(questions=[Question(text, "unrelated", [], []) for text in written["unrelated"]])
    for note in written["notes"]:
        asked = note.pop("questions", [])
        task.questions += [
            Question(text, category, [note["title"]], [answer]) for category, text, answer in asked
        ]
        kind = "thread" if "goal" in note else "information" if "domain" in note else "user"
        task.notes.append({"kind": kind, **note})
    return task


def score(question: Question, titles: Sequence[str], reply: str) -> Scores:
    """`titles` are those of the notes in the reply, in order. `reply` is its text as the model gets it."""
    if not question.titles:
        return {"Empty": not titles}
    wanted = set(question.titles)
    first = next((rank for rank, title in enumerate(titles[:10], 1) if title in wanted), None)
    shown = _plain(reply[:BUDGET].replace("\\n", " ").replace('\\"', '"').replace("\\\\", "\\"))
    return {
        "R@1": len(wanted.intersection(titles[:1])) / len(wanted),
        "R@5": len(wanted.intersection(titles[:5])) / len(wanted),
        "Hit@5": first is not None and first <= 5,
        "MRR": 1 / first if first else 0,
        "In budget": mean(_plain(text) in shown for text in question.evidence),
        "Characters": len(reply),
    }


def _plain(text: str) -> str:
    return " ".join(text.split())


@asynccontextmanager
async def empty_brain(model: str) -> AsyncIterator[Client]:
    with tempfile.TemporaryDirectory() as folder:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("BRAINLLM_", "TRILIUM_", "RAILWAY_", "PORT"))
        }
        settings = {"BRAINLLM_DATA_DIR": folder, "BRAINLLM_TZ": "UTC", "BRAINLLM_EMBEDDING_MODEL": model}
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "brainllm"], env=inherited | settings
        )
        async with Client(server) as client:
            yield client


async def call(client: Client, tool: str, arguments: dict[str, Any]) -> str:
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    if result.is_error or not isinstance(block, TextContent):
        raise RuntimeError(f"{tool} failed: {block}")
    return block.text


async def store(client: Client, task: Task) -> None:
    ids: dict[str, str] = {}
    for note in task.notes:
        arguments = dict(note)
        if "supersedes" in note:
            arguments["supersedes"] = ids[note["supersedes"]]
        if "corrects" in note:
            arguments["connect"] = [{"relation": "corrects", "toNoteId": ids[arguments.pop("corrects")]}]
        ids[note["title"]] = json.loads(await call(client, "remember", arguments))["noteId"]


async def embedded(client: Client) -> None:
    """Waits for the backlog, and refuses to pass keyword figures off as a model's."""
    while (status := json.loads(await call(client, "health", {}))["search"]).get("pending"):
        if "model" in status and "reason" in status:
            break
        await asyncio.sleep(1)
    if "reason" in status:
        raise SystemExit(f"The model is not in use: {status['reason']}")


async def answer(client: Client, task: Task) -> list[tuple[Question, Scores]]:
    scored = []
    for question in task.questions:
        reply = await call(client, "recall", {"query": question.text})
        titles = [result["title"] for result in json.loads(reply)["results"]]
        scored.append((question, score(question, titles, reply)))
    return scored


async def measure(tasks: Sequence[Task], model: str) -> dict[str, Scores]:
    """Mean scores: of all questions, of each category, and of each brain when there are several."""
    groups: defaultdict[str, list[Scores]] = defaultdict(list, {"all": []})
    for number, task in enumerate(tasks, 1):
        async with empty_brain(model) as client:
            await store(client, task)
            if model != "off":
                await embedded(client)
            for question, scores in await answer(client, task):
                groups[question.category].append(scores)
                if question.titles:
                    groups["all"].append(scores)
                if len(tasks) > 1:
                    groups[f"conversation {number}"].append(scores)
    return {
        name: {"Questions": len(rows), **{metric: mean(row[metric] for row in rows) for metric in rows[0]}}
        for name, rows in sorted(groups.items())
    }


def table(groups: dict[str, Scores]) -> str:
    def cell(metric: str, scores: Scores) -> str:
        digits = 0 if metric in ("Questions", "Characters") else 3
        return f"{scores[metric]:.{digits}f}" if metric in scores else ""

    metrics = list(dict.fromkeys(metric for scores in groups.values() for metric in scores))
    rows = [["", *metrics], ["---"] * (len(metrics) + 1)]
    rows += [[name, *(cell(metric, scores) for metric in metrics)] for name, scores in groups.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--locomo", type=Path, default=os.environ.get("BENCH_LOCOMO") or None)
    parser.add_argument("--model", action="append", help=f"default: off, then {DEFAULT_MODEL}")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    options = parser.parse_args()
    sets = {"Ordinary notes (model-labelled)": [ordinary_task()]}
    if options.locomo:
        if not options.locomo.is_file():
            parser.error(f"{options.locomo} is not a file")
        sets["LoCoMo"] = list(locomo_tasks(options.locomo))
    figures: dict[str, dict[str, dict[str, Scores]]] = {name: {} for name in sets}
    for model in options.model or ["off", DEFAULT_MODEL]:
        for name, tasks in sets.items():
            figures[name][model] = asyncio.run(measure(tasks, model))
            if not options.json:
                print(f"\n{name}, model {model}\n\n{table(figures[name][model])}", flush=True)
    if options.json:
        print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
