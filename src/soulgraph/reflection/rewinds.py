"""Handling of messages that the person rewound or never wrote: marking them, and removing what was derived."""

from collections.abc import Iterable
from dataclasses import replace

from soulgraph.core.items import Item
from soulgraph.core.messages import Rewind
from soulgraph.graph import episodes, forgetting, items
from soulgraph.reflection.decisions import decision_sync
from soulgraph.reflection.findings import Findings
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.reading import log
from soulgraph.reflection.signals.step import ChangedDemands
from soulgraph.store.store import Store

_PENDING = "abandoned:"  # state keys that list the episodes whose derived items have yet to be removed


def mark(store: Store, rewinds: Iterable[Rewind]) -> None:
    """Mark the rewound episodes as abandoned. The next reflection removes derived items, so capture never waits."""
    with store.writing():
        if found := [episode for rewind in rewinds for episode in episodes.covered_by_rewind(store.graph, rewind)]:
            store.state.set(_PENDING + found[0].id, [episode.id for episode in found])
            episodes.abandon(store.graph, (episode.id for episode in found))
            for listener in store.listeners:
                listener(found)


def disown(store: Store, ids: Iterable[str]) -> None:
    """Turn stored prompts into system messages, because a program sent them and not the person."""
    with store.writing():
        if found := [episode for episode in episodes.by_id(store.graph, ids) if episode.role == "user"]:
            store.state.set(f"{_PENDING}disowned:{found[0].id}", [episode.id for episode in found])
            store.put(replace(one, role="system", via="unattended", pasted=(), interrupted=False) for one in found)
            store.index.rebuild()  # it holds each episode's role
            for listener in store.listeners:
                listener(found)


def remove_derived(store: Store) -> None:
    """Remove the signals, decisions, facts and lessons that rest on the episodes noted by `mark` and `disown`.

    Principles and patterns are not removed here: they are replayed from the signals that remain.
    """
    with store.writing():
        keys = list(store.state.starting_with(_PENDING))
    if not keys:
        return
    abandoned = {episode_id for key in keys for episode_id in store.state.get(key)}
    derived = items.by_id(store.graph, forgetting.derived_from(store.graph, abandoned))
    if gone := [item for item in (*derived, *_orphans(store, abandoned)) if item.is_removed_on_rewind]:
        findings = store.cached(Findings)
        log.remove(store, [findings.by_id[item.id] for item in gone if item.id in findings.by_id])
        decision_sync.forget(store, gone)
        store.remove(item.id for item in gone)
        store.discard(PrincipleUpdater, ChangedDemands)
    for key in keys:
        store.state.delete(key)


def _orphans(store: Store, abandoned: set[str]) -> list[Item]:
    """Return the signals in these episodes' sessions that have a source which is no longer stored.

    Such a signal was derived from a prompt's copy in history.jsonl, which the transcript has since replaced.
    """
    graph = store.graph
    sessions = {episode.session for episode in episodes.by_id(graph, abandoned) if episode.session}
    signals = [item for session in sessions for item in items.select(graph, "signal", session=session)]
    stored = episodes.existing_ids(graph, {source for signal in signals for source in signal.sources})
    return [signal for signal in signals if not stored.issuperset(signal.sources)]
