"""How often a correction comes up, as a rate per session, and whether that is changing."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, Literal

from soulgraph.core.items import Pattern, Principle, only
from soulgraph.core.times import iso
from soulgraph.graph import episodes, items
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.signals.signal import corrections
from soulgraph.store.store import Store

type Trend = Literal["rising", "falling", "steady", "unknown"]
type Stage = Literal["new", "active", "improving", "internalized"]

_FEWEST_SESSIONS, _FEWEST_HITS = 5, 4  # on each side of a comparison, and on both together
_CHANCE = 0.1  # a difference that luck gives more often than this is no trend


def compare(earlier: Sequence[bool], later: Sequence[bool]) -> Trend:
    """Of two runs of sessions, each true where it came up. By Fisher's exact test."""
    hits, total = sum(earlier) + sum(later), len(earlier) + len(later)
    if min(len(earlier), len(later)) < _FEWEST_SESSIONS or not hits:
        return "unknown"
    ways = [math.comb(len(later), n) * math.comb(len(earlier), hits - n) for n in range(hits + 1)]
    if sum(ways[: sum(later) + 1]) / math.comb(total, hits) < _CHANCE:
        return "falling"
    if sum(ways[sum(later) :]) / math.comb(total, hits) < _CHANCE:
        return "rising"
    return "steady" if hits >= _FEWEST_HITS else "unknown"


def _course(sessions: Sequence[dict[str, Any]], hit: Collection[str | None]) -> tuple[Trend, Stage]:
    run = [session["session"] in hit for session in sessions][-400:]
    if True not in run:
        return "falling", "internalized"
    run = run[run.index(True) + 1 :]  # the first time starts the clock, and would always tilt it
    trend, repeats = compare(run[: len(run) // 2], run[len(run) // 2 :]), sum(run)
    if repeats < 2:
        return trend, "new"
    quiet = run[::-1].index(True)
    if quiet >= max(10, 4 * (len(run) - quiet) / repeats):  # four times its usual gap
        return "falling", "internalized"
    return trend, "improving" if trend == "falling" else "active"


def before_and_after(store: Store, principle: Principle) -> dict[str, Any] | None:
    """In how many of its scope's sessions the person had to say it, up to when it went live and since."""
    if (since := principle.live_since) is None:
        return None
    hit = {episode.session for episode in episodes.by_id(store.graph, principle.sources)}
    sessions = [session for session in episodes.sessions(store.graph) if principle.covers(session["project_id"])]
    before = [session["session"] in hit for session in sessions if session["first_at"] <= since]
    after = [session["session"] in hit for session in sessions if session["first_at"] > since]
    sides = {"before": before, "after": after}
    rates = {name: {"sessions": len(run), "said_in": sum(run)} for name, run in sides.items()}
    return {"live_since": iso(since), **rates, "trend": compare(before[-200:], after[-200:])}


def shadow(store: Store, project_id: str | None = None) -> dict[str, list[dict[str, Any]]]:
    """What the person keeps having to say: each pattern, and each category of correction."""
    sessions, principles = episodes.sessions(store.graph, project_id=project_id), store.part(PrincipleCache).all
    patterns = []
    for pattern in only(Pattern, items.select(store.graph, "pattern")):
        principle = principles.get(pattern.principle_id)
        if project_id in (None, *pattern.projects) and not (principle and principle.status == "rejected"):
            hit = {session for session, _ in pattern.occasions}
            trend, stage = _course([s for s in sessions if s["project_id"] in pattern.projects], hit)
            counts = {"count": len(pattern.sources), "corrections": pattern.corrections, "sessions": len(hit)}
            standing = {"principle": principle and principle.id, "status": principle and principle.status}
            patterns.append(pattern.to_json() | counts | standing | {"trend": trend, "stage": stage})
    by_category = defaultdict(list)
    for correction in corrections(store, project_id=project_id):
        by_category[correction.category or "uncategorized"].append(correction)
    categories: list[dict[str, Any]] = []
    for name, found in by_category.items():
        hit = {correction.session for correction in found}
        trend, stage = _course(sessions, hit)
        example = max((one for one in found), key=lambda one: one.confidence - len(one.text) / 2000)
        counts = {"count": len(found), "sessions": len(hit)}
        categories.append(
            {"category": name, **counts, "trend": trend, "stage": stage, "example": example.to_full_json()}
        )
    return {
        "patterns": sorted(patterns, key=lambda row: (-row["sessions"] - row["corrections"], row["id"])),
        "categories": sorted(categories, key=lambda row: -row["count"]),
    }
