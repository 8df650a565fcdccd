"""Imports a zipped claude.ai export of each size, while a server answers on the same brain.

    python -m benchmarks.imports [MEGABYTES ...]

The size is that of conversations.json. Needs a system with `wait4`, and free disk space of about twice the size.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks import corpus, servers

_SIZES = (100, 1000)
_TURNS = 8
_PAUSE_SECONDS = 0.25
_IDLE_SECONDS = 8
_ROOT = "00000000-0000-4000-8000-000000000000"


def chat(number: int, words: corpus.Zipf, page: str) -> dict[str, Any]:
    """About a quarter of its bytes were said. An export holds those twice, beside thinking and tools' results."""
    began, messages, parent = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=30 * number), [], _ROOT
    for place in range(2 * _TURNS):
        text = "\n\n".join(words.words(50) for _ in range(4)) if place % 2 else words.words(30)
        unsaid = [{"type": "thinking", "thinking": page}, {"type": "tool_result", "content": page}]
        messages.append(
            {
                "uuid": (own := f"{number:08x}-{place:04x}-4000-8000-000000000001"),
                "parent_message_uuid": parent,
                "sender": "assistant" if place % 2 else "human",
                "created_at": (began + timedelta(minutes=place)).isoformat(),
                "text": text,
                "content": [*(unsaid if place % 2 else []), {"type": "text", "text": text}],
            }
        )
        parent = own
    return {"uuid": f"chat-{number}", "name": words.words(4), "chat_messages": messages}


def write_export(path: Path, megabytes: int) -> None:
    words, size = corpus.Zipf(), 0
    page = words.words(190)
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as file,
    ):
        for number in count():
            size += file.write((("," if number else "[") + json.dumps(chat(number, words, page))).encode())
            if size >= megabytes * 10**6:
                break
        file.write(b"]")


async def latencies(brain: servers.Brain, key: str, goes_on: Callable[[], bool]) -> str:
    words = corpus.Zipf()
    calls: dict[str, Callable[[], Awaitable[object]]] = {
        "read": lambda: brain.read(key),
        "recall": lambda: brain.recall(words.words(2)),
        "remember": lambda: brain.call(
            "remember", kind="thought", title=str(time.time()), body=words.words(40)
        ),
    }
    times: dict[str, list[float]] = {name: [] for name in calls}
    while goes_on() or len(times["read"]) < 2:
        for name, call in calls.items():
            began = time.perf_counter()
            await call()
            times[name].append(1000 * (time.perf_counter() - began))
            await asyncio.sleep(_PAUSE_SECONDS)
    return "; ".join(
        f"{name} {median(each):.0f} / {quantiles(each, n=20, method='inclusive')[-1]:.0f} / {max(each):.0f}"
        for name, each in times.items()
    )


async def measure(megabytes: int, folder: Path) -> None:
    write_export(export := folder / "export.zip", megabytes)
    servers.fill(data := folder / "data", islice(corpus.Zipf().notes(), 200))
    async with servers.ours(data) as brain:
        key = await brain.remember({"kind": "user", "title": "Tea", "body": "Green."})
        until = time.monotonic() + _IDLE_SECONDS
        before = await latencies(brain, key, lambda: time.monotonic() < until)
        began = time.perf_counter()
        with subprocess.Popen(
            [*servers.OURS, "import", str(export)], env=servers.environment(**servers.our_settings(data))
        ) as process:
            ended = asyncio.create_task(
                asyncio.to_thread(lambda: (os.wait4(process.pid, 0), time.perf_counter()))
            )
            during = await latencies(brain, key, lambda: not ended.done())
            (_, status, usage), end = await ended
    if status:
        raise SystemExit("The import failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6
    stored = (data / "brain.db").stat().st_size / 10**6
    print(
        f"{megabytes:,} MB: {end - began:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU,"
        f" peak memory {peak:.0f} MB, database {stored:.0f} MB\n"
        f"  ms (median / 95th percentile / longest) before: {before}\n  meanwhile: {during}",
        flush=True,
    )


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or _SIZES):
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(measure(size, Path(scratch)))
