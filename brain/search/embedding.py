"""A sentence-embedding model on ONNX Runtime. Importing this module needs the `semantic` extra."""

import hashlib
import json
import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from brain.errors import BrainError

Vector = NDArray[np.float32]

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_MOST_TOKENS = 256
_ONE_LANGUAGE_VOCABULARY = 60_000
_PLAIN_WORD = re.compile(r"[^\W\d_]+")
# Models differ in how alike they find texts that share nothing. These set the zero of the scale.
_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "Compound interest doubles a debt in nine years.",
    "Knead the dough until it is smooth.",
    "Which violinist won the competition?",
    "The compiler rejects unused variables.",
    "Glaciers carved this valley long ago.",
)


def locate(name: str) -> Path:
    """The folder of a model that is given as a folder, or by its name on Hugging Face. Uses no network."""
    if _is_folder(name):
        if not _is_complete(folder := Path(name).expanduser()):
            raise _missing(f"The folder {folder} does not hold {_TOKENIZER} and an ONNX model.")
        return folder
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(name, _TOKENIZER)
    if not (isinstance(cached, str) and _is_complete(Path(cached).parent)):
        raise _missing(f"{name} is not downloaded yet. The server fetches it when it starts.")
    return Path(cached).parent


def download(name: str) -> None:
    """Fetches a named model into Hugging Face's cache."""
    if _is_folder(name):
        return
    from huggingface_hub import hf_hub_download, list_repo_files
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    disable_progress_bars()
    offered = list_repo_files(name)
    weights = next((file for file in _WEIGHTS if file in offered), None)
    if weights is None or _TOKENIZER not in offered:
        raise _missing(f"{name} does not come with {_TOKENIZER} and ONNX weights.")
    for file in (_POOLING, weights, _TOKENIZER):
        if file in offered:
            hf_hub_download(name, file)


def _missing(detail: str) -> BrainError:
    return BrainError("no_model", detail, "Check BRAINLLM_EMBEDDING_MODEL.")


def _is_folder(name: str) -> bool:
    # Never by looking in the working directory: clients start us inside other people's projects.
    return Path(name).is_absolute() or name.startswith((".", "~"))


def _is_complete(folder: Path) -> bool:
    return (folder / _TOKENIZER).is_file() and any((folder / file).is_file() for file in _WEIGHTS)


class Model:
    def __init__(self, name: str, folder: Path) -> None:
        weights = next(folder / file for file in _WEIGHTS if (folder / file).is_file())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # an arena never gives memory back
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        tokenizer = Tokenizer.from_file(folder / _TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        pooling = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).is_file() else {}
        self._first_token = bool(pooling.get("pooling_mode_cls_token"))
        is_e5 = re.search(r"\be5\b", Path(name).name.lower()) is not None
        self._prefixes = ("query: ", "passage: ") if is_e5 else ("", "")
        self.identity = self._identify(weights, folder / _TOKENIZER)
        probes = self.passages(_UNRELATED)
        self.width = int(probes.shape[1])
        self.unrelated = float(np.mean([first @ second for first, second in combinations(probes, 2)]))

    def query(self, text: str) -> Vector:
        return self._embed(self._prefixes[0] + text)

    def passages(self, texts: Sequence[str]) -> Vector:
        # One at a time: a quantised model's output would depend on the rest of its batch.
        return np.stack([self._embed(self._prefixes[1] + text) for text in texts])

    def reads(self, text: str) -> bool:
        """False for text that a model of one language can only spell out. It finds all such text alike."""
        if self._tokenizer.get_vocab_size() > _ONE_LANGUAGE_VOCABULARY:
            return True
        words = _PLAIN_WORD.findall(text)
        pieces = self._tokenizer.tokenize(" ".join(words), add_special_tokens=False)
        return bool(words) and "[UNK]" not in pieces and len(pieces) <= 1.6 * len(words) + 1

    def _embed(self, text: str) -> Vector:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = output[0] if self._first_token else output.mean(axis=0)
        vector: Vector = (output / (np.linalg.norm(output) or 1)).astype(np.float32)
        return vector

    def _identify(self, *files: Path) -> str:
        """By content, so that new weights under an old name count as another model."""
        digest = hashlib.sha256(repr((self._first_token, self._prefixes)).encode())
        for file in files:
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()[:16]
