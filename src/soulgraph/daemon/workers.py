"""The background work of a store: vectors for what is new, then reflection on it, then upkeep."""

import logging
import threading
import time
from collections.abc import Sequence

from soulgraph.core.failures import explain
from soulgraph.core.items import Item
from soulgraph.daemon import registry
from soulgraph.store.store import Store

QUIET_SECONDS = 3  # reflection waits for a pause in the writing, so an import is reflected on once
RETRY_SECONDS = 60
LONGEST_RETRY_SECONDS = 3600

log = logging.getLogger(__name__)


def reflect(store: Store) -> dict[str, str]:
    """Run every step. One that fails does not hold up the others; the failures are returned, and kept for `status`."""
    store.settle()
    failures = {}
    with store.reflecting:
        for step in registry.STEPS:
            try:
                store.recover()
                step(store)
            except Exception as error:
                if store.closed:
                    raise
                log.exception("The step %s failed", step.__name__)
                failures[step.__name__] = explain(error, store.home)
        store.state.set("failed_steps", failures)
    store.settle()
    return failures


class Bell:
    """Rings at every write to a store, and once at the start, for what the last daemon left undone."""

    def __init__(self, store: Store) -> None:
        self._rung = threading.Event()
        self._rung.set()
        self._episodes = True
        store.listeners.append(self._ring)

    def _ring(self, written: Sequence[Item]) -> None:
        self._episodes |= any(item.kind == "episode" for item in written)
        self._rung.set()

    def wait(self, seconds: float | None = None) -> bool:
        rung = self._rung.wait(seconds)
        self._rung.clear()
        return rung

    def wait_for_quiet(self) -> None:
        deadline = time.monotonic() + 20 * QUIET_SECONDS
        while self.wait(QUIET_SECONDS) and time.monotonic() < deadline:
            pass

    def take_episodes(self) -> bool:
        """Whether episodes were written since this was last asked."""
        seen, self._episodes = self._episodes, False
        return seen


def keep_embedding(store: Store, stopping: threading.Event) -> None:
    bell = Bell(store)
    while not stopping.is_set():
        bell.wait(5 * RETRY_SECONDS if store.index.pending else None)  # still pending: the model was missing
        store.settle()


def keep_reflecting(store: Store, stopping: threading.Event) -> None:
    bell = Bell(store)
    retry: float | None = None
    while not stopping.is_set():
        bell.wait(retry)
        bell.wait_for_quiet()
        while time.monotonic() < store.busy_until:
            bell.wait(QUIET_SECONDS)
        if bell.take_episodes() or retry:
            retry = min(2 * (retry or RETRY_SECONDS / 2), LONGEST_RETRY_SECONDS) if reflect(store) else None
        if store.database:
            store.database.compact()
