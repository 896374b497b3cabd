"""Graphiti's Entity nodes, and the MENTIONS edges that lead to them from episodes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import batched, islice
from typing import Any, NamedTuple

from soulgraph.core.ids import make_id
from soulgraph.graph import entity_edges, texts
from soulgraph.graph.connection import Graph
from soulgraph.graph.episodes import existing_ids
from soulgraph.graph.items import BATCH, ID_BATCH
from soulgraph.graph.nodes import storable, to_datetime

TYPES = ("File", "Package", "Command", "Service", "Error", "Concept", "Repository")


class StoredEntity(NamedTuple):
    id: str
    name: str
    type: str


def vector(graph: Graph, expression: str) -> str:
    """Wrap a Cypher expression for a list so that it gives the database's own vector type."""
    return expression if graph.is_neo4j else f"vecf32({expression})"


def ensure(graph: Graph, nodes: Iterable[StoredEntity], now: float) -> None:
    """Create the entities that do not exist yet. An existing entity keeps its name."""
    wanted = {node.id: node for node in nodes}
    stored = existing_ids(graph, wanted, "Entity")  # most are, and a write for each type costs more than this read
    by_type = defaultdict(list)
    for node in (node for key, node in wanted.items() if key not in stored):
        label = TYPES[TYPES.index(node.type)]  # raises for an unknown type, which must not reach the Cypher
        by_type[label].append([node.id, storable(node.name)])
    for label, rows in by_type.items():
        for batch in batched(rows, ID_BATCH):
            graph.query(
                f"""UNWIND $rows AS row MERGE (n:Entity {{uuid: row[0]}})
                ON CREATE SET n.name = row[1], n.group_id = 'raw', n.summary = '', n.created_at = $now, n:{label}""",
                rows=batch,
                now=to_datetime(now),
            )


def mention(graph: Graph, pairs: Iterable[tuple[str, str]], now: float, *, by_finding: bool = False) -> None:
    """Create a MENTIONS edge for each pair of episode id and entity id, unless it exists.

    An edge that was only ever made `by_finding` is deleted together with that finding's fact.
    """
    for batch in batched(pairs, 2 * BATCH):
        graph.query(
            """UNWIND $rows AS row MATCH (e:Item {uuid: row[0]}) WITH e, row MATCH (n:Entity {uuid: row[1]})
            MERGE (e)-[m:MENTIONS]->(n) ON CREATE SET m.uuid = row[2], m.group_id = 'raw', m.created_at = $now,
            m.by_finding = $by_finding ON MATCH SET m.by_finding = CASE WHEN $by_finding THEN m.by_finding END""",
            rows=[[episode, entity, make_id(episode, entity)] for episode, entity in batch],
            by_finding=by_finding or None,
            now=to_datetime(now),
        )


def _nodes(rows: list[dict[str, Any]]) -> list[StoredEntity]:
    return [StoredEntity(r["id"], r["name"], next((t for t in TYPES if t in r["labels"]), "Concept")) for r in rows]


_NODE = "n.uuid AS id, n.name AS name, labels(n) AS labels"


def by_id(graph: Graph, ids: Iterable[str]) -> list[StoredEntity]:
    return _nodes(graph.query(f"UNWIND $ids AS key MATCH (n:Entity {{uuid: key}}) RETURN {_NODE}", ids=list(ids)))


def like(graph: Graph, text: str, limit: int, hidden: Collection[str] = ()) -> list[StoredEntity]:
    """Return the entities whose names contain this text, shortest name first.

    Entities that only the hidden projects mention are left out.
    """
    cypher = f"MATCH (n:Entity) WHERE toLower(n.name) CONTAINS $text RETURN {_NODE} ORDER BY size(name), name"
    found = _nodes(graph.query(cypher, text=storable(text).lower()))
    return list(islice((node for node in found if not is_hidden(graph, node.id, hidden)), limit))


def is_hidden(graph: Graph, entity_id: str, hidden: Collection[str]) -> bool:
    """Return whether only episodes of the hidden projects mention an entity, which has no project of its own."""
    cypher = """MATCH (n:Entity {uuid: $id}) WITH n MATCH (n)<-[:MENTIONS]-(e)
        WHERE NOT coalesce(e.project_id, '') IN $hidden RETURN e.uuid AS id LIMIT 1"""
    return bool(hidden) and not graph.query(cypher, id=entity_id, hidden=list(hidden))


def mentioned_in(graph: Graph, entity_ids: Iterable[str], projects: Collection[str]) -> set[str]:
    """Return the ids of those entities that an episode of one of these projects mentions."""
    cypher = """UNWIND $ids AS id MATCH (n:Entity {uuid: id}) WITH n, id MATCH (n)<-[:MENTIONS]-(e)
        WHERE e.project_id IN $projects RETURN DISTINCT id"""
    rows = graph.query(cypher, ids=list(entity_ids), projects=list(projects)) if projects else []
    return {row["id"] for row in rows}


def unembedded(graph: Graph, embedder: str) -> list[StoredEntity]:
    """Return the entities whose names have no vector from this embedding model."""
    cypher = f"MATCH (n:Entity) WHERE coalesce(n.embedder, '') <> $embedder RETURN {_NODE}"
    return _nodes(graph.query(cypher, embedder=embedder))


def embed(graph: Graph, vectors: Sequence[tuple[str, list[float]]], embedder: str) -> None:
    """Store the vectors of entities' names, given as pairs of entity id and vector."""
    graph.query(
        f"""UNWIND $rows AS row MATCH (n:Entity {{uuid: row[0]}})
        SET n.name_embedding = {vector(graph, "row[1]")}, n.embedder = $embedder""",
        rows=[list(row) for row in vectors],
        embedder=embedder,
    )


def mentions(graph: Graph, entity_id: str) -> list[dict[str, Any]]:
    """The seq, at and project_id of each episode that mentions an entity, oldest first."""
    return graph.query(
        """MATCH (n:Entity {uuid: $id}) WITH n MATCH (n)<-[:MENTIONS]-(e)
        RETURN e.seq AS seq, e.at AS at, e.project_id AS project_id ORDER BY at, seq""",
        id=entity_id,
    )


def episodes_containing(graph: Graph, name: str) -> list[dict[str, Any]]:
    """Like `mentions`, but for episodes whose text contains a name that is no entity. It scans every episode."""
    return graph.query(
        """MATCH (e:Episodic) WHERE toLower(e.content) CONTAINS $name
        RETURN e.seq AS seq, e.at AS at, e.project_id AS project_id ORDER BY at, seq""",
        name=storable(name).lower(),
    )


def facts(graph: Graph, entity_id: str) -> list[dict[str, Any]]:
    """What Graphiti's extraction found about an entity: id, text, valid_at, invalid_at and the ids of its episodes."""
    return graph.query(
        """MATCH (n:Entity {uuid: $id}) WITH n MATCH (n)-[e:RELATES_TO]-() WHERE e.decided_in IS NULL
        RETURN DISTINCT e.uuid AS id, e.fact AS text, e.valid_at AS valid_at, e.invalid_at AS invalid_at,
        e.episodes AS episodes""",
        id=entity_id,
    )


def forget(graph: Graph, episode_ids: Iterable[str]) -> set[str]:
    """Delete the mentions and facts that came from these episodes, and the entities that this leaves unused.

    The summaries of the entities involved are emptied, since a model wrote each from everything it had read. Returns
    the ids of all the episodes that the deleted facts were read from.
    """
    citing = """MATCH (a:Entity)-[e:RELATES_TO]->(b)
        WHERE any(id IN e.episodes + coalesce(e.read_from, []) WHERE id IN $ids)"""
    read_from: set[str] = set()
    for ids in batched(episode_ids, ID_BATCH):
        mentioned = "UNWIND $ids AS id MATCH (e:Item {uuid: id}) WITH e MATCH (e)-[m:MENTIONS]->(n)"
        graph.query(f"{mentioned} SET n.summary = '' DELETE m", ids=ids)
        for fact in graph.query(f"{citing} RETURN e.read_from AS ids", ids=ids):
            read_from.update(fact["ids"] or ())
        # An older fact that a deleted fact had ended holds again, until the time when the deleted fact ended.
        graph.query(
            f"""{citing} AND e.stated_in IS NOT NULL WITH e MATCH ()-[old:RELATES_TO]->()
            WHERE old.stated_in = e.stated_in AND old.invalid_at = e.valid_at
            SET old.invalid_at = e.invalid_at WITH old, e SET old.expired_at = e.expired_at""",  # both may be null
            ids=ids,
        )
        graph.query(f"{citing} SET a.summary = '', b.summary = '' {entity_edges.DELETE}", ids=ids)
    prune(graph)
    return read_from


def prune(graph: Graph) -> None:
    """Delete the entities that nothing mentions and no fact joins."""
    unused = "MATCH (n:Entity) WHERE NOT (n)<-[:MENTIONS]-() WITH n WHERE NOT (n)-[:RELATES_TO]-() RETURN n.uuid AS id"
    texts.delete(graph, "Entity", [row["id"] for row in graph.query(unused)])  # a read first, since it blocks no prompt


def count(graph: Graph) -> int:
    return int(graph.query("MATCH (n:Entity) RETURN count(n) AS n")[0]["n"])
