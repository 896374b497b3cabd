"""Lets a background thread sleep until something is written to the store."""

import threading
import time
from collections.abc import Sequence

from soulgraph.core.items import Item
from soulgraph.store.store import Store

QUIET_SECONDS = 3  # a gap this long between writes is a pause. Work that waits for one runs once for a whole import


class WriteWatch:
    """Wakes at every write to a store, and once at the start, for what the last daemon left undone."""

    def __init__(self, store: Store) -> None:
        self._written = threading.Event()
        self._written.set()
        self._has_new_episodes = True
        store.listeners.append(self._note)

    def _note(self, written: Sequence[Item]) -> None:
        self._has_new_episodes |= any(item.kind == "episode" for item in written)
        self._written.set()

    def wait(self, seconds: float | None = None) -> bool:
        """Sleep until the next write, or for `seconds`. Returns whether there was a write."""
        was_written = self._written.wait(seconds)
        self._written.clear()
        return was_written

    def wait_for_quiet(self) -> None:
        """Sleep until the writing pauses, or for about a minute at most."""
        deadline = time.monotonic() + 20 * QUIET_SECONDS
        while self.wait(QUIET_SECONDS) and time.monotonic() < deadline:
            pass

    def take_episodes(self) -> bool:
        """Whether episodes were written since this was last asked."""
        seen, self._has_new_episodes = self._has_new_episodes, False
        return seen
