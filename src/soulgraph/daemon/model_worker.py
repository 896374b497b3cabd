"""Works through the queue of the optional model back end."""

import threading

from soulgraph import llm
from soulgraph.cognition import schedule
from soulgraph.guards import adopt
from soulgraph.llm import budget, consent, queue
from soulgraph.llm.client import FAILURES
from soulgraph.protocol.results.model import ModelStatus, ModelSummary, QueueStatus
from soulgraph.reflection.graphiti_extraction import planning
from soulgraph.reflection.reading import by_backend
from soulgraph.store.store import Store


def _cognition_handler(kind: str) -> queue.Handler:
    """Adapt one of `schedule.JOBS` to the signature that the queue calls."""
    return lambda store, _, payload: schedule.JOBS[kind](store, payload)


JOBS: queue.Handlers = {
    "read": by_backend.read_in_background,
    "compare": by_backend.compare_in_background,
    "extract": planning.extract,
    "resolve": planning.resolve,
    **{kind: _cognition_handler(kind) for kind in schedule.JOBS},
}
_RETIRED_JOBS = ("decisions", "corrections", "principles")  # kinds that release 0.1.0 queued; they are deleted unrun
NOT_AGREED = "Reading sends whole conversations, which you have not agreed to. `soulgraph learn` shows them and asks."


def run_due_jobs(store: Store, stopping: threading.Event | None = None, *, at_once: bool = False) -> float | None:
    """Queue and run the jobs that are due, until none is. Returns the time at which the next is due, if any."""
    for key, job in queue.jobs(store).items():
        if job["kind"] in _RETIRED_JOBS:
            store.state.delete(key)
    while True:
        times = [by_backend.enqueue(store, at_once=at_once), planning.enqueue(store, at_once=at_once)]
        done = queue.work(store, JOBS, stopping)
        adopt.readopt_after_reading(store)
        if not done:
            return min((at for at in (*times, queue.next_due(store, JOBS)) if at is not None), default=None)


def keep_asking_the_model(store: Store, stopping: threading.Event) -> None:
    """The background service that runs the back end's jobs as they become due."""
    consent.current(store)
    while llm.open_backend(store) and store.settings.model.background and not stopping.is_set():
        queue.added.clear()
        due = run_due_jobs(store, stopping)
        # Timers stop while the machine sleeps, so wait ten minutes at most before looking at the clock again.
        queue.added.wait(None if due is None else min(max(due - store.now(), 1), 600))


def queue_status(store: Store) -> QueueStatus:
    status, agreed = queue.status(store), consent.current(store)
    if agreed and not agreed.may_read and store.settings.model.background:
        status["problem"] = status["problem"] or NOT_AGREED
    return status


def status(store: Store) -> ModelStatus:
    settings, spent = store.settings.model, budget.spent(store)
    return {
        "backend": settings.backend,
        "name": settings.name,
        "background": settings.background,
        "daily_calls": settings.daily_calls,
        "today": spent["today"],
        "total": spent["total"],
        "queue": queue_status(store),
        "failures": store.state.get(FAILURES, {"count": 0, "last": None, "time": None}),
    }


def summary(store: Store) -> ModelSummary:
    full = status(store)
    if full["backend"] == "none":
        return {"backend": "none"}
    return {
        "backend": full["backend"],
        "calls_today": full["today"]["calls"],
        "dollars_today": full["today"]["dollars"],
        "dollars_in_all": full["total"]["dollars"],
        "failures": full["failures"]["count"],
        **full["queue"],
    }
