"""The stored principles, in memory. Reading them takes no lock and no query."""

from soulgraph.core.items import Principle, only
from soulgraph.graph import items
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store


class PrincipleCache(Cached):
    """Every principle in memory, so that a prompt needs no query to find those in force."""

    def __init__(self, store: Store) -> None:
        self.set({one.id: one for one in only(Principle, items.select(store.graph, "principle"))})

    def set(self, principles: dict[str, Principle]) -> None:
        """Replace the cached principles. The old collections are never mutated, since readers may be using them."""
        self.all = principles
        self.ever_live = [principle for principle in principles.values() if principle.live_since is not None]

    def in_force(self, project_id: str | None, as_of: float | None = None) -> list[Principle]:
        then = (principle.as_of(as_of) for principle in self.ever_live)
        return [principle for principle in then if principle and principle.is_live and principle.covers(project_id)]
