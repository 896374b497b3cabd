"""The `fetch` and `walk` ops: the turns around an item, and the graph around a node."""

from collections import deque
from collections.abc import Collection, Mapping, Sequence
from typing import cast

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Decision, Episode, Fact, Item, Principle
from soulgraph.core.times import iso
from soulgraph.graph import entities, episodes, items
from soulgraph.graph import walk as graph_walk
from soulgraph.graph.walk import WalkEdge, WalkNode
from soulgraph.protocol.results.memory import EdgeJson, FetchResult, ItemPage, Mention, WalkResult
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

# Together these keep a result below the 25,000 tokens at which Claude Code cuts it.
PAGE = 16_000  # characters of the item
NEIGHBOUR = 1200  # characters of each turn around it, and of each piece of evidence
MOST_EVIDENCE = 10
HUBS = ("Session", "Project")  # they join everything to everything, so a walk does not go on from them


def fetch(view: Visibility, reference: str, before: int, after: int, offset: int) -> FetchResult:
    """Return an item's text from `offset` on, the turns before and after it, and the episodes that it rests on."""
    graph, item = view.store.graph, view.item(reference)
    turns = episodes.around(graph, item, before, after) if isinstance(item, Episode) else [item]
    position = [turn.id for turn in turns].index(item.id)
    cited = sorted(view.shown(items.by_id(graph, item.sources)), key=lambda one: one.at)
    page = _page(item, PAGE, offset)
    if successor := successor_of(view.store, item, view.hidden):
        page["replaced_by"] = successor
    return {
        "item": page,
        "before": [_page(turn, NEIGHBOUR) for turn in turns[:position]],
        "after": [_page(turn, NEIGHBOUR) for turn in turns[position + 1 :]],
        "evidence": [_page(one, NEIGHBOUR) for one in cited[-MOST_EVIDENCE:]],
    }


def successor_of(store: Store, item: Item, hidden: Collection[str]) -> Mention | None:
    """Return the decision, fact, lesson or principle that replaced this one, if any did."""
    key = None
    if isinstance(item, Decision | Fact):
        key = item.replaced_by
    elif isinstance(item, Principle):
        key = item.superseded_by
    found = items.by_id(store.graph, [key] if key else [])
    return next((Mention(id=one.id, text=one.text) for one in found if one.project_id not in hidden), None)


def _page(item: Item, length: int, offset: int = 0) -> ItemPage:
    fields = item.to_full_json() if isinstance(item, Principle) else item.to_json()  # a principle shows its status
    page: ItemPage = {**fields, "text": item.text[offset : offset + length]}
    if item.until:
        page["until"] = iso(item.until)
    if len(item.text) > offset + length:
        page["next_offset"] = offset + length
    return page


def walk(view: Visibility, start: str, depth: int, relations: Sequence[str], limit: int) -> WalkResult:
    """Breadth first, from an id or an entity's name, until `limit` nodes besides the start are found."""
    first, wanted = _start(view, start), [relation.upper() for relation in relations]
    nodes, truncated = {first.id: first}, False
    edges: dict[WalkEdge, None] = {}
    frontier = deque([(first, depth)])
    while frontier and not truncated:
        node, steps = frontier.popleft()
        for edge, other in graph_walk.neighbours(view.store.graph, node, wanted, view.hidden, limit + 1):
            if other.id not in nodes:
                if len(nodes) > limit:
                    truncated = True
                    continue
                nodes[other.id] = other
                if steps > 1 and other.label not in HUBS:
                    frontier.append((other, steps - 1))
            edges[edge] = None
    for key, principle in view.store.cached(PrincipleCache).all.items():
        if key in nodes:
            nodes[key].shown["status"] = principle.status
    return {
        "nodes": [node.shown for node in nodes.values()],
        "edges": [edge_json(edge._asdict()) for edge in edges],
        "truncated": truncated,
    }


def edge_json(fields: Mapping[str, object]) -> EdgeJson:
    """Return an edge's fields, without those that are empty."""
    return cast(EdgeJson, {name: value for name, value in fields.items() if value})


def _start(view: Visibility, reference: str) -> WalkNode:
    graph = view.store.graph
    if node := graph_walk.find(graph, reference, view.hidden):
        return node
    try:
        found = view.item(reference).id
    except NotFound:
        found = next((entity.id for entity in entities.like(graph, reference, 1, view.hidden)), "")
    if reference.strip() and (node := graph_walk.find(graph, found, view.hidden)):
        return node
    raise NotFound(f"Nothing has the id or the name {reference[:80]!r}. Search first, and start from a result's id.")
