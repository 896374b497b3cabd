"""How likely a prompt is to make or accept a decision, when its wording does not settle that.

A logistic regression over the cues in `features`. `benchmarks/decisions_train.py` writes its weights.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from soulgraph.reflection.decisions.features import NAMES


@dataclass(frozen=True)
class Classifier:
    weights: NDArray[np.float32]
    bias: float
    threshold: float

    def chance(self, cues: NDArray[np.float32]) -> float:
        return 1 / (1 + math.exp(-float(cues @ self.weights) - self.bias))


@cache
def shipped() -> Classifier:
    saved = json.loads((files(__package__) / "weights.json").read_text())
    return Classifier(
        np.array([saved["weights"][name] for name in NAMES], np.float32), saved["bias"], saved["threshold"]
    )
