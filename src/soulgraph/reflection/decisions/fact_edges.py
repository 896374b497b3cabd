"""Mirror each decision, fact and lesson as a Graphiti edge: (its subject, or its project)-[DECIDED]->(the choice)."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from soulgraph.core.ids import make_id
from soulgraph.core.items import Decision, Fact, Item
from soulgraph.core.kinds import Kind
from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import entities as entity_nodes
from soulgraph.graph.decisions import FactEdge
from soulgraph.graph.entities import StoredEntity
from soulgraph.reflection.entities.extract import Entity, entities, named
from soulgraph.reflection.entities.mentions import VECTORS_A_QUERY, embed, node, rounded_lists
from soulgraph.store.store import Store
from soulgraph.text import catalogue
from soulgraph.text.clipping import clip
from soulgraph.text.terms import terms

_UNPRUNED = "entities:unpruned"  # a state key: edges were deleted, and may have left entities that nothing refers to
LONGEST_NAME = 4  # words; a longer phrase is a description, which no other decision would share
LONGEST_PHRASE = 80  # characters of what a finding names, such as a lesson's symptom

# A setting's value or a time. As entities they would join decisions that have nothing in common.
_VALUES = frozenset(terms("true false yes no on off none null enabled disabled now later today tomorrow always never"))


class PlannedEdge(NamedTuple):
    """An edge that is to be written for an item."""

    item: Decision | Fact
    source: StoredEntity
    target: StoredEntity
    is_named: bool  # a model named its ends, so its episodes mention them


def _is_name(phrase: str) -> bool:
    """Whether a phrase can name an entity: it is a known tool, or has a term that is not a number or a value."""
    if catalogue.tools(phrase, expected=True):
        return True
    return any(not term.isdigit() for term in set(terms(phrase)) - _VALUES)


def _ends(item: Item, subject: Entity | None, chosen: Entity | None) -> tuple[StoredEntity, StoredEntity]:
    """Return an edge's source and target. By default these are the repository and the item's own sentence."""
    project = StoredEntity(make_id("repository", item.project_id or ""), item.project or "no project", "Repository")
    target = node(chosen or Entity(clip(item.text, 60), "Concept"))
    source = node(subject) if subject and subject.id != target.id else project
    return source, target


def between(item: Decision | Fact, subject: str, object: str) -> PlannedEdge:
    """Plan the edge between the two entities that a finding names."""
    first, second = (named(clip(name, LONGEST_PHRASE)) if _is_name(name) else None for name in (subject, object))
    source, target = _ends(item, first, second) if second else _ends(item, None, first)
    return PlannedEdge(item, source, target, is_named=True)


def _entity(phrase: str) -> Entity | None:
    if tools := catalogue.tools(phrase, expected=True):
        return Entity(tools[0].name, "Package")
    is_short = len(phrase.split()) <= LONGEST_NAME and len(phrase) <= 40
    return named(phrase) if is_short and _is_name(phrase) else None


def of_statement(decision: Decision) -> PlannedEdge:
    """Plan the edge of a decision found without a model. Its subject and choice may be any part of its sentence."""
    subject = _entity(decision.subject) or _entity(decision.topic or "")
    chosen = _entity(decision.choice or decision.alternative) or next(iter(entities(decision.text)), None)
    return PlannedEdge(decision, *_ends(decision, subject, chosen), is_named=False)


def _embeddings(store: Store, items: Sequence[Item]) -> list[list[float] | None]:
    """Embed the items' texts, or return None for each if there is no embedding model.

    The index's vectors are not used: they are coarser and may not be there yet, and an edge must not depend on when it
    was written.
    """
    embedder = store.index.embedder
    return (
        [*rounded_lists(embedder.embed([item.text for item in items]))] if embedder.available else [None] * len(items)
    )


def _version(edge: PlannedEdge, embedder: str) -> str:
    """Return a hash of an edge's content, which tells whether the stored edge is out of date."""
    item = edge.item
    status = item.status if isinstance(item, Decision) else None
    shown = (item.at, item.until, item.sources, item.project, status, edge.source.id, edge.target.id)
    return make_id(item.text, repr(shown), embedder)


def mirror(store: Store, project_id: str, kinds: Sequence[Kind], edges: Sequence[PlannedEdge]) -> None:
    """Make these the only edges of a project's items of these kinds."""
    graph, embedder = store.graph, store.index.embedder
    wanted = {edge.item.id: _version(edge, embedder.name if embedder.available else "") for edge in edges}
    stored = decision_nodes.fact_versions(graph, project_id, kinds)
    stale = [key for key, version in stored.items() if wanted.get(key) != version]
    if stale:
        store.state.set(_UNPRUNED, True)
    decision_nodes.delete_facts(graph, stale)
    new = [edge for edge in edges if stored.get(edge.item.id) != wanted[edge.item.id]]
    for batch in batched(new, VECTORS_A_QUERY):
        ends = [(edge, end) for edge in batch for end in (edge.source, edge.target)]
        entity_nodes.ensure(graph, (end for _, end in ends), store.now())
        names = [(edge, end) for edge, end in ends if edge.is_named and end.type != "Repository"]
        mentions = ((episode, end.id) for edge, end in names for episode in edge.item.sources)
        entity_nodes.mention(graph, mentions, store.now(), by_finding=True)
        vectors = zip(batch, _embeddings(store, [edge.item for edge in batch]), strict=True)
        facts = [
            FactEdge(one.item, one.source.id, one.target.id, vector, wanted[one.item.id]) for one, vector in vectors
        ]
        decision_nodes.write_facts(graph, facts, store.now())
    if store.state.get(_UNPRUNED):
        entity_nodes.prune(graph)
        store.state.delete(_UNPRUNED)
    if new:
        embed(store)
