"""Each day's sessions. The journal is read from the episodes when asked for, so it holds no copy of them."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import Any

from soulgraph.config.times import iso
from soulgraph.graph import periods
from soulgraph.index.words import terms
from soulgraph.reflection import days
from soulgraph.reflection.recap import deeds
from soulgraph.reflection.recap.sitting import Quote, Sitting, sittings
from soulgraph.store.store import Store


def _text(quote: Quote | None) -> str | None:
    return quote.text[:400] if quote else None


def _entry(sitting: Sitting) -> dict[str, Any]:
    quoted = filter(None, (sitting.goal, sitting.result, sitting.next_step))
    return {
        "session": sitting.last.session,
        "project": sitting.last.project,
        "branch": sitting.branch,
        "start": iso(sitting.episodes[0].at),
        "end": iso(sitting.last.at),
        "prompts": len(sitting.prompts),
        "goal": _text(sitting.goal),
        "result": _text(sitting.result),
        "failed": sitting.failing or _text(sitting.failure),
        "next": _text(sitting.next_step),
        "commits": deeds.commits(sitting.actions),
        "files": deeds.files(sitting.actions)[:10],
        "evidence": list(dict.fromkeys(quote.episode.source_id for quote in quoted)),
    }


def _mentions(sitting: Sitting, wanted: set[str]) -> bool:
    return not wanted or wanted <= {term for episode in sitting.episodes for term in terms(episode.text[:4000])}


def entries(
    store: Store, last: str, count: int, *, project_id: str | None, query: str, hidden: Collection[str]
) -> Iterator[dict[str, Any]]:
    """The days that had sessions among the `count` up to `last`, newest first."""
    wanted, end = set(terms(query)), days.parse_day(last, store.now())
    for day in (end - timedelta(days=back) for back in range(count)):
        spoken = periods.spoken(store.graph, *days.bounds(day))
        shown = (one for one in spoken if project_id in (None, one.project_id) and one.project_id not in hidden)
        if found := [_entry(one) for one in sittings(store.graph, shown, *days.bounds(day)) if _mentions(one, wanted)]:
            yield {"day": day.isoformat(), "sessions": found}
