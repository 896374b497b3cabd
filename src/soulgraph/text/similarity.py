"""Similarity of short texts: by the terms that they share, and by the cosine of their vectors."""

import math
from collections.abc import Callable, Sequence, Set
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float32]


def jaccard(a: Set[str], b: Set[str]) -> float:
    """The share of all their terms that both have."""
    return len(a & b) / len(a | b) if a and b else 0.0


def overlap(a: Set[str], b: Set[str], weigh: Callable[[str], float]) -> float:
    """Score two sets of terms from 0 to 1: the mean of their cosine and the share of the smaller that both have."""
    shared = sum(map(weigh, a & b))
    return overlap_of_weights(shared, sum(map(weigh, a)), sum(map(weigh, b))) if shared else 0


def overlap_of_weights(shared: float, ours: float, theirs: float) -> float:
    """`overlap`, given the total weight of the shared terms and of each set."""
    return (shared / math.sqrt(ours * theirs) + shared / min(ours, theirs)) / 2 if shared else 0


class TextEmbedder(Protocol):
    """The part of the index's embedder that is needed here."""

    @property
    def scale(self) -> Callable[[Floats], Floats]: ...

    def embed(self, texts: Sequence[str]) -> Floats: ...


class Cosines:
    """Cosines of texts, on the default model's scale. It remembers the vectors of recent texts."""

    def __init__(self, embedder: TextEmbedder) -> None:
        self._embedder = embedder
        self._vector = lru_cache(maxsize=4000)(lambda text: embedder.embed([text])[0])

    def between(self, a: str, b: str) -> float:
        return float(self._embedder.scale(self._vector(a) @ self._vector(b)))

    def table(self, rows: Sequence[str], columns: Sequence[str]) -> Floats:
        ours, theirs = (np.array([self._vector(text) for text in texts]) for texts in (rows, columns))
        return self._embedder.scale(ours @ theirs.T)
