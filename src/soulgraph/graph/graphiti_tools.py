"""The reads and writes behind Graphiti's tool set."""

from collections.abc import Sequence
from typing import Any

from soulgraph.graph.connection import Graph
from soulgraph.graph.nodes import to_datetime, without_nulls

ORIGIN = "graphiti"  # the origin of the episodes that these tools add

_FACT = """r.uuid AS uuid, r.name AS name, r.fact AS fact, a.uuid AS source_node_uuid, b.uuid AS target_node_uuid,
    r.group_id AS group_id, r.created_at AS created_at, r.valid_at AS valid_at, r.invalid_at AS invalid_at,
    r.expired_at AS expired_at, r.episodes AS episodes"""
_EPISODES = "UNWIND $ids AS id MATCH (e:Item {uuid: id}) WITH e"


def describe(graph: Graph, episode_id: str, name: str, source: str, description: str) -> None:
    """Store the name, source type and description that the client gave with an episode."""
    properties = without_nulls({"name": name or None, "source": source, "description": description or None})
    graph.query("MATCH (n:Item {uuid: $id}) SET n += $properties", id=episode_id, properties=properties)


def descriptions(graph: Graph, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    cypher = f"""{_EPISODES} RETURN e.uuid AS id, e.name AS name, coalesce(e.source, 'text') AS source,
        coalesce(e.description, e.source_description, e.kind) AS source_description"""
    return {row.pop("id"): row for row in graph.query(cypher, ids=ids)}


def newest(
    graph: Graph, group: str | None, project_id: str | None, hidden: Sequence[str], without: Sequence[str], limit: int
) -> list[str]:
    """Return the ids of the latest episodes, newest first. In a group other than `raw`, derived items count too.

    `hidden` holds ids of projects to leave out, and `without` ids of items.
    """
    rows = graph.query(
        """MATCH (n:Item) WHERE (n.kind = 'episode' OR $group IN ['reflection', 'topic_lab', 'soul'])
        AND ($group IS NULL OR n.group_id = $group
            AND (n.project_id IS NULL OR coalesce(n.source_description, '') <> $origin))
        AND ($project_id IS NULL OR n.project_id = $project_id) AND NOT coalesce(n.project_id, '') IN $hidden
        AND n.until IS NULL AND NOT n.uuid IN $without
        RETURN n.uuid AS id ORDER BY n.at DESC, n.seq DESC LIMIT $limit""",
        group=group,
        project_id=project_id,
        hidden=hidden,
        without=without,
        origin=ORIGIN,
        limit=limit,
    )
    return [row["id"] for row in rows]


def added(graph: Graph) -> list[str]:
    """Return the ids of the episodes that were added through Graphiti's tools."""
    rows = graph.query("MATCH (n:Episodic) WHERE n.source_description = $origin RETURN n.uuid AS id", origin=ORIGIN)
    return [row["id"] for row in rows]


def entities_of(graph: Graph, ids: Sequence[str]) -> list[dict[str, Any]]:
    """The entities that these episodes mention, each with the id of its `episode`."""
    cypher = f"""{_EPISODES} MATCH (e)-[:MENTIONS]->(n) RETURN e.uuid AS episode, n.uuid AS uuid, n.name AS name,
        labels(n) AS labels, n.created_at AS created_at, n.summary AS summary ORDER BY name"""
    return graph.query(cypher, ids=ids)


def facts_of(graph: Graph, ids: Sequence[str]) -> list[dict[str, Any]]:
    """The fact edges that rest on these episodes."""
    cypher = f"""{_EPISODES} MATCH (e)-[:MENTIONS]->(a)-[r:RELATES_TO]->(b) WHERE e.uuid IN r.episodes
        RETURN DISTINCT {_FACT}"""
    return graph.query(cypher, ids=ids)


def fact(graph: Graph, fact_id: str) -> dict[str, Any] | None:
    found = graph.query(f"MATCH (a)-[r:RELATES_TO {{uuid: $id}}]->(b) RETURN {_FACT}", id=fact_id)
    return found[0] if found else None


def related_pairs(graph: Graph, ids: Sequence[str] | None, hidden: Sequence[str]) -> list[dict[str, Any]]:
    """Return the facts that still hold, each with the ids of its two entities, newest first.

    With `ids`, only facts whose first episode is one of these are returned.
    """
    return graph.query(
        """MATCH (a:Entity)-[r:RELATES_TO]->(b:Entity) WHERE r.invalid_at IS NULL
        AND NOT coalesce(r.decided_in, r.stated_in, '') IN $hidden AND ($ids IS NULL OR r.episodes[0] IN $ids)
        RETURN a.uuid AS source, b.uuid AS target, r.fact AS fact, r.episodes AS episodes
        ORDER BY r.valid_at DESC""",
        ids=ids,
        hidden=hidden,
    )


def write_community(graph: Graph, community: dict[str, Any], members: Sequence[str], now: float) -> None:
    graph.query(
        """CREATE (c:Community) SET c = $properties WITH c UNWIND $members AS id MATCH (n:Entity {uuid: id})
        CREATE (c)-[:HAS_MEMBER {uuid: c.uuid + id, group_id: c.group_id, created_at: c.created_at}]->(n)""",
        properties=without_nulls(community | {"created_at": to_datetime(now)}),
        members=members,
    )


def delete_communities(graph: Graph, group: str | None = None) -> None:
    graph.query("MATCH (c:Community) WHERE $group IS NULL OR c.group_id = $group DETACH DELETE c", group=group)
