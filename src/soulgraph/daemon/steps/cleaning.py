"""Steps of a `forget` that remove derived data. These span several modules, or are a single call."""

from collections.abc import Sequence

from soulgraph.core.items import Item
from soulgraph.graph import entities, facts, forgetting, graphiti_tools, guards, profile
from soulgraph.profile import deep
from soulgraph.recall.marks import MemoryMarks
from soulgraph.reflection import knowledge
from soulgraph.reflection.decisions import decision_sync
from soulgraph.store.store import Store


def forget_entities_and_decisions(store: Store, forgotten: Sequence[Item]) -> None:
    knowledge.forget(store, forgotten)
    decision_sync.forget(store, forgotten)
    source_episodes = entities.forget(store.graph, [item.id for item in forgotten if item.kind == "episode"])
    facts.unmark_queued(store.graph, "extract", source_episodes)  # so that the model reads those that remain again


def forget_profile(store: Store, forgotten: Sequence[Item]) -> None:
    profile.drop_digests(store.graph, {item.session for item in forgotten if item.session})
    ids = {item.id for item in forgotten}
    ids |= forgetting.following(store.graph, ids)  # a quote comes with the end of the message before it
    deep.forget(store, ids)


def forget_communities(store: Store, forgotten: Sequence[Item]) -> None:
    """Delete all of Graphiti's communities, since any of their summaries may hold the forgotten words."""
    graphiti_tools.delete_communities(store.graph)


def forget_guard_log(store: Store, forgotten: Sequence[Item]) -> None:
    guards.erase_log(store.graph, {item.session for item in forgotten if item.session})


def forget_marks(store: Store, forgotten: Sequence[Item]) -> None:
    store.cached(MemoryMarks).forget(item.id for item in forgotten)
