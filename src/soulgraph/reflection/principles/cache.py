"""The stored principles, in memory. Reading them takes no lock and no query."""

import math
import threading

from soulgraph.core.items import Principle, only
from soulgraph.graph import items
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store


class PrincipleCache(Cached):
    """Every principle in memory, so that a prompt needs no query to find those in force."""

    def __init__(self, store: Store) -> None:
        self._now = store.now
        self._lock = threading.RLock()  # so that a reader who notices an end date cannot undo a write
        self.set({one.id: one for one in only(Principle, items.select(store.graph, "principle"))})

    def set(self, principles: dict[str, Principle]) -> None:
        """Replace the cached principles. The old collections are never mutated, since readers may be using them."""
        with self._lock:
            now = self._now()
            self._all = {key: one.expired_by(now) if one.ends_at else one for key, one in principles.items()}
            self._ever_live = [one for one in self._all.values() if one.is_live or one.live_since is not None]
            self._live = [one for one in self._ever_live if one.is_live]
            ends = (one.ends_at for one in self._all.values() if one.ends_at and one.until is None)
            self._next_end = min(ends, default=math.inf)

    def _expire(self) -> None:
        """Retire the principles whose end date has just passed. The graph follows at the updater's next write."""
        if self._now() >= self._next_end:
            with self._lock:
                self.set(self._all)

    @property
    def all(self) -> dict[str, Principle]:
        self._expire()
        return self._all

    @property
    def ever_live(self) -> list[Principle]:
        self._expire()
        return self._ever_live

    def in_force(self, project_id: str | None, as_of: float | None = None) -> list[Principle]:
        if as_of is None:
            self._expire()
            return [principle for principle in self._live if principle.covers(project_id)]
        then = (principle.as_of(as_of) for principle in self.ever_live)
        return [principle for principle in then if principle and principle.is_live and principle.covers(project_id)]
