"""What is particular to a brain in PostgreSQL. The switch in tests/support/postgres.py runs all the rest there."""

import os
import random
import re
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC

import pytest

from brain.caller import FIRST, OWNER, SYSTEM
from brain.clock import Clock
from brain.errors import Unavailable
from brain.home import Home, indexes, open_store
from brain.store import EVERYTHING, Store, Where, copying, derived, migrations
from brain.store.database import SqliteDatabase
from brain.store.search.words import WordIndex, purge
from tests.support import needs
from tests.support.brain import Brain, titles
from tests.support.postgres import PASSWORD, Brains, Relay
from tests.support.server import free_port
from tests.support.transcripts import chat, import_chats

needs.module("psycopg")
CLOCK = Clock(UTC)


@pytest.fixture
def brains(cluster):
    with closing(Brains(cluster.url, connections=4)) as opened:
        yield opened


@pytest.fixture
def store(brains, tmp_path):
    return Store(brains.database(tmp_path), CLOCK)


@pytest.fixture
def both(brains, tmp_path):
    with closing(SqliteDatabase(tmp_path / "file" / "brain.db")) as file:
        yield file, brains.database(tmp_path)


def add(store, title, labels=()):
    with store.transaction(OWNER, "test") as tx:
        return tx.create(None, title, title, labels)


def notes(store):
    with store.view(SYSTEM) as view:
        return [view.get(each.id) for each in view.find(EVERYTHING)]


def refusal(action):
    with pytest.raises(Unavailable) as caught:
        action()
    assert PASSWORD not in "".join(traceback.format_exception(caught.value))
    return caught.value


def test_both_have_the_same_tables_and_columns(both):
    with both[0].reading() as file, both[1].reading() as schema:
        assert (
            file.tables() - {"sqlite_sequence"}
            == schema.tables() - {"schema_version"}
            == set(copying.BRAIN.tables)
        )
        for table in copying.BRAIN.tables:
            theirs = schema.execute(
                "SELECT attname, format_type(atttypid, NULL) FROM pg_attribute"
                " WHERE attrelid = to_regclass(?) AND attnum > 0 ORDER BY attnum",
                (table,),
            )
            types = {"INTEGER": "bigint", "TEXT": "text", "BLOB": "bytea", "REAL": "double precision"}
            ours = file.execute("SELECT name, type FROM pragma_table_info(?)", (table,))
            assert list(theirs) == [(name, types[each]) for name, each in ours]


def test_a_brain_moves_there_and_back(brains, tmp_path):
    with Brain(tmp_path / "first", open_home=in_a_file) as first:
        tea = first.note("Tea", "Green, with [[Lemon]].")
        first.revise(noteId=tea, find="Green", body="Black")
        with (
            first.home.store.database.reading() as source,
            brains.database(tmp_path / "second").writing() as to,
        ):
            copying.BRAIN.replace(source, to)
            copying.rebuild(to, indexes())
        before, change = notes(first.home.store), first.last_change()
    with Brain(tmp_path / "second", open_home=brains.open_home) as second:
        assert notes(second.home.store) == before
        second.revise(noteId=tea, find="Black", body="White", dryRun=True)
        lemon = second.note("Lemon")
        assert second.last_change() == change + 1
        assert second.read(ids=[tea])["notes"][0]["links"][0]["id"] == lemon
        second.backup(name="moved")
        after = notes(second.home.store)
        (tmp_path / "third").mkdir()
        with second.home.backups.shelf.opened("moved") as file:
            file.rename(tmp_path / "third" / "brain.db")
    with Brain(tmp_path / "third", open_home=in_a_file) as third:
        assert notes(third.home.store) == after
        assert titles(third, "black") == ["Tea"]
        assert third.home.disagreements() == []


def in_a_file(data_dir, clock):
    return Home(data_dir, clock, database=SqliteDatabase(data_dir / "brain.db"))


def test_both_word_indexes_find_the_same(both):
    chance, index = random.Random(1), WordIndex("trial", is_sampled=True)
    words = ["a", "ab", "abc", "Ab", "c#", "c++", "1.5", "é", "茶", "a_b", "it's", "%", "\\", "x" * 3000]

    def some(most):
        return " ".join(chance.choices(words, k=chance.randint(1, most)))

    rows = [*(some(8) for _ in range(60)), "a " * 17_000 + "late phrase", "gone", ""]
    questions = [[[some(2) for _ in range(2)] for _ in range(chance.randint(1, 2))] for _ in range(200)]
    questions += [[["a late"]], [["phrase late"]], [["gone"]], [["%"], ["a"]]]
    answers = []
    for database in both:
        with database.writing() as connection:
            derived.recreate(connection, index.tables, 0)
            for number, tokens in enumerate(rows):
                index.add(connection, number, tokens)
            index.remove(connection, [(61, "gone"), (3, rows[3])])
            found = [index.holding(connection, each) for each in questions]
            phrases = ["a", "ab abc", "late phrase", "gone"]
            for phrase, few in zip(phrases, index.some_holding(connection, phrases, 2), strict=True):
                every = index.holding(connection, [[phrase]])
                assert len(few) == len(set(few) & set(every)) == len(every[:2])
            if connection.dialect == "postgres":
                purge(connection)
            answers.append([found, [index.terms(connection, each) for each in ("a", "c", "g", "é")]])
    assert answers[0] == answers[1]
    assert answers[1][0][-4:] == [[60], [], [], []]


@pytest.mark.parametrize(
    "text", ["a\0b", "\uffff0000", '{"\\},NULL', random.Random(1).randbytes(4000).hex()], ids=len
)
def test_any_text_is_kept_and_found(brains, tmp_path, text):
    store = open_store(tmp_path, CLOCK, brains.database(tmp_path))
    made = add(store, text, [("topic", text), ("alias", f"{text} too")])
    assert notes(store) == [made]
    with store.view(SYSTEM) as view:
        for where in (Where(title=text), Where(label=("topic", text)), Where(alias=f"{text} too")):
            assert view.ids(where) == [made.id]
        assert view.ids(Where(title_keys=view.title_keys(EVERYTHING))) == [made.id]
        assert view.ids(Where(ids=["\ud800", text])) == []


def test_a_passage_of_a_message_is_cut_where_sqlite_cuts_it(brains, tmp_path):
    said = "Pasted from a PDF: o\uffffce, \uffff0000 and \0. " * 70 + "\n\nThe kiln is in the o\uffffce."
    found = []
    for name, open_home in (("file", in_a_file), ("server", brains.open_home)):
        with Brain(tmp_path / name, open_home=open_home) as brain:
            import_chats(brain.home, chat("Pasted", said))
            found.append(brain.recall(query="kiln")["results"][0]["passages"])
    assert found[0] == found[1] and found[1][0].endswith("The kiln is in the o\uffffce.")


def test_replicas_that_start_together_migrate_once_and_take_turns(cluster, brains, tmp_path):
    def replica(number):
        own = Brains(cluster.url, prefix=brains.server.prefix)
        with closing(own.server):
            store = open_store(tmp_path, CLOCK, own.database(tmp_path))
            for _ in range(5):
                with store.transaction(OWNER, "test") as tx:
                    tx.set_state("count", (tx.state("count") or 0) + 1)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(replica, range(3)))
    with Store(brains.database(tmp_path), CLOCK).view(SYSTEM) as view:
        assert view.state("count") == 15


def test_an_older_process_fails_clearly(brains, store, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", (*migrations.STEPS, "CREATE TABLE later (a INTEGER)"))
        brains.database(tmp_path)
    for action in (lambda: notes(store), lambda: add(store, "Tea"), lambda: brains.database(tmp_path)):
        assert refusal(action).code == "newer_database"


def test_so_does_one_whose_index_another_release_has_rebuilt(brains, tmp_path, monkeypatch):
    older = open_store(tmp_path, CLOCK, brains.database(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr("brain.search.index.FORMAT", 1000)
        open_store(tmp_path, CLOCK, brains.database(tmp_path))
    assert refusal(lambda: add(older, "Tea")).code == "newer_database"


def test_more_threads_than_connections_may_each_hold_two(store):
    def nested(number):
        with store.view(SYSTEM) as view:
            before = view.count()
            add(store, f"Note {number}")
            assert len(notes(store)) > before == len(view.find())

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(nested, range(16)))
    assert len(notes(store)) == 16


def test_a_write_whose_failed_statement_was_caught_is_not_acknowledged(store):
    with pytest.raises(Exception, match="A statement failed"), store.database.writing() as connection:
        connection.execute("INSERT INTO state VALUES ('a', '1')")
        with suppress(Exception):
            connection.execute("INSERT INTO state VALUES ('a', '2')")


def test_a_restart_is_a_clear_error_and_then_forgotten(cluster, store):
    tea = add(store, "Tea")

    def interrupted():
        with store.transaction(OWNER, "test") as tx:
            tx.create(None, "Lost", "")
            cluster.stop()

    try:
        for action in (interrupted, lambda: notes(store)):
            error = refusal(action)
            assert error.code == "database_unavailable"
    finally:
        cluster.start()
    assert notes(store) == [tea]
    cluster.stop()
    cluster.start()
    assert add(store, "Milk") in notes(store)


def test_a_commit_whose_answer_is_lost_is_reported_as_unknown(cluster, tmp_path):
    with closing(Relay(cluster.url)) as relay, closing(Brains(relay.url)) as brains:
        store = Store(brains.database(tmp_path), CLOCK)
        relay.cut_at_commit("Tea")
        error = refusal(lambda: add(store, "Tea"))
        assert error.code == "outcome_unknown" and "Nothing was changed" not in error.detail
        assert [each.title for each in notes(store)] == ["Tea"]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("tests:", "nobody:", "database_unavailable"),
        (":tulip", ":a@tulip", "bad_database_url"),
        (":tulip", ":a/tulip", "bad_database_url"),
        (":tulip", ":%zztulip", "bad_database_url"),
        ("postgresql:", "mysql:", "bad_database_url"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(cluster, tmp_path, caplog, old, new, code):
    assert refusal(lambda: Brains(cluster.url.replace(old, new)).database(tmp_path)).code == code
    assert PASSWORD not in caplog.text


@pytest.mark.parametrize(
    ("part", "new", "cause"),
    [
        ("tests:", "zzrole:", "password authentication"),
        ("/postgres$", "/zzbase", "does not exist"),
        (r":\d+/", f":{free_port()}/", "refused"),
    ],
    ids=["role", "database", "port"],  # every worker must collect the same names
)
def test_a_failure_to_connect_gives_its_cause_and_no_part_of_the_url(cluster, tmp_path, part, new, cause):
    detail = refusal(lambda: Brains(re.sub(part, new, cluster.url)).database(tmp_path)).detail
    assert cause in detail and not re.search(r"zz|127|\d", detail), detail


def test_erasing_leaves_no_word_in_any_table(brains, tmp_path):
    with Brain(tmp_path, open_home=brains.open_home) as brain:

        def holding():
            with brain.home.store.database.reading() as connection:
                query = "SELECT 1 FROM {} t WHERE CAST(t AS text) ILIKE '%zzquark%'".format
                return {each for each in connection.tables() if connection.execute(query(each)).fetchone()}

        note = brain.note("Zzquark", "About zzquark.")
        assert "search_terms" in holding()
        brain.home.erase(note)
        assert holding() == set()


def test_a_connection_serves_only_so_many_brains(brains, store, tmp_path, monkeypatch):
    def backend():
        with store.database.reading() as connection:
            return connection.execute("SELECT pg_backend_pid()").fetchone()

    monkeypatch.setattr("brain.db.postgres._MOST_SERVED", 2)
    brains.database(tmp_path / "second")
    before = {backend() for _ in range(8)}
    assert backend() in before
    made = add(store, "Tea")
    with store.view(SYSTEM) as under_way:
        brains.database(tmp_path / "third")
        assert under_way.get(made.id) == made
    assert before.isdisjoint(backend() for _ in range(8))


def test_a_brain_is_measured_without_reading_the_catalogue_of_all(brains, store, tmp_path):
    read = "SELECT pg_stat_get_xact_tuples_returned(CAST('pg_class' AS regclass))"
    with store.database.writing() as connection:
        before = connection.execute(f"{read} AS before").fetchone()
        assert "notes" in connection.tables() and connection.used_bytes()
        connection.after_loading()
        assert connection.execute(read).fetchone() == before


def test_the_benchmark_builds_the_same_large_brain_in_both(cluster, tmp_path):
    from benchmarks import large_brains
    from brain.db.postgres import Server
    from brain.store.postgres import PostgresDatabase

    large_brains.in_sqlite(tmp_path, 5)
    script = (
        "import benchmarks.large_brains as it, pathlib, sys; it.in_postgres(pathlib.Path(sys.argv[1]), 5)"
    )
    settings = os.environ | {"BENCH_POSTGRES_URL": cluster.url}
    subprocess.run([sys.executable, "-c", script, tmp_path], env=settings, check=True)
    file = tmp_path / large_brains.name_of(50) / "brain.db"
    with (
        closing(Server(f"{cluster.url.rpartition('/')[0]}/{file.parent.name}")) as server,
        closing(Store(file, CLOCK)) as ours,
    ):
        theirs = open_store(file.parent, CLOCK, PostgresDatabase(server, FIRST, file))
        assert notes(theirs) == notes(ours)
        assert sum(each.kind == "information" for each in notes(ours)) == 50
