"""The optional model back end: its worker, its part of `status`, and backfills."""

import threading
from typing import Any

from pydantic import BaseModel

from soulgraph import backend
from soulgraph.backend import budget, consent, queue
from soulgraph.backend.client import FAILURES
from soulgraph.config.errors import SoulgraphError
from soulgraph.config.sections.model import Section
from soulgraph.config.times import parse_time
from soulgraph.daemon.registry import op, service, status_part, step
from soulgraph.reflection.enrichment import planning
from soulgraph.store.store import Store


class Greeting(BaseModel):
    ok: bool


@step(order=80)
def queue_work_for_the_model(store: Store) -> None:
    if planning.enqueue_new(store):
        queue.added.set()


@service
def keep_asking_the_model(store: Store, stopping: threading.Event) -> None:
    planning.begin(store)
    while backend.open(store) and not stopping.is_set():
        queue.added.clear()
        unfilled = planning.enqueue_new(store)
        queue.work(store, stopping)
        due = min((at for at in (unfilled, queue.next_due(store)) if at is not None), default=None)
        # The clock that waits stops while the machine sleeps, so a long wait is taken in parts.
        queue.added.wait(None if due is None else min(max(due - store.now(), 1), 600))


@op
def model_status(store: Store) -> dict[str, Any]:
    settings, spent = store.settings.section(Section), budget.spent(store)
    return {
        "backend": settings.backend,
        "name": settings.name,
        "daily_calls": settings.daily_calls,
        "today": spent["today"],
        "total": spent["total"],
        "queue": queue.status(store),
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


def _required(store: Store) -> backend.Backend:
    if not (opened := backend.open(store)):
        raise SoulgraphError(
            f'No model is set up. Set backend = "openai" or "claude" under [model] in {store.home.config}.'
        )
    return opened


@op
def model_estimate(store: Store, *, since: str | None = None) -> dict[str, Any]:
    with store.reflecting:
        return planning.estimate(store, planning.plan(store, parse_time(since) if since else 0))


@op
def model_backfill(store: Store, *, since: str | None = None) -> dict[str, Any]:
    _required(store)
    consent.agree(store, parse_time(since) if since else 0)
    with store.reflecting:
        jobs = planning.plan(store, parse_time(since) if since else 0)
        planning.enqueue(store, jobs, urgent=False)
    return planning.estimate(store, jobs)


@op
def model_run(store: Store) -> dict[str, Any]:
    """Do now all that is waiting or set aside, as far as the daily cap allows."""
    _required(store)
    planning.enqueue_new(store, patience=0)
    queue.retry_now(store)
    queue.work(store)
    queue.added.set()  # the worker takes over whatever failed
    return model_status(store)


@op
def model_test(store: Store) -> dict[str, Any]:
    """One small call that holds nothing from the memory."""
    opened = _required(store)
    opened.ask('Answer with {"ok": true}.', Greeting, said_from=None)
    return {"ok": True, "model": opened.model()}
