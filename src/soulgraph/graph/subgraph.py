"""Small pieces of the graph to draw. Every read starts from ids, so its cost is that of the piece."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from soulgraph.graph.connection import Graph
from soulgraph.graph.walk import LABELS


class NodeRef(NamedTuple):
    label: str
    id: str


class DrawnEdge(NamedTuple):
    source: NodeRef
    relation: str
    target: NodeRef
    fact: str | None = None
    valid_at: str | None = None
    invalid_at: str | None = None


def _ref(row: dict[str, Any]) -> NodeRef:
    return NodeRef(next(label for label in LABELS if label in row["labels"]), row["id"])


def by_label(refs: Iterable[NodeRef]) -> dict[str, list[str]]:
    ids = defaultdict(list)
    for ref in refs:
        ids[LABELS[LABELS.index(ref.label)]].append(ref.id)
    return ids


def leaving(graph: Graph, refs: Iterable[NodeRef]) -> list[DrawnEdge]:
    """All edges that leave these nodes, to the newest targets first. Few leave a node; many may arrive."""
    return [
        DrawnEdge(
            NodeRef(label, row["key"]), row["relation"], _ref(row), row["fact"], row["valid_at"], row["invalid_at"]
        )
        for label, ids in by_label(refs).items()
        for row in graph.query(
            f"""UNWIND $ids AS key MATCH (a:{label} {{uuid: key}}) WITH key, a MATCH (a)-[e]->(n)
            WHERE any(label IN labels(n) WHERE label IN $labels)
            RETURN key, type(e) AS relation, n.uuid AS id, labels(n) AS labels, coalesce(n.at, 0) AS at,
            e.fact AS fact, toString(e.valid_at) AS valid_at, toString(e.invalid_at) AS invalid_at
            ORDER BY at DESC, id""",
            ids=ids,
            labels=LABELS,
        )
    ]


def arriving(graph: Graph, ref: NodeRef, besides: Collection[str], limit: int) -> list[NodeRef]:
    """Nodes that point to this one: entities, whose edges are facts, and then the newest."""
    (label,) = by_label([ref])
    rows = graph.query(
        f"""MATCH (a:{label} {{uuid: $id}}) WITH a MATCH (a)<-[]-(n)
        WITH DISTINCT n, coalesce(n.at, n.last_at, 1e12) AS at ORDER BY at DESC LIMIT $most
        RETURN n.uuid AS id, labels(n) AS labels""",
        id=ref.id,
        most=limit + len(besides),
    )
    return [_ref(row) for row in rows if row["id"] not in besides and set(row["labels"]) & set(LABELS)][:limit]


def describe(graph: Graph, label: str, ids: list[str]) -> list[dict[str, Any]]:
    """The id, name, session, first_at and project_id of nodes that are not items."""
    return graph.query(
        f"""UNWIND $ids AS key MATCH (n:{LABELS[LABELS.index(label)]} {{uuid: key}})
        RETURN key AS id, n.name AS name, n.session AS session, n.first_at AS first_at, n.project_id AS project_id""",
        ids=ids,
    )
