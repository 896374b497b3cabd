"""Reads of small subgraphs to draw. Each starts from ids, so its cost does not depend on the size of the graph."""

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


def _known_label(label: str) -> str:
    """Return the label, which is then safe to write into Cypher. Raises ValueError if it is not in `LABELS`."""
    return LABELS[LABELS.index(label)]


def by_label(refs: Iterable[NodeRef]) -> dict[str, list[str]]:
    """Group the nodes' ids by label."""
    ids = defaultdict(list)
    for ref in refs:
        ids[_known_label(ref.label)].append(ref.id)
    return ids


def leaving(graph: Graph, refs: Iterable[NodeRef]) -> list[DrawnEdge]:
    """All edges that leave these nodes, to the newest targets first. Few leave a node; many may arrive."""
    edges = []
    for label, ids in by_label(refs).items():
        rows = graph.query(
            f"""UNWIND $ids AS key MATCH (a:{label} {{uuid: key}}) WITH key, a MATCH (a)-[e]->(n)
            WHERE any(label IN labels(n) WHERE label IN $labels)
            RETURN key, type(e) AS relation, n.uuid AS id, labels(n) AS labels, coalesce(n.at, 0) AS at,
            e.fact AS fact, toString(e.valid_at) AS valid_at, toString(e.invalid_at) AS invalid_at
            ORDER BY at DESC, id""",
            ids=ids,
            labels=LABELS,
        )
        for row in rows:
            source = NodeRef(label, row["key"])
            edges.append(DrawnEdge(source, row["relation"], _ref(row), row["fact"], row["valid_at"], row["invalid_at"]))
    return edges


def arriving(graph: Graph, ref: NodeRef, besides: Collection[str], limit: int) -> list[NodeRef]:
    """Return up to `limit` nodes that point to this one, leaving out the ids in `besides`.

    Nodes with no time, such as entities (whose edges are facts), come first. The others follow, newest first.
    """
    label = _known_label(ref.label)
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
        f"""UNWIND $ids AS key MATCH (n:{_known_label(label)} {{uuid: key}})
        RETURN key AS id, n.name AS name, n.session AS session, n.first_at AS first_at, n.project_id AS project_id""",
        ids=ids,
    )
