"""Attaches a document of each size to a running server, and times other calls until it can be searched.

    python -m benchmarks.documents

Peak memory is that of the process that reads the file, measured in a second reading. Needs Linux.
"""

import asyncio
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

from benchmarks import corpus, report, sample_files, servers
from brain.caller import OWNER
from brain.capped import run_capped
from brain.clock import Clock
from brain.extraction import limits
from brain.home import Home
from brain.policy.documents.pages import backlog
from brain.policy.write.attachments import put
from brain.search.documents.formats import format_of

_PAUSE_SECONDS = 0.02
_IDLE_SECONDS = 3
_PARAGRAPHS = 6  # to a page, of 70 words each


def files() -> Iterator[tuple[str, bytes]]:
    words = corpus.Zipf()

    def paragraphs(pages: int) -> list[str]:
        return [words.words(70) + "." for _ in range(pages * _PARAGRAPHS)]

    for pages in (300, 3000):
        texts = ["\n".join(textwrap.fill(each, 95) for each in paragraphs(1)) for _ in range(pages)]
        yield f"{pages} pages.pdf", sample_files.pdf(texts)
    for pages in (30, 300):
        yield f"{pages} pages.docx", sample_files.docx(paragraphs(pages))
    for rows in (5_000, 50_000):
        lines = (f"{at};{words.words(2)};{words.words(6)};{at % 997},50" for at in range(rows))
        yield f"{rows} rows.csv", "\r\n".join(["Id;Payee;Purpose;Amount", *lines]).encode()


async def latencies(brain: servers.Brain, key: str, goes_on: Callable[[], bool]) -> list[float]:
    """Of a read and a write together."""
    times: list[float] = []
    while goes_on() or len(times) < 2:
        began = time.perf_counter()
        await brain.read(key)
        await brain.call("remember", kind="thought", title=str(time.time()), body="A passing thought.")
        times.append(time.perf_counter() - began)
        await asyncio.sleep(_PAUSE_SECONDS)
    return times


async def recall_time(brain: servers.Brain) -> float:
    words, times = corpus.Zipf(), []
    for _ in range(40):
        began = time.perf_counter()
        await brain.recall(words.words(3))
        times.append(time.perf_counter() - began)
    return median(times)


async def measure(name: str, data: bytes, folder: Path) -> report.Figures:
    servers.fill(folder, islice(corpus.Zipf().notes(), 200))
    async with servers.ours(folder) as brain:
        key = await brain.remember({"kind": "user", "title": "Tea", "body": "Green."})
        shelf = await brain.remember({"kind": "user", "title": "Shelf", "body": "Files."})
        alone, until = await recall_time(brain), time.monotonic() + _IDLE_SECONDS
        before = await latencies(brain, key, lambda: time.monotonic() < until)
        with closing(Home(folder, Clock(UTC))) as home:
            home.write(OWNER, "attach", lambda tx: put(tx, tx.require(shelf), name, data, "a/b", "file"))
            began = time.perf_counter()
            during = await latencies(brain, key, lambda: bool(home.read(OWNER, backlog)["pending"]))
            seconds = time.perf_counter() - began
            if home.read(OWNER, backlog)["unsearchable"]:
                raise SystemExit(f"{name} could not be read.")
        beside = await recall_time(brain)
    caps = {"seconds": limits.SECONDS, "megabytes": limits.MEGABYTES}
    return {
        "Searchable after s": seconds,
        **run_capped("benchmarks.reading_cost:cost", data, format_of(name), **caps),
        "Other calls, median": median(during) / median(before),
        "95th percentile": quantiles(during, n=20, method="inclusive")[-1] / quantiles(before, n=20)[-1],
        "`recall` afterwards": beside / alone,
    }


if __name__ == "__main__":
    rows = {}
    for name, data in files():
        with tempfile.TemporaryDirectory() as scratch:
            rows[name] = asyncio.run(measure(name, data, Path(scratch) / "data"))
    print(report.table(rows, 1))
