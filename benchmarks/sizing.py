"""What many brains cost one PostgreSQL, and what ranking by meaning costs there.

    BENCH_POSTGRES_URL=… python -m benchmarks.sizing [brains] [vectors]

The server must be on this machine, which must run Linux. The tools are called without a transport.
"""

import json
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import UTC
from functools import partial
from itertools import islice, product
from pathlib import Path
from statistics import median
from typing import Any

from app.people.brains import Brains
from app.toolkit.toolbox import Toolbox
from benchmarks import corpus, postgres
from benchmarks.cases import silence_calls
from benchmarks.report import Figures, table
from brain.caller import CLI
from brain.clock import Clock
from brain.db.postgres import Server
from brain.home import DATABASE_NAME, Home
from brain.store.postgres import PostgresDatabase
from brain.store.search.vector_file import VectorFile

_BRAINS = 10
_WIDTH, _PASSAGES = 384, 3  # of the default model's vectors, and in a note


def brains(folder: Path, server: Server, url: str) -> None:
    def opened(name: str) -> Toolbox:
        database = PostgresDatabase(server, name, folder / name / DATABASE_NAME)
        database.vectors("", _WIDTH)
        home = stack.enter_context(closing(Home(folder / name, Clock(UTC), database=database)))
        return Toolbox(Brains.only(lambda: home))

    def call(toolbox: Toolbox, tool: str, **arguments: Any) -> Any:
        if (reply := toolbox.call(CLI, tool, arguments)).error:
            raise RuntimeError(reply.text)
        return json.loads(reply.text)

    def work(toolbox: Toolbox) -> None:
        call(toolbox, "start")
        key = call(toolbox, "remember", **next(notes))["noteId"]
        call(toolbox, "recall", query=words.words(2))
        call(toolbox, "read", ids=[key])
        call(toolbox, "revise", noteId=key, body=words.words(12))

    def standing() -> Figures:
        query = "SELECT pg_database_size(current_database()) / 1e6, count(*) FROM pg_class"
        [(size, relations)] = postgres.run(query, url)
        status = "".join(Path(f"/proc/{pid}/status").read_text("utf-8") for pid in postgres.backends(url))
        memory = sum(map(int, re.findall(r"RssAnon:\s*(\d+)", status))) / 1000
        return {"Disk, MB": float(size), "Tables and indexes": relations, "A connection's memory, MB": memory}

    words = corpus.Zipf()
    notes = words.notes()
    with ExitStack() as stack:
        work(opened("first"))
        before, every = standing(), list[Toolbox]()
        making = [_cpu(url, lambda: every.append(opened(str(len(every))))) for _ in range(_BRAINS)]
        empty = standing()
        for each in every:
            work(each)
        used, times = standing(), defaultdict(list)
        for each in every:
            # After the first of these, a connection has the brain's plans.
            times["Five calls, each planned anew"].append(_cpu(url, partial(work, each)))
            times["Five calls in the brain last served"].append(_cpu(url, partial(work, each)))
    growth = {
        label: {name: (after[name] - before[name]) / _BRAINS for name in before}
        for label, after in (("An empty brain", empty), ("After its first five calls", used))
    }
    print(table(growth, 2), _medians({"Making a brain": making, **times}), sep="\n\n")


def vectors(folder: Path, server: Server, url: str) -> None:
    import numpy as np

    from brain.search.semantic.vectors import Vectors

    def rank(among: Vectors, query: Any) -> None:
        among.cosines(query, list(islice(among.nearest(query), 100)))

    has_pgvector = postgres.run("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")
    chance, times = np.random.default_rng(1), defaultdict(list)
    store = PostgresDatabase(server, "first", folder / DATABASE_NAME).vectors("model", _WIDTH)
    with closing(VectorFile(folder / "file", "model")) as file:
        ours, sqlite, held = Vectors(store, _WIDTH), Vectors(file, _WIDTH), 0
        for notes in (1000, 10_000, 100_000):
            for start, each in product(range(held, notes, 1000), (ours, sqlite)):
                rows = chance.standard_normal((1000 * _PASSAGES, _WIDTH), np.float32)
                each.save(dict.fromkeys(range(start, start + 1000), _PASSAGES), rows)
            held = notes
            postgres.run("VACUUM ANALYZE", url)
            for query in chance.standard_normal((9, _WIDTH), np.float32):
                times[f"{notes:,} notes, SQLite"].append(_cpu(url, partial(rank, sqlite, query)))
                times[f"{notes:,} notes, PostgreSQL"].append(_cpu(url, partial(rank, ours, query)))
                if has_pgvector:
                    postgres.run("CREATE EXTENSION vector", url)
                    times[f"{notes:,} notes, pgvector"].append(_cpu(url, partial(rank, ours, query)))
                    postgres.run("DROP EXTENSION vector", url)
    [(size,)] = postgres.run(
        "SELECT pg_database_size(current_database()) - pg_database_size('template1')", url
    )
    print(_medians(times), f"A passage's vector takes {size / held / _PASSAGES:.0f} bytes.", sep="\n\n")


def _cpu(url: str, work: Callable[[], object]) -> Figures:
    backends = postgres.backends(url)
    theirs, own = postgres.cpu_milliseconds(backends), time.process_time()
    work()
    own = 1000 * (time.process_time() - own)
    return {"Our CPU, ms": own, "The database's CPU, ms": postgres.cpu_milliseconds(backends) - theirs}


def _medians(times: dict[str, list[Figures]]) -> str:
    return table(
        {name: {each: median(run[each] for run in runs) for each in runs[0]} for name, runs in times.items()},
        1,
    )


def main() -> None:
    silence_calls()
    parts = {"brains": brains, "vectors": vectors}
    if set(sys.argv[1:]) - parts.keys():
        raise SystemExit(__doc__)
    for name in sys.argv[1:] or parts:
        with (
            tempfile.TemporaryDirectory() as folder,
            postgres.database_if(True) as url,
            closing(Server(url)) as server,
        ):
            parts[name](Path(folder), server, url)


if __name__ == "__main__":
    main()
