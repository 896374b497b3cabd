"""What decisions need of the graph: the turns around them, and their copies as Graphiti fact edges."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any, NamedTuple

from soulgraph.graph import episodes, items
from soulgraph.graph.connection import Graph
from soulgraph.graph.entities import stamp, vector
from soulgraph.graph.items import BATCH
from soulgraph.graph.model import Episode, Item
from soulgraph.graph.nodes import without_nulls

FACT_NAME = "DECIDED"


class Fact(NamedTuple):
    decision: Item
    source: str  # entity ids
    target: str
    embedding: list[float] | None
    version: str  # differs whenever anything else here does


def following(graph: Graph, ids: Iterable[str]) -> list[Episode]:
    """The turn after each of these episodes."""
    cypher = "UNWIND $ids AS id MATCH (a:Item {uuid: id}) WITH a MATCH (a)-[:NEXT]->(n) RETURN properties(n) AS n"
    return episodes.only_episodes(n for batch in batched(ids, BATCH) for n in items.read(graph, cypher, ids=batch))


def prompts(graph: Graph, sessions: Iterable[str]) -> list[tuple[str, float, str]]:
    """The session, time and id of what the person wrote in these sessions, oldest first."""
    cypher = """UNWIND $sessions AS session MATCH (n:Item {session: session}) WITH session, n
        WHERE n.kind = 'episode' AND n.role = 'user' RETURN session, n.at AS at, n.uuid AS id"""
    return sorted((row["session"], row["at"], row["id"]) for row in graph.query(cypher, sessions=list(sessions)))


def edits_and_approvals(graph: Graph, sessions: Iterable[str]) -> list[tuple[str, float, str]]:
    """The session, time and tool of each change to a file and each approved plan, oldest first."""
    cypher = """UNWIND $sessions AS session MATCH (a:Action {session: session}) WITH session, a
        WHERE a.tool IN ['Edit', 'MultiEdit', 'Write'] OR (a.tool = 'ExitPlanMode' AND a.outcome = 'ok')
        RETURN session, a.at AS at, a.tool AS tool"""
    return sorted((row["session"], row["at"], row["tool"]) for row in graph.query(cypher, sessions=list(sessions)))


def select(graph: Graph, project_id: str | None = None, *, start: float | None = None) -> list[Item]:
    """Every decision, or those of one project ("" for those of none), oldest first."""
    rows = graph.query(
        """MATCH (n:Decision) WHERE ($project_id IS NULL OR coalesce(n.project_id, '') = $project_id)
        AND ($start IS NULL OR n.at >= $start) RETURN n.seq AS seq, n.at AS at, n.uuid AS id ORDER BY at, id""",
        project_id=project_id,
        start=start,
    )
    return items.by_seq(graph, [row["seq"] for row in rows])


def of_sessions(graph: Graph, sessions: Iterable[str]) -> list[Item]:
    cypher = """UNWIND $sessions AS session MATCH (n:Item {session: session}) WITH n WHERE n.kind = 'decision'
        RETURN properties(n) AS n"""
    return items.read(graph, cypher, sessions=list(sessions))


def project_ids(graph: Graph) -> list[str]:
    """The projects that have decisions, with "" for none."""
    return [row["id"] for row in graph.query("MATCH (n:Decision) RETURN DISTINCT coalesce(n.project_id, '') AS id")]


def unlink(graph: Graph, ids: Sequence[str]) -> None:
    """Remove the edges by which these decisions supersede others."""
    graph.query("UNWIND $ids AS id MATCH (n:Item {uuid: id}) WITH n MATCH (n)-[e:SUPERSEDES]->() DELETE e", ids=ids)


def fact_versions(graph: Graph, project_id: str) -> dict[str, str]:
    cypher = (
        """MATCH ()-[e:RELATES_TO]->() WHERE e.decided_in = $project_id RETURN e.uuid AS id, e.version AS version"""
    )
    return {row["id"]: row["version"] for row in graph.query(cypher, project_id=project_id)}


def delete_facts(graph: Graph, ids: Iterable[str]) -> None:
    for batch in batched(ids, 4 * BATCH):
        graph.query("MATCH ()-[e:RELATES_TO]->() WHERE e.uuid IN $ids DELETE e", ids=batch)


def write_facts(graph: Graph, facts: Sequence[Fact], now: float) -> None:
    """Each fact has its decision's id."""
    rows = [[fact.source, fact.target, _properties(fact, now), fact.embedding] for fact in facts]
    graph.query(
        f"""UNWIND $rows AS row MATCH (a:Entity {{uuid: row[0]}}) WITH a, row MATCH (b:Entity {{uuid: row[1]}})
        CREATE (a)-[e:RELATES_TO]->(b) SET e = row[2] SET e.fact_embedding = {vector(graph, "row[3]")}""",
        rows=rows,
    )


def _properties(fact: Fact, now: float) -> dict[str, Any]:
    decision = fact.decision
    return without_nulls(
        {
            "uuid": decision.id,
            "group_id": decision.group,
            "name": FACT_NAME,
            "fact": decision.text,
            "episodes": list(decision.sources),
            "source_node_uuid": fact.source,
            "target_node_uuid": fact.target,
            "created_at": stamp(now),
            "valid_at": stamp(decision.at),
            "invalid_at": stamp(decision.until),
            "expired_at": stamp(None if decision.until is None else now),
            "decided_in": decision.project_id or "",
            "project": decision.project,
            "status": decision.data.get("status"),
            "version": fact.version,
        }
    )
