"""Fits the weights with which passages are scored, and shows what each sign is worth to each set.

    python -m benchmarks.fit --folder DIR [--locomo FILE] [--beam FILE] [--model NAME[,RERANKER]] [--set NAME]...
                             [--try WEIGHT=VALUE[,...]]...

Each question is asked once, in this process, and the signs of every shortlisted passage are noted. A passage's score
is a log of odds, so the fit maximises the likelihood of the answering ones, with every set counting alike. The tables
give R@5 and MRR of the notes that hold the evidence, before reranking: for the weights in use, for a fit to all sets,
for fits that leave the scored set out, and for such fits without each sign in turn.

Thresholds, and the weights for conversations, do not add up in this way. `--try` asks every question again with other
values, such as `covered=0.4` or `conversations.assistant=1`, and scores the replies.

The folder keeps the brains, their embeddings and the reranker's scores for the next run. It needs numpy.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from benchmarks import cases, samples
from benchmarks.report import Figures, table
from brain.search import Models
from brain.search.chunks import Chunk
from brain.search.conversations.weights import WEIGHTS as OF_CONVERSATIONS
from brain.search.ranking import scoring
from brain.search.ranking.scoring import Signs
from brain.search.ranking.weights import WEIGHTS

_CANDIDATES = 60  # passages of a question, beside those that answer
_STEPS = 6  # of Newton's method
_PULL = 0.002  # towards zero, which settles a sign that the sets say little of

Array = NDArray[np.float64]
Heard = dict[int, tuple[Chunk, Signs]]


class Asked(NamedTuple):
    signs: Array  # a row for each passage
    notes: NDArray[np.int64]  # of each passage
    answers: NDArray[np.bool_]  # for each piece of evidence, the passages that hold it


@contextmanager
def _listening() -> Iterator[Heard]:
    heard: Heard = {}
    points = scoring.points

    def note(chunk: Chunk, signs: Signs) -> list[float]:
        heard.setdefault(chunk.id, (chunk, signs))
        return points(chunk, signs)

    with patch.object(scoring, "points", note):
        yield heard


def _asked(heard: Heard, evidence: Sequence[str], names: Sequence[str]) -> Asked:
    chunks = [chunk for chunk, _ in heard.values()]
    columns = [
        [signs.get(name) or [0] * len(chunk.stems) for name in names] for chunk, signs in heard.values()
    ]
    signs = np.hstack([np.array(each, float) for each in columns]).T
    texts = [passage.text for chunk in chunks for passage in chunk.passages]
    answers = np.array([[wanted in text for text in texts] for wanted in evidence])
    kept = answers.any(axis=0)
    kept[np.argsort(-signs @ _in_use(names))[:_CANDIDATES]] = True
    notes = np.array([chunk.key for chunk in chunks for _ in chunk.passages])
    return Asked(signs[kept], notes[kept], answers[:, kept])


def _in_use(names: Sequence[str]) -> Array:
    return np.array([getattr(WEIGHTS, name) for name in names])


def fit(sets: Sequence[Sequence[Asked]], start: Array, used: NDArray[np.bool_]) -> Array:
    usable = [[each for each in asked if each.answers.any()] for asked in sets]
    every = [each for asked in usable for each in asked]
    shares = np.array([1 / len(asked) / len(sets) for asked in usable for _ in asked])
    sizes = [len(each.signs) for each in every]
    firsts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(every)), sizes)
    signs = np.vstack([each.signs for each in every]) * used
    targets = np.concatenate([each.answers.any(axis=0) for each in every])
    weights = start * used
    for _ in range(_STEPS):
        odds = np.exp(signs @ weights)
        chance = odds / np.add.reduceat(odds, firsts)[owner]
        wanted = odds * targets / np.add.reduceat(odds * targets, firsts)[owner]
        centred = signs - np.add.reduceat(signs * chance[:, None], firsts)[owner]
        slope = signs.T @ ((chance - wanted) * shares[owner]) + _PULL * weights
        curve = centred.T @ (centred * (chance * shares[owner])[:, None]) + _PULL * np.eye(len(start))
        weights = weights - np.linalg.solve(curve, slope)
    return weights


def _figures(name: str, asked: Sequence[Asked], weights: Array) -> Figures:
    shares, firsts = [], []
    for signs, notes, answers in asked:
        order = list(dict.fromkeys(notes[np.argsort(-signs @ weights)].tolist()))
        ranks = [min((order.index(note) + 1 for note in notes[each]), default=np.inf) for each in answers]
        shares.append(sum(rank <= 5 for rank in ranks) / len(ranks))
        firsts.append(1 / min(ranks))
    return {f"{name} R@5": float(np.mean(shares)), f"{name} MRR": float(np.mean(firsts))}


def report(sets: Mapping[str, Sequence[Asked]], names: Sequence[str]) -> None:
    start, every = _in_use(names), np.ones(len(names), bool)
    fitted = fit(list(sets.values()), start, every)
    rows: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for name, asked in sets.items():
        others = [each for other, each in sets.items() if other != name]
        rows["in use"] |= _figures(name, asked, start)
        rows["fitted to all"] |= _figures(name, asked, fitted)
        if others:
            rows["left out"] |= _figures(name, asked, fit(others, start, every))
            for sign in names:
                used = np.array(names) != sign
                rows[f"left out, without {sign}"] |= _figures(name, asked, fit(others, start, used))
    weights = {name: {"In use": start[at], "Fitted": fitted[at]} for at, name in enumerate(names)}
    print(table(weights, 2), table(rows, 3), sep="\n\n")


@contextmanager
def _trying(change: str) -> Iterator[None]:
    with ExitStack() as stack:
        for name, _, value in (each.partition("=") for each in change.split(",") if each):
            owner = OF_CONVERSATIONS if name.startswith("conversations.") else WEIGHTS
            name = name.removeprefix("conversations.")
            stack.enter_context(patch.dict(vars(owner), {name: type(getattr(owner, name))(value)}))
        yield


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--locomo", type=Path, default=os.environ.get("BENCH_LOCOMO") or None)
    parser.add_argument("--beam", type=Path, default=os.environ.get("BENCH_BEAM") or None)
    parser.add_argument("--model", default="off", help="as in benchmarks.quality")
    parser.add_argument("--set", action="append", help="such as LoCoMo; default: all")
    parser.add_argument("--try", action="append", dest="changes", default=[])
    options = parser.parse_args()
    cases.silence_calls()
    embedding, _, reranking = options.model.partition(",")
    models = Models.chosen(embedding, reranking)
    replies: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    noted: list[tuple[str, Heard, Sequence[str]]] = []
    for sample in samples.samples(options.locomo, options.beam):
        if options.set and sample.set not in options.set:
            continue
        with samples.opened(sample, options.folder, models) as (ask, ids):
            for change in ("", *options.changes):
                for question in sample.questions:
                    with _trying(change), _listening() as heard:
                        scores = question.score(ask(question.arguments), ids)
                    for metric in ("R@5", "MRR", "In budget", "Reached", "Empty"):
                        if metric in scores:
                            replies[f"{sample.set} {change}"][metric].append(scores[metric])
                    if heard and question.evidence and not change:
                        noted.append((sample.set, heard, question.evidence))
    means = {name: {metric: mean(each) for metric, each in row.items()} for name, row in replies.items()}
    print(table(means, 3), end="\n\n", flush=True)
    names = sorted({name for _, heard, _ in noted for _, signs in heard.values() for name in signs})
    sets: defaultdict[str, list[Asked]] = defaultdict(list)
    for name, heard, evidence in noted:
        sets[name].append(_asked(heard, evidence, names))
    if sets:
        report(sets, names)


if __name__ == "__main__":
    main()
