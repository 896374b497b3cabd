"""The prompt hook's classifier: whether a prompt may teach the agent something.

A needless invitation to record it costs a few tokens and a miss costs a rule, so this errs towards yes.
benchmarks/detector/teaching.py makes the weights.
"""

import functools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from soulgraph.reflection.signals.cues import COMPLAINTS
from soulgraph.reflection.signals.features import DetectorInput, encode, hashed
from soulgraph.reflection.signals.subjects import subjects

WEIGHTS = Path(__file__).with_name("teaching.npz")
_LIKELY = 0.1  # log-odds: keeps nearly nine in ten corrections and rules of projects that training has not seen
_FAMILIAR = 0.3  # with a smaller share of its words and word pairs known, a prompt is in an unknown language
_FEWEST_WORDS = 3  # in a shorter prompt, the language cannot be told


def may_teach(prompt: str, reply: str, earlier: str) -> bool:
    """Whether it may correct the agent, state or take back a rule, make a decision, or give a fact to remember.

    `reply` is the agent's last words and `earlier` the previous prompt. Both are empty when a session opens.
    """
    return bool(prompt.strip()) and is_likely(DetectorInput(prompt, reply, earlier), _shipped())


def is_likely(turn: DetectorInput, weights: NDArray[np.float32]) -> bool:
    """`weights` has one for each feature, and then the bias."""
    if turn.standing:
        return True
    if not (subjects(turn.gist) or turn.cues.intersection(COMPLAINTS) or turn.is_answer):
        return False  # "thanks" names nothing, objects to nothing and answers no question
    buckets = hashed(turn.words)
    known = np.count_nonzero(weights[buckets])
    if turn.size >= _FEWEST_WORDS and known <= _FAMILIAR * len(buckets):
        return True  # the agent can read what this model cannot
    positions, values = encode(turn)
    return bool(values @ weights[positions] + weights[-1] >= _LIKELY)


@functools.cache
def _shipped() -> NDArray[np.float32]:
    with np.load(WEIGHTS) as file:
        weights: NDArray[np.float32] = file["weights"].astype(np.float32)
    return weights
