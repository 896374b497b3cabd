"""The queue of jobs for the model, kept in the graph. A job that fails is retried later, and is never dropped.

A job that would send what the person has not agreed to is removed, and the result made without a model stays.
"""

import json
import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from soulgraph.core import progress
from soulgraph.core.ids import make_id
from soulgraph.core.times import iso
from soulgraph.llm.client import Backend, open_backend
from soulgraph.llm.messages import BackendError, CapReached, NotAgreed
from soulgraph.protocol.results.model import QueueStatus
from soulgraph.store.store import Store

# A handler is given a job's payload. It may run twice for one job, and the job's items may have been forgotten.
type Handler = Callable[[Store, Backend, Any], object]
type Handlers = Mapping[str, Handler]  # by the kind of job

FIRST_WAIT = 60  # seconds; each further failure waits four times as long
LONGEST_WAIT = 6 * 3600
ATTEMPTS = 6  # after that a job is set aside until `soulgraph model run`, since every attempt costs money

_JOB, _PAUSE = "job:", "model:pause"
_working = threading.Lock()
added = threading.Event()  # wakes the worker

log = logging.getLogger(__name__)


def add(store: Store, kind: str, payload: Any, *, urgent: bool = True) -> None:
    """Queue a job, unless the same one is waiting. `payload` is small JSON: ids and dates, never anyone's words.

    Urgent jobs go first, so that a long backfill does not hold up today's work.
    """
    key = _JOB + make_id(kind, json.dumps(payload, sort_keys=True))
    if store.state.get(key) is None:
        order = [not urgent, store.now(), len(store.state.starting_with(_JOB))]
        store.state.set(key, {"kind": kind, "payload": payload, "order": order, "attempts": 0, "due": 0})
        added.set()


def jobs(store: Store) -> dict[str, dict[str, Any]]:
    """Return every queued job by its key, in the order in which they are to run."""
    found = ((key, store.state.get(key)) for key in store.state.starting_with(_JOB))
    return dict(sorted(((key, job) for key, job in found if job), key=lambda pair: pair[1]["order"]))


def _runnable(store: Store, handlers: Handlers) -> dict[str, dict[str, Any]]:
    """Return the jobs that have a handler and have not been set aside."""
    return {key: job for key, job in jobs(store).items() if job["attempts"] < ATTEMPTS and job["kind"] in handlers}


def _pause(store: Store) -> dict[str, Any]:
    """Return the pause that the last outage caused. It ends early when the settings change, as that may be the fix."""
    pause: dict[str, Any] = store.state.get(_PAUSE, {})
    return pause if pause.get("settings") == _fingerprint(store) else {"until": 0, "outages": 0}


def _fingerprint(store: Store) -> str:
    return make_id(store.settings.model_dump_json(include={"model"}))


def _backoff_seconds(failures: int) -> float:
    return float(min(FIRST_WAIT * 4 ** min(failures - 1, 10), LONGEST_WAIT))


def next_due(store: Store, handlers: Handlers) -> float | None:
    """Return the time when the next job can run, or None if there is no job to run."""
    due = min((job["due"] for job in _runnable(store, handlers).values()), default=None)
    return None if due is None else max(due, _pause(store)["until"])


@contextmanager
def _job_lock(store: Store) -> Iterator[None]:
    """Hold the lock that lets one job run at a time. While waiting for it, report how many jobs are left."""
    while not _working.acquire(timeout=1):
        progress.report("Waiting for the model", 0, status(store)["waiting"])
    try:
        yield
    finally:
        _working.release()


def retry_now(store: Store) -> None:
    """End any pause, and make every job due at once, including those that were set aside."""
    with _job_lock(store):
        store.state.delete(_PAUSE)
        for key, job in jobs(store).items():
            store.state.set(key, job | {"attempts": 0, "due": 0})


def work(store: Store, handlers: Handlers, stopping: threading.Event | None = None) -> int:
    """Do the jobs that are due, until none is left or the queue is paused. Returns how many were done."""
    backend, done = open_backend(store), 0
    while backend and not (stopping and stopping.is_set()):
        with _job_lock(store):
            due = [(key, job) for key, job in _runnable(store, handlers).items() if job["due"] <= store.now()]
            if not due or _pause(store)["until"] > store.now():
                break
            progress.report("Asking the model", done, done + len(due))
            key, job = due[0]
            if _attempt(store, backend, handlers, key, job):
                done += 1
    return done


def _attempt(store: Store, backend: Backend, handlers: Handlers, key: str, job: dict[str, Any]) -> bool:
    """Run one job, and return whether it was done. An outage pauses the queue; any other failure delays the job."""
    try:
        handlers[job["kind"]](store, backend, job["payload"])
    except NotAgreed:
        store.state.delete(key)
        return False
    except Exception as error:
        if store.closed:
            raise
        if isinstance(error, BackendError):
            failure = error
        else:  # its message may quote a memory, which the log must not keep
            log.error("A job of kind %s failed with %s", job["kind"], type(error).__name__)
            failure = BackendError(f"It failed with {type(error).__name__}.")
        if failure.is_outage:
            outages = _pause(store)["outages"]
            if not isinstance(failure, CapReached):
                outages += 1
            until = store.now() + max(1, failure.retry_after or _backoff_seconds(outages))
            store.state.set(
                _PAUSE, {"until": until, "outages": outages, "why": str(failure), "settings": _fingerprint(store)}
            )
        else:
            attempts = job["attempts"] + 1
            store.state.set(
                key,
                job | {"attempts": attempts, "due": store.now() + _backoff_seconds(attempts), "error": str(failure)},
            )
        return False
    store.state.delete(key)
    if store.state.get(_PAUSE):
        store.state.delete(_PAUSE)
    return True


def status(store: Store) -> QueueStatus:
    waiting, pause = list(jobs(store).values()), _pause(store)
    paused = pause["until"] > store.now()
    return {
        "waiting": sum(job["attempts"] < ATTEMPTS for job in waiting),
        "set_aside": sum(job["attempts"] >= ATTEMPTS for job in waiting),
        "paused_until": iso(pause["until"]) if paused else None,
        "problem": pause["why"] if paused else next((job["error"] for job in waiting if "error" in job), None),
    }
