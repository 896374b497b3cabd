"""Keeps the graph's entities in step with its episodes."""

from collections.abc import Callable, Iterable
from itertools import batched

from soulgraph.core.items import Episode
from soulgraph.graph import entities as entity_nodes
from soulgraph.graph.entities import StoredEntity
from soulgraph.index.embedder import Vectors
from soulgraph.reflection.entities.extract import Entity, entities
from soulgraph.store.store import Store

VECTORS_A_QUERY = 32  # each is sent as text, which the database takes a third of a millisecond to read


def node(entity: Entity) -> StoredEntity:
    return StoredEntity(entity.id, entity.name, entity.type)


def rounded_lists(vectors: Vectors) -> list[list[float]]:
    """Convert vectors to lists for a query. They are sent as text, and rounding halves that without changing ranks."""
    rows: list[list[float]] = vectors.astype(float).round(4).tolist()
    return rows


def link(store: Store, episodes: Iterable[Episode]) -> None:
    """Create the entities that these episodes mention, and link each episode to them."""
    found = [(episode.id, node(entity)) for episode in episodes for entity in entities(episode.text)]
    # Reversed, because `ensure` keeps the last spelling of an entity and the first is wanted.
    entity_nodes.ensure(store.graph, (entity for _, entity in reversed(found)), store.now())
    entity_nodes.mention(store.graph, ((episode, entity.id) for episode, entity in found), store.now())


def embed(store: Store, between_batches: Callable[[], None] = lambda: None) -> None:
    """Embed the names of entities that have no vector yet. Graphiti finds and merges entities by these vectors."""
    embedder = store.index.embedder
    if embedder.available:
        for batch in batched(entity_nodes.unembedded(store.graph, embedder.name), VECTORS_A_QUERY):
            vectors = rounded_lists(embedder.embed([entity.name for entity in batch]))
            entity_nodes.embed(store.graph, list(zip((one.id for one in batch), vectors, strict=True)), embedder.name)
            between_batches()


def update(store: Store) -> None:
    for batch in store.unprocessed_episodes("entities"):
        link(store, batch)
    embed(store, store.give_way)
