"""Reads for walking the graph: one node of any label, and its neighbours."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, cast

from soulgraph.core.times import iso
from soulgraph.graph import entities
from soulgraph.graph.connection import Graph
from soulgraph.protocol.results.memory import WalkedNode

LABELS = ("Item", "Entity", "Session", "Project", "Community")
EXCERPT = 300  # characters of a node's text that are shown


class WalkNode(NamedTuple):
    label: str
    id: str
    project_id: str | None
    shown: WalkedNode


class WalkEdge(NamedTuple):
    source: str
    relation: str
    target: str
    fact: str | None
    invalid_at: str | None


_FIELDS = """n.uuid AS id, labels(n) AS labels, n.kind AS kind, coalesce(n.content, n.name) AS text,
    n.role AS role, coalesce(n.at, n.last_at, 0) AS at, n.until AS until, n.project_id AS project_id"""


def _node(graph: Graph, row: dict[str, Any]) -> WalkNode:
    label = next(label for label in LABELS if label in row["labels"])
    shown = {
        "id": row["id"],
        "kind": row["kind"] or label.lower(),
        "text": (row["text"] or "")[:EXCERPT],
        "role": row["role"],
        "project": graph.project_names.get(row["project_id"]),
        "time": row["at"] and iso(row["at"]),
        "until": row["until"] and iso(row["until"]),
    }
    project_id = row["id"] if label == "Project" else row["project_id"]
    filled = {name: value for name, value in shown.items() if value}
    return WalkNode(label, row["id"], project_id, cast(WalkedNode, filled))


def find(graph: Graph, node_id: str, hidden: Collection[str] = ()) -> WalkNode | None:
    """Return the node with this id. None if there is none, if its project is hidden, or if it is a hidden entity."""
    for label in LABELS:
        for row in graph.query(f"MATCH (n:{label} {{uuid: $id}}) RETURN {_FIELDS}", id=node_id):
            node = _node(graph, row)
            is_hidden = node.project_id in hidden or (label == "Entity" and entities.is_hidden(graph, node_id, hidden))
            return None if is_hidden else node
    return None


def neighbours(
    graph: Graph, node: WalkNode, relations: Sequence[str], hidden: Collection[str], limit: int
) -> list[tuple[WalkEdge, WalkNode]]:
    """What the node points to, then what points to it; each newest first, and none from the hidden projects."""
    found = []
    for arrow in ("-[e]->", "<-[e]-"):
        rows = graph.query(
            f"""MATCH (a:{node.label} {{uuid: $id}}) WITH a MATCH (a){arrow}(n)
            WHERE (size($relations) = 0 OR type(e) IN $relations) AND any(label IN labels(n) WHERE label IN $labels)
            AND NOT coalesce(n.project_id, n.uuid) IN $hidden AND NOT coalesce(e.decided_in, e.stated_in, '') IN $hidden
            RETURN {_FIELDS}, type(e) AS relation, e.fact AS fact, e.invalid_at AS invalid_at
            ORDER BY at DESC, id LIMIT $limit""",
            id=node.id,
            relations=list(relations),
            labels=LABELS,
            hidden=list(hidden),
            limit=limit,
        )
        for row in rows:
            source, target = (node.id, row["id"]) if arrow.endswith(">") else (row["id"], node.id)
            found.append((WalkEdge(source, row["relation"], target, row["fact"], row["invalid_at"]), _node(graph, row)))
    return found
