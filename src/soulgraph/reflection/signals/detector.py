"""A linear model that says whether a turn is a correction, and whether it is evidence for a lasting rule.

It needs no embedding model. benchmarks/detector/train.py makes its weights.
"""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from soulgraph.reflection.signals.features import DetectorInput, encode

WEIGHTS = Path(__file__).with_name("weights.npz")
CORRECTION = 0.4  # about where F1 peaks on projects that training has not seen
LASTING = 0.55  # about two prompts in five score this much


@dataclass(frozen=True, slots=True)
class Judgement:
    correction: float
    lasting: float
    category: str | None = None  # only a person or a model gives one


@dataclass(frozen=True, slots=True)
class Detector:
    weights: NDArray[np.float32]  # a row for each feature, then the bias; a column for each score

    def judge(self, turn: DetectorInput, shift: float = 0) -> Judgement:
        """`shift` is added to the log-odds of a correction."""
        positions, values = encode(turn)
        scores = values @ self.weights[positions] + self.weights[-1]
        correction, lasting = 1 / (1 + np.exp(-(scores + (shift, 0)).clip(-30, 30)))
        if turn.standing:
            lasting = max(lasting, 0.9)
        return Judgement(round(float(correction), 3), round(float(lasting), 3))


@functools.cache
def shipped() -> Detector:
    with np.load(WEIGHTS) as file:
        return Detector(file["weights"].astype(np.float32))
