"""The first stage skips work on common words. Here every word that five chunks hold counts as common."""

import random
from dataclasses import replace
from datetime import date
from itertools import islice

import pytest

from brain.caller import SYSTEM, Grant
from brain.search import query, spelling
from brain.search.corpus import Corpus
from brain.search.ranking import shortlist
from brain.store.search.reader import SearchReader
from tests.support.brain import Brain, titles

WORDS = "garden gardener kettle lantern meadow harbour pebble saddle thimble walnut quince ferret".split()  # noqa: SIM905
RARITY = [1 / rank**1.5 for rank in range(1, len(WORDS) + 1)]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    chance = random.Random(5)
    with Brain(tmp_path_factory.mktemp("crowded")) as brain:
        brain.note(
            "Oldest", "A garden, among much else that is said here.", kind="information", domain="Attic"
        )
        for number in range(80):
            title, *words = chance.choices(WORDS, RARITY, k=chance.randint(3, 20))
            body = " ".join(words) + ", on 3 May 2025" * (number % 9 == 0)
            domain = "Secret" if number % 3 else "Open"
            brain.note(f"{title} n{number}", body, kind="information", domain=domain)
        yield brain


@pytest.fixture(autouse=True)
def _small_limits(monkeypatch):
    for name, value in {"FIRST": 3, "_DEEPER": 2, "_COMMON": 4}.items():
        monkeypatch.setattr(shortlist, name, value)


def ranking(view, text, **options):
    corpus, asked = Corpus(view), query.parse(text, date(2026, 3, 2), **options)
    spelling.widen(asked, corpus, None)
    return shortlist.Shortlist(corpus, asked)


@pytest.mark.parametrize("domains", [None, frozenset({"open"})])
def test_the_order_is_that_of_scoring_every_chunk(crowded, domains):
    chance = random.Random(6)

    def check(view):
        for _ in range(150):
            text = " ".join(chance.sample(WORDS, chance.randint(1, 5)))
            text += chance.choice(["", "", "", " in May 2025", ' "kettle"'])
            titles_only = chance.random() < 0.1
            lazy, whole = (ranking(view, text, titles_only=titles_only) for _ in range(2))
            assert list(lazy) == whole.whole(), text

    crowded.home.read(replace(SYSTEM, grant=Grant(domains=domains)), check)


def test_a_common_word_is_looked_up_only_beside_the_rare_one(crowded, monkeypatch):
    sizes, holding = [], SearchReader.holding

    def counted(*arguments):
        sizes.append(len(found := holding(*arguments)))
        return found

    monkeypatch.setattr(SearchReader, "holding", counted)
    best = crowded.home.read(SYSTEM, lambda view: list(islice(ranking(view, "garden thimble"), 3)))
    assert len(best) == 3 and 0 < max(sizes) < 30


def test_a_filter_finds_the_last_of_the_ranking(crowded):
    assert titles(crowded, "garden saddle", domain="Attic") == ["Oldest"]
