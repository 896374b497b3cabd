"""Conversion of a replayed group into the pattern, the principle and the edges that are stored in the graph."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from soulgraph.core.ids import make_id
from soulgraph.core.items import Origin, Pattern, Principle, PrincipleVersion
from soulgraph.graph.items import Link
from soulgraph.reflection.principles.decay import Idle
from soulgraph.reflection.principles.lifecycle import PrincipleState
from soulgraph.reflection.principles.rivals import Opposition
from soulgraph.reflection.signals.demands import Demand
from soulgraph.reflection.signals.signal import signal_id

_FADE = 15  # confidence that an unconfirmed principle loses halfway to stale
_LEAST_FADED = 40  # fading takes its confidence no lower than this


def pattern_id(group: str) -> str:
    return make_id("pattern", group)


def has_pattern(state: PrincipleState) -> bool:
    """Whether a group's demands make a pattern: from the second session on, unless they are just a frequent task."""
    evidence = state.total
    if len(evidence.occasions) < 2:
        return False
    return bool(state.history) or (sum(one.corrects for one in evidence.occasions) >= 2 and len(evidence.core) > 1)


def pattern_of(group: str, state: PrincipleState, demands: Sequence[Demand]) -> tuple[Pattern, list[Link]] | None:
    """Return a group's pattern with the links to its evidence, or None if it has no pattern."""
    if state.model_evidence.text:
        return _pattern_from_findings(group, state)
    if not has_pattern(state):
        return None
    evidence = state.total
    projects, demands = evidence.projects, [demand for demand in demands if demand.episode in state.cited]
    pattern = Pattern(
        id=pattern_id(group),
        text=evidence.wording.text,
        at=max(evidence.wording.at, evidence.occasions[1].at),
        project_id=projects[0] if len(projects) == 1 else None,
        sources=tuple(dict.fromkeys(demand.episode for demand in demands if demand.episode)),
        principle_id=group,
        projects=tuple(projects),
        occasions=tuple((demand.session, demand.at) for demand in evidence.occasions),
        corrections=len({demand.episode for demand in demands if demand.corrects}),
    )
    signals = (signal_id("correction", d.episode or "") if d.corrects and not d.edit else d.id for d in demands)
    return pattern, [Link(pattern.id, "EVIDENCE", signal) for signal in signals]


def _pattern_from_findings(group: str, state: PrincipleState) -> tuple[Pattern, list[Link]] | None:
    """Like `pattern_of`, for a principle that a model found."""
    model_evidence = state.model_evidence
    if len(occasions := model_evidence.occasions) < 2:
        return None
    pattern = Pattern(
        id=pattern_id(group),
        text=state.history[-1].text,
        at=occasions[1].at,
        project_id=model_evidence.projects[0] if len(model_evidence.projects) == 1 else None,
        sources=tuple(state.cited),
        principle_id=group,
        projects=tuple(model_evidence.projects),
        occasions=tuple((quote.session, quote.at) for quote in occasions),
        corrections=len(state.cited),
    )
    return pattern, [Link(pattern.id, "EVIDENCE", event.finding.id) for event in model_evidence.supports]


def forgotten(group: str, origin: Origin, at: float) -> Principle:
    """Return a rejected placeholder for a principle that was forgotten, and so may not be stored again."""
    state = PrincipleState(
        require_approval=False, history=[PrincipleVersion(at, "rejected", 0, "", "global", None, None, "forgotten")]
    )
    principle = principle_of(group, state, Opposition())
    return replace(principle, origin=origin)


def principle_of(group: str, state: PrincipleState, against: Opposition, idle: Idle | None = None) -> Principle:
    """Build the principle to store from a group's replayed state, what opposes it, and its decay."""
    history, latest = list(state.history), state.history[-1]
    if idle and latest.status == "mature":
        faded = max(_LEAST_FADED, latest.confidence - _FADE)
        history.append(
            replace(latest, at=max(latest.at, idle.fading_since), confidence=faded, reason="not relevant lately")
        )
    cited = sorted(state.cited.items(), key=lambda pair: pair[1])
    demands = state.total.demands
    context = Counter(term for demand in demands for term in sorted({*demand.terms, *demand.task}))
    # It dates from when it got this wording, so that a search as of an earlier day shows no later words.
    worded = next(change.at for change in history if change.text == latest.text)
    also_in = {one.project_id: one.at for one in reversed(state.occasions) if one.project_id in state.projects}
    return Principle(
        id=group,
        text=latest.text,
        at=worded,
        until=latest.at if latest.status in ("deprecated", "rejected") else None,
        project_id=latest.project_id,
        sources=tuple(episode for episode, _ in cited),
        origin=state.origin,
        history=tuple(history),
        said_at=tuple(at for _, at in cited),
        extra=state.statement.extra if state.statement else None,
        sessions=state.sessions,
        learned_details=state.model_evidence.details if state.model_evidence.text else None,
        quoted={event.quote.episode: event.quote.words for event in state.model_evidence.supports},
        retraction=state.retraction,
        worded_by=state.worded_by,
        context=tuple(term for term, count in context.most_common(16) if count > 1 or len(demands) <= 3),
        also_in={key: at for key, at in also_in.items() if key and latest.project_id not in (None, key)},
        overruled=against.overruled,
        superseded_by=state.superseded_by,
        tensions=tuple(sorted(set(against.tensions))),
        stale=bool(idle and idle.stale_since and latest.status == "rule"),
        ends_at=state.ends_at,
    )
