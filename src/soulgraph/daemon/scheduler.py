"""Runs the daily meditation and daydream when they are due, and the work that new signals call for."""

import logging
import threading
import time

from soulgraph.cognition import schedule, upkeep
from soulgraph.cognition.soul.files import SoulFiles
from soulgraph.core.failures import explain
from soulgraph.daemon import pipelines
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

# Timers stand still while a machine sleeps, so the scheduler looks at the clock this often.
TICK_SECONDS = 60
REGENERATE_SECONDS = 600
RETRY_SECONDS = 900

log = logging.getLogger(__name__)


class Scheduler(Cached):
    """Runs the scheduled work, and regenerates the soul files when the graph has changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._followed_seq = -1  # the graph's last_seq when `follow_changes` last ran
        self._regenerated_seq = -1  # its last_seq when the soul files were last written
        self._regenerated_at = float("-inf")
        self.problems: list[str] = []

    def tick(self) -> None:
        """Do whatever is due. While nothing is due and nothing has changed, this makes no database query."""
        store, files = self._store, self._store.cached(SoulFiles)
        if is_due := schedule.has_daily_work(store):
            pipelines.reflect(store)
            schedule.run_daily(store)
        upkeep.update_notes_and_soul_files(store)
        if self._followed_seq != store.graph.last_seq:
            schedule.follow_changes(store)
            self._followed_seq = store.graph.last_seq
        has_changed = self._regenerated_seq != store.graph.last_seq
        is_stale = has_changed and abs(store.now() - self._regenerated_at) > REGENERATE_SECONDS
        if is_due or is_stale:
            self.problems = files.sync_all()
            self._regenerated_seq, self._regenerated_at = store.graph.last_seq, store.now()


def keep_schedule(store: Store, stopping: threading.Event) -> None:
    """Tick once a minute. The first tick waits too, so that catching up never competes with the first prompt."""
    wait = TICK_SECONDS
    while not stopping.wait(wait):
        time.tzset()  # the machine may have moved to another zone
        scheduler, wait = store.cached(Scheduler), TICK_SECONDS
        try:
            scheduler.tick()
        except Exception as error:
            if store.closed:
                return
            log.exception("Scheduled work failed")
            scheduler.problems = [explain(error, store.home)]
            wait = RETRY_SECONDS
