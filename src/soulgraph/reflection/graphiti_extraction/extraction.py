"""Graphiti's extraction, de-duplication and invalidation, over batches of stored episodes.

`Graphiti.add_episode` is not used: it takes one episode at a time, saves it again without soulgraph's properties, and
lets a fact of one project close that of another. Its steps are called one by one instead, in jobs of three calls at
most, so that a failure or the daily cap wastes little.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import cast

from soulgraph.llm.graphiti import BackendClient

from soulgraph.llm.graphiti import open_graphiti  # isort: skip
from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
from graphiti_core.utils.maintenance.combined_extraction import extract_nodes_and_edges
from graphiti_core.utils.maintenance.edge_operations import resolve_extracted_edge
from graphiti_core.utils.maintenance.node_operations import resolve_extracted_nodes
from pydantic import BaseModel, create_model

from soulgraph.core.ids import make_id
from soulgraph.core.items import Episode
from soulgraph.graph import entities as entity_nodes
from soulgraph.graph import entity_edges, episodes, facts
from soulgraph.graph.entities import StoredEntity
from soulgraph.graph.nodes import storable
from soulgraph.llm import Backend, BackendError, consent, queue
from soulgraph.reflection.entities import mentions
from soulgraph.reflection.entities.extract import Entity, named
from soulgraph.store.store import Store

EXCERPT = 1200  # characters of an episode; a batch then fits a local model's 8,000 tokens
NEWEST = 40  # a new fact is compared with this many of the newest facts about the same entities
CANDIDATES = 8  # the model is shown this many of them, the most similar
RELATED = 0.4  # cosine below which two facts can neither repeat nor contradict each other, and no call is made

_DESCRIPTIONS = {
    "File": "A source file, folder or configuration file, by its name.",
    "Package": "A library, framework, language, database or other tool that the software is built with.",
    "Command": "A command line, script or task that people run.",
    "Service": "A deployed service, application or component of the person's system.",
    "Error": "An exception, error code or recurring failure.",
    "Concept": "A design idea, feature, convention or subject of a decision, such as authentication.",
}
ENTITY_TYPES: dict[str, type[BaseModel]] = {
    name: create_model(name, __doc__=doc) for name, doc in _DESCRIPTIONS.items()
}
INSTRUCTIONS = (
    "These are turns between a programmer and a coding agent. Extract only what will still matter in a month: what was "
    "chosen, for what and why, what depends on what, constraints and conventions. Leave out options that were only "
    "discussed, steps of the work at hand, and the two speakers themselves."
)


def excerpt(episode: Episode) -> str:
    """Return the part of an episode that the model is shown: the end of a reply, or the start of anything else.

    A person's point comes first in their message, and an agent's last.
    """
    text = episode.text[-EXCERPT:] if episode.via == "reply" else episode.text[:EXCERPT]
    return f"{'document' if episode.via == 'document' else episode.role}: {text}"


def _as_node(episode: Episode) -> EpisodicNode:
    said = datetime.fromtimestamp(episode.at, UTC)
    return EpisodicNode(
        uuid=episode.id,
        name=episode.id,
        group_id="raw",
        source=EpisodeType.message,
        source_description=episode.origin,
        content=excerpt(episode),
        valid_at=said,
    )


def _own_node(extracted: EntityNode) -> StoredEntity:
    """Return the node that soulgraph's local extraction would make for the same name."""
    entity = named(storable(extracted.name)[:200])
    typed = next((label for label in extracted.labels if label in ENTITY_TYPES), entity.type)
    return mentions.node(Entity(entity.name, typed if entity.type == "Concept" else entity.type))


def _may_send_any_entity(store: Store) -> bool:
    """Whether the person's consent covers the whole history.

    To match a new name, Graphiti shows the model similar entities from any time, so that step needs such consent.
    """
    agreed = consent.current(store)
    return agreed is not None and not episodes.select(store.graph, end=agreed.since, newest=1)


def _said_from(store: Store, edges: Sequence[EntityEdge]) -> float:
    """Return the time of the oldest episode that these facts cite. A fact that cites none may be of any age: 0."""
    return min(consent.oldest(store, episode_ids=edge.episodes) or 0 for edge in edges)


def extract(store: Store, episode_ids: Sequence[str], urgent: bool) -> None:
    """Store the entities and facts of one project's episodes. Each fact is then resolved in a job of its own."""
    found = sorted(episodes.by_id(store.graph, episode_ids), key=lambda episode: episode.at)
    if not found:
        return
    if not consent.covers(store, found[0].at):  # what is not sent now is left for a backfill
        facts.unmark_queued(store.graph, "extract", episode_ids)
        return
    if not store.index.embedder.available:
        raise BackendError("Facts need the embedding model, which is missing. Run `soulgraph doctor`.", is_outage=True)
    graphiti, turns = open_graphiti(store, found[0].at), [_as_node(episode) for episode in found]
    clients, run = graphiti.clients, store.graph.run
    extracted, edges, _ = run(
        extract_nodes_and_edges(clients, turns, [], ENTITY_TYPES, custom_extraction_instructions=INSTRUCTIONS)
    )
    cast(BackendClient, graphiti.llm_client).check()
    nodes = {node.uuid: _own_node(node) for node in extracted}
    stored = {node.id for node in entity_nodes.by_id(store.graph, (node.id for node in nodes.values()))}
    unknown = [node for node in extracted if nodes[node.uuid].id not in stored]
    if unknown and _may_send_any_entity(store):
        _, _, same = run(resolve_extracted_nodes(clients, unknown, turns[0], turns[1:], ENTITY_TYPES))
        nodes |= {new.uuid: StoredEntity(old.uuid, old.name, "Concept") for new, old in same if old.uuid not in nodes}
    batch = [episode.id for episode in found]
    for edge, vector in zip(
        edges, mentions.rounded_lists(store.index.embedder.embed([e.fact for e in edges])), strict=True
    ):
        edge.source_node_uuid, edge.target_node_uuid = nodes[edge.source_node_uuid].id, nodes[edge.target_node_uuid].id
        edge.fact, edge.name, edge.fact_embedding = storable(edge.fact), storable(edge.name), vector
        edge.uuid = make_id("fact", edge.source_node_uuid, edge.target_node_uuid, edge.fact, *edge.episodes)
        edge.valid_at = edge.valid_at or edge.reference_time
        # A model may cite the wrong episode, so the fact is forgotten with any episode of the batch.
        edge.attributes = {"stated_in": found[0].project_id or "", "resolved": False, "read_from": batch}
    with store.reflecting:
        if (left := episodes.existing_ids(store.graph, batch)) != set(
            batch
        ):  # one was forgotten while the model read it
            queue.add(store, "extract", {"ids": sorted(left), "urgent": urgent}, urgent=urgent)
        else:
            _save(store, found, list(nodes.values()), edges, urgent)


def _save(store: Store, read: list[Episode], nodes: list[StoredEntity], edges: list[EntityEdge], urgent: bool) -> None:
    """Store the entities, their mentions and the new facts, and queue a `resolve` job for each fact."""
    entity_nodes.ensure(store.graph, nodes, store.now())
    named_in: list[tuple[str, str]] = []
    for episode in read:
        named_in += [(episode.id, node.id) for node in nodes if node.name.lower() in episode.text.lower()]
    entity_nodes.mention(store.graph, named_in, store.now())
    for edge in sorted(edges, key=lambda edge: str(edge.valid_at)):
        if not facts.exists(store.graph, edge.uuid):
            store.graph.run(edge.save(store.graph.driver))
        entity_edges.add(store.graph, [(edge.uuid, edge.episodes)])
        queue.add(store, "resolve", edge.uuid, urgent=urgent)
    mentions.embed(store)


def resolve(store: Store, backend: Backend, fact_id: str) -> None:
    """Merge a new fact into the one it repeats, or close those it contradicts, within its own project."""
    driver, run = store.graph.driver, store.graph.run
    if not facts.exists(store.graph, fact_id):
        return
    edge = run(EntityEdge.get_by_uuid(driver, fact_id))
    ends = [edge.source_node_uuid, edge.target_node_uuid]
    near = [key for key in facts.touching(store.graph, ends, edge.attributes["stated_in"], NEWEST) if key != fact_id]
    others = run(EntityEdge.get_by_uuids(driver, near)) if near else []
    vectors = store.index.embedder.embed([one.fact for one in (edge, *others)])
    scale = store.index.embedder.scale
    cosines = {one.uuid: float(scale(vectors[0] @ vector)) for one, vector in zip(others, vectors[1:], strict=True)}
    related = [one for one in others if cosines[one.uuid] >= RELATED]
    others = sorted(related, key=lambda one: -cosines[one.uuid])[:CANDIDATES]
    others = [one for one in others if consent.covers(store, _said_from(store, [one]))]
    kept = edge
    closed: list[EntityEdge] = []
    if others and (cited := episodes.by_id(store.graph, edge.episodes)):
        same_pair = [one for one in others if {one.source_node_uuid, one.target_node_uuid} == set(ends)]
        rest = [one for one in others if one not in same_pair]
        client = BackendClient(backend, _said_from(store, [edge, *others]))
        kept, closed, _ = run(resolve_extracted_edge(client, edge, same_pair, rest, _as_node(cited[0])))
    kept.attributes["resolved"] = True
    with store.reflecting:
        if not facts.exists(store.graph, fact_id):
            return
        for changed in (kept, *closed):
            if facts.exists(store.graph, changed.uuid):
                changed.fact_embedding = mentions.rounded_lists(store.index.embedder.embed([changed.fact]))[0]
                run(changed.save(driver))
                entity_edges.add(store.graph, [(changed.uuid, changed.episodes)])
        if kept.uuid != fact_id:
            facts.delete(store.graph, fact_id)
