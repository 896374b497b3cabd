"""Records marks, which say whether a prompt is a correction. The person's marks also adjust the detector's scores."""

from dataclasses import replace

import numpy as np

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import CorrectionMark
from soulgraph.graph import episodes
from soulgraph.reflection.signals import step
from soulgraph.reflection.signals.exchanges import PromptInContext, prompts_affected_by
from soulgraph.reflection.signals.features import DetectorInput, hashed
from soulgraph.reflection.signals.marks import CorrectionMarks, likeness
from soulgraph.reflection.signals.signal import CATEGORIES, corrections, signal_fields
from soulgraph.store import journal
from soulgraph.store.store import Store


def mark(
    store: Store, episode_id: str, is_correction: bool, *, by: str = "person", category: str | None = None
) -> None:
    """Record whether a prompt is a correction, and derive its signals again.

    The person's mark overrides anyone else's, and also shifts the scores of prompts with similar words.
    """
    with store.reflecting:
        marks = store.cached(CorrectionMarks)
        found = [one for one in _exchanges(store, [episode_id]) if one.episode.id == episode_id]
        if not found:
            raise SoulgraphError("Only a prompt of yours can be a correction. `soulgraph corrections` shows their ids.")
        if by != "person" and episode_id in marks.by_episode and marks.by_episode[episode_id].by == "person":
            return
        buckets = hashed(found[0].turn.words)
        new = CorrectionMark(
            **signal_fields(found[0].episode, "verdict", text="a correction" if is_correction else "not a correction"),
            is_correction=is_correction,
            by=by,
            buckets=tuple(buckets.tolist()),
            category=category if category in CATEGORIES else None,
        )
        if not (old := marks.by_episode.get(episode_id)):
            journal.note_new(new)
        elif (old.by, old.is_correction) != (by, is_correction):
            journal.note_old(old)
        marks.add(store.put([replace(new, role=None)])[0])
        step.record(store, found + _alike(store, new) if by == "person" else found)


def judge_again(store: Store, mark: CorrectionMark) -> None:
    """Derive the signals that a mark bears on again, after it was put back or removed."""
    store.discard(CorrectionMarks)
    step.record(store, _exchanges(store, list(mark.sources)) + _alike(store, mark))


def _alike(store: Store, mark: CorrectionMark) -> list[PromptInContext]:
    """Return the corrections that are worded like the prompt that was marked."""
    buckets = np.array(mark.buckets, np.intp)
    alike = [
        correction.sources[0]
        for correction in corrections(store)
        if correction.sources and likeness(hashed(DetectorInput(correction.text).words), buckets)
    ]
    return _exchanges(store, alike)


def _exchanges(store: Store, episode_ids: list[str]) -> list[PromptInContext]:
    return prompts_affected_by(store.graph, episodes.by_id(store.graph, episode_ids))
