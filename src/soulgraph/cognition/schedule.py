"""The schedule of background jobs. Each function may be called at any time, and any number of times.

A daily job stores the local date of its last run, and runs once when it has fallen due again since that date. So sleep,
an idle exit or a change of the clocks does not make it run twice or stop it.
"""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any

from soulgraph import llm
from soulgraph.cognition.daydream import seeds
from soulgraph.cognition.frameworks import review, tensions, tiers
from soulgraph.cognition.meditation import insights
from soulgraph.cognition.recap import handoff
from soulgraph.core import days
from soulgraph.graph import periods
from soulgraph.llm import queue
from soulgraph.reflection.principles.updater import OPEN_TENSIONS
from soulgraph.store.store import Store

RAN = "schedule:"  # prefix of a state key, followed by a job's name: the date on which the job last ran
NEWS = "schedule:news"  # what the person has not been told of yet
CATCH_UP = 7 * days.DAY  # older work gets no meditation unless the person asks for one

# What the model is to do once the local result is stored, by the kind of job in its queue.
JOBS: dict[str, Callable[[Store, Any], object]] = {
    "meditate": lambda store, day: insights.ask_model(store, date.fromisoformat(day)),
    "daydream": seeds.ask_model,
    "handoff": handoff.ask_model,
    "frameworks": review.ask_model,
}


def queue_job(store: Store, kind: str, payload: Any) -> None:
    """Queue a job for the model back end, if there is one."""
    if llm.open_backend(store):
        queue.add(store, kind, payload)


def run_job_now(store: Store, kind: str, payload: Any) -> tuple[Any, str | None]:
    """Run a model job now, and return its result and an error message, either of which may be None.

    A job that fails in the back end is queued for later, unless the person has not agreed to send its text.
    """
    try:
        result = JOBS[kind](store, payload) if llm.open_backend(store) else None
        return result, None
    except llm.NotAgreed as error:
        return None, str(error)
    except llm.BackendError as error:
        queue_job(store, kind, payload)
        return None, str(error)


def _announce(store: Store, kind: str, value: object) -> None:
    store.state.set(NEWS, store.state.get(NEWS, {}) | {kind: value})


def _meditate(store: Store, due: date, last: date | None) -> None:
    """Meditate on the latest day of work before `due`. After a weekend away, that is the Friday."""
    end = days.instant(due)
    start = max(end - CATCH_UP, days.instant(last) if last and last < due else 0)
    if (said := periods.last_prompt_before(store.graph, start, end)) is not None:
        day = days.local_date(said)
        if insights.meditate(store, day):
            queue_job(store, "meditate", day.isoformat())
            _announce(store, "meditation", day.isoformat())


def _daydream(store: Store, due: date, last: date | None) -> None:
    """Look for seeds, but only if there was new work, so that seeds do not pile up unread."""
    since = days.instant(last, store.settings.cognition.daydream_at) if last and last < due else 0
    has_worked = periods.last_prompt_before(store.graph, max(since, store.now() - CATCH_UP), store.now()) is not None
    if has_worked and store.index.embedder.available and (found := seeds.find(store)):
        queue_job(store, "daydream", [seed.id for seed in found])
        _announce(store, "seeds", True)


def _daily_jobs(store: Store) -> dict[str, tuple[time, Callable[[Store, date, date | None], None]]]:
    """Return the daily jobs that are switched on, by name, each with its time of day."""
    settings = store.settings.cognition
    jobs = {"meditation": (settings.meditate_at, _meditate), "daydream": (settings.daydream_at, _daydream)}
    return {name: job for name, job in jobs.items() if getattr(settings, name)}


def _last_run(store: Store, name: str) -> date | None:
    ran = store.state.get(RAN + name)
    return date.fromisoformat(ran) if ran else None


def _is_due(due: date, last: date | None) -> bool:
    """Whether a job whose last run was for the date `last` must run for the date `due`.

    Flying west can put the last run a day ahead. More than that means a wrong clock, which must not stop the job.
    """
    return last not in (due, due + timedelta(days=1))


def has_daily_work(store: Store) -> bool:
    jobs = _daily_jobs(store).items()
    return any(_is_due(days.last_due(clock, store.now()), _last_run(store, name)) for name, (clock, _) in jobs)


def run_daily(store: Store) -> None:
    for name, (clock, job) in _daily_jobs(store).items():
        due, last = days.last_due(clock, store.now()), _last_run(store, name)
        if _is_due(due, last):
            job(store, due, last)
            store.state.set(RAN + name, due.isoformat())


def follow_changes(store: Store) -> None:
    """Run the reflection tier that new signals have made due, and record new tensions between principles."""
    settings = store.settings.cognition
    if settings.frameworks and (tier := tiers.due(store)):
        tiers.run(store, tier)
        queue_job(store, "frameworks", tier)
    if settings.tensions and tensions.record(store):
        _announce(store, "tensions", True)


def news(store: Store) -> str:
    """Return one line that tells the person of new meditations, seeds and tensions, or "" if there are none."""
    found, parts = store.state.get(NEWS, {}), []
    if "meditation" in found:
        parts.append(f"a meditation (`soulgraph meditate --day {found['meditation']}`)")
    if "seeds" in found and seeds.listed(store, "new"):
        parts.append("idea seeds (`soulgraph daydream --list`)")
    if "tensions" in found and store.state.get(OPEN_TENSIONS):
        parts.append("principles in conflict (`soulgraph soul tensions`)")
    return f"soulgraph has {' and '.join(parts)}." if parts else ""


def next_run(store: Store, name: str) -> str | None:
    """When the daily "meditation" or "daydream" is due. None if it is switched off."""
    if name not in (jobs := _daily_jobs(store)):
        return None
    clock, _ = jobs[name]
    due, last = days.last_due(clock, store.now()), _last_run(store, name)
    coming = store.now() if _is_due(due, last) else days.instant((last or due) + timedelta(days=1), clock)
    return datetime.fromtimestamp(coming).astimezone().isoformat(timespec="minutes")
