"""PostgreSQL for tests: a throw-away cluster, and the switch that puts the tests' brains and sign-ins in one."""

import hashlib
import inspect
import math
import os
import re
import secrets
import select
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from app.environment import BRAINS
from app.settings import Settings
from app.storage import at
from auth.store.database import FILE_NAME
from auth.store.schema import MIGRATIONS
from brain.backups.shelves import shelf_of
from brain.caller import FIRST
from brain.db.sqlite import connect
from brain.home import DATABASE_NAME, Home
from brain.store.copying import Layout
from tests.support import needs, server
from tests.support.server import ServerProcess

VARIABLE = "BRAINLLM_TEST_POSTGRES"  # a server's URL, or `new` for a throw-away one
PGVECTOR = "BRAINLLM_TEST_PGVECTOR"  # the folder of a PostgreSQL's programs, if the usual one lacks pgvector
PASSWORD = "tulip-8421"
_MAKING = threading.Lock()


class Cluster:
    """On loopback, with a password, and with a collation that is not C where the machine has one."""

    def __init__(self, programs=None):
        needs.module("psycopg")
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))  # Debian keeps it off PATH
        initdb = (
            Path(programs, "initdb") if programs else installed[-1] if installed else needs.program("initdb")
        )
        self._programs = Path(initdb).resolve().parent
        self.user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None  # it refuses root
        self.folder = Path(tempfile.mkdtemp(prefix="brainllm-postgres-"))
        (self.folder / "password").write_text(PASSWORD, encoding="ascii")
        if self.user:
            shutil.chown(self.folder, self.user)
        with closing(socket.create_server(("127.0.0.1", 0))) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgresql://tests:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        account = "--username=tests", "--pwfile=password", "--auth=scram-sha-256"
        locale = "--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"
        self._run("initdb", "--no-sync", *account, *locale)
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "--log=log", f"--options={options}")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast")

    def new_database(self):
        """The URL of an empty one."""
        return new_database(self.url)

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)


def new_database(url):
    name = f"test{secrets.token_hex(6)}"
    _ask(url, f"CREATE DATABASE {name}")
    return f"{url.rpartition('/')[0]}/{name}"


def _ask(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as session:
        session.execute(statement)


@contextmanager
def replicas(url, folder, count=2, **settings):
    """Server processes that start together on one database, each with a data directory of its own."""
    with ExitStack() as stack:
        started = []
        for number in range(count):
            started.append(ServerProcess(folder / f"replica{number}", BRAINLLM_DATABASE_URL=url, **settings))
            stack.callback(started[-1].kill)
        yield [stack.enter_context(each) for each in started]


class Brains:
    """A schema for each data directory, under a prefix of this test's own."""

    def __init__(self, url, **options):
        from brain.db.postgres import Server

        self.server = Server(url, **{"prefix": f"test{secrets.token_hex(4)}", **options})
        self._made = {}

    def database(self, data_dir):
        from brain.store.postgres import PostgresDatabase

        name = hashlib.sha256(os.fsencode(Path(data_dir).resolve())).hexdigest()[:12]
        self._made[name] = PostgresDatabase(self.server, name, data_dir / DATABASE_NAME)
        return self._made[name]

    def open_home(self, data_dir, clock):
        return Home(data_dir, clock, database=self.database(data_dir))

    def close(self):
        with closing(self.server):
            for each in self._made.values():
                each.drop()
                shelf_of(each).schema.drop()


class Switch:
    """While it is on, each data directory has a database of its own, for commands, servers and a plain `Home`."""

    def __init__(self):
        self.server_url = None
        self.urls = {}

    def url_for(self, data_dir):
        if self.server_url is None:
            return None
        with _MAKING:
            if (folder := Path(data_dir).resolve()) not in self.urls:
                self.urls[folder] = new_database(self.server_url)
            return self.urls[folder]

    @contextmanager
    def on(self, url, monkeypatch):
        """A copy of a brain in Trilium stays in SQLite."""
        usual = Home.__init__

        def in_postgres(*given, **named):
            call = inspect.signature(usual).bind(*given, **named)
            if type(given[0]) is Home and not call.arguments.get("database"):
                data_dir, brain = _whose(call.arguments["data_dir"])
                call.arguments["database"] = storage_of(data_dir).database(brain)
            usual(*call.args, **call.kwargs)

        monkeypatch.setattr(Home, "__init__", in_postgres)
        monkeypatch.setattr(server, "database_url_for", self.url_for)
        monkeypatch.setattr(self, "server_url", url)
        with self.tidying():
            yield

    @contextmanager
    def tidying(self):
        """Drops the databases that are made meanwhile, and the connections to them."""
        before = set(self.urls)
        yield
        for folder in self.urls.keys() - before:
            from app.storage.postgres import disconnect

            disconnect(url := self.urls.pop(folder))
            _ask(self.server_url, f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


SWITCH = Switch()


def storage_of(data_dir):
    return at(data_dir, SWITCH.url_for(data_dir))


def settings_of(data_dir, **fields):
    return Settings(data_dir=data_dir, database_url=SWITCH.url_for(data_dir), **fields)


def _whose(folder):
    return (folder.parent.parent, folder.name) if folder.parent.name == BRAINS else (folder, FIRST)


def _schema(folder, file):
    """None if it is in SQLite."""
    data_dir, brain = _whose(folder)
    if not SWITCH.server_url or (folder / file).exists():
        return None
    storage = storage_of(data_dir)
    return storage.database(brain, upgrade=False) if file == DATABASE_NAME else storage.sign_ins.schema


def stored(folder, file=DATABASE_NAME):
    """All that a brain's database holds, or auth.db: the bytes of its files, or in PostgreSQL those of its rows."""
    if not (schema := _schema(folder, file)):
        return b"".join(path.read_bytes() for path in folder.glob(f"{file}*"))
    with schema.reading() as connection:
        rows = [row for each in connection.tables() for row in connection.execute(f"SELECT * FROM {each}")]
    return b" ".join(cell if isinstance(cell, bytes) else str(cell).encode() for row in rows for cell in row)


def rows_of(folder, statement, file=DATABASE_NAME):
    """Runs it in whichever database holds the brain, or auth.db."""
    if schema := _schema(folder, file):
        with schema.writing() as connection:
            return connection.execute(statement).fetchall()
    with closing(sqlite3.connect(folder / file, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def spoil(folder):
    """Keeps a brain from opening, and returns the error's code."""
    if _schema(folder, DATABASE_NAME):
        data_dir, brain = _whose(folder)
        _from_the_future(storage_of(data_dir).database(brain))
        return "newer_database"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / DATABASE_NAME).write_bytes(b"not a database" * 100)
    return "damaged_database"


def block_backups(folder):
    """Makes them fail, and returns the error's code."""
    if schema := _schema(folder, DATABASE_NAME):
        (kept := shelf_of(schema).schema).migrate()
        _from_the_future(kept)
        return "newer_database"
    (folder / "backups").write_text("in the way", encoding="utf-8")
    return "backup_failed"


def _from_the_future(schema):
    with schema.writing() as connection:
        connection.execute("UPDATE schema_version SET version = version + 1")


def lose_sign_ins(data_dir):
    if schema := _schema(data_dir, FILE_NAME):
        schema.drop()
        schema.migrate()  # as the next process to start does
    else:
        (data_dir / FILE_NAME).unlink()


def saved_sign_ins(data_dir):
    """A function that puts the sign-in store back as it is now."""
    if not (schema := _schema(data_dir, FILE_NAME)):
        return partial((data_dir / FILE_NAME).write_bytes, (data_dir / FILE_NAME).read_bytes())
    layout, file = Layout(MIGRATIONS), data_dir / "saved.db"
    with schema.reading() as connection:
        layout.dump(connection, file)

    def put_back():
        with closing(connect(file)) as source, schema.writing() as connection:
            layout.replace(source, connection)

    return put_back


class Relay:
    """Stands between the product and a cluster, to cut connections. `url` leads through it."""

    def __init__(self, url):
        self._target = urlsplit(url).port
        self._front = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._target}/", f":{self._front.getsockname()[1]}/")
        self.is_down = False  # it then cuts every connection
        self.cut_off = None  # a schema, whose every transaction is cut
        self.trips = []  # the schema of each round trip
        self._cutting = self._countdown = None
        self._sends_left = math.inf
        threading.Thread(target=self._accept, daemon=True).start()

    def cut_at_commit(self, text, *, saved=True, then_down=False, schema=None):
        """Of the next transaction that writes, and whose statements or values hold `text`."""
        self._cutting = text.encode(), saved, then_down, schema

    def go_down_after_commit(self, text, sends):
        """That commit is answered, and so many further messages pass."""
        self._countdown = text.encode(), sends

    def go_down_after(self, sends):
        self._sends_left = sends

    def come_back(self):
        self._sends_left, self.is_down, self.cut_off = math.inf, False, None

    @property
    def awaits_commit(self):
        return self._countdown is not None

    @property
    def has_cut(self):
        return self._cutting is None

    def close(self):
        """Ends the wait in `accept`, which could otherwise restart on the next relay's descriptor."""
        with suppress(OSError):  # macOS refuses, and there closing ends the wait
            self._front.shutdown(socket.SHUT_RDWR)
        self._front.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=self._front.accept()[:1], daemon=True).start()

    def _carry(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._target)) as backend:
            sent, is_doomed, schema = b"", False, None
            for end in (client, backend):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, backend], [], [])[0][0]
                if not (data := source.recv(2**16)) or self.is_down or (is_doomed and source is backend):
                    self.is_down |= is_doomed and self._then_down
                    return
                if source is backend:
                    self.trips += [schema] * (data[-6:-1] == b"Z\0\0\0\5")  # ready for the next query
                    client.sendall(data)
                    continue
                self._sends_left -= 1
                if self._sends_left < 0:
                    self.is_down = True
                    return
                if found := re.search(rb'BEGIN .*search_path = "([\w-]+)"', data):
                    sent, schema = b"", found[1].decode()
                    if schema == self.cut_off:
                        return
                sent += data
                cutting, countdown = self._cutting, self._countdown
                commits = b"COMMIT\0" in data and b"READ COMMITTED" in sent
                if countdown and commits and countdown[0] in sent:
                    self._sends_left, self._countdown = countdown[1], None
                if cutting and commits and cutting[0] in sent and cutting[3] in (None, schema):
                    (_, saved, self._then_down, _), self._cutting, is_doomed = cutting, None, True
                    if not saved:
                        self.is_down |= self._then_down
                        return
                backend.sendall(data)
