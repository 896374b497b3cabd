"""A replayed group as the items and edges that the graph keeps of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

from soulgraph.graph.items import Link
from soulgraph.graph.model import Item, make_id
from soulgraph.reflection.principles.decay import Idle
from soulgraph.reflection.principles.lifecycle import Life
from soulgraph.reflection.principles.model import Change, Origin, Principle
from soulgraph.reflection.principles.rivals import Opposition
from soulgraph.reflection.signals.demands import Demand
from soulgraph.reflection.signals.model import signal_id

_FADE = 15  # confidence that an unconfirmed principle loses halfway to stale


def pattern_id(group: str) -> str:
    return make_id("pattern", group)


def pattern_of(group: str, life: Life, demands: Sequence[Demand]) -> tuple[Item, list[Link]] | None:
    """A demand is a pattern from its second session on, unless it is merely a task that comes up often."""
    if life.testimony.text:
        return _read_pattern(group, life)
    evidence = life.total
    is_complaint = sum(demand.corrects for demand in evidence.occasions) >= 2 and len(evidence.core) > 1
    if len(evidence.occasions) < 2 or not (life.history or is_complaint):
        return None
    projects, demands = evidence.projects, [demand for demand in demands if demand.episode in life.cited]
    pattern = Item(
        id=pattern_id(group),
        kind="pattern",
        group="reflection",
        text=evidence.wording.text,
        at=max(evidence.wording.at, evidence.occasions[1].at),
        project_id=projects[0] if len(projects) == 1 else None,
        sources=tuple(dict.fromkeys(demand.episode for demand in demands if demand.episode)),
        data={
            "group": group,  # also the id of its principle, if it has one
            "projects": projects,
            "occasions": [[demand.session, demand.at] for demand in evidence.occasions],
            "corrections": len({demand.episode for demand in demands if demand.corrects}),
        },
    )
    signals = (signal_id("correction", d.episode or "") if d.corrects and not d.edit else d.id for d in demands)
    return pattern, [Link(pattern.id, "EVIDENCE", signal) for signal in signals]


def _read_pattern(group: str, life: Life) -> tuple[Item, list[Link]] | None:
    testimony = life.testimony
    if len(occasions := testimony.occasions) < 2:
        return None
    pattern = Item(
        id=pattern_id(group),
        kind="pattern",
        group="reflection",
        text=life.history[-1].text,
        at=occasions[1].at,
        project_id=testimony.projects[0] if len(testimony.projects) == 1 else None,
        sources=tuple(life.cited),
        data={
            "group": group,
            "projects": testimony.projects,
            "occasions": [[quote.session, quote.at] for quote in occasions],
            "corrections": len(life.cited),
        },
    )
    return pattern, [Link(pattern.id, "EVIDENCE", event.finding.id) for event in testimony.heard]


def forgotten(group: str, origin: Origin, at: float) -> Principle:
    """Stands in for a principle that may not be stored again."""
    life = Life(require_approval=False, history=[Change(at, "rejected", 0, "", "global", None, None, "forgotten")])
    principle = principle_of(group, life, Opposition())
    return replace(principle, data={**principle.data, "origin": origin})


def principle_of(group: str, life: Life, against: Opposition, idle: Idle | None = None) -> Principle:
    history, now = list(life.history), life.history[-1]
    if idle and now.status == "mature":
        faded = max(40, now.confidence - _FADE)
        history.append(replace(now, at=max(now.at, idle.fading_since), confidence=faded, reason="not relevant lately"))
    cited = sorted(life.cited.items(), key=lambda pair: pair[1])
    demands = life.total.demands
    context = Counter(term for demand in demands for term in sorted({*demand.terms, *demand.task}))
    # It dates from when it got this wording, so that a search as of an earlier day shows no later words.
    worded = next(change.at for change in history if change.text == now.text)
    also_in = {one.project_id: one.at for one in reversed(life.occasions) if one.project_id in life.projects}
    details = life.testimony.details.model_dump(mode="json") if life.testimony.text else None
    return Principle(
        id=group,
        kind="principle",
        group="soul",
        text=now.text,
        at=worded,
        until=now.at if now.status in ("deprecated", "rejected") else None,
        project_id=now.project_id,
        sources=tuple(episode for episode, _ in cited),
        data={
            "origin": life.origin,
            "history": [asdict(change) for change in history],
            "said_at": [at for _, at in cited],
            "extra": life.statement.data.get("extra", {}) if life.statement else {},
            "sessions": life.sessions,
            "details": details,
            "quoted": {event.quote.episode: event.quote.words for event in life.testimony.heard},
            "retraction": life.retraction,
            "worded_by": life.worded_by,
            "context": [term for term, count in context.most_common(16) if count > 1 or len(demands) <= 3],
            "also_in": {key: at for key, at in also_in.items() if key and now.project_id not in (None, key)},
            "overruled": against.overruled,
            "superseded_by": life.superseded_by,
            "tensions": sorted(set(against.tensions)),
            "stale": bool(idle and idle.stale_since and now.status == "rule"),
        },
    )
