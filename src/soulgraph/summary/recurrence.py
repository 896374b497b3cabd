"""Which corrections the person had to give again, and which they no longer give."""

from collections.abc import Sequence
from typing import Any

from soulgraph.core.days import DAY
from soulgraph.core.items import Principle
from soulgraph.graph import episodes
from soulgraph.guards.repository import GuardRepository
from soulgraph.protocol.results.summary import Recurrence
from soulgraph.reflection.principles import trends
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.summary.span import Span

LOOK_BACK = 90 * DAY  # older sessions are not read, so the cost does not grow with the history


def of(store: Store, span: Span, principles: Sequence[Principle]) -> tuple[list[Recurrence], list[Recurrence]]:
    """Return the principles that were said again in the span, and the live ones that have stopped being said."""
    oldest = span.end - LOOK_BACK
    sessions = episodes.sessions(store.graph, start=oldest, end=span.end)
    recurring, stopped = [], []
    for principle in principles:
        recent = [key for key, at in zip(principle.sources, principle.said_at, strict=False) if at >= oldest]
        if len(recent) < 2 or not (principle.is_live or principle.status == "candidate"):
            continue
        said = [one for one in episodes.by_id(store.graph, recent) if one.role == "user"]
        in_scope = [one for one in sessions if principle.covers(one["project_id"])]
        run = _run(in_scope, {one.session for one in said})
        this_week = {one.session for one in said if one.at in span and span.covers(one.project_id)}
        is_tested = any(one["last_at"] >= span.start and span.covers(one["project_id"]) for one in in_scope)
        if this_week and sum(run) >= 2:
            recurring.append(_row(store, principle, run, len(this_week)))
        elif principle.is_live and is_tested and trends.has_stopped(run):
            stopped.append(_row(store, principle, run, 0))
    recurring.sort(key=lambda row: (-row["said_this_week"], -row["said_in"]))
    return recurring, sorted(stopped, key=lambda row: row["sessions_since"])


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
