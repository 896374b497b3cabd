"""Reading on from one id: the turns around it, and the graph around it."""

from collections import deque
from typing import Annotated, Any

from pydantic import Field

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Episode, Item, Principle
from soulgraph.core.times import iso
from soulgraph.daemon.registry import op
from soulgraph.graph import entities, episodes, items
from soulgraph.graph import walk as graph_walk
from soulgraph.graph.walk import WalkEdge, WalkNode
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

# Together they stay below the 25,000 tokens at which Claude Code cuts a tool's result.
PAGE = 16_000
NEIGHBOUR = 1200
MOST_EVIDENCE = 10
HUBS = ("Session", "Project")  # they join everything to everything, so a walk does not go on from them

type Turns = Annotated[int, Field(ge=0, le=10)]


def _cut(item: Item, length: int, offset: int = 0, is_full: bool = False) -> dict[str, Any]:
    shown = {**(item.to_full_json() if is_full else item.to_json()), "text": item.text[offset : offset + length]}
    if item.until:
        shown["until"] = iso(item.until)
    return shown | ({"next_offset": offset + length} if len(item.text) > offset + length else {})


@op
def fetch(
    store: Store,
    *,
    view: Visibility,
    id: str,
    before: Turns = 2,
    after: Turns = 2,
    offset: Annotated[int, Field(ge=0)] = 0,
) -> dict[str, Any]:
    item = view.item(id)
    item = store.part(PrincipleCache).all.get(item.id, item)  # a principle shows its status
    turns = episodes.around(store.graph, item, before, after) if isinstance(item, Episode) else [item]
    position = [turn.id for turn in turns].index(item.id)
    cited = view.shown(items.by_id(store.graph, item.sources))
    return {
        "item": _cut(item, PAGE, offset, isinstance(item, Principle)),
        "before": [_cut(turn, NEIGHBOUR) for turn in turns[:position]],
        "after": [_cut(turn, NEIGHBOUR) for turn in turns[position + 1 :]],
        "evidence": [_cut(one, NEIGHBOUR) for one in sorted(cited, key=lambda one: one.at)[-MOST_EVIDENCE:]],
    }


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


@op
def walk(
    store: Store,
    *,
    view: Visibility,
    start: str,
    depth: Annotated[int, Field(ge=1, le=4)] = 2,
    relations: list[str] | None = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 25,
) -> dict[str, Any]:
    """Breadth first, from an id or an entity's name, until `limit` nodes besides the start are found."""
    first, wanted = _start(view, start), [relation.upper() for relation in relations or ()]
    nodes, truncated = {first.id: first}, False
    edges: dict[WalkEdge, None] = {}
    frontier = deque([(first, depth)])
    while frontier and not truncated:
        node, steps = frontier.popleft()
        for edge, other in graph_walk.neighbours(store.graph, node, wanted, view.hidden, limit + 1):
            if other.id not in nodes:
                if len(nodes) > limit:
                    truncated = True
                    continue
                nodes[other.id] = other
                if steps > 1 and other.label not in HUBS:
                    frontier.append((other, steps - 1))
            edges[edge] = None
    statuses = {key: {"status": one.status} for key, one in store.part(PrincipleCache).all.items() if key in nodes}
    return {
        "nodes": [node.shown | statuses.get(key, {}) for key, node in nodes.items()],
        "edges": [{name: value for name, value in edge._asdict().items() if value} for edge in edges],
        "truncated": truncated,
    }
