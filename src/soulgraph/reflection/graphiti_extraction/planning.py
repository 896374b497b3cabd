"""Selection of the episodes that are worth Graphiti's extraction, and queueing them in batches."""

from collections import defaultdict
from itertools import batched
from typing import Any

from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import episodes, facts
from soulgraph.llm import Backend, consent, queue
from soulgraph.reflection.signals.signal import corrections
from soulgraph.store.store import Store

BATCH = 12  # episodes a job
LONGEST_WAIT = 1800  # seconds that new work waits for its batch to fill


def extract(store: Store, backend: Backend, payload: dict[str, Any]) -> None:
    from soulgraph.reflection.graphiti_extraction import extraction  # Graphiti is large, and most never need it

    extraction.extract(store, payload["ids"], payload["urgent"])


def resolve(store: Store, backend: Backend, fact_id: str) -> None:
    from soulgraph.reflection.graphiti_extraction import extraction

    extraction.resolve(store, backend, fact_id)


def enqueue(store: Store, *, at_once: bool = False) -> float | None:
    """Queue the batches that are full or have waited long enough. Returns when the next of the others is due.

    An episode is worth extracting if a decision or a lasting correction rests on it, or if it was saved on purpose.
    """
    if not store.settings.model.extraction or not (agreed := consent.current(store)):
        return None
    with store.reflecting:
        decisions = decision_nodes.select(store.graph, start=agreed.since)
        lasting = [one for one in corrections(store, start=agreed.since) if one.lasting]
        ids = {source for one in (*decisions, *lasting) for source in one.sources}
        ids = facts.not_queued(store.graph, "extract", ids | facts.saved_ids(store.graph, agreed.since))
        by_project = defaultdict(list)
        for episode in sorted(episodes.by_id(store.graph, ids), key=lambda episode: episode.at):
            if episode.at >= agreed.since:
                by_project[episode.project_id].append(episode)
        later = []
        for batch in (batch for members in by_project.values() for batch in batched(members, BATCH)):
            if at_once or len(batch) == BATCH or batch[0].at + LONGEST_WAIT <= store.now():
                queue.add(store, "extract", {"ids": [one.id for one in batch], "urgent": False}, urgent=False)
                facts.mark_queued(store.graph, "extract", (one.id for one in batch))
            else:
                later.append(batch[0].at + LONGEST_WAIT)
    return min(later, default=None)
