"""Searches and look-ups, in the shapes of Graphiti's results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, cast

from soulgraph.core.items import Item
from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.core.times import iso
from soulgraph.graph import graphiti_tools, items
from soulgraph.graph.entities import mentioned_in
from soulgraph.graphiti_tools.groups import by_uuid, group_of, scopes, uuid_of
from soulgraph.protocol.results.graphiti import GraphitiContents, GraphitiEpisode, GraphitiFact, GraphitiNode
from soulgraph.recall.excerpt import excerpt
from soulgraph.recall.query import read
from soulgraph.recall.search import search
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.text.terms import terms

type Row = dict[str, Any]  # a row of a query's result, with Graphiti's names for its columns

EXCERPT = 1000  # characters of a memory that stands in for a fact or a summary
CANDIDATES = 50  # more than are asked for, since filters follow


class FoundItem(NamedTuple):
    item: Item
    group: str
    ended: float | None = None
    weights: Mapping[str, float] = {}  # of the query's terms

    @property
    def excerpt(self) -> str:
        text = self.item.text
        return text if len(text) <= EXCERPT else excerpt(text, self.weights, EXCERPT)


def _principles_not_in_force(store: Store) -> set[str]:
    """Return the ids of the principles to leave out, such as candidates and rejected ones.

    Graphiti's results have no status, so these would look like rules in force.
    """
    return {principle.id for principle in store.cached(PrincipleCache).all.values() if not principle.is_live}


def _search(view: Visibility, query: str, groups: Sequence[str] | None, limit: int) -> list[FoundItem]:
    """Search each group and interleave the results, since scores from separate searches cannot be compared."""
    left_out, weights = _principles_not_in_force(view.store), read(query).weights
    ranked = [
        [
            FoundItem(memory.item, scope.name or group_of(memory.item), memory.ended, weights)
            for memory in search(view.store, query, scope, max(limit, CANDIDATES))
            if memory.item.id not in left_out and memory.mark != "wrong"
        ]
        for scope in scopes(view, groups)
    ]
    return [found for row in zip_longest(*ranked) for found in row if found]


def _unique[T: (GraphitiFact, GraphitiNode, GraphitiEpisode)](shown: Iterable[T]) -> list[T]:
    """Keep the first result for each uuid."""
    first: dict[str, T] = {}
    for one in shown:
        first.setdefault(one["uuid"], one)
    return list(first.values())


def _as_fact(found: FoundItem) -> GraphitiFact:
    item, ended = found.item, iso(found.ended) if found.ended else None
    return {
        "uuid": uuid_of(item),
        "name": item.kind.upper(),
        "fact": found.excerpt,
        "source_node_uuid": uuid_of(item),
        "target_node_uuid": uuid_of(item),
        "group_id": found.group,
        "created_at": iso(item.at),
        "valid_at": iso(item.at),
        "invalid_at": ended,
        "expired_at": ended,
        "episodes": list(item.sources) or [uuid_of(item)],
        "attributes": _attributes(item),
    }


def _attributes(item: Item) -> dict[str, str]:
    return {name: value for name, value in (("project", item.project), ("role", item.role)) if value}


def _edge(row: Row, found: FoundItem) -> GraphitiFact:
    return cast(GraphitiFact, row | {"group_id": found.group, "attributes": _attributes(found.item)})


def _entity(row: Row, found: FoundItem) -> GraphitiNode:
    shown = {name: value for name, value in row.items() if name != "episode"}
    shown |= {"summary": row["summary"] or found.excerpt, "group_id": found.group, "attributes": {}}
    return cast(GraphitiNode, shown)


def _entities_of(view: Visibility, episode_ids: Sequence[str]) -> list[Row]:
    """Return the entities that these episodes mention, with no summary for any that a hidden project mentions too.

    A model writes an entity's summary from every project that mentions it.
    """
    rows = graphiti_tools.entities_of(view.store.graph, episode_ids)
    mixed = mentioned_in(view.store.graph, (row["uuid"] for row in rows if row["summary"]), view.hidden)
    return [row | {"summary": ""} if row["uuid"] in mixed else row for row in rows]


def _center_first(view: Visibility, center: str | None, hits: list[FoundItem]) -> tuple[list[FoundItem], list[Row]]:
    """Return the hits, with those that are or mention the `center` node first, and the entities that they mention."""
    entities = _entities_of(view, [hit.item.id for hit in hits])
    near = {row["episode"] for row in entities if row["uuid"] == center}
    return sorted(hits, key=lambda hit: hit.item.id not in near and uuid_of(hit.item) != center), entities


def facts(
    view: Visibility, query: str, groups: Sequence[str] | None, limit: int, center: str | None
) -> list[GraphitiFact]:
    """Return, for each memory found, its fact edges that fit the query, or else the memory itself as a fact."""
    store = view.store
    hits, _ = _center_first(view, center, _search(view, query, groups, limit))
    edges, asked = graphiti_tools.facts_of(store.graph, [hit.item.id for hit in hits]), set(terms(query))

    def facts_of_hit(hit: FoundItem) -> list[GraphitiFact]:
        if hit.item.kind in KNOWLEDGE and (edge := graphiti_tools.fact(store.graph, hit.item.id)):
            return [_edge(edge, hit)]
        own = [(len(asked & set(terms(row["fact"]))), row) for row in edges if hit.item.id in row["episodes"]]
        own.sort(key=lambda pair: -pair[0])  # by how many terms each shares with the query
        fitting = [row for shared, row in own if shared or row["fact"] == hit.item.text]
        return [_edge(row, hit) for row in fitting] or [_as_fact(hit)]

    return _unique(shown for hit in hits for shown in facts_of_hit(hit))


def nodes(
    view: Visibility, query: str, groups: Sequence[str] | None, limit: int, center: str | None
) -> list[GraphitiNode]:
    """Return, for each memory found, an entity in it that the query names, or else the memory itself as a node.

    The other entities that the memories mention follow.
    """
    hits, entities = _center_first(view, center, _search(view, query, groups, limit))
    names, asked = graphiti_tools.descriptions(view.store.graph, [hit.item.id for hit in hits]), set(terms(query))
    mentioned = [[_entity(row, hit) for row in entities if row["episode"] == hit.item.id] for hit in hits]

    def ranked() -> Iterator[GraphitiNode]:
        seen = set()
        for hit, own in zip(hits, mentioned, strict=True):
            named = [node for node in own if node["uuid"] not in seen and asked & set(terms(node["name"]))]
            best = min(named, key=lambda node: len(node["name"]), default=None)
            best = best or _as_node(hit, names.get(hit.item.id, {}).get("name", ""))
            seen.add(best["uuid"])
            yield best
        for own in mentioned:
            yield from own

    return _unique(ranked())


def _as_node(found: FoundItem, name: str) -> GraphitiNode:
    item = found.item
    return {
        "uuid": uuid_of(item),
        "name": name,
        "labels": ["Episodic" if item.kind == "episode" else item.kind.title()],
        "created_at": iso(item.at),
        "summary": found.excerpt,
        "group_id": found.group,
        "attributes": _attributes(item),
    }


def episodes(view: Visibility, groups: Sequence[str] | None, limit: int) -> list[GraphitiEpisode]:
    """Return the latest episodes of these groups, newest first."""
    store, left_out = view.store, list(_principles_not_in_force(view.store))
    found = []
    for scope in scopes(view, groups):
        ids = graphiti_tools.newest(store.graph, scope.group, scope.project_id, list(scope.hidden), left_out, limit)
        found += [FoundItem(item, scope.name or group_of(item)) for item in items.by_id(store.graph, ids)]
    described = graphiti_tools.descriptions(store.graph, [one.item.id for one in found])
    rows = (
        {"uuid": uuid_of(item), "content": item.text, "created_at": iso(item.at), "group_id": group}
        | described.get(item.id, {})
        for item, group, *_ in sorted(found, key=lambda one: -one.item.at)
    )
    return _unique(cast(GraphitiEpisode, row) for row in rows)[:limit]


def visible_edge(view: Visibility, uuid: str) -> Row | None:
    """Return the fact edge with this uuid, or None. Raises if the caller may not see one of the fact's episodes."""
    edge = graphiti_tools.fact(view.store.graph, uuid)
    if edge:
        for episode in items.by_id(view.store.graph, edge["episodes"]):
            view.checked(episode)
    return edge


def fact(view: Visibility, uuid: str) -> GraphitiFact:
    if edge := visible_edge(view, uuid):
        cited = items.by_id(view.store.graph, edge["episodes"][:1])
        if cited:
            return _edge(edge, FoundItem(cited[0], group_of(cited[0])))
        return cast(GraphitiFact, edge | {"attributes": {}})
    item = by_uuid(view, uuid)
    return _as_fact(FoundItem(item, group_of(item), item.until))


def contents(view: Visibility, uuids: Sequence[str]) -> GraphitiContents:
    """The entities and facts of these episodes."""
    found = {item.id: FoundItem(item, group_of(item)) for item in (by_uuid(view, uuid) for uuid in uuids)}
    edges = graphiti_tools.facts_of(view.store.graph, list(found))
    return {
        "nodes": _unique(_entity(row, found[row["episode"]]) for row in _entities_of(view, list(found))),
        "edges": [_edge(row, next(found[key] for key in row["episodes"] if key in found)) for row in edges],
    }
