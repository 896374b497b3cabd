"""How often a correction comes up, as a rate per session, and whether that is changing."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from soulgraph.core.items import Pattern, Principle, only
from soulgraph.core.times import iso
from soulgraph.graph import episodes, items
from soulgraph.protocol.results.principles import (
    Bar,
    Rate,
    RateChart,
    RecurringCategory,
    RecurringPattern,
    Shadow,
    Stage,
    Trend,
)
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.derived_items import pattern_id
from soulgraph.reflection.signals.signal import corrections
from soulgraph.store.store import Store

_FEWEST_SESSIONS = 5  # on each side of a comparison
_FEWEST_HITS = 4  # on both sides together, to call a rate steady
_MOST_SESSIONS = 200  # on each side of a comparison
_BARS = 28  # of a chart
_CHANCE = 0.1  # the p-value below which a difference counts as a trend


def compare(earlier: Sequence[bool], later: Sequence[bool]) -> Trend:
    """Compare two runs of sessions by Fisher's exact test. A session is True if the correction came up in it."""
    hits, total = sum(earlier) + sum(later), len(earlier) + len(later)
    if min(len(earlier), len(later)) < _FEWEST_SESSIONS or not hits:
        return "unknown"
    ways = [math.comb(len(later), n) * math.comb(len(earlier), hits - n) for n in range(hits + 1)]
    if sum(ways[: sum(later) + 1]) / math.comb(total, hits) < _CHANCE:
        return "falling"
    if sum(ways[sum(later) :]) / math.comb(total, hits) < _CHANCE:
        return "rising"
    return "steady" if hits >= _FEWEST_HITS else "unknown"


def _trend_and_stage(sessions: Sequence[dict[str, Any]], hit: Collection[str | None]) -> tuple[Trend, Stage]:
    """Return the trend and stage of a correction that came up in the sessions named in `hit`."""
    run = [session["session"] in hit for session in sessions][-2 * _MOST_SESSIONS :]
    if True not in run:
        return "falling", "internalized"
    if has_stopped(run[run.index(True) :]):
        return "falling", "internalized"
    run = run[run.index(True) + 1 :]  # start after the first hit, which would bias the trend towards falling
    trend = compare(run[: len(run) // 2], run[len(run) // 2 :])
    if sum(run) < 2:
        return trend, "new"
    return trend, "improving" if trend == "falling" else "active"


def has_stopped(run: Sequence[bool]) -> bool:
    """Whether a correction came up three times or more, and then not for ten sessions and four times its usual gap.

    `run` tells for each session whether it came up, and starts with the first in which it did.
    """
    if (repeats := sum(run) - 1) < 2:
        return False
    quiet = run[::-1].index(True)  # sessions since the last hit
    return quiet >= max(10, 4 * (len(run) - 1 - quiet) / repeats)


def before_and_after(store: Store, principle: Principle, every: Sequence[dict[str, Any]] = ()) -> Rate | None:
    """Count the sessions in a principle's scope in which the person had to say it, before and after it went live.

    `every` may give all the sessions, if they have been read already.
    """
    if (since := principle.live_since) is None:
        return None
    hit = {episode.session for episode in episodes.by_id(store.graph, principle.sources)}
    sessions = [one for one in every or episodes.sessions(store.graph) if principle.covers(one["project_id"])]
    before = [session["session"] in hit for session in sessions if session["first_at"] <= since]
    after = [session["session"] in hit for session in sessions if session["first_at"] > since]
    return {
        "live_since": iso(since),
        "before": {"sessions": len(before), "said_in": sum(before)},
        "after": {"sessions": len(after), "said_in": sum(after)},
        "trend": compare(before[-_MOST_SESSIONS:], after[-_MOST_SESSIONS:]),
    }


def charts(store: Store, principles: Sequence[Principle]) -> dict[str, RateChart]:
    """Return the data of `before_and_after` as bar charts for the web page, by principle id."""
    every, found = episodes.sessions(store.graph), {}
    for principle in principles:
        hit = {episode.session for episode in episodes.by_id(store.graph, principle.sources)}
        sessions, since = [one for one in every if principle.covers(one["project_id"])], principle.live_since
        split = sum(since is None or one["first_at"] <= since for one in sessions)
        run = [one["session"] in hit for one in sessions]
        # The sides share the bars in proportion to their sessions, but each gets at least a quarter.
        bars_before = min(max(round(_BARS * split / max(len(sessions), 1)), _BARS // 4), _BARS - _BARS // 4)
        found[principle.id] = RateChart(
            live_since=iso(since) if since else None,
            before=_bars(sessions[:split], hit, bars_before),
            after=_bars(sessions[split:], hit, _BARS - bars_before),
            trend=compare(run[:split][-_MOST_SESSIONS:], run[split:][-_MOST_SESSIONS:]),
        )
    return found


def _bars(sessions: Sequence[dict[str, Any]], hit: Collection[str | None], most: int) -> list[Bar]:
    """Split the sessions into at most `most` consecutive runs of nearly equal length, and return a bar for each."""
    count = min(most, len(sessions))
    runs = (sessions[n * len(sessions) // count : (n + 1) * len(sessions) // count] for n in range(count))
    return [
        {"time": iso(run[0]["first_at"]), "sessions": len(run), "said_in": sum(one["session"] in hit for one in run)}
        for run in runs
    ]


def recurring_corrections(store: Store, project_id: str | None = None) -> Shadow:
    """Report what the person keeps having to say: each pattern and each category of correction, with its trend."""
    sessions = episodes.sessions(store.graph, project_id=project_id)
    stored = only(Pattern, items.select(store.graph, "pattern"))
    return {
        "patterns": _ranked(_patterns(store, project_id, sessions, stored)),
        "categories": sorted(_categories(store, project_id, sessions), key=lambda row: -row["count"]),
    }


def patterns_of(store: Store, principle_ids: Collection[str]) -> list[RecurringPattern]:
    """Return the rows of `recurring_corrections` for these principles alone, which is far less to read."""
    stored = only(Pattern, items.by_id(store.graph, map(pattern_id, principle_ids)))
    return _ranked(_patterns(store, None, episodes.sessions(store.graph), stored)) if stored else []


def _ranked(rows: Iterable[RecurringPattern]) -> list[RecurringPattern]:
    return sorted(rows, key=lambda row: (-row["sessions"] - row["corrections"], row["id"]))


def _patterns(
    store: Store, project_id: str | None, sessions: Sequence[dict[str, Any]], stored: Iterable[Pattern]
) -> Iterator[RecurringPattern]:
    for pattern in stored:
        principle = store.cached(PrincipleCache).all.get(pattern.principle_id)
        if project_id in (None, *pattern.projects) and not (principle and principle.status == "rejected"):
            hit = {session for session, _ in pattern.occasions}
            trend, stage = _trend_and_stage([one for one in sessions if one["project_id"] in pattern.projects], hit)
            yield {
                **pattern.to_json(),
                "count": len(pattern.sources),
                "corrections": pattern.corrections,
                "sessions": len(hit),
                "principle": principle.id if principle else None,
                "status": principle.status if principle else None,
                "trend": trend,
                "stage": stage,
            }


def _categories(
    store: Store, project_id: str | None, sessions: Sequence[dict[str, Any]]
) -> Iterator[RecurringCategory]:
    by_category = defaultdict(list)
    for correction in corrections(store, project_id=project_id):
        by_category[correction.category or "uncategorized"].append(correction)
    for name, found in by_category.items():
        hit = {correction.session for correction in found}
        trend, stage = _trend_and_stage(sessions, hit)
        surest_and_shortest = max(found, key=lambda one: one.confidence - len(one.text) / 2000)
        yield {
            "category": name,
            "count": len(found),
            "sessions": len(hit),
            "trend": trend,
            "stage": stage,
            "example": surest_and_shortest.to_full_json(),
        }
