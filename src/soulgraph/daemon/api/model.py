"""The optional model back end: its worker, its part of `status`, and backfills."""

import threading
from typing import Any

from pydantic import BaseModel

from soulgraph import llm
from soulgraph.core.times import day, parse_time
from soulgraph.daemon.api.reading import model_estimate, required_backend
from soulgraph.daemon.events import HookEvent, Reply
from soulgraph.daemon.registry import hook, op, service, status_part, step
from soulgraph.guards import adopt
from soulgraph.llm import budget, consent, queue
from soulgraph.llm.client import FAILURES
from soulgraph.reflection.graphiti_extraction import planning
from soulgraph.reflection.reading import by_backend
from soulgraph.reflection.reading.results import Estimate
from soulgraph.store.store import Store

_TOLD = "model:told"  # the day on which the person was last told that the work is held up
_RETIRED_JOBS = ("decisions", "corrections", "principles")  # second opinions that 0.1.0 queued
NOT_AGREED = "Reading sends whole conversations, which you have not agreed to. `soulgraph learn` shows them and asks."


class Greeting(BaseModel):
    ok: bool


def work_through(store: Store, stopping: threading.Event | None = None, *, at_once: bool = False) -> float | None:
    """Queue and do what is due, until nothing is. Returns when more will be."""
    for key, job in queue.jobs(store).items():
        if job["kind"] in _RETIRED_JOBS:
            store.state.delete(key)
    while True:
        times = [by_backend.enqueue(store, at_once=at_once), planning.enqueue(store, at_once=at_once)]
        done = queue.work(store, stopping)
        adopt.follow_readings(store)
        if not done:
            return min((at for at in (*times, queue.next_due(store)) if at is not None), default=None)


@step(order=80)
def wake_the_model(store: Store) -> None:
    consent.current(store)  # notes a back end that was just turned on
    queue.added.set()


@service
def keep_asking_the_model(store: Store, stopping: threading.Event) -> None:
    consent.current(store)
    while llm.open_backend(store) and store.settings.model.background and not stopping.is_set():
        queue.added.clear()
        due = work_through(store, stopping)
        # The clock that waits stops while the machine sleeps, so a long wait is taken in parts.
        queue.added.wait(None if due is None else min(max(due - store.now(), 1), 600))


def _queue_status(store: Store) -> dict[str, Any]:
    status, agreed = queue.status(store), consent.current(store)
    is_waiting = agreed and not agreed.may_read and store.settings.model.background
    return status | {"problem": status["problem"] or NOT_AGREED} if is_waiting else status


@hook("SessionStart", order=95)
def tell_when_held_up(store: Store, event: HookEvent) -> Reply | None:
    """Once a day at most, so that reading never stalls unnoticed."""
    is_on = llm.open_backend(store) and store.settings.model.background
    if not is_on or not event.interactive or store.state.get(_TOLD) == day(store.now()):
        return None
    if problem := _queue_status(store)["problem"]:
        store.state.set(_TOLD, day(store.now()))
    return Reply(notice=f"soulgraph's model is held up. {problem}") if problem else None


@op
def model_status(store: Store) -> dict[str, Any]:
    settings, spent = store.settings.model, budget.spent(store)
    return {
        "backend": settings.backend,
        "name": settings.name,
        "background": settings.background,
        "daily_calls": settings.daily_calls,
        "today": spent["today"],
        "total": spent["total"],
        "queue": _queue_status(store),
        "failures": store.state.get(FAILURES, {"count": 0, "last": None, "time": None}),
    }


@status_part
def model(store: Store) -> dict[str, Any]:
    """The gist of `model_status`, on one line."""
    status = model_status(store)
    gist = {
        "calls_today": status["today"]["calls"],
        "dollars_today": status["today"]["dollars"],
        "dollars_in_all": status["total"]["dollars"],
        "failures": status["failures"]["count"],
        **status["queue"],
    }
    return {"model": {"backend": status["backend"]} | (gist if status["backend"] != "none" else {})}


@op
def model_backfill(store: Store, *, since: str | None = None) -> Estimate:
    required_backend(store)
    consent.agree(store, parse_time(since) if since else 0)
    estimate = model_estimate(store, since=since)
    by_backend.enqueue(store, at_once=True)
    return estimate


@op
def model_run(store: Store) -> dict[str, Any]:
    """Do now all that is waiting or set aside, as far as the daily cap allows."""
    required_backend(store)
    queue.retry_now(store)
    work_through(store, at_once=True)
    queue.added.set()  # the worker takes over whatever failed
    return model_status(store)


@op
def model_test(store: Store) -> dict[str, Any]:
    """One small call that holds nothing from the memory."""
    opened = required_backend(store)
    opened.ask('Answer with {"ok": true}.', Greeting, said_from=None)
    return {"ok": True, "model": opened.model()}
