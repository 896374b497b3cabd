"""Puts together the summary of seven days."""

from datetime import date, timedelta
from itertools import pairwise

from soulgraph.core import days
from soulgraph.core.items import LIVE, Decision, ItemJson, Principle, only
from soulgraph.core.times import parse_time
from soulgraph.graph import periods
from soulgraph.protocol.results.summary import RoutineJson, Week
from soulgraph.reflection.decisions.listing import has_ended
from soulgraph.reflection.principles import verdicts
from soulgraph.store.store import Store
from soulgraph.summary import counts, recurrence, work
from soulgraph.summary.routines import offers
from soulgraph.summary.span import Span

ROUTINES = 2


def ending_on(store: Store, last_day: date, project_id: str | None) -> Week:
    first_day = last_day - timedelta(days=6)
    span = Span(days.instant(first_day), days.bounds(last_day)[1], project_id)
    sessions = [
        row for row in periods.prompt_counts(store.graph, span.start, span.end) if span.covers(row["project_id"])
    ]
    principles = verdicts.listed(store, project_id, span.end)
    recurring, stopped = recurrence.of(store, span, principles)
    return {
        "first_day": first_day.isoformat(),
        "last_day": last_day.isoformat(),
        "project": store.graph.project_names.get(project_id or ""),
        "last_active_day": None if sessions else work.last_active_day(store, span),
        "work": work.of(store, span, sessions),
        "decisions": _decisions(store, span),
        "learned": [one.to_full_json() for one in principles if _was_learned(one, span)],
        "retired": [one.to_full_json() for one in principles if _was_retired(one, span)],
        "guards": counts.guarding(store, span, {row["session"] for row in sessions}),
        "memories": counts.memories(store, span),
        "cost": counts.cost(store, span),
        "recurring": recurring,
        "stopped": stopped,
        "routines": _routines(store, span),
    }


def _decisions(store: Store, span: Span) -> list[ItemJson]:
    made = only(Decision, periods.between(store.graph, ["decision"], span.start, span.end))
    kept = [one for one in made if span.covers(one.project_id) and not one.repeats and not has_ended(one, span.end)]
    return [one.to_json() for one in reversed(kept)]


def _routines(store: Store, span: Span) -> list[RoutineJson]:
    offered = (one for one in offers.listed(store, span.project_id) if one["state"] == "offered")
    return [one for one in offered if parse_time(one["last_asked"]) in span][:ROUTINES]


def _was_learned(principle: Principle, span: Span) -> bool:
    is_new = principle.live_since is not None and principle.live_since in span
    return is_new and principle.is_live and principle.origin not in ("file", "starter")


def _was_retired(principle: Principle, span: Span) -> bool:
    endings = (new.at for old, new in pairwise(principle.history) if old.status in LIVE and new.status not in LIVE)
    return principle.status in ("deprecated", "rejected") and any(at in span for at in endings)
