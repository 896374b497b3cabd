"""Reports on recall: why each memory was or was not injected, and what was lately injected and written."""

from soulgraph.core.items import Item, ItemJson
from soulgraph.core.times import iso
from soulgraph.graph import items
from soulgraph.index.rows import code
from soulgraph.protocol.results.memory import ExplainedCandidate, Explanation, LogEntry
from soulgraph.recall.excerpt import excerpt
from soulgraph.recall.injection import Injection
from soulgraph.recall.injection_log import OUTCOMES, InjectionLog
from soulgraph.store.store import Store


def explanation(result: Injection) -> Explanation:
    weights = result.query.weights if result.query else {}
    candidates: list[ExplainedCandidate] = [
        {
            "id": one.memory.item.id,
            "project": one.memory.item.project,
            "time": iso(one.memory.item.at),
            "excerpt": excerpt(one.memory.item.text, weights, 160),
            "outcome": one.outcome,
            "chance": round(one.confidence, 2),
            "cosine": one.hit.cosine and round(one.hit.cosine, 2),
            "coverage": round(one.hit.coverage, 2),
            "score": round(one.hit.score, 2),
            "steps": {name: round(value, 2) for name, value in one.hit.steps.items() if abs(value) >= 0.005},
        }
        for one in result.candidates
        if one.memory
    ]
    return {"silence": result.silence or None, "terms": list(weights)[:40], "candidates": candidates}


def activity(store: Store, project_id: str | None, limit: int) -> list[LogEntry]:
    """The latest injections, and the items written last, oldest first. What was forgotten since is left out."""
    logged = [one for one in store.cached(InjectionLog).entries() if one.event not in OUTCOMES]
    entries = [one for one in logged if one.ids and project_id in (None, one.project_id)][-limit:]
    known = {item.id: item for item in items.by_id(store.graph, (key for one in entries for key in one.ids))}
    events = [
        (one.at, "injected", one.session, given)
        for one in entries
        if (given := [known[key] for key in one.ids if key in known])
    ]
    columns = store.index.view.columns
    wanted = columns.alive & (columns.project == code(project_id)) if project_id else columns.alive
    written = items.by_seq(store.graph, columns.seq[wanted][-limit:].tolist())
    events += [(item.at, "written", item.session or "", [item]) for item in written]
    return [
        {"time": iso(at), "event": event, "session": session or None, "items": [_brief(item) for item in found]}
        for at, event, session, found in sorted(events, key=lambda event: event[0])
    ]


def _brief(item: Item) -> ItemJson:
    return {**item.to_json(), "text": excerpt(item.text, {}, 200)}
