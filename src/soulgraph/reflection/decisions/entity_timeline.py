"""The timeline of one entity across projects: the decisions, facts and lessons about it, and when it was mentioned."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from typing import Any

from soulgraph.core.errors import NotFound
from soulgraph.core.times import iso
from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import entities as entity_nodes
from soulgraph.graph import items
from soulgraph.protocol.results.decisions import DecidedEvent, OtherEvent, Timeline
from soulgraph.reflection.decisions import listing
from soulgraph.reflection.entities.extract import Entity, entities, named
from soulgraph.store.store import Store
from soulgraph.text import catalogue

type Shown = Callable[[float, str | None], bool]  # whether to show what was said then, in that project


def _is_about(text: str, slots: Iterable[str | None], entity: Entity) -> bool:
    if any(entity.key == one.key for one in (*entities(text), *(named(slot) for slot in slots if slot))):
        return True
    # A tool's name may be an ordinary word, so only other entities are also matched as plain text.
    # The name must be a whole word: "auth" matches "the auth_token", but not "author".
    is_tool = bool(catalogue.tools(entity.name, expected=True))
    return not is_tool and bool(re.search(rf"(?i)(?<![a-z]){re.escape(entity.name)}(?![a-z])", text))


def _knowledge(store: Store, entity: Entity, is_shown: Shown, as_of: float | None) -> Iterator[OtherEvent]:
    """Yield the events for the facts and lessons about an entity that come from a model's findings."""
    for item in decision_nodes.facts_and_lessons(store.graph):
        if is_shown(item.at, item.project_id) and _is_about(item.text, (item.subject, item.object), entity):
            yield {
                **item.to_json(),
                "event": "lesson" if item.kind == "lesson" else "fact",
                "invalid_at": iso(item.until) if item.until and listing.has_ended(item, as_of) else None,
            }


def _seconds(value: Any) -> float | None:
    return None if value is None else datetime.fromisoformat(str(value)).timestamp()


def _facts(store: Store, entity_id: str, is_shown: Shown, as_of: float | None) -> Iterator[OtherEvent]:
    """Yield the events for an entity's fact edges that Graphiti extracted."""
    for fact in entity_nodes.facts(store.graph, entity_id):
        if cited := [one for one in items.by_id(store.graph, fact["episodes"]) if is_shown(one.at, one.project_id)]:
            start, end = _seconds(fact["valid_at"]) or cited[0].at, _seconds(fact["invalid_at"])
            yield {
                **cited[0].to_json(),
                "event": "fact",
                "id": fact["id"],
                "kind": "fact",
                "text": fact["text"],
                "time": iso(start),
                "invalid_at": iso(end) if end and (as_of is None or end <= as_of) else None,
                "role": None,
                "source_id": None,
                "evidence": [one.source_id or one.id for one in cited],
            }


def timeline_of(
    store: Store, name: str, project_id: str | None, as_of: float | None, hidden: Collection[str] = ()
) -> Timeline:
    """Return the events about an entity, oldest first.

    Of its mentions, only the first and last per project are shown.
    """

    def is_shown(at: float, project: str | None) -> bool:
        return project_id in (None, project) and project not in hidden and (as_of is None or at <= as_of)

    entity = named(name)
    # Graphiti's own tools make entities under ids of their own.
    ids = {entity.id, *(one.id for one in entity_nodes.like(store.graph, name, 6) if named(one.name).key == entity.key)}
    decisions = listing.listed(store, project_id=project_id, as_of=as_of, history=True, hidden=hidden)
    about = {
        one["id"]
        for one in decisions
        if _is_about(one["text"], (one["choice"], one["alternative"], one["subject"], one["topic"]), entity)
    }
    events: list[DecidedEvent | OtherEvent] = [
        DecidedEvent(**one, event="decided")
        for one in decisions
        if about & {one["id"], *(old["id"] for old in one["replaces"])}
    ]
    events += _knowledge(store, entity, is_shown, as_of)
    events += [fact for key in ids for fact in _facts(store, key, is_shown, as_of)]
    rows = [row for key in ids for row in entity_nodes.mentions(store.graph, key)]
    if not rows and entity.type != "Package":  # a tool's name that was not extracted is an ordinary word
        rows = entity_nodes.episodes_containing(store.graph, name)
    by_project = defaultdict(set)
    for row in rows:
        if is_shown(row["at"], row["project_id"]):
            by_project[row["project_id"]].add((row["at"], row["seq"]))
    cited = {source for event in events for source in event["evidence"]}
    for mentions in by_project.values():
        _, first = min(mentions)
        _, last = max(mentions)
        events += [
            OtherEvent(**one.to_json(), event="first mentioned" if one.seq == first else "last mentioned")
            for one in items.by_seq(store.graph, [last, first])
            if one.source_id not in cited
        ]
    if not events:
        raise NotFound(f"Nothing is known of {name[:80]!r} there. `soulgraph search` also finds what is only like it.")
    counts = {store.graph.project_names.get(key or "", ""): len(found) for key, found in by_project.items()}
    return {
        "entity": entity.name,
        "type": entity.type,
        "mentions": counts,
        "events": sorted(events, key=lambda event: event["time"]),
    }
