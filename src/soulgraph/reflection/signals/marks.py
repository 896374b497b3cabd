"""What the detector has been told about single prompts, and what it learns from that."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from soulgraph.reflection.findings import Correction, Findings
from soulgraph.reflection.signals.detector import Detector, Judgement
from soulgraph.reflection.signals.exchanges import PromptInContext
from soulgraph.reflection.signals.features import hashed
from soulgraph.reflection.signals.signal import read
from soulgraph.store.store import Store

_ALIKE = 0.3  # below this, prompts share only small words
_PULL = 6.0  # log-odds for a prompt worded the same: enough to overturn a score of 0.99


def likeness(a: NDArray[np.intp], b: NDArray[np.intp]) -> float:
    cosine = len(np.intersect1d(a, b, assume_unique=True)) / math.sqrt(len(a) * len(b) or 1)
    return cosine if cosine >= _ALIKE else 0


class CorrectionMarks:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.by_episode: dict[str, Mapping[str, Any]] = {}
        self._lessons: dict[str, tuple[NDArray[np.intp], int]] = {}
        for signal in read(store, "verdict"):
            if signal.data["action"] == "mark" and signal.sources:
                self.add(signal.sources[0], signal.data)

    def add(self, episode_id: str, data: Mapping[str, Any]) -> None:
        self.by_episode[episode_id] = data
        if data["by"] == "person":
            self._lessons[episode_id] = np.array(data["buckets"], np.intp), 1 if data["is_correction"] else -1

    def judge(self, detector: Detector, exchange: PromptInContext) -> Judgement:
        buckets = hashed(exchange.turn.words) if self._lessons else np.zeros(0, np.intp)
        shift = sum(_PULL * sign * likeness(buckets, marked) for marked, sign in self._lessons.values())
        judged = detector.judge(exchange.turn, shift)
        mark = self.by_episode.get(exchange.episode.id)
        found = [one for one in self._store.part(Findings).about(exchange.episode.id) if isinstance(one, Correction)]
        if (found or exchange.episode.read == "whole") and not (mark and mark["by"] == "person"):
            mark = {"by": "model", "is_correction": bool(found), "category": found[-1].category if found else None}
        if mark:
            sure = 1.0 if mark["by"] == "person" else 0.9
            correction = sure if mark["is_correction"] else round(1 - sure, 1)
            return replace(judged, correction=correction, category=mark.get("category"))
        return judged
