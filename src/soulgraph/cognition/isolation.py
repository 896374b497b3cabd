"""Removes the texts that drew on a project before it was isolated, and that other projects can see."""

from collections.abc import Iterable

from soulgraph.cognition.frameworks import repository
from soulgraph.cognition.meditation import insights
from soulgraph.core.items import Item, WrittenItem
from soulgraph.graph import graphiti_tools, items
from soulgraph.reflection.principles import verdicts
from soulgraph.store import erasures
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

SEPARATED = "isolation:separated"  # state key: the ids of the projects that were isolated at the last run


def separate(store: Store) -> None:
    """Remove the insights, seeds and proposed frameworks that draw on an isolated project, and all communities.

    This runs only when the set of isolated projects has changed. Principles need nothing here: they are replayed from
    their evidence, and the replay respects isolation.
    """
    isolated = sorted(Visibility.shared(store).hidden)
    if isolated == store.state.get(SEPARATED, []):
        return
    with store.reflecting:
        written = (item for kind in ("insight", "seed") for item in items.select(store.graph, kind))
        mixed = [item for item in written if _draws_on_hidden(store, item, item.sources)]
        insights.plan_rewrite(store, mixed)
        store.remove(item.id for item in mixed)
        proposed = (one for one in repository.listed(store) if not one.trial.practice and one.status != "rule")
        verdicts.delete(store, *(one.id for one in proposed if _draws_on_hidden(store, one, one.trial.grounds)))
        graphiti_tools.delete_communities(store.graph)
        erasures.record(store)
        store.state.set(SEPARATED, isolated)


def _draws_on_hidden(store: Store, item: Item, episode_ids: Iterable[str]) -> bool:
    """Whether the item was written from a project that is hidden from the item's own project."""
    projects = {one.project_id for one in items.by_id(store.graph, episode_ids)}
    projects.update(item.projects if isinstance(item, WrittenItem) else ())
    return not Visibility.within(store, item.project_id).hidden.isdisjoint(projects)
