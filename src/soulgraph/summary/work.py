"""What was worked on: counts of sessions and prompts, and a line for each of the largest sessions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from soulgraph.cognition.recap import action_summary, quotes
from soulgraph.cognition.recap.session_summary import session_parts_of
from soulgraph.core.days import DAY
from soulgraph.core.times import day, iso
from soulgraph.graph import periods
from soulgraph.protocol.results.summary import ProjectWork, SessionWork, Work
from soulgraph.store.store import Store
from soulgraph.summary.span import Span

LARGEST = 4  # sessions that get a line. Only their messages are loaded
REPLIES = 200  # the latest messages of each that are loaded beside its prompts
COMMITS = 3  # subjects of each
LONGEST = 300  # characters of a line


def of(store: Store, span: Span, counted: Sequence[dict[str, Any]]) -> Work:
    """`counted` holds the span's rows of `periods.prompt_counts`."""
    rows = sorted(counted, key=lambda row: (-row["prompts"], row["last_at"]))
    sessions, prompts = Counter(row["project_id"] for row in rows), Counter[str | None]()
    for row in rows:
        prompts[row["project_id"]] += row["prompts"]
    lines = (_line(store, span, row["session"], row["project_id"]) for row in rows[:LARGEST])
    tallies = periods.tallies(store.graph, span.start, span.end)
    return {
        "sessions": len({row["session"] for row in rows}),
        "prompts": prompts.total(),
        "corrections": sum(int(row["corrections"]) for row in tallies if span.covers(row["project_id"])),
        "projects": [
            ProjectWork(project=store.graph.project_names.get(key or ""), sessions=sessions[key], prompts=count)
            for key, count in prompts.most_common()
        ],
        "largest": sorted(filter(None, lines), key=lambda line: line["time"]),
    }


def _line(store: Store, span: Span, session: str, project_id: str | None) -> SessionWork | None:
    """Describe a session by a model's summary, or else by its first request. None if it names no subject."""
    said = periods.conversation(store.graph, session, REPLIES)
    within = (one for one in said if one.at in span and one.project_id == project_id)
    for part in session_parts_of(store, within, span.start, span.end):
        if part.summaries:
            summary = part.summaries[0]
            text, source = summary.text, [one for one in part.episodes if one.at <= summary.at][-1]
        elif part.goal:
            text, source = part.goal
        else:
            return None
        commits = action_summary.commits(part.actions)
        return {
            "id": source.id,
            "session": session,
            "project": source.project,
            "time": iso(source.at),
            "prompts": len(part.prompts),
            "commits": len(commits),
            "commit_subjects": commits[:COMMITS],
            "text": quotes.one_line(text, LONGEST),
            "is_summary": bool(part.summaries),
        }
    return None


def last_active_day(store: Store, span: Span) -> str | None:
    """Return the last day with a prompt before the span. It looks back in growing steps, and stops at the first."""
    end, length = span.start, 7 * DAY
    while end > 0:
        rows = periods.prompt_counts(store.graph, end - length, end)
        if times := [row["last_at"] for row in rows if span.covers(row["project_id"])]:
            return day(max(times))
        end, length = end - length, 2 * length
    return None
