"""Takes a newly isolated project's words out of the texts that were written for all projects while it was not."""

from collections.abc import Iterable

from soulgraph.cognition.frameworks import repository
from soulgraph.cognition.meditation import insights
from soulgraph.core.items import Item, WrittenItem
from soulgraph.graph import graphiti_tools, items
from soulgraph.reflection.principles import verdicts
from soulgraph.store import erasures
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

SEPARATED = "isolation:separated"  # ids of the isolated projects, as of the last time that this was done


def separate(store: Store) -> None:
    """Principles need nothing here: they are replayed from their evidence, which minds isolation."""
    isolated = sorted(Visibility.shared(store).hidden)
    if isolated == store.state.get(SEPARATED, []):
        return
    with store.reflecting:
        written = (item for kind in ("insight", "seed") for item in items.select(store.graph, kind))
        mixed = [item for item in written if _draws_on_hidden(store, item, item.sources)]
        insights.withdraw(store, mixed)
        store.remove(item.id for item in mixed)
        proposed = (one for one in repository.listed(store) if not one.trial.practice and one.status != "rule")
        verdicts.delete(store, *(one.id for one in proposed if _draws_on_hidden(store, one, one.trial.grounds)))
        graphiti_tools.delete_communities(store.graph)
        erasures.note(store)
        store.state.set(SEPARATED, isolated)


def _draws_on_hidden(store: Store, item: Item, episode_ids: Iterable[str]) -> bool:
    """Whether it was written from a project that is hidden from those who are shown it."""
    projects = {one.project_id for one in items.by_id(store.graph, episode_ids)}
    projects.update(item.projects if isinstance(item, WrittenItem) else ())
    return not Visibility.within(store, item.project_id).hidden.isdisjoint(projects)
