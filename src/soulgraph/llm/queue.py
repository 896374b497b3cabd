"""Work for the model, kept in the graph until it is done. A failed job waits, and is never dropped.

A job that the person has not agreed to ends at once, and its local result stands.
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

# Given a job's payload. It may run twice for one job, and the job's items may have been forgotten.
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
    found = ((key, store.state.get(key)) for key in store.state.starting_with(_JOB))
    return dict(sorted(((key, job) for key, job in found if job), key=lambda pair: pair[1]["order"]))


def _live(store: Store, handlers: Handlers) -> dict[str, dict[str, Any]]:
    return {key: job for key, job in jobs(store).items() if job["attempts"] < ATTEMPTS and job["kind"] in handlers}


def _pause(store: Store) -> dict[str, Any]:
    """A pause ends early when the settings change, since that is how people put its cause right."""
    pause: dict[str, Any] = store.state.get(_PAUSE, {})
    return pause if pause.get("settings") == _fingerprint(store) else {"until": 0, "outages": 0}


def _fingerprint(store: Store) -> str:
    return make_id(store.settings.model_dump_json(include={"model"}))


def _wait(failures: int) -> float:
    return float(min(FIRST_WAIT * 4 ** min(failures - 1, 10), LONGEST_WAIT))


def next_due(store: Store, handlers: Handlers) -> float | None:
    due = min((job["due"] for job in _live(store, handlers).values()), default=None)
    return None if due is None else max(due, _pause(store)["until"])


@contextmanager
def _turn(store: Store) -> Iterator[None]:
    """One job runs at a time. A command that waits for the daemon's own worker still shows how much is left."""
    while not _working.acquire(timeout=1):
        progress.report("Waiting for the model", 0, status(store)["waiting"])
    try:
        yield
    finally:
        _working.release()


def retry_now(store: Store) -> None:
    with _turn(store):
        store.state.delete(_PAUSE)
        for key, job in jobs(store).items():
            store.state.set(key, job | {"attempts": 0, "due": 0})


def work(store: Store, handlers: Handlers, stopping: threading.Event | None = None) -> int:
    """Do the jobs that are due, until none is left or the model cannot be had. Returns how many were done."""
    backend, done = open_backend(store), 0
    while backend and not (stopping and stopping.is_set()):
        with _turn(store):
            due = [(key, job) for key, job in _live(store, handlers).items() if job["due"] <= store.now()]
            if not due or _pause(store)["until"] > store.now():
                break
            progress.report("Asking the model", done, done + len(due))
            done += _attempt(store, backend, handlers, *due[0])
    return done


def _attempt(store: Store, backend: Backend, handlers: Handlers, key: str, job: dict[str, Any]) -> bool:
    try:
        handlers[job["kind"]](store, backend, job["payload"])
    except NotAgreed:
        store.state.delete(key)
        return False
    except Exception as error:
        if store.closed:
            raise
        if not isinstance(error, BackendError):  # its message may quote a memory, which the log must not keep
            log.error("A job of kind %s failed with %s", job["kind"], type(error).__name__)
        failure = error if isinstance(error, BackendError) else BackendError(f"It failed with {type(error).__name__}.")
        if failure.is_outage:
            outages = _pause(store)["outages"] + (not isinstance(failure, CapReached))
            until = store.now() + max(1, failure.retry_after or _wait(outages))
            store.state.set(
                _PAUSE, {"until": until, "outages": outages, "why": str(failure), "settings": _fingerprint(store)}
            )
        else:
            attempts = job["attempts"] + 1
            store.state.set(
                key, job | {"attempts": attempts, "due": store.now() + _wait(attempts), "error": str(failure)}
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
