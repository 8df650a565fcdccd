"""Named locks in PostgreSQL: a row that its holder renews, and that anyone may take once it has run out.

An advisory lock would need a session, or pin a pooler's connection, for as long as the job runs. Each statement here
commits by itself, so a process that freezes is in nobody's way. Only the database's clock is compared.
"""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from brain.db.postgres import Schema, Server
from brain.errors import Unavailable

LEASE_SECONDS = 20.0
_POLL_SECONDS = 0.2
_STEPS = [["CREATE TABLE locks (name TEXT PRIMARY KEY, holder TEXT NOT NULL, ends timestamptz NOT NULL)"]]

_ENDS = "now() + make_interval(secs => :seconds)"
_TAKE = (
    f"INSERT INTO {{}} AS old VALUES (:name, :holder, {_ENDS}) ON CONFLICT (name)"
    " DO UPDATE SET holder = excluded.holder, ends = excluded.ends WHERE old.ends < now() RETURNING 1"
)
_RENEW = f"UPDATE {{}} SET ends = {_ENDS} WHERE name = :name AND holder = :holder RETURNING 1"
_RELEASE = "DELETE FROM {} WHERE name = :name AND holder = :holder"


@contextmanager
def postgres_lock(server: Server, name: str, *, wait: bool = False) -> Iterator[Callable[[], bool]]:
    """A `brain.db.locks.Lock`. That of a process that died or froze is free after `LEASE_SECONDS`."""
    table, seconds = _table(server), LEASE_SECONDS
    values = {"name": name, "holder": secrets.token_hex(8), "seconds": seconds}
    sure_until, is_over = 0.0, threading.Event()

    def ask(statement: str) -> bool:
        nonlocal sure_until
        asked_at = time.monotonic()
        is_ours = bool(server.ask(statement.format(table), values))
        sure_until = asked_at + seconds if is_ours else 0.0
        return is_ours

    def keep_renewing() -> None:
        while not is_over.wait(seconds / 5):
            with suppress(Unavailable):  # then it runs out, unless the database is back in time
                ask(_RENEW)

    while not ask(_TAKE):
        if not wait:
            yield lambda: False
            return
        time.sleep(_POLL_SECONDS)
    threading.Thread(target=keep_renewing, name="brainllm-lock", daemon=True).start()
    try:
        yield lambda: not is_over.is_set() and time.monotonic() < sure_until
    finally:
        is_over.set()
        with suppress(Unavailable):  # it runs out by itself
            ask(_RELEASE)


def any_lock(server: Server, prefix: str) -> bool:
    """Whether one whose name begins so is held, or has just run out in the hands of a process that died."""
    query = (
        f"SELECT 1 FROM {_table(server)} WHERE starts_with(name, ?) AND ends > now() - interval '1 minute'"
    )
    return bool(server.ask(query, (prefix,)))


@lru_cache(maxsize=1)
def _table(server: Server) -> str:
    schema = Schema(server, "locks", _STEPS)
    schema.migrate()
    return f'"{schema.name}".locks'
