"""What runs in the background. Each service has its own thread, and uses no CPU while it waits.

A service returns when it is done, or when `stopping` is set. One that raises is started again a minute later.
"""

import threading
import time
from collections.abc import Callable, Sequence

from soulgraph.daemon import hooks, pipelines, snapshots
from soulgraph.daemon.device import Device
from soulgraph.daemon.model_worker import keep_asking_the_model
from soulgraph.daemon.scheduler import keep_schedule
from soulgraph.daemon.steps import files, fixing, reflecting
from soulgraph.daemon.unused_memory import LONG_JOB_SECONDS, keep_small, release_after_embedding
from soulgraph.daemon.write_watch import QUIET_SECONDS, WriteWatch
from soulgraph.graph import items
from soulgraph.hooks import notices
from soulgraph.ingest.redact import redact
from soulgraph.protocol import ops
from soulgraph.recall import injection, query
from soulgraph.recall.context import RecallContext
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.signals import detector
from soulgraph.store import backups, erasures
from soulgraph.store.store import Store
from soulgraph.store.surveys import Surveys

RETRY_SECONDS = 60
LONGEST_RETRY_SECONDS = 3600


def keep_embedding(store: Store, stopping: threading.Event) -> None:
    """Embed new items after each write."""
    writes = WriteWatch(store)
    while not stopping.is_set():
        writes.wait(5 * RETRY_SECONDS if store.index.pending else None)  # pending if the model was missing
        began = time.monotonic()
        store.embed_pending()
        if time.monotonic() - began > LONG_JOB_SECONDS:
            release_after_embedding()


def keep_reflecting(store: Store, stopping: threading.Event) -> None:
    """Reflect when episodes were written and the writing has paused. Failures are retried with backoff."""
    writes = WriteWatch(store)
    retry: float | None = None
    while not stopping.is_set():
        writes.wait(retry)
        writes.wait_for_quiet()
        while time.monotonic() < store.busy_until:
            writes.wait(QUIET_SECONDS)
        if writes.take_episodes() or retry:
            failures = pipelines.reflect(store)
            if not failures:
                retry = None
            elif retry:
                retry = min(2 * retry, LONGEST_RETRY_SECONDS)
            else:
                retry = RETRY_SECONDS
        else:  # a model's reading writes decisions and lessons, but no episodes
            with store.reflecting:
                files.link_memories_to_files(store)
        if store.database:
            store.database.compact()


def keep_snapshot(store: Store, stopping: threading.Event) -> None:
    writes = WriteWatch(store)
    while not stopping.is_set():
        writes.wait()
        writes.wait_for_quiet()
        snapshots.save_all(store)


def keep_backups(store: Store, stopping: threading.Event) -> None:
    writes = WriteWatch(store)
    while store.database and not stopping.is_set():
        writes.wait()
        writes.wait_for_quiet()
        if backups.is_due(store.home) and items.counts(store.graph)["episode"]:
            backups.make(store.home, store.database)


def keep_merging(store: Store, stopping: threading.Event) -> None:
    """Finish a merge of projects that was interrupted, or whose source project an old export brought back."""
    writes = WriteWatch(store)
    while not stopping.is_set():
        writes.wait()
        if store.projects.being_merged and time.monotonic() >= store.busy_until:
            reflecting.finish_merging(store)


def finish_forgetting(store: Store, stopping: threading.Event) -> None:
    """Finish each `forget` that was interrupted, or whose caller did not wait for the erasure."""
    writes, seen = WriteWatch(store), erasures.latest(store)
    pipelines.finish_forgetting(store)
    while not stopping.is_set():
        writes.wait()
        erasures.finish(store)
        if seen != (seen := erasures.latest(store)):  # it has dropped caches, which a hook would have to load
            warm_up(store, stopping)
            fixing.index_failures(store)


def warm_up(store: Store, stopping: threading.Event) -> None:
    """Load the model and all else that a prompt needs while the person is still typing the first one."""
    query.embedded(query.read("warm up"), store.index.embedder)
    store.cached(InjectionLog)
    store.cached(Surveys)
    injection.recall(store, "Why was the index warmed?", RecallContext())


def warm_principles(store: Store, stopping: threading.Event) -> None:
    store.cached(PrincipleCache)
    detector.shipped()


# These only load what a prompt needs, so they do not wait for a check for secrets.
WARMING: Sequence[Callable[[Store, threading.Event], None]] = [warm_principles, warm_up]
OF_STORE: Sequence[Callable[[Store, threading.Event], None]] = [
    keep_schedule,
    keep_snapshot,
    keep_embedding,
    keep_reflecting,
    finish_forgetting,
    keep_backups,
    keep_asking_the_model,
    keep_merging,
    keep_small,
]


def replay_at_start(device: Device, stopping: threading.Event) -> None:
    hooks.replay_spool(device)
    if not stopping.wait(2):  # a hook that found no socket just before it appeared is still writing
        hooks.replay_spool(device)


def purge_at_start(device: Device, stopping: threading.Event) -> None:
    """Renew the skills and profiles after an erasure whose command was interrupted, or that an upgrade made."""
    device.skills.renew_all()
    device.profiles.renew_all()


def repair_at_start(device: Device, stopping: threading.Event) -> None:
    device.call(ops.repair_old_imports)


def keep_capturing(device: Device, stopping: threading.Event) -> None:
    redact("")  # loads the rules, which the first prompt would otherwise wait for
    device.live_capture.sweep()
    device.live_capture.run(stopping)


def drop_old_marks(device: Device, stopping: threading.Event) -> None:
    notices.drop_old_marker_files(device.home)


def note_places_at_start(device: Device, stopping: threading.Event) -> None:
    device.call(ops.note_known_places)


def watch_files(device: Device, stopping: threading.Event) -> None:
    device.edit_watch.run(stopping)


def keep_rules_current(device: Device, stopping: threading.Event) -> None:
    device.rule_files.run(stopping)


def watch_repositories(device: Device, stopping: threading.Event) -> None:
    device.repositories.run(stopping)


OF_DEVICE: Sequence[Callable[[Device, threading.Event], None]] = [
    replay_at_start,
    purge_at_start,
    repair_at_start,
    keep_capturing,
    drop_old_marks,
    note_places_at_start,
    watch_files,
    keep_rules_current,
    watch_repositories,
]
