"""Embeddings that replicas share, with the real default model."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from brain.home import Home
from brain.search import DEFAULT_MODEL, Models
from brain.store.database import SqliteDatabase
from brain.store.search import vector_file, vector_tables
from tests.brain.search.test_meaning import PARAPHRASE, model_folder, other_model, prepared, settled  # noqa: F401
from tests.support import needs
from tests.support.brain import Brain, titles
from tests.support.postgres import PGVECTOR, Brains, Cluster
from tests.support.server import wait_until
from tests.support.transcripts import chat, import_chats

needs.module("psycopg")


@pytest.fixture(scope="module")
def cluster_with_pgvector():
    with closing(Cluster(os.environ.get(PGVECTOR))) as started:
        yield started


@pytest.fixture
def replica(tmp_path, monkeypatch):
    """Opens the one brain of a database, each time with a folder and connections of its own."""
    from brain.db.postgres import Server
    from brain.store.postgres import PostgresDatabase

    prepared(DEFAULT_MODEL)
    monkeypatch.setattr("brain.search.semantic.meaning._GRACE_SECONDS", 0)
    monkeypatch.setattr(vector_tables.VectorTables, "poll_seconds", 0.1)

    def opened(url, name, model=DEFAULT_MODEL):
        server = stack.enter_context(closing(Server(url)))

        def home(folder, clock):
            database = PostgresDatabase(server, "one", folder / "brain.db")
            return Home(folder, clock, models=Models(model), database=database)

        return stack.enter_context(Brain(tmp_path / name, open_home=home))

    with ExitStack() as stack:
        yield opened


def run(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as session:
        found = session.execute(statement)
        return found.fetchall() if found.description else None


def install_pgvector(url):
    if not run(url, "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
        needs.missing(f"needs a PostgreSQL with pgvector: set {PGVECTOR} to the folder of its programs")
    run(url, "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")


def test_replicas_embed_each_passage_once_and_all_find_it(replica, database_url, monkeypatch, tmp_path):
    from brain.search.semantic.embedding import Model

    usual, embedded = Model.passages, []
    monkeypatch.setattr("brain.search.semantic.backlog._PASSAGES", 1)
    monkeypatch.setattr(Model, "passages", lambda *given: embedded.extend(given[1]) or usual(*given))
    first, second, idle = (replica(database_url, name) for name in "abc")
    first.note("Allergies", "Penicillin gives me hives.")
    import_chats(second.home, chat("Rash", "Penicillin gives me hives.", "Tell your doctor."))
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda each: each.home.meaning.catch_up(bool), (first, second)))
    assert idle.health()["search"] == {"pending": 0, "model": DEFAULT_MODEL}
    assert len(embedded) == len(set(embedded))
    assert set(titles(idle, PARAPHRASE)) == {"Allergies", "Rash"}
    assert not list(tmp_path.rglob(vector_file.FILE_NAME))


def test_a_running_replica_embeds_what_another_writes(replica, database_url):
    first, second = (replica(database_url, name) for name in "ab")
    settled(first)
    second.note("Allergies", "Penicillin gives me hives.")
    settled(first)
    assert titles(second, PARAPHRASE) == ["Allergies"]


@pytest.mark.parametrize("has_pgvector", [False, True])
def test_no_replica_finds_what_a_note_no_longer_says(replica, cluster_with_pgvector, has_pgvector):
    url = cluster_with_pgvector.new_database()
    if has_pgvector:
        install_pgvector(url)
    first, second = (replica(url, name) for name in "ab")

    def found():
        """Of the old text and the new, on both replicas."""
        settled(first)
        seen = [
            [titles(each, query) for query in (PARAPHRASE, "What pet do I own?")] for each in (first, second)
        ]
        assert seen[0] == seen[1]
        return seen[0]

    note = second.note("Facts", "Penicillin gives me hives.")
    assert found() == [["Facts"], []]
    second.revise(noteId=note, body="My dog is a spaniel.", mode="replace")
    assert "Penicillin" not in str(first.recall(query=PARAPHRASE))  # before it is embedded, too
    assert found() == [[], ["Facts"]]
    first.undo(changeId=first.last_change())
    assert found() == [["Facts"], []]
    second.forget(noteId=note)
    assert found() == [[], []]
    first.recover(noteId=note)
    assert found() == [["Facts"], []]
    second.home.erase(note)
    assert found() == [[], []]
    second.note("Facts", "Penicillin gives me hives.")
    assert found() == [["Facts"], []]


def test_replicas_with_two_models_both_find_until_one_is_left(replica, database_url, other_model):  # noqa: F811
    def models():
        return run(database_url, "SELECT count(DISTINCT model) FROM brainllm_vectors_one.signs")[0][0]

    old = replica(database_url, "a")
    old.note("Allergies", "Penicillin gives me hives.")
    settled(old)
    new = replica(database_url, "b", other_model)
    assert new.health()["search"]["pending"] > 0
    for each in (new, old):
        settled(each)
        assert titles(each, PARAPHRASE) == ["Allergies"]
    assert models() == 2
    old.home.meaning.close()
    replica(database_url, "c", other_model).home.meaning.catch_up(bool)
    assert (models(), titles(new, PARAPHRASE)) == (1, ["Allergies"])


def test_a_running_replica_embeds_a_restored_brain_with_as_many_chunks(replica, database_url, tmp_path):
    def in_sqlite(folder, clock):
        return Home(folder, clock, database=SqliteDatabase(folder / "brain.db"))

    brain = replica(database_url, "a")
    for name, body in (("one", "The kiln is cold."), ("two", "Penicillin gives me hives.")):
        with Brain(tmp_path / name, open_home=in_sqlite) as backup:
            backup.note("Allergies", body)
            brain.home.backups.shelf.swap(brain.home.store, backup.home.store.database, name)
        settled(brain)
    assert titles(brain, PARAPHRASE) == ["Allergies"]


def test_hidden_notes_crowd_out_no_visible_one(replica, database_url, monkeypatch):
    monkeypatch.setattr(vector_tables, "_DEPTHS", (2, 4, -1))
    brain = replica(database_url, "a")
    for number in range(8):
        brain.note(f"Drug {number}", f"I must avoid the antibiotic number {number}.", domain="health")
    brain.note("Allergies", "Penicillin gives me hives.", domain="travel")
    settled(brain)
    assert titles(brain.client("agent", domains=["travel"]), PARAPHRASE) == ["Allergies"]


def test_erasing_removes_vectors_even_through_a_replica_with_no_model(replica, database_url):
    first = replica(database_url, "a")
    note = first.note("Allergies", "Penicillin gives me hives.")
    first.home.meaning.catch_up(bool)
    [(digest,)] = run(
        database_url, "SELECT digest FROM brainllm_brain_one.search_chunks ORDER BY id DESC LIMIT 1"
    )

    def standing(table):
        name = f"brainllm_vectors_one.{table}"
        query = f"SELECT bool_or(digest = {digest}), pg_relation_filenode('{name}') FROM {name}"
        return run(database_url, query)[0]

    before = {table: standing(table) for table in ("vectors", "signs")}
    replica(database_url, "b", model=None).home.erase(note)
    for table, (was_held, old_file) in before.items():
        is_held, file = standing(table)
        assert (was_held, is_held, file == old_file) == (True, False, False)
    first.home.store.database.drop()
    assert not run(database_url, "SELECT 1 FROM pg_namespace WHERE nspname LIKE 'brainllm%one'")


def test_pgvector_may_come_and_go_and_the_order_is_that_of_sqlite(cluster_with_pgvector, tmp_path):
    import numpy as np

    from brain.search.semantic.vectors import Vectors

    url, width = cluster_with_pgvector.new_database(), 100
    run(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET track_functions = 'all'")
    query, *rows = np.random.default_rng(1).normal(size=(1201, width)).astype(np.float32)
    with closing(Brains(url)) as brains, closing(vector_file.opened(tmp_path / "file", "model")) as file:
        ours, sqlite = (
            Vectors(each, width) for each in (brains.database(tmp_path).vectors("model", width), file)
        )
        for each in (ours, sqlite):
            each.save(dict.fromkeys(range(-300, 300), 2), np.stack(rows))
        assert ours.cosines(query, [-1, 7, 999]) == sqlite.cosines(query, [-1, 7, 999])
        assert list(ours.nearest(query)) == sqlite.nearest(query)
        install_pgvector(url)
        assert list(ours.nearest(query)) == sqlite.nearest(query)
        calls = "SELECT calls FROM pg_stat_user_functions WHERE funcname = 'hamming_distance'"
        wait_until(lambda: list(ours.nearest(query)) and run(url, calls), "pgvector to be called")
        run(url, "DROP EXTENSION vector")
        assert list(ours.nearest(query)) == sqlite.nearest(query)
