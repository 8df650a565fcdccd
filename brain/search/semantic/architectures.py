"""Which safetensors models bert_to_onnx.py can convert. It is apart so that asking does not import `onnx`."""

import json
from pathlib import Path
from typing import Any

MOST_TOKENS = 256  # of a text; the rest is not read


def architecture(config_file: Path) -> str | None:
    """The model's type, or None unless every part of it is one that the converter writes."""
    config: dict[str, Any] = json.loads(config_file.read_bytes()) if config_file.is_file() else {}
    kind: str | None = config.get("model_type")
    if kind in ("bert", "xlm-roberta"):
        shape = config.get("hidden_act"), config.get("position_embedding_type", "absolute")
        return kind if shape == ("gelu", "absolute") else None
    is_plain = (
        config.get("architectures") == ["ModernBertModel"]
        and config.get("hidden_activation") in ("gelu", "silu")
        and not any(config.get(f"{part}_bias") for part in ("attention", "mlp", "norm"))
        and all(config.get(f"{reach}_rope_theta") for reach in ("global", "local"))
    )
    return kind if kind == "modernbert" and is_plain else None
