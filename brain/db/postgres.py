"""What every PostgreSQL store of ours shares: one pool, a schema for each store, transactions and migrations.

Nothing outlasts a transaction, so a pooler may stand between in transaction mode.
Import this only where PostgreSQL was chosen: psycopg is an extra.
"""

import hashlib
import logging
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool, PoolTimeout

from brain.db import outcome
from brain.db.postgres_connection import ADAPTERS, PostgresConnection, Session
from brain.db.sql import LOCK_PATIENCE_SECONDS, FairLock, Values, refuse_fenced
from brain.errors import BrainError, Unavailable

OLDEST_VERSION = 15
CONNECTIONS = 16
CONNECT_SECONDS = 5
_MOST_SERVED = 100  # schemas
_TURN_SECONDS = 30
_READER_PATIENCE_SECONDS = 2
# A URL's own settings win. These notice a server that has vanished without closing the connection.
_DEFAULTS = {
    "application_name": "brainllm",
    "connect_timeout": CONNECT_SECONDS,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
# Our statements are written for indexes, and an import can fill a table long before it is next analysed. So each is
# planned once, at costs that favour an index. `enable_seqscan = off` would go too far: its penalty drowns all others.
_SETTINGS = (
    "SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL random_page_cost = 1; SET LOCAL cpu_tuple_cost = 0.1;"
    " SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0;"
    f" SET LOCAL lock_timeout = {LOCK_PATIENCE_SECONDS * 1000:.0f}"
)
# A writer that freezes loses its lock before the others lose patience.
_WRITERS_SETTINGS = f"SET LOCAL idle_in_transaction_session_timeout = {LOCK_PATIENCE_SECONDS * 750:.0f}"
REJECTED_ROWS = (
    psycopg.IntegrityError,
    psycopg.DataError,
    errors.DatatypeMismatch,
)  # their words quote the row
_STANDING = "SELECT version, generation FROM schema_version"

_LOST = (
    "database_unavailable",
    "cannot be reached",
    "Try again. If this lasts, check that PostgreSQL is running.",
)
_BUSY = ("busy", "is busy", "Try again.")
_REFUSES = (
    "storage_unavailable",
    "refuses this",
    "Check that the URL names the primary server, and a role that may create schemas in the database.",
)
# By SQLSTATE, or by its class.
_TROUBLES = {
    "53100": ("disk_full", "is on a full disk", "Free some space, then repeat the call."),
    "25006": _REFUSES,
    "42501": _REFUSES,
    "25P03": _LOST,
    "55P03": _BUSY,
    "57014": _BUSY,
    "40": _BUSY,
    "53": _BUSY,
    "08": _LOST,
    "57": _LOST,
    "58": _LOST,
    "XX": ("damaged_database", "is damaged", "See PostgreSQL's log, and restore a backup."),
}

# The pool warns of each retry and each dead connection, whose cause the failed call reports itself.
logging.getLogger("psycopg").setLevel(logging.ERROR)


class Facts(NamedTuple):
    version: str
    connections: str
    may_create: bool
    is_durable: bool
    is_pooled: bool


class Server:
    """One for the process, shared by all its stores. It connects at first use, and again after any loss."""

    def __init__(self, url: str, *, prefix: str = "brainllm", connections: int = CONNECTIONS) -> None:
        self._settings = {**_DEFAULTS, **_parsed(url), "client_encoding": "UTF8"}
        self.prefix = prefix
        self._pool: ConnectionPool[Session] = ConnectionPool(
            kwargs=self._settings | {"autocommit": True, "context": ADAPTERS, "prepare_threshold": None},
            configure=_prepare_unless_pooled,
            min_size=1,
            max_size=max(connections, 4),
            open=False,
            timeout=CONNECT_SECONDS,
            reconnect_timeout=CONNECT_SECONDS,  # the pool's pauses double, but the next call starts afresh
        )
        # A quarter is kept for threads that hold one already, which would otherwise wait for each other.
        self._readers = threading.Semaphore(self._pool.max_size // 2)
        self._writers = threading.Semaphore(self._pool.max_size // 4)
        self._holders: list[int] = []  # threads, once for each connection
        self._served: set[str] = set()
        self._has_timed_out = False

    def close(self) -> None:
        self._pool.close()

    def serving(self, schema: str) -> None:
        """Renews the connections now and then, since each keeps megabytes of catalogue for every brain it has seen."""
        self._served.add(schema)
        if len(self._served) > _MOST_SERVED:
            self._served = {schema}
            self._pool.drain()

    def facts(self) -> Facts:
        query = """SELECT split_part(current_setting('server_version'), ' ', 1), current_setting('max_connections'),
            has_database_privilege(current_database(), 'CREATE') AND current_setting('transaction_read_only') = 'off',
            current_setting('fsync') = 'on' AND current_setting('synchronous_commit') != 'off'"""
        with self.borrowed(query, writes=False) as (session, row):
            return Facts._make((*row, session.prepare_threshold is None))

    def ask(self, query: str, values: Values = ()) -> list[Any]:
        """About the database as a whole, such as which schemas it has."""
        with self.borrowed("SELECT 0", writes=False) as (session, _):
            return PostgresConnection(session).execute(query, values).fetchall()

    @contextmanager
    def borrowed(self, first: str, *, writes: bool) -> Iterator[tuple[Session, tuple[int, ...]]]:
        """A connection that has run the statements of `first`, in one round trip, with the last one's row."""
        thread = threading.get_ident()
        with ExitStack() as stack:
            stack.enter_context(_explained())
            if writes or thread not in self._holders:
                turns = self._writers if writes else self._readers
                if not turns.acquire(timeout=_TURN_SECONDS):
                    raise _unavailable(_BUSY, "all of this process's connections are in use")
                stack.callback(turns.release)
            self._holders.append(thread)
            stack.callback(self._holders.remove, thread)
            session, row = self._begun(first)
            stack.callback(self._give_back, session)
            yield session, row

    def _begun(self, first: str) -> tuple[Session, tuple[int, ...]]:
        stale = 0
        while True:
            session = self._session()
            try:
                found = session.execute(first, prepare=False).set_result(-1)
                return session, found.fetchone() or ()
            except BaseException as error:
                # After a restart every idle connection is dead. Nothing was done on it, so another will do.
                is_stale = isinstance(error, psycopg.Error) and session.broken
                self._give_back(session)
                if not is_stale or (stale := stale + 1) > self._pool.max_size:
                    raise

    def _session(self) -> Session:
        """After one has waited in vain, the calls that queued behind it learn the cause at once."""
        if self._pool.closed or (self._has_timed_out and not self._pool.get_stats()["pool_available"]):
            self._open()
        try:
            session = self._pool.getconn()
        except PoolTimeout:
            self._has_timed_out = True
            raise
        self._has_timed_out = False
        return session

    def _give_back(self, session: Session) -> None:
        try:
            session.rollback()
        except psycopg.Error:
            session.close()  # which ends the transaction too
        self._pool.putconn(session)

    def _open(self) -> None:
        """The pool would only say that it timed out, so the first connection is made here."""
        try:
            with psycopg.connect("", **self._settings) as session:  # type: ignore[arg-type]
                version = session.info.server_version // 10_000
                encoding = session.info.parameter_status("server_encoding")
        except psycopg.Error as error:
            # A stranger's request can meet this too, so it leaves out the host, the role and the database.
            cause = " ".join(str(error).partition("\n")[0].rpartition("failed: ")[2].split())
            cause = re.sub(r"""(["']).*\1""", "…", cause)
            if password := self._settings.get("password"):
                cause = cause.replace(str(password), "…")
            raise _unavailable(_LOST, cause) from None
        if version < OLDEST_VERSION or encoding != "UTF8":
            raise Unavailable(
                "database_unsuitable",
                f"The database is PostgreSQL {version} in {encoding}. Nothing was changed.",
                f"Use PostgreSQL {OLDEST_VERSION} or newer, and a database whose encoding is UTF8.",
            )
        self._pool.open()


class Schema:
    """One store's tables. `steps` are its migrations, each a list of statements."""

    def __init__(self, server: Server, name: str, steps: Sequence[Iterable[str]]) -> None:
        self.name = f"{server.prefix}_{name}"
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,63}", self.name):  # PostgreSQL would cut a longer one short
            raise ValueError(f"{self.name!r} cannot name a schema.")
        self._server, self._steps = server, steps
        self._is_dropped = False
        self._queue = FairLock()  # so that a process's waiting writers hold one connection between them
        lock = int.from_bytes(hashlib.sha256(self.name.encode()).digest()[:7])
        settings = f'SET LOCAL search_path = "{self.name}"; {_SETTINGS}'
        # LOCK takes no snapshot, so a reader that waits for `reshape` sees the tables as that leaves them.
        self._read = f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {settings}"
        self._write = (
            f"BEGIN ISOLATION LEVEL READ COMMITTED; {settings}; {_WRITERS_SETTINGS};"
            f" SELECT pg_advisory_xact_lock({lock})"
        )

    @outcome.housekeeping()
    def migrate(self) -> None:
        """Makes or upgrades it, whole or not at all, and once however many processes try."""
        with self._transaction(f"{self._read}; SELECT 0", writes=False) as (connection, _):
            if self._version(connection) == len(self._steps):
                return
        with self._transaction(self._write, writes=True) as (connection, _):
            self._upgrade(connection)

    def make(self, fill: Callable[[PostgresConnection], None]) -> bool:
        """False if it exists. Nobody sees it before it is filled, and a failure leaves nothing."""
        with self._transaction(self._write, writes=True) as (connection, _):
            if self._version(connection):
                return False
            self._upgrade(connection)
            fill(connection)
        return True

    def _upgrade(self, connection: PostgresConnection) -> None:
        done = self._version(connection)
        self._refuse_other(max(done, len(self._steps)))
        if not done:
            connection.execute(f'CREATE SCHEMA IF NOT EXISTS "{self.name}"')
            connection.execute("CREATE TABLE schema_version AS SELECT 0 AS version, 0 AS generation")
        for statements in self._steps[done:]:
            for statement in statements:
                connection.define(statement)
        connection.execute("UPDATE schema_version SET version = ?", (len(self._steps),))

    def reading(self) -> AbstractContextManager[PostgresConnection]:
        return self._checked(f"{self._read}; LOCK schema_version IN ACCESS SHARE MODE", writes=False)

    def writing(self) -> AbstractContextManager[PostgresConnection]:
        return self._checked(self._write, writes=True)

    @contextmanager
    def _checked(self, first: str, *, writes: bool) -> Iterator[PostgresConnection]:
        with self._transaction(f"{first}; {_STANDING}", writes=writes) as (connection, standing):
            version, connection.generation = standing
            self._refuse_other(version)
            yield connection

    def is_gone(self) -> bool:
        """As far as its last transaction showed."""
        return self._is_dropped

    def exists(self) -> bool:
        with self.unchecked() as connection:
            return bool(self._version(connection))

    @contextmanager
    def unchecked(self, *, writes: bool = False) -> Iterator[PostgresConnection]:
        """Whatever its format, and whether or not it exists."""
        first = self._write if writes else f"{self._read}; SELECT 0"
        with self._transaction(first, writes=writes) as (connection, _):
            yield connection

    def size(self) -> int:
        with self.reading() as connection:
            return connection.used_bytes()

    def compact(self) -> bool:
        """Writes each table and its indexes anew, without deleted rows. False if readers kept one in use."""
        with self.reading() as connection:
            tables = [f'"{self.name}"."{each}"' for each in sorted(connection.tables())]
        with self._queue.held(), self._server.borrowed("SELECT 0", writes=True) as (session, _):
            return all(_rewrite(session, table) for table in tables)

    def trim(self) -> None:
        """Gives back the room at the end of its larger tables, where a write that was rolled back has left rows."""
        with self.reading() as connection:
            tables = ", ".join(f'"{self.name}"."{each}"' for each in connection.large_tables())
        if tables:
            with self._queue.held(), self._server.borrowed("SELECT 0", writes=True) as (session, _):
                session.execute(f"VACUUM (SKIP_LOCKED) {tables}", prepare=False)

    def drop(self) -> None:
        with self._transaction(self._write, writes=True) as (connection, _):
            if self._version(connection):
                connection.reshape()
                connection.execute(f'DROP SCHEMA "{self.name}" CASCADE')
        self._is_dropped = True

    def close(self) -> None:
        """Waits for the writers. The connections are the server's."""
        with self._queue.held():
            pass

    @contextmanager
    def _transaction(
        self, first: str, *, writes: bool
    ) -> Iterator[tuple[PostgresConnection, tuple[int, ...]]]:
        self._server.serving(self.name)
        with ExitStack() as stack:
            if writes:
                stack.enter_context(self._queue.held())
            try:
                session, row = stack.enter_context(self._server.borrowed(first, writes=writes))
            except errors.UndefinedTable as error:
                self._is_dropped = True
                gone = ("storage_unavailable", "has lost this store", "Restore it, or restart the server.")
                raise _unavailable(gone, f"there is no schema {self.name}") from error
            self._is_dropped = False
            connection = PostgresConnection(session)
            try:
                yield connection, row
            finally:
                connection.end()
            _commit(session, has_written=bool(connection.total_changes))

    def _version(self, connection: PostgresConnection) -> int:
        """0 if it does not exist. Asked of the catalogue's rows: its caches can predate our wait for the lock."""
        query = "SELECT 1 FROM pg_tables WHERE schemaname = ? AND tablename = 'schema_version'"
        if not connection.execute(query, (self.name,)).fetchone():
            return 0
        return int(connection.execute(_STANDING).fetchone()[0])

    def _refuse_other(self, version: int) -> None:
        refuse_fenced(version)
        known = len(self._steps)
        if version > known:
            raise Unavailable(
                "newer_database",
                f"The database was written by a newer release (format {version}; this one reads {known}).",
                "Upgrade brainllm. The database was not touched.",
            )
        if version < known:
            raise Unavailable(
                "upgrade_pending",
                "The database has yet to be upgraded to this release. Nothing was changed.",
                "Restart the server.",
            )


def _prepare_unless_pooled(session: Session) -> None:
    """A pooler may not follow prepared statements. It greets with a process id of its own, to relay cancelling."""
    if session.execute("SELECT pg_backend_pid()").fetchone() == (session.info.backend_pid,):
        session.prepare_threshold, session.prepared_max = 0, 500


def _commit(session: Session, *, has_written: bool) -> None:
    if session.pgconn.transaction_status == TransactionStatus.INERROR:  # COMMIT would quietly roll back
        raise errors.InFailedSqlTransaction("A statement failed, and its error was caught.")
    try:
        session.commit()
    except psycopg.Error as error:
        if not (has_written and (session.broken or isinstance(error, psycopg.OperationalError))):
            raise
        raise Unavailable(
            "outcome_unknown",
            "The connection to the database was lost while this change was being saved. It may or may not be saved.",
            outcome.ADVICE,
        ) from error
    if has_written:
        outcome.note_commit()


def _rewrite(session: Session, table: str) -> bool:
    """It never queues for the table, since every later reader would queue behind it."""

    def file() -> object:
        return session.execute("SELECT pg_relation_filenode(%s)", (table,)).fetchone()

    before, deadline = file(), time.monotonic() + _READER_PATIENCE_SECONDS
    while time.monotonic() < deadline:
        session.execute(f"VACUUM (FULL, ANALYZE, SKIP_LOCKED) {table}", prepare=False)
        if file() != before:
            return True
        time.sleep(0.01)
    return False


def _parsed(url: str) -> dict[str, object]:
    """libpq's own errors quote the URL, and it takes the rest of a password with @ or / for other parts."""
    with suppress(psycopg.Error, UnicodeError):
        parts: dict[str, object] = dict(conninfo_to_dict(url))
        elsewhere = "".join(str(parts.get(name, "")) for name in ("host", "port", "dbname"))
        has_ports = re.fullmatch("[0-9,]*", str(parts.get("port", "")))  # or `user:password`, with no host
        if url.startswith(("postgresql://", "postgres://")) and "@" not in elsewhere and has_ports:
            return parts
    raise Unavailable(
        "bad_database_url",
        "The database's URL cannot be read.",
        "Write it as postgresql://user:password@host:port/database, with any @ / ? or % in the password"
        " percent-encoded.",
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except errors.ProgramLimitExceeded as error:
        raise BrainError(
            "too_large",
            "A name or a label is too long for PostgreSQL's index. Nothing was changed.",
            "Shorten it to 600 characters.",
        ) from error
    except psycopg.Error as error:
        state = error.sqlstate or ("08" if isinstance(error, psycopg.OperationalError) else "")
        if (trouble := _TROUBLES.get(state) or _TROUBLES.get(state[:2])) is None:
            raise
        raise _unavailable(trouble, type(error).__name__) from error  # its own words can quote a row


def _unavailable(trouble: tuple[str, str, str], cause: str) -> Unavailable:
    """It does not say that nothing was changed: the caller may have committed an earlier step."""
    code, state, hint = trouble
    return Unavailable(code, f"The database {state} ({cause}).", hint)
