"""The whole graph as JSON records, and back, the same on every database.

A node is `{"node": [label, …], "properties": {…}}`. An edge is `{"edge": type, "from": [label, uuid], "to":
[label, uuid], "properties": {…}}`. Times are ISO 8601 text and embeddings are lists.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from soulgraph.graph import episodes
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH, checked

type ExportRecord = dict[str, Any]

TIMES = ("created_at", "valid_at", "invalid_at", "expired_at", "reference_time")  # Graphiti's own
EMBEDDINGS = ("name_embedding", "fact_embedding")
# Labels that are not restored. Their nodes cite no episodes, so nothing would show that one holds a forgotten path.
DERIVED_AGAIN = ("RepositoryFile", "Survey")


def main_label(labels: Sequence[str]) -> str:
    """The label within which a node's uuid is unique, and indexed."""
    return next((label for label in ("Item", "Entity") if label in labels), min(labels))


def _with_text_times(properties: Mapping[str, Any]) -> ExportRecord:
    return {name: value.iso_format() if hasattr(value, "iso_format") else value for name, value in properties.items()}


def records(graph: Graph) -> Iterator[ExportRecord]:
    """Yield every node, then every edge. The caller must hold the store's write lock."""
    rows = graph.query("MATCH (n) WHERE NOT n:Meta RETURN id(n) AS id ORDER BY coalesce(n.seq, 0), id")
    pages = [[row["id"] for row in rows[start : start + BATCH]] for start in range(0, len(rows), BATCH)]
    match = "UNWIND $ids AS id MATCH (n) WHERE id(n) = id"
    names = {}
    for ids in pages:
        for row in graph.query(f"{match} RETURN id, labels(n) AS labels, properties(n) AS properties", ids=ids):
            names[row["id"]] = [main_label(row["labels"]), row["properties"]["uuid"]]
            yield {"node": sorted(row["labels"]), "properties": _with_text_times(row["properties"])}
    edges = f"{match} WITH n, id MATCH (n)-[e]->(m) RETURN id, type(e) AS type, id(m) AS target, properties(e) AS p"
    for ids in pages:
        for row in graph.query(edges, ids=ids):
            if row["target"] in names:
                ends = {"from": names[row["id"]], "to": names[row["target"]]}
                yield {"edge": row["type"], **ends, "properties": _with_text_times(row["p"])}


def absent(graph: Graph, nodes: Sequence[ExportRecord]) -> list[ExportRecord]:
    """Those of the nodes that are not stored, and will not be derived again."""
    nodes = [node for node in nodes if main_label(node["node"]) not in DERIVED_AGAIN]
    wanted = defaultdict(list)
    for node in nodes:
        wanted[checked(main_label(node["node"]))].append(node["properties"]["uuid"])
    for label in wanted:
        graph.ensure_index(label, "uuid")
    stored = {label: episodes.existing_ids(graph, ids, label) for label, ids in wanted.items()}
    return [node for node in nodes if node["properties"]["uuid"] not in stored[main_label(node["node"])]]


def _with_parsed_times(properties: ExportRecord) -> ExportRecord:
    times = {name: datetime.fromisoformat(properties[name]) for name in TIMES if isinstance(properties.get(name), str)}
    return properties | times


def _assignments(graph: Graph, embeddings: Sequence[str]) -> str:
    """Return the Cypher that sets `x` to `row.properties`, and on FalkorDB converts embeddings to its vector type."""
    vectors = [] if graph.is_neo4j else [f", x.{name} = vecf32(row.properties.{name})" for name in embeddings]
    return "x = row.properties" + "".join(vectors)


def _embeddings(record: ExportRecord) -> tuple[str, ...]:
    """Return the names of the embedding properties that this record has."""
    return tuple(name for name in EMBEDDINGS if record["properties"].get(name))


def write_nodes(graph: Graph, nodes: Sequence[ExportRecord]) -> None:
    """Create or replace nodes. Those with the same labels and embedding properties share a query."""
    groups = defaultdict(list)
    for node in nodes:
        labels = tuple(map(checked, node["node"]))
        groups[labels, _embeddings(node)].append({"properties": _with_parsed_times(node["properties"])})
    for (labels, embeddings), rows in groups.items():
        merge = f"MERGE (x:{main_label(labels)} {{uuid: row.properties.uuid}})"
        cypher = f"UNWIND $rows AS row {merge} SET {_assignments(graph, embeddings)} SET x:{':'.join(labels)}"
        graph.query(cypher, rows=rows)


def write_edges(graph: Graph, edges: Sequence[ExportRecord]) -> None:
    """Create edges. One that is already stored, or whose source or target is missing, is skipped."""
    groups = defaultdict(list)
    for edge in edges:
        names = tuple(map(checked, (edge["from"][0], edge["edge"], edge["to"][0])))
        row = {"a": edge["from"][1], "b": edge["to"][1], "properties": _with_parsed_times(edge["properties"])}
        groups[names, "uuid" in edge["properties"], _embeddings(edge)].append(row)
    for ((start, relation, end), has_uuid, embeddings), rows in groups.items():
        key = " {uuid: row.properties.uuid}" if has_uuid else ""
        graph.query(
            f"""UNWIND $rows AS row MATCH (a:{start} {{uuid: row.a}}) WITH a, row MATCH (b:{end} {{uuid: row.b}})
            MERGE (a)-[x:{relation}{key}]->(b) ON CREATE SET {_assignments(graph, embeddings)}""",
            rows=rows,
        )
