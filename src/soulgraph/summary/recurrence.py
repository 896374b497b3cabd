"""Which corrections the person had to give again, and which they no longer give."""

from collections.abc import Sequence
from typing import Any

from soulgraph.core.days import DAY
from soulgraph.core.items import CorrectionSignal, Principle, only
from soulgraph.graph import episodes, signals
from soulgraph.guards.repository import GuardRepository
from soulgraph.protocol.results.summary import Recurrence
from soulgraph.reflection.principles import trends
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.summary.span import Span

LOOK_BACK = 90 * DAY  # older sessions are not read, so the cost does not grow with the history


def of(store: Store, span: Span, principles: Sequence[Principle]) -> tuple[list[Recurrence], list[Recurrence]]:
    """Return the principles that had to be said again in the span, and the live ones that are no longer said."""
    oldest = span.end - LOOK_BACK
    sessions = episodes.sessions(store.graph, start=oldest, end=span.end)
    recurring, stopped = [], []
    for principle in principles:
        times = {key: at for key, at in zip(principle.sources, principle.said_at, strict=False) if at >= oldest}
        if not (times and (principle.is_live or _is_repeated_correction(store, principle, times, span))):
            continue
        said = [one for one in episodes.by_id(store.graph, times) if one.role == "user"]
        in_scope = [one for one in sessions if principle.covers(one["project_id"])]
        run = _run(in_scope, {one.session for one in said})
        # The words that a rule was learned from are not a sign that it was broken.
        again = [one for one in said if times[one.id] > (principle.live_since or 0)]
        this_week = {one.session for one in again if one.at in span and span.covers(one.project_id)}
        is_tested = any(one["last_at"] >= span.start and span.covers(one["project_id"]) for one in in_scope)
        if this_week and run:
            recurring.append(_row(store, principle, run, len(this_week)))
        elif principle.is_live and is_tested and max(times.values()) < span.start and trends.has_stopped(run):
            stopped.append(_row(store, principle, run, 0))
    recurring.sort(key=lambda row: (not row["is_live"], -row["said_this_week"], -row["said_in"]))
    return recurring, sorted(stopped, key=lambda row: row["sessions_since"])


def _is_repeated_correction(store: Store, principle: Principle, times: dict[str, float], span: Span) -> bool:
    """Whether a candidate was said in the span, and mostly to correct the agent. Many are only everyday requests."""
    if principle.status != "candidate" or max(times.values()) < span.start:
        return False
    corrections = only(CorrectionSignal, signals.said_in(store.graph, times))
    return len({one.session for one in corrections}) >= 2 and 2 * len(corrections) > len(times)


def _run(sessions: Sequence[dict[str, Any]], hit: set[str | None]) -> list[bool]:
    """Return, for each session from the first that said it, whether it said it."""
    run = [session in hit for session in dict.fromkeys(one["session"] for one in sessions)]
    return run[run.index(True) :] if True in run else []


def _row(store: Store, principle: Principle, run: list[bool], this_week: int) -> Recurrence:
    now = store.cached(PrincipleCache).all[principle.id]  # the next step is taken today, whichever week is shown
    guard, next_step = store.cached(GuardRepository).entry(now), None
    if this_week and guard and guard.state == "proposed":
        next_step = f"soulgraph guards accept {principle.id}"
    elif this_week and now.status == "candidate":
        next_step = f"soulgraph principles approve {principle.id}"
    return {
        "id": principle.id,
        "text": principle.text,
        "project": principle.project,
        "is_live": principle.is_live,
        "sessions": len(run),
        "said_in": sum(run),
        "said_this_week": this_week,
        "sessions_since": run[::-1].index(True),
        "guard": guard.state if guard else None,
        "next_step": next_step,
    }
