"""A linear model that says whether a turn is a correction, of what kind, and whether it holds a lasting rule.

It needs no embedding model. benchmarks/detector/train.py makes its weights.
"""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from soulgraph.reflection.signals.features import Turn, encode
from soulgraph.reflection.signals.model import CATEGORIES

WEIGHTS = Path(__file__).with_name("weights.npz")
HEADS = ("correction", "lasting", *CATEGORIES)
CORRECTION = 0.4  # about where F1 peaks on projects that training has not seen
LASTING = 0.3


@dataclass(frozen=True, slots=True)
class Judgement:
    correction: float
    lasting: float
    category: str


@dataclass(frozen=True, slots=True)
class Detector:
    weights: NDArray[np.float32]  # a row for each feature and a column for each head; the last row is the bias

    def judge(self, turn: Turn, shift: float = 0) -> Judgement:
        """`shift` is added to the log-odds of a correction."""
        positions, values = encode(turn)
        scores = values @ self.weights[positions] + self.weights[-1]
        correction, lasting = 1 / (1 + np.exp(-np.clip(scores[:2] + (shift, 0), -30, 30)))
        if any(instruction.form == "standing" for instruction in turn.instructions):
            lasting = max(lasting, 0.9)
        return Judgement(round(float(correction), 3), round(float(lasting), 3), HEADS[2 + int(scores[2:].argmax())])


@functools.cache
def shipped() -> Detector:
    with np.load(WEIGHTS) as file:
        return Detector(file["weights"].astype(np.float32))
