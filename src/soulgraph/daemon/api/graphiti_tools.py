"""The ops behind Graphiti's tool set."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from soulgraph.compat import groups as grouping
from soulgraph.compat import reading, summaries, writing
from soulgraph.compat.reading import Shown
from soulgraph.daemon import registry, workers
from soulgraph.daemon.device import Device
from soulgraph.daemon.registry import device_op, on_forget, op
from soulgraph.graph import compat, facts, items
from soulgraph.graph.model import Item
from soulgraph.ingest.redact import redact
from soulgraph.store import forgetting
from soulgraph.store.store import Store

type Limit = Annotated[int, Field(ge=1, le=1000)]
type End = tuple[str, str | None]  # a name, and perhaps a uuid


@device_op
def redacted(device: Device, *, texts: list[Annotated[str, Field(max_length=1_000_000)]]) -> list[str]:
    return [redact(text) for text in texts]


@op
def graphiti_add(store: Store, *, new: writing.Addition) -> str:
    return grouping.uuid_of(writing.add(store, new))


@op
def graphiti_triplet(store: Store, *, group: str, source: End, relation: str, fact: str, target: End) -> Shown:
    found = reading.contents(store, [writing.add_triplet(store, group, source, relation, fact, target).id])
    ends = {edge[end] for edge in found["edges"] for end in ("source_node_uuid", "target_node_uuid")}
    return found | {"nodes": [node for node in found["nodes"] if node["uuid"] in ends]}


@op
def graphiti_facts(
    store: Store, *, query: str, groups: list[str] | None = None, limit: Limit = 10, center: str | None = None
) -> list[Shown]:
    """May give more than `limit`: the caller filters, then cuts."""
    return reading.facts(store, query, groups, limit, center)


@op
def graphiti_nodes(
    store: Store, *, query: str, groups: list[str] | None = None, limit: Limit = 10, center: str | None = None
) -> list[Shown]:
    return reading.nodes(store, query, groups, limit, center)


@op
def graphiti_episodes(store: Store, *, groups: list[str] | None, limit: Annotated[int, Field(ge=1)]) -> list[Shown]:
    return reading.episodes(store, groups, limit)


@op
def graphiti_fact(store: Store, *, uuid: str) -> Shown:
    return reading.fact(store, uuid)


@op
def graphiti_contents(store: Store, *, uuids: list[str]) -> Shown:
    return reading.contents(store, uuids)


@op
def graphiti_item(store: Store, *, uuid: str) -> str | None:
    """The id to forget in order to delete this. None for a fact that a model extracted, which is only an edge."""
    edge = compat.fact(store.graph, uuid)
    if not edge or items.by_id(store.graph, [uuid]):
        return grouping.by_uuid(store, uuid).id
    return next((key for key in edge["episodes"] if writing.triplet_id(key) == uuid), None)


@op
def graphiti_delete_edge(store: Store, *, uuid: str) -> None:
    with store.reflecting:
        facts.delete(store.graph, uuid)
        compat.delete_communities(store.graph)


@op
def graphiti_clear(store: Store, *, groups: list[str], confirm: bool = False) -> int:
    """Forget what Graphiti's tools added to these groups, and never the captured conversations. Returns how many."""
    with store.reflecting:
        forgetting.finish(store, registry.on_forget, workers.reflect)
        added = items.by_id(store.graph, compat.added(store.graph))
        ids = [item.id for item in added if grouping.group_of(item) in groups]
        if confirm and ids:
            plans = [forgetting.plan(store, id=key, session=None, project=None, query=None) for key in ids]
            lists = ("items", "marks", "threads", "sessions")
            joined: dict[str, Any] = {
                name: sorted({v for plan in plans for v in getattr(plan, name)}) for name in lists
            }
            forgetting.begin(store, forgetting.Plan(**joined))
            forgetting.finish(store, registry.on_forget, workers.reflect)
    return len(ids)


@op
def graphiti_saga(store: Store, *, group: str, name: str) -> Shown:
    return summaries.saga(store, group, name)


@op
def graphiti_communities(store: Store, *, groups: list[str] | None) -> Shown:
    return summaries.communities(store, groups)


@on_forget
def forget_communities(store: Store, forgotten: Sequence[Item]) -> None:
    """Any of their summaries may hold the words."""
    compat.delete_communities(store.graph)
