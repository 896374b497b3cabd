"""The whole graph as JSON records, and back, the same on every database.

A node is `{"node": [label, …], "properties": {…}}`. An edge is `{"edge": type, "from": [label, uuid], "to":
[label, uuid], "properties": {…}}`. Times are ISO 8601 text and embeddings are lists. An export is JSON Lines: a
header, these records, and an end mark.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import orjson

from soulgraph import __version__
from soulgraph.core import progress
from soulgraph.graph import entity_edges, episodes, migration
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH, checked
from soulgraph.graph.nodes import NAME_PROJECT

type ExportRecord = dict[str, Any]

HEADER, END = "soulgraph_export", "soulgraph_export_end"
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


def lines(
    graph: Graph, stored_format: int, label: str, is_left_out: Callable[[ExportRecord], bool] = lambda _: False
) -> Iterator[bytes]:
    """Yield the lines of an export, and report the progress under this label."""
    yield orjson.dumps({HEADER: stored_format, "version": __version__}) + b"\n"
    for number, record in enumerate(records(graph)):
        if not is_left_out(record):
            yield orjson.dumps(record) + b"\n"
        if number % BATCH == 0:  # the total is an estimate of three records for each seq
            progress.report(label, number, max(number + 1, 3 * graph.last_seq))
    yield orjson.dumps({END: True}) + b"\n"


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


def _assignments(graph: Graph, variable: str, embeddings: Sequence[str]) -> str:
    """Return the Cypher that sets a variable to `row.properties`. On FalkorDB, embeddings get its vector type."""
    vectors = [] if graph.is_neo4j else [f", {variable}.{name} = vecf32(row.properties.{name})" for name in embeddings]
    return f"{variable} = row.properties" + "".join(vectors)


def _embeddings(record: ExportRecord) -> tuple[str, ...]:
    """Return the names of the embedding properties that this record has."""
    return tuple(name for name in EMBEDDINGS if record["properties"].get(name))


def write_nodes(graph: Graph, nodes: Sequence[ExportRecord]) -> None:
    """Create or replace nodes, in the present format. Those with the same labels and embeddings share a query."""
    groups = defaultdict(list)
    for node in nodes:
        labels = tuple(map(checked, node["node"]))
        properties = node["properties"] | migration.changed_properties(main_label(labels), node["properties"])
        if "Episodic" in labels:
            properties["entity_edges"] = []  # `write_edges` lists the facts as they arrive
        groups[labels, _embeddings(node)].append({"properties": _with_parsed_times(properties)})
    for (labels, embeddings), rows in groups.items():
        graph.query(
            f"""UNWIND $rows AS row MERGE (n:{main_label(labels)} {{uuid: row.properties.uuid}})
            SET {_assignments(graph, "n", embeddings)} SET n:{":".join(labels)}
            {NAME_PROJECT if "Item" in labels and "Episodic" not in labels else ""}""",
            rows=rows,
        )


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
            MERGE (a)-[e:{relation}{key}]->(b) ON CREATE SET {_assignments(graph, "e", embeddings)}
            {entity_edges.ADD if relation == "RELATES_TO" else ""}""",
            rows=rows,
        )
