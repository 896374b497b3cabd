"""Each day's sessions. The journal is read from the episodes when asked for, so it holds no copy of them."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import Any

from soulgraph.config.times import iso
from soulgraph.graph import periods
from soulgraph.index.words import terms
from soulgraph.reflection import days
from soulgraph.reflection.recap import deeds, quotes
from soulgraph.reflection.recap.sitting import Quote, Sitting, sittings
from soulgraph.store.store import Store

LONGEST = 400  # characters of a quote


def _text(quote: Quote | None) -> str | None:
    return quote.text[:LONGEST] if quote else None


def _entry(sitting: Sitting) -> dict[str, Any]:
    replies = sitting.last_work.replies
    result = Quote(quotes.both_ends(replies[-1].text, LONGEST), replies[-1]) if replies else None
    quoted = filter(None, (sitting.goal, result, sitting.unanswered))
    return {
        "session": sitting.last.session,
        "project": sitting.last.project,
        "branch": sitting.branch,
        "start": iso(sitting.episodes[0].at),
        "end": iso(sitting.last.at),
        "prompts": len(sitting.prompts),
        "summary": " ".join(summary.text for summary in sitting.summaries) or None,
        "summary_is_whole": not sitting.unsummarised,
        "goal": _text(sitting.goal),
        "result": _text(result) or None,
        "failed": sitting.failing or None,
        "next": _text(sitting.unanswered),
        "commits": deeds.commits(sitting.actions),
        "files": deeds.files(sitting.actions)[:10],
        "evidence": list(dict.fromkeys(quote.episode.source_id for quote in quoted)),
    }


def _mentions(sitting: Sitting, wanted: set[str]) -> bool:
    texts = [episode.text[:4000] for episode in sitting.episodes] + [summary.text for summary in sitting.summaries]
    return not wanted or wanted <= {term for text in texts for term in terms(text)}


def entries(
    store: Store, last: str, count: int, *, project_id: str | None, query: str, hidden: Collection[str]
) -> Iterator[dict[str, Any]]:
    """The days that had sessions among the `count` up to `last`, newest first."""
    wanted, end = set(terms(query)), days.parse_day(last, store.now())
    for day in (end - timedelta(days=back) for back in range(count)):
        spoken = periods.spoken(store.graph, *days.bounds(day))
        shown = (one for one in spoken if project_id in (None, one.project_id) and one.project_id not in hidden)
        if found := [_entry(one) for one in sittings(store, shown, *days.bounds(day)) if _mentions(one, wanted)]:
            yield {"day": day.isoformat(), "sessions": found}
