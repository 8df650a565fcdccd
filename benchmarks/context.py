"""What a plain conversation costs a model: `start`, three writes and three recalls, through MCP over stdio.

    python -m benchmarks.context [--show]

The brain has 100 of the model-labelled notes of benchmarks/quality.py. The conversation follows the
server's `next` to its end, and leaves out what that calls optional.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import quality, servers
from benchmarks.report import Figures, table
from brain.policy.core.paging import compact

NOTES = 100
_SINCE_SUMMARY = 10  # of those notes, written by conversations that just ended
_FILES = quality.SHORT_NOTES, quality.LONG_NOTES
Call = tuple[str, dict[str, Any]]

_EARLIER: list[Call] = [
    ("handoff", {"project": "Print shop", "nextSteps": ["Order paper"]}),
    (
        "remember",
        {"kind": "preferences", "section": "Communication", "body": "Short answers, in British English."},
    ),
    ("close", {"summary": "Planned the spring trip. The ferry is still to be booked.", "force": True}),
    ("task", {"text": "Renew the car insurance", "due": "2026-01-05"}),
]
_WRITES: list[Call] = [
    (
        "remember",
        {"kind": "user", "title": "Running shoes", "body": "Size 43, wide. Replace them every 700 km."},
    ),
    (
        "remember",
        {"kind": "thread", "title": "Loft insulation", "goal": "Three quotes by the end of the month."},
    ),
    ("task", {"text": "Ring the roofer about the gutter"}),
]
_QUESTIONS = {  # and what the reply must hold
    "What dose of levothyroxine do I take?": "50 µg",
    "When is my sister's birthday?": "27 June",
    "What is my address?": "48 Quarry Lane",
}
_CLOSING: dict[str, dict[str, Any]] = {
    "diary": {"body": "Three things saved, three found. Nothing was missing."},
    "close": {"summary": "Saved the shoe size, opened the loft thread and added a task."},
}


async def measure(folder: Path, mode: str, *, show: bool = False) -> Figures:
    """Characters are those of the tool list, the instructions, and each call's arguments and reply."""
    ids: dict[str, str] = {}
    spent: list[int] = []
    async with servers.connected([*servers.OURS, "--mode", mode], **servers.our_settings(folder)) as client:
        brain = servers.Brain(client)
        for number, note in enumerate(_notes()):
            if "supersedes" in note:
                note["supersedes"] = ids[note["supersedes"]]
            if "corrects" in note:
                note["connect"] = [{"relation": "corrects", "toNoteId": ids[note.pop("corrects")]}]
            ids[note["title"]] = await brain.remember(note)
            if number == NOTES - _SINCE_SUMMARY:
                for tool, arguments in _EARLIER:
                    await brain.call(tool, **arguments)

        async def call(tool: str, arguments: dict[str, Any]) -> str:
            reply = await brain.call(tool, **arguments)
            spent.append(len(tool + compact(arguments) + reply))
            if show:
                print(tool, len(reply), reply)
            return reply

        opening = json.loads(await call("start", {}))
        for tool, arguments in _WRITES:
            await call(tool, arguments)
        for question, answer in _QUESTIONS.items():
            if answer not in await call("recall", {"query": question}):
                raise RuntimeError(f"No answer to: {question}")
        if "optional" not in (ending := opening["next"][-1]):
            handle = {"conversation": opening["conversation"]}
            for step in json.loads(await call(ending.partition("(")[0], handle))["next"]:
                tool = step.partition("(")[0]
                await call(tool, _CLOSING.get(tool, {}) | handle)
        tools = (await client.list_tools()).tools
        listing = compact(
            {"tools": [each.model_dump(by_alias=True, exclude_none=True, mode="json") for each in tools]}
        )
        instructions = client.instructions or ""
    parts = {"Tool list": len(listing), "Instructions": len(instructions), "Calls and replies": sum(spent)}
    return {"Calls": len(spent), **parts, "Characters": sum(parts.values())}


async def recalls(folder: Path, mode: str) -> Figures:
    """What shorter replies cost, over every question that the brain in `folder` can answer."""
    titles = {note["title"] for note in _notes()}
    asked = (each for file in _FILES for each in quality.ordinary_task(file).questions)
    scores = []
    async with servers.connected([*servers.OURS, "--mode", mode], **servers.our_settings(folder)) as client:
        for question in (each for each in asked if titles.intersection(each.titles)):
            scores.append(quality.score(question, [], await servers.Brain(client).recall(question.text)))
    means = {name: mean(each[name] for each in scores) for name in ("In budget", "Characters")}
    return {"Questions": len(scores), **means}


def _notes() -> list[dict[str, Any]]:
    return [note for file in _FILES for note in quality.ordinary_task(file).notes][:NOTES]


def main() -> None:
    costs, answers = {}, {}
    for mode in ("lean", "core"):
        with tempfile.TemporaryDirectory() as folder:
            costs[mode] = asyncio.run(measure(Path(folder), mode, show="--show" in sys.argv))
            answers[mode] = asyncio.run(recalls(Path(folder), mode))
    print(table(costs, 0), table(answers, 3), sep="\n\n")


if __name__ == "__main__":
    main()
