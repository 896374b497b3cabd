"""Keep the graph's entities in step with its episodes."""

from collections.abc import Iterable
from itertools import batched

from soulgraph.core.items import Episode
from soulgraph.graph import entities as entity_nodes
from soulgraph.graph.entities import StoredEntity
from soulgraph.index.embedder import Vectors
from soulgraph.reflection.entities.extract import Entity, entities
from soulgraph.store.store import Store


def node(entity: Entity) -> StoredEntity:
    return StoredEntity(entity.id, entity.name, entity.type)


def listed(vectors: Vectors) -> list[list[float]]:
    """Vectors travel as text, and four decimals halve it without changing any ranking."""
    rows: list[list[float]] = vectors.astype(float).round(4).tolist()
    return rows


def link(store: Store, episodes: Iterable[Episode]) -> None:
    found = [(episode.id, node(entity)) for episode in episodes for entity in entities(episode.text)]
    entity_nodes.ensure(store.graph, (entity for _, entity in reversed(found)), store.now())
    entity_nodes.mention(store.graph, ((episode, entity.id) for episode, entity in found), store.now())


def embed(store: Store) -> None:
    """Give names the vectors by which Graphiti finds and merges entities."""
    embedder = store.index.embedder
    if embedder.available:
        for batch in batched(entity_nodes.unembedded(store.graph, embedder.name), 100):
            vectors = listed(embedder.embed([entity.name for entity in batch]))
            entity_nodes.embed(store.graph, list(zip((one.id for one in batch), vectors, strict=True)), embedder.name)


def update(store: Store) -> None:
    for batch in store.fresh("entities"):
        link(store, batch)
