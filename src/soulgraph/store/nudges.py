"""The one daily cap on everything that soulgraph asks of the agent or the person unprompted."""

import threading
from collections.abc import Callable

from soulgraph.core.times import day
from soulgraph.graph.state import State


class Nudges:
    """Counts today's nudges against the daily cap. The count is kept in the graph."""

    def __init__(self, state: State, cap: int, now: Callable[[], float]) -> None:
        self._state, self._cap, self._now = state, cap, now
        self._lock = threading.Lock()

    @property
    def left(self) -> int:
        date, used = self._state.get("nudges", ["", 0])
        return max(0, self._cap - int(used)) if date == day(self._now()) else self._cap

    def take(self, *, interactive: bool) -> bool:
        """Spend one of today's nudges, if there is one left and a person is there to see it."""
        with self._lock:
            if not interactive or not self.left:
                return False
            self._state.set("nudges", [day(self._now()), self._cap - self.left + 1])
            return True
