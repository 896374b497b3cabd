"""Reading decisions back: what held when, what matches a question, and where projects differ."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from soulgraph.core.items import Decision, Fact
from soulgraph.core.times import day, iso
from soulgraph.graph import decisions as decision_nodes
from soulgraph.protocol.results.decisions import DecisionJson, OtherChoice
from soulgraph.reflection.decisions import decision_sync
from soulgraph.reflection.decisions.clauses import is_tool
from soulgraph.reflection.rewordings import Rewordings
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.text import catalogue
from soulgraph.text.terms import terms

LEAST_SHARE = 0.5  # share of a query's weight that a decision's words must hold
LEAST_COSINE = 0.5  # or the cosine that it must reach
_LINKED_PENALTY = 0.01  # a decision found through a link scores this much less than the one it is linked to
# Words of a question about decisions that say nothing of its subject.
_QUESTION_WORDS = frozenset(terms("choose decide decision use using pick go went still true change reason"))


def has_ended(decision: Decision | Fact, as_of: float | None) -> bool:
    return decision.until is not None and (as_of is None or decision.until <= as_of)


def status(decision: Decision, as_of: float | None = None) -> str:
    confirmed_at = decision.confirmed_at
    return "confirmed" if confirmed_at is not None and (as_of is None or confirmed_at <= as_of) else "inferred"


def note(decision: Decision, as_of: float | None = None) -> str:
    """Return the note that is shown beside a decision's text, such as "inferred; replaced MySQL"."""
    parts = [status(decision, as_of)]
    if decision.replaced_choices:
        parts.append(f"replaced {', '.join(decision.replaced_choices)}")
    if has_ended(decision, as_of):
        parts.append(f"no longer holds since {day(decision.until or 0)}")
    elif decision.conflicts and as_of is None:
        parts.append(f"in conflict with decision {decision.conflicts[0]}")
    return "; ".join(parts)


def _keys(text: str) -> set[str]:
    """Return what a text is matched by: its terms, and the tools and topics that it names."""
    names = [tool.name for tool in catalogue.tools(text, expected=True)]
    return {
        *terms(text),
        *(f"tool:{name}" for name in names),
        *(f"topic:{topic}" for topic in catalogue.topics(text)[0]),
    }


def _matching(store: Store, query: str, decisions: Sequence[Decision]) -> dict[str, float]:
    """Return the score of each decision that answers a query, by id."""
    held = [_keys(f"{one.text} {one.subject} {one.topic or ''}") for one in decisions]
    counts = Counter(key for keys in held for key in keys)
    asked = _keys(query) - _QUESTION_WORDS
    for tool in catalogue.tools(query, expected=True):  # any spelling of it will do
        asked -= {key for key in asked if not counts[key] and tool in catalogue.tools(key, expected=True)}
    if any(key.startswith("topic:") for key in asked):
        asked -= set(terms(query)) - set(catalogue.topics(query)[1])
    weights = {key: math.log(1 + len(decisions) / (1 + counts[key])) for key in asked}
    shares = [sum(weights[key] for key in asked & keys) / (sum(weights.values()) or 1) for keys in held]
    cosines = [0.0] * len(decisions)
    if store.index.embedder.available and decisions:
        vectors = store.index.vectors([one.seq for one in decisions])
        if vectors.any():
            cosines = store.index.embedder.scale(vectors @ store.index.embedder.embed([query])[0]).tolist()
    scored = zip(decisions, shares, cosines, strict=True)
    return {one.id: share + cosine for one, share, cosine in scored if share >= LEAST_SHARE or cosine >= LEAST_COSINE}


def _with_linked(scores: dict[str, float], by_id: dict[str, Decision]) -> dict[str, float]:
    """Extend `scores` to the decisions that a matching one repeats, replaced or was replaced by."""
    waiting = sorted(scores, key=scores.__getitem__)
    while waiting:
        key = waiting.pop()
        decision = by_id[key]
        for other in (decision.repeats, decision.replaced_by, *decision.replaces):
            if other in by_id and scores.get(other, 0) < scores[key] - _LINKED_PENALTY:
                scores[other] = scores[key] - _LINKED_PENALTY
                waiting.append(other)
    return scores


def _tool(decision: Decision) -> str | None:
    """Return the name of the known tool that a decision chooses, if it chooses one."""
    tools = catalogue.tools(decision.choice, expected=True)
    is_named = decision.heading_length > 0 or (decision.is_read and is_tool(decision.choice))
    return tools[0].name if tools and is_named else None


def listed(
    store: Store,
    *,
    query: str | None = None,
    project_id: str | None = None,
    as_of: float | None = None,
    history: bool = False,
    hidden: Collection[str] = (),
) -> list[DecisionJson]:
    """Return decisions as JSON, oldest first or best match for `query` first. `hidden` holds ids of projects."""
    known = [one for one in decision_nodes.select(store.graph) if as_of is None or one.at <= as_of]
    shared = Visibility.shared(store)
    repeats, by_topic = defaultdict(list), defaultdict(list)
    for one in known:
        if one.repeats:
            repeats[one.repeats].append(one)
        elif _tool(one) and not has_ended(one, as_of) and shared.sees(one.project_id):
            by_topic[one.topic].append(one)
    mine = [one for one in known if project_id in (None, one.project_id) and one.project_id not in hidden]
    by_id = {one.id: one for one in mine}
    if query:
        scores = _with_linked(_matching(store, query, mine), by_id)
        mine = sorted(
            (one for one in mine if one.id in scores), key=lambda one: (has_ended(one, as_of), -scores[one.id])
        )
    return [
        _to_json(store, one, repeats[one.id], by_topic[one.topic] if _tool(one) else [], by_id, as_of)
        for one in mine
        if not one.repeats and (history or not has_ended(one, as_of))
    ]


def _disputed(store: Store, decision: Decision, as_of: float | None) -> str | None:
    """Return the quote by which a model would have ended a decision that stays open because it was confirmed."""
    retired = None if has_ended(decision, as_of) else decision_sync.retirement(store, decision)
    return retired.text if retired and (as_of is None or retired.at <= as_of) else None


def _to_json(
    store: Store,
    decision: Decision,
    repeats: list[Decision],
    same_topic: list[Decision],
    known: dict[str, Decision],
    as_of: float | None,
) -> DecisionJson:
    ended = has_ended(decision, as_of)
    # A decision that was later written down on purpose is shown in those words.
    worded = next((one for one in reversed(repeats) if one.how == "recorded"), decision)
    if store.cached(Rewordings).of(decision.id):
        worded = decision
    others = [one for one in same_topic if one.project_id != decision.project_id and _tool(one) != _tool(decision)]
    elsewhere: list[OtherChoice] = [{"id": one.id, "project": one.project, "choice": _tool(one)} for one in others[-8:]]
    return {
        **decision.to_json(),
        "text": worded.text,
        "valid_at": iso(decision.at),
        "invalid_at": iso(decision.until or 0) if ended else None,
        "evidence": list(dict.fromkeys(source for one in (decision, *repeats) for source in one.evidence)),
        "subject": worded.subject or decision.subject or None,
        "choice": worded.choice or decision.choice or None,
        "alternative": worded.alternative or decision.alternative or None,
        "reason": worded.reason or decision.reason or None,
        "topic": decision.topic,
        "status": status(decision, as_of),
        "how": decision.how,
        "confidence": None if decision.is_read else decision.confidence,
        "replaces": [{"id": key, "text": known[key].text} for key in decision.replaces if key in known],
        "replaced_by": decision.replaced_by if ended else None,
        "conflicts": [key for key in decision.conflicts if key in known and not has_ended(known[key], as_of)],
        "elsewhere": [] if ended else elsewhere,
        "disputed": _disputed(store, decision, as_of),
    }


def one(store: Store, decision: Decision) -> DecisionJson:
    """Return one decision as JSON or, if it is a repeat, the decision that it repeats."""
    shown = listed(store, project_id=decision.project_id, history=True)
    return next(row for row in shown if row["id"] in (decision.id, decision.repeats))
