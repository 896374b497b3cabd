"""Each day's sessions. The journal is read from the episodes when asked for, so it holds no copy of them."""

from collections.abc import Collection, Iterator
from datetime import timedelta

from soulgraph.cognition.recap import action_summary, quotes
from soulgraph.cognition.recap.session_summary import EpisodeQuote, SessionPart, session_parts_of
from soulgraph.core import days
from soulgraph.core.times import iso
from soulgraph.graph import periods
from soulgraph.protocol.results.cognition import JournalDay, JournalSession
from soulgraph.store.store import Store
from soulgraph.text.terms import terms

LONGEST = 400  # characters of a quote


def _text(quote: EpisodeQuote | None) -> str | None:
    return quote.text[:LONGEST] if quote else None


def _entry(part: SessionPart) -> JournalSession:
    replies = part.last_work.replies
    result = EpisodeQuote(quotes.both_ends(replies[-1].text, LONGEST), replies[-1]) if replies else None
    quoted = filter(None, (part.goal, result, part.unanswered))
    return {
        "session": part.last.session,
        "project": part.last.project,
        "branch": part.branch,
        "start": iso(part.episodes[0].at),
        "end": iso(part.last.at),
        "prompts": len(part.prompts),
        "summary": " ".join(summary.text for summary in part.summaries) or None,
        "summary_is_whole": not part.unsummarised,
        "goal": _text(part.goal),
        "result": _text(result) or None,
        "failed": part.failing or None,
        "next": _text(part.unanswered),
        "commits": action_summary.commits(part.actions),
        "files": action_summary.files(part.actions)[:10],
        "evidence": list(dict.fromkeys(quote.episode.source_id for quote in quoted)),
    }


def _mentions(part: SessionPart, wanted: set[str]) -> bool:
    texts = [episode.text[:4000] for episode in part.episodes] + [summary.text for summary in part.summaries]
    return not wanted or wanted <= {term for text in texts for term in terms(text)}


def entries(
    store: Store, last: str, count: int, *, project_id: str | None, query: str, hidden: Collection[str]
) -> Iterator[JournalDay]:
    """Yield the days that had sessions, among the `count` days that end on `last`, newest first."""
    wanted, end = set(terms(query)), days.parse_day(last, store.now())
    for day in (end - timedelta(days=back) for back in range(count)):
        spoken = periods.spoken(store.graph, *days.bounds(day))
        shown = (one for one in spoken if project_id in (None, one.project_id) and one.project_id not in hidden)
        parts = session_parts_of(store, shown, *days.bounds(day))
        if found := [_entry(part) for part in parts if _mentions(part, wanted)]:
            yield {"day": day.isoformat(), "sessions": found}
