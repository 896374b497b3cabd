"""Which memories are worth a model's time, what that would cost, and putting it in the queue."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

from soulgraph.backend import Backend, budget, consent, queue
from soulgraph.config.sections.model import Section
from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import episodes, facts
from soulgraph.graph.model import Item
from soulgraph.reflection.enrichment import extraction, reviews
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.signals import feedback
from soulgraph.reflection.signals.model import read
from soulgraph.store.store import Store

BATCH = 12  # items a job
DOUBTFUL = 1000  # corrections at most that wait for a second opinion, the least sure first
PATIENCE = 1800  # seconds that new work waits for its batch to fill

# For estimates. Graphiti's prompts were measured; how many facts a model finds, and how long it writes, are guesses.
_TOKENS_A_CALL = {"extract": 2200, "other": 400}
_RESOLVED_AN_EPISODE = 0.5
_WRITTEN_AN_ITEM = 90


@dataclass(frozen=True, slots=True)
class Job:
    kind: str
    items: Sequence[Item]


@queue.handler("extract")
def _extract(store: Store, backend: Backend, payload: dict[str, Any]) -> None:
    extraction.extract(store, payload["ids"], payload["urgent"])


queue.handler("resolve")(extraction.resolve)
queue.handler("decisions")(lambda store, backend, payload: reviews.decisions(store, backend, payload["ids"]))
queue.handler("corrections")(lambda store, backend, payload: reviews.corrections(store, backend, payload["ids"]))
queue.handler("principles")(lambda store, backend, payload: reviews.principles(store, backend, payload["ids"]))


def _batches(store: Store, kind: str, found: Sequence[Item]) -> Iterator[Job]:
    new = facts.not_given(store.graph, kind, (item.id for item in found))
    by_project = defaultdict(list)
    for item in sorted({item.id: item for item in found if item.id in new}.values(), key=lambda item: item.at):
        by_project[item.project_id].append(item)
    return (Job(kind, batch) for members in by_project.values() for batch in batched(members, BATCH))


def _is_renewed(store: Store, principle: Item, start: float) -> bool:
    return any(one.at >= start for one in episodes.by_id(store.graph, principle.sources))


def plan(store: Store, start: float) -> list[Job]:
    """The work not yet queued on what was said from `start` on.

    An episode is worth extracting if a decision or a lasting correction rests on it, or if it was saved on purpose.
    """
    decisions = decision_nodes.select(store.graph, start=start)
    lasting = [one for one in read(store, "correction", start=start) if one.data.get("lasting")]
    ids = {source for one in (*decisions, *lasting) for source in one.sources} | facts.saved_ids(store.graph, start)
    worthy = episodes.by_id(store.graph, facts.not_given(store.graph, "extract", ids))
    return [
        *_batches(store, "decisions", [one for one in decisions if reviews.is_reviewable(one)]),
        *_batches(store, "corrections", [one for one in feedback.doubtful(store, DOUBTFUL) if one.at >= start]),
        *_batches(store, "principles", [one for one in verdicts.unphrased(store) if _is_renewed(store, one, start)]),
        *_batches(store, "extract", worthy),
    ]


def enqueue(store: Store, jobs: Sequence[Job], *, urgent: bool) -> None:
    for job in jobs:
        ids = [item.id for item in job.items]
        queue.add(store, job.kind, {"ids": ids, "urgent": urgent}, urgent=urgent)
        facts.give(store.graph, job.kind, ids)


def begin(store: Store) -> None:
    """Note when the back end was turned on. Turning it off and on again does not send what was said in between."""
    consent.current(store)


def enqueue_new(store: Store, *, patience: float = PATIENCE) -> float | None:
    """Queue the batches that are full or have waited long enough. Returns when the next of the others is due."""
    if not (agreed := consent.current(store)):
        return None
    with store.reflecting:
        due = [(0 if len(job.items) == BATCH else job.items[0].at + patience, job) for job in plan(store, agreed.since)]
        enqueue(store, [job for at, job in due if at <= store.now() or not patience], urgent=True)
    return min((at for at, _ in due if at > store.now()), default=None)


def estimate(store: Store, jobs: Sequence[Job]) -> dict[str, Any]:
    settings = store.settings.section(Section)
    calls = tokens = 0.0
    for job in jobs:
        text = sum(min(len(item.text), extraction.EXCERPT) for item in job.items) / 3.5  # characters a token
        if job.kind == "extract":  # facts, their dates and their entities, then a call for some of the facts
            made = 3 + _RESOLVED_AN_EPISODE * len(job.items)
            calls, tokens = calls + made, tokens + 2 * text + made * _TOKENS_A_CALL["extract"]
        else:
            calls, tokens = calls + 1, tokens + 4 * text + _TOKENS_A_CALL["other"]
    written = _WRITTEN_AN_ITEM * sum(len(job.items) for job in jobs)
    dollars = budget.price(settings, round(tokens), written)
    counts: dict[str, int] = defaultdict(int)
    for job in jobs:
        counts["episodes" if job.kind == "extract" else job.kind] += len(job.items)
    return {
        "items": dict(counts),
        "calls": math.ceil(calls),
        "input_tokens": round(tokens),
        "output_tokens": written,
        "dollars": dollars and round(dollars, 4),
        "days": math.ceil(calls / settings.daily_calls) if settings.daily_calls else None,
    }
