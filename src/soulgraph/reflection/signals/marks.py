"""Adjusts the detector's judgement of a prompt with the stored marks and with a model's findings."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from soulgraph.core.items import CorrectionMark, only
from soulgraph.graph import signals
from soulgraph.reflection.findings import Correction, Findings
from soulgraph.reflection.signals.detector import Detector, Judgement
from soulgraph.reflection.signals.exchanges import PromptInContext
from soulgraph.reflection.signals.features import hashed
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

_MIN_SIMILARITY = 0.3  # below this, prompts share only common words
_FULL_SHIFT = 6.0  # the shift in log-odds for a prompt with the same words: enough to overturn a score of 0.99


def likeness(a: NDArray[np.intp], b: NDArray[np.intp]) -> float:
    """Return the cosine similarity of two sets of hashed words, or 0 if it is too low to matter."""
    cosine = len(np.intersect1d(a, b, assume_unique=True)) / math.sqrt(len(a) * len(b) or 1)
    return cosine if cosine >= _MIN_SIMILARITY else 0


class CorrectionMarks(Cached):
    """The stored marks, which say whether a prompt is a correction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.by_episode: dict[str, CorrectionMark] = {}
        # The person's marks by episode id: the prompt's hashed words, and 1 for a correction or else -1.
        self._examples: dict[str, tuple[NDArray[np.intp], int]] = {}
        for mark in only(CorrectionMark, signals.select(store.graph, ["verdict"])):
            if mark.sources:
                self.add(mark)

    def add(self, mark: CorrectionMark) -> None:
        self.by_episode[mark.sources[0]] = mark
        if mark.by == "person":
            self._examples[mark.sources[0]] = np.array(mark.buckets, np.intp), 1 if mark.is_correction else -1

    def judge(self, detector: Detector, exchange: PromptInContext) -> Judgement:
        """Judge a prompt. The person's mark wins, then a model's reading, then any other mark, then the detector."""
        buckets = hashed(exchange.turn.words) if self._examples else np.zeros(0, np.intp)
        shift = sum(_FULL_SHIFT * sign * likeness(buckets, marked) for marked, sign in self._examples.values())
        judged = detector.judge(exchange.turn, shift)
        mark = self.by_episode.get(exchange.episode.id)
        found = [one for one in self._store.cached(Findings).about(exchange.episode.id) if isinstance(one, Correction)]
        if mark and mark.by == "person":
            return replace(judged, correction=1.0 if mark.is_correction else 0.0, category=mark.category)
        if found or exchange.episode.read == "whole":  # a model has read it
            return replace(judged, correction=0.9 if found else 0.1, category=found[-1].category if found else None)
        if mark:
            return replace(judged, correction=0.9 if mark.is_correction else 0.1, category=mark.category)
        return judged
