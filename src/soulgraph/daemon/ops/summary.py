"""Ops on the week's summary and on routines."""

from soulgraph.core import days
from soulgraph.core.events import SessionStarted
from soulgraph.core.times import day, parse_time
from soulgraph.daemon import hooks
from soulgraph.daemon.op import store_op
from soulgraph.protocol.results.summary import Week
from soulgraph.store.store import Store
from soulgraph.summary.week import ending_on


@store_op(web=True)
def week(store: Store, *, project: str | None = None, as_of: str | None = None) -> Week:
    """Summarise the seven days that end today, or on the day of `as_of`."""
    last_day = days.parse_day(day(parse_time(as_of)) if as_of else "today", store.now())
    return ending_on(store, last_day, store.projects.id_of(project))


@store_op()
def count_snapshot(store: Store, *, event: SessionStarted, tokens: int, at: float) -> None:
    """Count the session-start text that a hook served from the snapshot, while no daemon answered."""
    hooks.count_injected(store, event, tokens, at)
