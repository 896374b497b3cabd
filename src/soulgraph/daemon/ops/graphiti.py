"""The ops behind Graphiti's tool set."""

from typing import Annotated

from pydantic import Field

from soulgraph.daemon import pipelines
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.daemon.ops.arguments import Limit
from soulgraph.graph import facts, graphiti_tools, items
from soulgraph.graphiti_tools import groups as grouping
from soulgraph.graphiti_tools import reading, summaries, writing
from soulgraph.ingest.redact import redact
from soulgraph.protocol.results.graphiti import (
    Addition,
    GraphitiCommunities,
    GraphitiContents,
    GraphitiEpisode,
    GraphitiFact,
    GraphitiNode,
    GraphitiSummary,
)
from soulgraph.store import forget_plan
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type End = tuple[str, str | None]  # an entity at one end of a fact: its name, and its uuid if known


@device_op(agents=True)
def redacted(device: Device, *, texts: list[Annotated[str, Field(max_length=1_000_000)]]) -> list[str]:
    return [redact(text) for text in texts]


@store_op()
def graphiti_add(store: Store, view: Visibility, *, new: Addition) -> str:
    return grouping.uuid_of(writing.add(view, new))


@store_op()
def graphiti_triplet(
    store: Store, view: Visibility, *, group: str, source: End, relation: str, fact: str, target: End
) -> GraphitiContents:
    found = reading.contents(view, [writing.add_triplet(view, group, source, relation, fact, target).id])
    ends = {end for edge in found["edges"] for end in (edge["source_node_uuid"], edge["target_node_uuid"])}
    return {**found, "nodes": [node for node in found["nodes"] if node["uuid"] in ends]}


@store_op()
def graphiti_facts(
    store: Store,
    view: Visibility,
    *,
    query: str,
    groups: list[str] | None = None,
    limit: Limit = 10,
    center: str | None = None,
) -> list[GraphitiFact]:
    """Search for facts. It may return more than `limit`, because the caller filters them before cutting the list."""
    return reading.facts(view, query, groups, limit, center)


@store_op()
def graphiti_nodes(
    store: Store,
    view: Visibility,
    *,
    query: str,
    groups: list[str] | None = None,
    limit: Limit = 10,
    center: str | None = None,
) -> list[GraphitiNode]:
    return reading.nodes(view, query, groups, limit, center)


@store_op()
def graphiti_episodes(
    store: Store, view: Visibility, *, groups: list[str] | None, limit: Annotated[int, Field(ge=1)]
) -> list[GraphitiEpisode]:
    return reading.episodes(view, groups, limit)


@store_op()
def graphiti_fact(store: Store, view: Visibility, *, uuid: str) -> GraphitiFact:
    return reading.fact(view, uuid)


@store_op()
def graphiti_contents(store: Store, view: Visibility, *, uuids: list[str]) -> GraphitiContents:
    return reading.contents(view, uuids)


@store_op()
def graphiti_item(store: Store, view: Visibility, *, uuid: str) -> str | None:
    """Return the id of the item to forget in order to delete `uuid`.

    Returns None for a fact that a model extracted, which is only an edge and has no item.
    """
    edge = reading.visible_edge(view, uuid)
    if not edge or items.by_id(store.graph, [uuid]):
        return grouping.by_uuid(view, uuid).id
    return next((key for key in edge["episodes"] if writing.triplet_id(key) == uuid), None)


@store_op()
def graphiti_delete_edge(store: Store, view: Visibility, *, uuid: str) -> None:
    reading.visible_edge(view, uuid)  # raises if the edge is hidden from the caller
    with store.reflecting:
        facts.delete(store.graph, uuid)
        graphiti_tools.delete_communities(store.graph)


@store_op()
def graphiti_clear(store: Store, view: Visibility, *, groups: list[str], confirm: bool = False) -> int:
    """Forget what Graphiti's tools added to these groups, and never the captured conversations. Returns how many."""
    with store.overtaking():
        pipelines.finish_forgetting(store)
        added = view.shown(items.by_id(store.graph, graphiti_tools.added(store.graph)))
        chosen = [item for item in added if grouping.group_of(item) in groups]
        if confirm and chosen:
            pipelines.forget(store, forget_plan.of_items(store, chosen))
    return len(chosen)


@store_op()
def graphiti_saga(store: Store, view: Visibility, *, group: str, name: str) -> GraphitiSummary:
    return summaries.saga(view, group, name)


@store_op()
def graphiti_communities(store: Store, view: Visibility, *, groups: list[str] | None) -> GraphitiCommunities:
    return summaries.communities(view, groups)
