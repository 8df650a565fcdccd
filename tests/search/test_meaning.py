"""With the real default model, which the first run downloads."""

import sqlite3
from contextlib import closing, contextmanager

import pytest

from brain.home import Home
from brain.search import DEFAULT_MODEL
from tests.support import needs
from tests.support.brain import Brain
from tests.support.server import wait_until


@pytest.fixture(scope="module")
def model_folder():
    needs.module("onnxruntime")
    from brain.search.embedding import download, locate

    try:
        download(DEFAULT_MODEL)
    except Exception as error:  # noqa: BLE001 - the hub's client raises many kinds
        pytest.skip(f"{DEFAULT_MODEL} cannot be downloaded: {type(error).__name__}")
    return locate(DEFAULT_MODEL)


@contextmanager
def opened(data_dir, model):
    with Brain(data_dir, open_home=lambda folder, clock: Home(folder, clock, embedding_model=model)) as brain:
        yield brain


def settled(brain):
    brain.home.meaning.start()
    wait_until(lambda: brain.health()["search"]["pending"] == 0, "the backlog to clear")


def test_meaning_finds_a_paraphrase_and_no_noise(tmp_path, model_folder):
    with opened(tmp_path, DEFAULT_MODEL) as brain:
        brain.note("Allergies", "Penicillin gives me hives.")
        brain.note("Garden", "The beans go in after the last frost.")
        assert brain.health()["search"]["pending"] >= 2
        assert brain.recall(query="hives")["results"][0]["title"] == "Allergies"
        settled(brain)
        (found,) = brain.recall(query="Which antibiotic must I avoid?", verbose=True)["results"]
        assert (found["title"], found["matchedBy"]) == ("Allergies", ["meaning"])
        assert brain.recall(query="Who won the chess championship?")["results"] == []


def test_another_model_embeds_everything_again(tmp_path, model_folder):
    other = tmp_path / "model"
    other.mkdir()
    (other / "model.onnx").write_bytes(next(model_folder.glob("onnx/*.onnx")).read_bytes())
    (other / "tokenizer.json").write_bytes((model_folder / "tokenizer.json").read_bytes() + b"\n")
    with opened(tmp_path / "data", str(model_folder)) as brain:
        brain.note("Allergies", "Penicillin gives me hives.")
        settled(brain)
    with opened(tmp_path / "data", str(other)) as brain:
        assert brain.health()["search"]["pending"] > 0
        settled(brain)
    with closing(sqlite3.connect(tmp_path / "data" / "embeddings.db")) as connection:
        assert connection.execute("SELECT count(DISTINCT model) FROM vectors").fetchone() == (1,)


def test_without_its_model_keywords_serve_and_health_says_why(tmp_path):
    needs.module("onnxruntime")
    with opened(tmp_path / "data", str(tmp_path / "absent")) as brain:
        brain.note("Allergies", "Penicillin gives me hives.")
        assert brain.recall(query="hives")["results"]
        assert "absent" in brain.health()["search"]["reason"]
