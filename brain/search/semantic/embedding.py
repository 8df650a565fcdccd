"""A sentence-embedding model on ONNX Runtime. Importing this module needs the `semantic` extra."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from brain.search.semantic import probes
from brain.search.semantic.models import POOLING, TOKENIZER, Network

Vector = NDArray[np.float32]

_BATCH_TOKENS = 192  # more no longer fit the processor's cache, and are slower
_THREADS = min(4, max(2, (os.cpu_count() or 1) // 2))
_CHANCE = 0.06  # the mean likeness of notes that share no subject, on the scale of the default model


class Model:
    def __init__(self, name: str) -> None:
        self.network = Network(name)
        folder = self.network.folder
        pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).is_file() else {}
        # sentence-transformers wrote a flag for each mode, and now writes the mode's name or a list of names.
        named = pooling.get("pooling_mode")
        self._first_token = (
            named in ("cls", ["cls"]) if named else bool(pooling.get("pooling_mode_cls_token"))
        )
        is_e5 = re.search(r"\be5\b", Path(name).name.lower()) is not None
        self._prefixes = ("query: ", "passage: ") if is_e5 else ("", "")
        self.identity = self._identify(self.network.weights, folder / TOKENIZER)
        texts, chance = (probes.NOTES, _CHANCE) if self.network.is_multilingual else (probes.ENGLISH, 0.0)
        vectors = [self._embed([self._encoded(text)])[0] for text in texts]
        self.width = len(vectors[0])
        usual = float(np.mean([first @ second for first, second in combinations(vectors, 2)]))
        self.unrelated = (usual - chance) / (1 - chance)  # the cosine at which likeness is 0

    def query(self, text: str) -> Vector:
        vector: Vector = self._embed([self.network.tokenizer.encode(self._prefixes[0] + text)])[0]
        return vector

    def passages(self, texts: Sequence[str], is_stopped: Callable[[], bool] = lambda: False) -> Vector | None:
        """None if it was stopped."""
        encoded = list(map(self._encoded, texts))
        vectors = np.empty((len(texts), self.width), np.float32)

        def fill(batch: list[int]) -> None:
            if not is_stopped():
                vectors[batch] = self._embed([encoded[at] for at in batch])

        with ThreadPoolExecutor(_THREADS, "brainllm-embed") as threads:
            list(threads.map(fill, self._batches([len(each.ids) for each in encoded])))
        return None if is_stopped() else vectors

    def _batches(self, lengths: Sequence[int]) -> Iterator[list[int]]:
        """The positions of texts of one length, since padding costs more than a larger batch saves."""
        longest_first = sorted(range(len(lengths)), key=lambda at: -lengths[at])
        for length, group in groupby(longest_first, lengths.__getitem__):
            size = max(1, _BATCH_TOKENS // max(length, 1)) if self.network.takes_batches else 1
            same = list(group)
            yield from (same[at : at + size] for at in range(0, len(same), size))

    def _encoded(self, passage: str) -> Encoding:
        return self.network.tokenizer.encode(self._prefixes[1] + passage)

    def _embed(self, texts: Sequence[Encoding]) -> Vector:
        output = self.network.run_batch(texts)
        if output.ndim == 3:
            output = output[:, 0] if self._first_token else output.mean(axis=1)
        vectors: Vector = output / np.maximum(np.linalg.norm(output, axis=1, keepdims=True), 1e-9)
        return vectors.astype(np.float32)

    def _identify(self, *files: Path) -> str:
        """By content, so that new weights under an old name count as another model."""
        digest = hashlib.sha256(repr((self._first_token, self._prefixes)).encode())
        for file in files:
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()[:16]
