"""A BERT encoder in numpy, for models published without ONNX weights. It spares the user a 2 GB torch install."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

type Matrix = NDArray[np.float32]


def _mapped_tensors(path: Path) -> dict[str, Matrix]:
    """Memory-map a safetensors file's float32 tensors. Most of a multilingual model is vocabulary that goes unused."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    # The file has the length of its JSON header in 8 bytes, then the header, then the tensors.
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    tensors = {}
    for name, entry in orjson.loads(data[8:start].tobytes()).items():
        if entry.get("dtype") == "F32":
            low, high = entry["data_offsets"]
            tensors[name.removeprefix("bert.")] = data[start + low : start + high].view("<f4").reshape(entry["shape"])
    return tensors


class Bert:
    def __init__(self, folder: Path) -> None:
        config = orjson.loads((folder / "config.json").read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("only BERT models run without ONNX weights")
        self._heads, self._layers = config["num_attention_heads"], config["num_hidden_layers"]
        self._epsilon = config["layer_norm_eps"]
        self._tensors = _mapped_tensors(folder / "model.safetensors")

    def encode(self, ids: Sequence[int]) -> Matrix:
        """The last layer's vector for each token."""
        table = {
            name: self._tensors[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        }
        x = table["word"][list(ids)] + table["position"][: len(ids)] + table["token_type"][0]
        x = self._norm("embeddings", x)
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._linear(f"{layer}.attention.output.dense", self._attend(f"{layer}.attention.self", x))
            x = self._norm(f"{layer}.attention.output", x + attended)
            inner = _gelu(self._linear(f"{layer}.intermediate.dense", x))
            x = self._norm(f"{layer}.output", x + self._linear(f"{layer}.output.dense", inner))
        return x

    def _linear(self, name: str, x: Matrix) -> Matrix:
        result: Matrix = x @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]
        return result

    def _attend(self, name: str, x: Matrix) -> Matrix:
        query, key, value = (
            self._linear(f"{name}.{part}", x).reshape(len(x), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) * query.shape[-1] ** -0.5
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Matrix = (weights @ value / weights.sum(axis=-1, keepdims=True)).swapaxes(0, 1).reshape(x.shape)
        return mixed

    def _norm(self, name: str, x: Matrix) -> Matrix:
        scaled = (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + self._epsilon)
        normal: Matrix = scaled * self._tensors[f"{name}.LayerNorm.weight"] + self._tensors[f"{name}.LayerNorm.bias"]
        return normal


def _gelu(x: Matrix) -> Matrix:
    """Return the tanh approximation of GELU, within 0.001. The exact form needs an error function that numpy lacks."""
    activated: Matrix = 0.5 * x * (1 + np.tanh(0.7978846 * x * (1 + 0.044715 * x * x)))
    return activated
