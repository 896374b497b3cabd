"""The story of one entity across projects: the decisions about it, the facts, and when it came up."""

import re
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Any

from soulgraph.config.errors import NotFound
from soulgraph.config.times import iso
from soulgraph.graph import entities as entity_nodes
from soulgraph.graph import items
from soulgraph.reflection.decisions import listing
from soulgraph.reflection.entities import catalogue
from soulgraph.reflection.entities.extract import Entity, entities, named
from soulgraph.store.store import Store


def _is_about(decision: dict[str, Any], entity: Entity) -> bool:
    slots = [decision[slot] or "" for slot in ("choice", "alternative", "subject", "topic")]
    if any(entity.key == one.key for one in (*entities(decision["text"]), *(named(slot) for slot in slots if slot))):
        return True
    is_tool = bool(catalogue.tools(entity.name, expected=True))  # its name may be an ordinary word
    return not is_tool and bool(re.search(rf"(?i)(?<![a-z]){re.escape(entity.name)}(?![a-z])", decision["text"]))


def _seconds(value: Any) -> float | None:
    return None if value is None else datetime.fromisoformat(str(value)).timestamp()


def tell(
    store: Store, name: str, project_id: str | None, as_of: float | None, hidden: Collection[str] = ()
) -> dict[str, Any]:
    """Events, oldest first. Of the mentions, each project's first and latest are shown."""
    entity = named(name)
    similar = entity_nodes.like(store.graph, name.strip(), 6)
    nodes = {
        *entity_nodes.by_id(store.graph, [entity.id]),
        *(n for n in similar if Entity(n.name, "").key == entity.key),
    }
    events: list[dict[str, Any]] = []
    decisions = listing.listed(store, project_id=project_id, as_of=as_of, history=True, hidden=hidden)
    about = {decision["id"] for decision in decisions if _is_about(decision, entity)}
    for decision in decisions:
        if decision["id"] in about or any(old["id"] in about for old in decision["replaces"]):
            events.append(decision | {"event": "decided"})

    def is_shown(at: float, project: str | None) -> bool:
        return project_id in (None, project) and project not in hidden and (as_of is None or at <= as_of)

    by_project = defaultdict(list)
    for node in nodes:
        for row in entity_nodes.mentions(store.graph, node.id):
            if is_shown(row["at"], row["project_id"]):
                by_project[row["project_id"]].append((row["at"], row["seq"]))
        for fact in entity_nodes.facts(store.graph, node.id):
            if cited := [one for one in items.by_id(store.graph, fact["episodes"]) if is_shown(one.at, one.project_id)]:
                start, end = _seconds(fact["valid_at"]) or cited[0].at, _seconds(fact["invalid_at"])
                ended = iso(end) if end and (as_of is None or end <= as_of) else None
                shown = {
                    "id": fact["id"],
                    "kind": "fact",
                    "text": fact["text"],
                    "time": iso(start),
                    "invalid_at": ended,
                }
                shown |= {"role": None, "source_id": None, "evidence": [one.source_id for one in cited]}
                events.append(cited[0].to_json() | shown | {"event": "fact"})
    cited_ids = {source for event in events for source in event["evidence"]}
    for mentions in by_project.values():
        ends = {max(mentions)[1]: "last mentioned", min(mentions)[1]: "first mentioned"}
        found = items.by_seq(store.graph, ends)
        events += [one.to_json() | {"event": ends[one.seq]} for one in found if one.source_id not in cited_ids]
    if not events and not nodes:
        advice = (
            f"Did you mean {', '.join(n.name for n in similar)}?"
            if similar and not hidden
            else "Try `soulgraph search`."
        )
        raise NotFound(f"Nothing is known of an entity called {name[:80]!r}. {advice}")
    counts = {store.graph.project_names.get(key or "", ""): len(found) for key, found in by_project.items()}
    return {
        "entity": entity.name,
        "type": entity.type,
        "mentions": counts,
        "events": sorted(events, key=lambda e: e["time"]),
    }
