"""Mirror each decision as a Graphiti fact: (its subject, or its project)-[DECIDED]->(what was chosen)."""

from collections.abc import Sequence
from itertools import batched

from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import entities as entity_nodes
from soulgraph.graph.decisions import Fact
from soulgraph.graph.entities import Node
from soulgraph.graph.model import Item, make_id
from soulgraph.reflection.decisions.statement import clip
from soulgraph.reflection.entities import catalogue
from soulgraph.reflection.entities.extract import Entity, entities, named
from soulgraph.reflection.entities.mentions import listed, node
from soulgraph.store.store import Store

LONGEST_NAME = 4  # words; a longer phrase is a description, which no other decision would share


def _entity(phrase: str) -> Entity | None:
    if tools := catalogue.tools(phrase, expected=True):
        return Entity(tools[0].name, "Package")
    return named(phrase) if 0 < len(phrase.split()) <= LONGEST_NAME and len(phrase) <= 40 else None


def ends(decision: Item) -> tuple[Node, Node]:
    data = decision.data
    project = Node(make_id("repository", decision.project_id or ""), decision.project or "no project", "Repository")
    subject = _entity(data["subject"]) or _entity(data.get("topic") or "")
    chosen = _entity(data["choice"] or data["alternative"]) or next(iter(entities(decision.text)), None)
    target = node(chosen or Entity(clip(data["choice"] or decision.text, 60), "Concept"))
    return node(subject) if subject and subject.id != target.id else project, target


def _embeddings(store: Store, decisions: Sequence[Item]) -> list[list[float] | None]:
    """The index has embedded most of them already."""
    if not store.index.embedder.available:
        return [None] * len(decisions)
    stored = store.index.vectors([decision.seq for decision in decisions])
    missing = [decision.text for decision, row in zip(decisions, stored, strict=True) if not row.any()]
    made = iter(listed(store.index.embedder.embed(missing)) if missing else [])
    return [row if any(row) else next(made) for row in listed(stored)]


def mirror(store: Store, project_id: str, decisions: Sequence[Item]) -> None:
    """Make these the facts of a project's decisions."""
    embedder = store.index.embedder.name if store.index.embedder.available else ""
    wanted = {
        one.id: make_id(one.text, repr((one.at, one.until, one.sources, one.project)), one.data["status"], embedder)
        for one in decisions
        if not one.data["repeats"]
    }
    stored = decision_nodes.fact_versions(store.graph, project_id)
    stale = [key for key, version in stored.items() if wanted.get(key) != version]
    decision_nodes.delete_facts(store.graph, stale)
    new = [one for one in decisions if one.id in wanted and stored.get(one.id) != wanted[one.id]]
    if store.index.pending <= len(decisions):  # else an import is under way, and this need not wait for it
        store.settle()
    for batch in batched(new, 100):
        joined = [ends(decision) for decision in batch]
        entity_nodes.ensure(store.graph, (end for pair in joined for end in pair), store.now())
        parts = zip(batch, joined, _embeddings(store, batch), strict=True)
        facts = [Fact(one, source.id, target.id, vector, wanted[one.id]) for one, (source, target), vector in parts]
        decision_nodes.write_facts(store.graph, facts, store.now())
    if stale:
        entity_nodes.prune(store.graph)
