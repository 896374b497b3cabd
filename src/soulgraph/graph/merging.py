"""Moving one project's nodes and edges to another. Each function can be repeated after a crash."""

from itertools import batched, pairwise
from typing import Any

import orjson

from soulgraph.core.ids import make_id
from soulgraph.graph import episodes
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH, ID_BATCH


def counts(graph: Graph, project_id: str) -> dict[str, int]:
    """How many items of each kind a project has."""
    cypher = "MATCH (n:Item) WHERE n.project_id = $id RETURN n.kind AS kind, count(n) AS n"
    return {row["kind"]: row["n"] for row in graph.query(cypher, id=project_id)}


def move_items(graph: Graph, source: str, target: str) -> None:
    """Move a project's items to another, and replace its id in every item's `data`.

    A verdict has a project's id there as its scope, and a finding as the project of each quote.
    """
    cypher = "MATCH (n:Item) WHERE n.data CONTAINS $source RETURN n.uuid AS id, n.data AS data"
    for batch in batched(graph.query(cypher, source=source), BATCH):
        rows = [
            [row["id"], orjson.dumps(_renamed(orjson.loads(row["data"]), source, target)).decode()] for row in batch
        ]
        graph.query("UNWIND $rows AS row MATCH (n:Item {uuid: row[0]}) SET n.data = row[1]", rows=rows)
    found = graph.query("MATCH (n:Item) WHERE n.project_id = $source RETURN n.uuid AS id", source=source)
    for ids in batched((row["id"] for row in found), ID_BATCH):
        graph.query(
            """UNWIND $ids AS id MATCH (n:Item {uuid: id})
            SET n.project_id = $target, n.project = CASE WHEN n.kind <> 'episode' THEN $name END""",
            ids=ids,
            target=target,
            name=graph.project_names[target],
        )


def _renamed(value: Any, source: str, target: str) -> Any:
    """Replace `source` by `target` throughout a JSON value. A list that has both keeps only `target`."""
    if isinstance(value, dict):
        return {_renamed(key, source, target): _renamed(inner, source, target) for key, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, source, target) for inner in value if inner != source or target not in value]
    return target if value == source else value


def move_sessions(graph: Graph, source: str, target: str) -> None:
    """Move a project's Session nodes to another. A session that was in both projects becomes one chain.

    Each node is replaced by a new one, since its id is made from its project's id.
    """
    for row in graph.query("MATCH (s:Session) WHERE s.project_id = $source RETURN properties(s) AS s", source=source):
        old = row["s"]
        new = make_id("session", target, old.get("session", ""), old["thread"])
        properties = {name: old.get(name) for name in ("name", "session", "thread")} | {"project_id": target}
        if order := sorted({*episodes.positions(graph, old["uuid"]), *episodes.positions(graph, new)}):
            properties |= {"first_at": order[0].at, "last_at": order[-1].at, "last": order[-1].id, "digest": None}
            chain = [[a.id, b.id] for a, b in pairwise(order) if b.previous != a.id and old.get("session")]
            graph.query(episodes.APPEND, threads=[{"uuid": new, "properties": properties, "rows": []}], chain=chain)
            graph.query(
                """MATCH (old:Session {uuid: $old}) WITH old MATCH (new:Session {uuid: $new}) WITH old, new
                MATCH (old)<-[:IN]-(n) MERGE (n)-[:IN]->(new)""",
                old=old["uuid"],
                new=new,
            )
        graph.query("MATCH (s:Session {uuid: $id}) DETACH DELETE s", id=old["uuid"])


def move_extracted_facts(graph: Graph, source: str, target: str) -> None:
    cypher = "MATCH ()-[e:RELATES_TO]->() WHERE e.stated_in = $source SET e.stated_in = $target"
    graph.query(cypher, source=source, target=target)
