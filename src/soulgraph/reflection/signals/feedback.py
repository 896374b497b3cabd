"""Second opinions on whether a prompt is a correction. The detector learns from the person's."""

from dataclasses import replace

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import CorrectionMark
from soulgraph.graph import episodes
from soulgraph.reflection.signals import step
from soulgraph.reflection.signals.exchanges import PromptInContext, touched_by
from soulgraph.reflection.signals.features import DetectorInput, hashed
from soulgraph.reflection.signals.marks import CorrectionMarks, likeness
from soulgraph.reflection.signals.signal import CATEGORIES, corrections, said_in
from soulgraph.store.store import Store


def mark(
    store: Store, episode_id: str, is_correction: bool, *, by: str = "person", category: str | None = None
) -> None:
    """Say whether a prompt is a correction. The person's word wins, and moves the scores of prompts worded alike."""
    with store.reflecting:
        marks = store.cached(CorrectionMarks)
        found = [one for one in _exchanges(store, [episode_id]) if one.episode.id == episode_id]
        if not found:
            raise SoulgraphError("Only a prompt of yours can be a correction. `soulgraph corrections` shows their ids.")
        if by != "person" and episode_id in marks.by_episode and marks.by_episode[episode_id].by == "person":
            return
        buckets = hashed(found[0].turn.words)
        new = CorrectionMark(
            **said_in(found[0].episode, "verdict", text="a correction" if is_correction else "not a correction"),
            is_correction=is_correction,
            by=by,
            buckets=tuple(buckets.tolist()),
            category=category if category in CATEGORIES else None,
        )
        store.put([replace(new, role=None)])
        marks.add(new)
        if by == "person":
            scored = corrections(store)
            alike = [
                s.sources[0] for s in scored if likeness(hashed(DetectorInput(s.text).words), buckets) and s.sources
            ]
            found += _exchanges(store, alike)
        step.record(store, found)


def _exchanges(store: Store, episode_ids: list[str]) -> list[PromptInContext]:
    return touched_by(store.graph, episodes.by_id(store.graph, episode_ids))
