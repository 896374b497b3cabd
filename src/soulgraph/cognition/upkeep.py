"""Keeps meditations, handoff notes, seeds and soul files in step with the memory that they were written from."""

from collections.abc import Mapping, Sequence

from soulgraph.cognition import isolation, schedule
from soulgraph.cognition.daydream import seeds
from soulgraph.cognition.frameworks import tiers
from soulgraph.cognition.meditation import insights
from soulgraph.cognition.recap import handoff
from soulgraph.cognition.soul.files import SoulFiles
from soulgraph.core.items import Item
from soulgraph.graph import items, periods
from soulgraph.reflection.findings import Finding, Findings
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store


def update_notes_and_soul_files(store: Store) -> None:
    isolation.separate(store)
    insights.restore(store)
    for session in handoff.write_pending(store):
        schedule.queue_job(store, "handoff", session)
    store.cached(SoulFiles).sync_all(only_edited=True)


class LastSeenFindings(Cached):
    """The findings that the stored texts were last compared with."""

    def __init__(self, store: Store) -> None:
        self.findings: Mapping[str, Finding] | None = None


def rewrite_after_reading(store: Store) -> None:
    """Rewrite the texts that a model's reading has made out of date. Update decisions and principles first."""
    last_seen, findings = store.cached(LastSeenFindings), store.cached(Findings).by_id
    if findings is last_seen.findings:
        return
    insights.refresh(store)
    handoff.refresh(store)
    seeds.prune(store)
    if store.settings.cognition.frameworks:
        tiers.weigh_read(store, [one for key, one in findings.items() if key not in (last_seen.findings or ())])
    last_seen.findings = findings


def forget(store: Store, forgotten: Sequence[Item]) -> None:
    """Remove the texts that draw on the forgotten items, and take those items out of the soul files."""
    quoting = items.by_id(store.graph, periods.citing(store.graph, (item.id for item in forgotten)))
    insights.plan_rewrite(store, [*forgotten, *quoting])
    tiers.reset_quick_cursor(store)
    store.cached(SoulFiles).forget([*forgotten, *quoting])
    store.remove(item.id for item in quoting)  # a decision or a principle may be forgotten without its episodes
