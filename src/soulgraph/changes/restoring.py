"""Puts the person's records back as a journal noted them, and derives again what follows from them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from soulgraph.cognition.frameworks import tensions
from soulgraph.core.items import CorrectionMark, Decision, Episode, Fact, Item, Rewording, Step, Verdict, only
from soulgraph.graph import entities, episodes, forgetting, items
from soulgraph.graph.guards import StoredGuard
from soulgraph.graph.items import Link
from soulgraph.graph.nodes import from_node
from soulgraph.guards.repository import GuardRepository
from soulgraph.recall.marks import MemoryMarks
from soulgraph.reflection import knowledge
from soulgraph.reflection.decisions import decision_sync
from soulgraph.reflection.principles.updater import OPEN_TENSIONS, PrincipleUpdater
from soulgraph.reflection.rewordings import Rewordings
from soulgraph.reflection.signals import feedback
from soulgraph.store.store import Store


def restore(store: Store, records: Sequence[tuple[str, str, Any]]) -> None:
    """Put back records, each given as its kind, its key and its earlier value. Doing it twice changes no more."""
    changed: list[Item] = []
    for kind, key, before in reversed(records):
        if kind == "item":
            changed += _restore_item(store, key, before and from_node(before, store.graph.project_names))
        elif kind == "guard":
            store.cached(GuardRepository).restore(StoredGuard(**before))
        elif kind == "mark":
            store.cached(MemoryMarks).restore(key, before)
        else:
            changed += _restore_state(store, key, before)
    derive(store, changed)


def _restore_item(store: Store, key: str, before: Item | None) -> list[Item]:
    if isinstance(before, Episode):
        entities.forget(store.graph, [key])  # the next reflection finds those that the old words mention
    if before:
        if before.project_id and (known := items.by_id(store.graph, [key, *before.sources])):
            before = replace(before, project_id=known[0].project_id)  # its project may have been merged since
        said_in = before.sources if isinstance(before, Decision | Fact) else ()
        return store.put([before], [Link(key, "SAID_IN", source) for source in said_in])
    added = items.by_id(store.graph, [key])
    for episode in only(Episode, added):
        _remove_derived(store, episode)
    store.remove([key])
    return added


def _remove_derived(store: Store, episode: Episode) -> None:
    """Remove what rests on a saved memory. Unlike after a `forget`, the same words can be saved again."""
    derived = items.by_id(store.graph, forgetting.derived_from(store.graph, {episode.id}))
    decision_sync.forget(store, [episode, *derived])
    store.remove(item.id for item in derived if not isinstance(item, Step))
    entities.forget(store.graph, [episode.id])
    store.cached(MemoryMarks).forget([episode.id])
    store.discard(Rewordings)


def _restore_state(store: Store, key: str, before: Any) -> list[Item]:
    """Returns the episode of the decision whose marks these are, if they are a decision's."""
    now = store.state.get(key)
    if before is None:
        store.state.delete(key)
    else:
        store.state.set(key, before)
    if key.startswith(decision_sync.MARKS) and (marks := before or now):
        return items.by_id(store.graph, [marks["episode"]])
    if key == tensions.BOTH:
        tensions.record(store)
    return []


def derive(store: Store, changed: Sequence[Item]) -> None:
    """Bring all that is derived from these items up to date, after they were stored, changed or removed."""
    if only(Rewording, changed):
        store.discard(Rewordings)
    if verdicts := only(Verdict, changed):
        store.cached(PrincipleUpdater).reload_verdicts(verdicts)
        store.cached(PrincipleUpdater).write()
        if store.state.get(OPEN_TENSIONS) is not None:
            tensions.record(store)
    for mark in only(CorrectionMark, changed):
        feedback.judge_again(store, mark)
        store.cached(PrincipleUpdater).update()
    for project_id in {fact.project_id for fact in only(Fact, changed)}:
        knowledge.sync(store, project_id)
    if decided := [item for item in changed if isinstance(item, Decision | Episode)]:
        decision_sync.mark_timelines_stale(store, (item.project_id for item in decided))
        decision_sync.read(store, episodes.by_id(store.graph, (item.cited[0] for item in decided)))
        decision_sync.update_timelines(store)
