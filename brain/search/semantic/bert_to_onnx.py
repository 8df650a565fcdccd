"""Turns safetensors weights into an 8-bit ONNX model, a quarter of the size and faster to run.

It reads BERT, XLM-RoBERTa and ModernBERT. The model takes texts of one length, with no padding.
Run it as `python -m brain.search.semantic.bert_to_onnx FOLDER TARGET`: in a process of its own,
the memory that it takes comes back.
"""

import json
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from brain.files import write_whole
from brain.search.semantic.architectures import MOST_TOKENS, architecture

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
# Weights use seven of the eight bits: without VNNI, x86 adds pairs of products in 16 bits, which could overflow.
_WEIGHT_RANGE = 63


class _Graph(ABC):
    inputs: tuple[str, ...] = ("input_ids",)

    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self._file = weights
        names = weights.keys()
        self._names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in names}
        self._config = config
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    @abstractmethod
    def _output(self) -> str:
        """A classifier's logits, or else the tokens' vectors."""

    def model(self) -> ModelProto:
        output = self._output()
        graph = helper.make_graph(
            self._nodes,
            "bert",
            [
                helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
                for name in self.inputs
            ],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _words(self, name: str) -> str:
        table = self._weight(name)
        scales = np.maximum(np.maximum(table.max(axis=1), -table.min(axis=1)), 1e-9)[:, np.newaxis] / 127
        table /= scales  # in place, since it is half of the model
        rounded = self._op("Gather", self._constant(np.rint(table, out=table).astype(np.int8)), "input_ids")
        return self._op(
            "Mul",
            self._op("Cast", rounded, to=TensorProto.FLOAT),
            self._op("Gather", self._constant(scales), "input_ids"),
        )

    def _attention(self, *inputs: str) -> str:
        heads = self._config["num_attention_heads"]
        return self._op("MultiHeadAttention", *inputs, domain=_RUNTIME, num_heads=heads)

    def _product(self, given: str, weight: NDArray[np.float32], *bias: str) -> str:
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-9) / _WEIGHT_RANGE
        rounded = self._constant(np.rint(weight.T / scales).astype(np.int8))
        return self._op(
            "DynamicQuantizeMatMul", given, rounded, self._constant(scales), "", *bias, domain=_RUNTIME
        )

    def _op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def _named(self, name: str) -> str:
        return self._constant(self._weight(name))

    def _index(self, value: int) -> str:
        return self._constant(np.array([value], np.int64))

    def _constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return self._constants[-1].name


class _Bert(_Graph):
    inputs: tuple[str, ...] = ("input_ids", "token_type_ids")
    _head = ("pooler.dense", "classifier")

    def _output(self) -> str:
        classifies = f"{self._head[1]}.weight" in self._names
        words = self._words("embeddings.word_embeddings.weight")
        kinds, first = self._kinds(), self._first_position()
        table = self._constant(self._weight("embeddings.position_embeddings.weight")[first:])
        positions = self._op("Slice", table, self._index(0), self._op("Shape", "input_ids", start=1))
        state = self._normalised(self._op("Add", words, positions), kinds, "embeddings")
        layers = self._config["num_hidden_layers"]
        for number in range(layers):
            state = self._layer(state, f"encoder.layer.{number}", classifies and number == layers - 1)
        if not classifies:
            return state
        pooled = self._op("Tanh", self._exact(state, self._head[0]))
        return self._op("Flatten", self._exact(pooled, self._head[1]))

    def _kinds(self) -> str:
        return self._op("Gather", self._named("embeddings.token_type_embeddings.weight"), "token_type_ids")

    def _first_position(self) -> int:
        return 0

    def _layer(self, state: str, name: str, first_token_only: bool) -> str:
        asking = state
        if first_token_only:
            asking = self._op("Slice", state, self._index(0), self._index(1), self._index(1))
        attended = self._attention(
            self._dense(asking, f"{name}.attention.self.query"),
            self._dense(state, f"{name}.attention.self.key"),
            self._dense(state, f"{name}.attention.self.value"),
        )
        mixed = self._dense(attended, f"{name}.attention.output.dense")
        state = self._normalised(mixed, asking, f"{name}.attention.output")
        widened = self._op("Gelu", self._dense(state, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._normalised(self._dense(widened, f"{name}.output.dense"), state, f"{name}.output")

    def _dense(self, given: str, name: str) -> str:
        return self._product(given, self._weight(f"{name}.weight"), self._named(f"{name}.bias"))

    def _exact(self, given: str, name: str) -> str:
        product = self._op("MatMul", given, self._constant(self._weight(f"{name}.weight").T))
        return self._op("Add", product, self._named(f"{name}.bias"))

    def _normalised(self, given: str, skipped: str, name: str) -> str:
        return self._op(
            "LayerNormalization",
            self._op("Add", given, skipped),
            self._named(f"{name}.LayerNorm.weight"),
            self._named(f"{name}.LayerNorm.bias"),
            epsilon=self._config["layer_norm_eps"],
        )


class _Roberta(_Bert):
    inputs = ("input_ids",)
    _head = ("classifier.dense", "classifier.out_proj")

    def _kinds(self) -> str:
        return self._constant(self._weight("embeddings.token_type_embeddings.weight")[0])

    def _first_position(self) -> int:
        return int(self._config["pad_token_id"]) + 1


class _ModernBert(_Graph):
    def _output(self) -> str:
        config, places = self._config, np.arange(MOST_TOKENS)
        is_far = np.abs(places - places[:, np.newaxis]) > config["local_attention"] // 2
        window = self._constant(np.where(is_far, -1e9, 0).astype(np.float32)[np.newaxis, np.newaxis])
        length = self._op("Shape", "input_ids", start=1)
        for axis in (2, 3):
            window = self._op("Slice", window, self._index(0), length, self._index(axis))
        wide, near = self._rotation(config["global_rope_theta"]), self._rotation(config["local_rope_theta"])
        state = self._normalised(self._words("embeddings.tok_embeddings.weight"), "embeddings.norm")
        for number in range(config["num_hidden_layers"]):
            name, is_local = f"layers.{number}", number % config["global_attn_every_n_layers"]
            given = self._normalised(state, f"{name}.attn_norm") if number else state
            query, key, value = self._dense(given, f"{name}.attn.Wqkv", 3)
            query, key = (
                self._op(
                    "RotaryEmbedding", each, self._index(0), *(near if is_local else wide), domain=_RUNTIME
                )
                for each in (query, key)
            )
            attended = self._attention(query, key, value, "", "", window if is_local else "")
            state = self._op("Add", state, *self._dense(attended, f"{name}.attn.Wo"))
            state = self._op("Add", state, self._gated(self._normalised(state, f"{name}.mlp_norm"), name))
        return self._normalised(state, "final_norm")

    def _gated(self, given: str, name: str) -> str:
        widened, gate = self._dense(given, f"{name}.mlp.Wi", 2)
        if self._config["hidden_activation"] == "silu":
            active = self._op("QuickGelu", widened, domain=_RUNTIME, alpha=1.0)
        else:
            active = self._op("Gelu", widened, domain=_RUNTIME)
        return self._dense(self._op("Mul", active, gate), f"{name}.mlp.Wo")[0]

    def _rotation(self, base: float) -> tuple[str, str]:
        width = self._config["hidden_size"] // self._config["num_attention_heads"]
        angles = np.outer(np.arange(MOST_TOKENS), base ** (-np.arange(0, width, 2) / width))
        return self._constant(np.cos(angles, dtype=np.float32)), self._constant(
            np.sin(angles, dtype=np.float32)
        )

    def _dense(self, given: str, name: str, parts: int = 1) -> list[str]:
        # A few tokens have values far above the others', so each token is rounded on a scale of its own.
        peak = self._op("ReduceMax", self._op("Abs", given), axes=[-1])
        peak = self._op("Max", peak, self._constant(np.array(1e-9, np.float32)))
        scaled = self._op("Div", given, peak)
        weights = np.split(self._weight(f"{name}.weight"), parts)
        return [self._op("Mul", self._product(scaled, weight), peak) for weight in weights]

    def _normalised(self, given: str, name: str) -> str:
        return self._op(
            "LayerNormalization", given, self._named(f"{name}.weight"), epsilon=self._config["norm_eps"]
        )


_GRAPHS: dict[str | None, type[_Graph]] = {"bert": _Bert, "xlm-roberta": _Roberta, "modernbert": _ModernBert}


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        write_whole(
            target, _GRAPHS[architecture(folder / "config.json")](weights, config).model().SerializeToString()
        )


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
