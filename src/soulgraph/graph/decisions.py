"""Reading decisions, facts and lessons, and keeping their copies as Graphiti fact edges."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any, NamedTuple

from soulgraph.core.items import Decision, Episode, Fact, Item, only
from soulgraph.core.kinds import Kind
from soulgraph.graph import entity_edges, episodes, items
from soulgraph.graph.connection import Graph
from soulgraph.graph.entities import vector
from soulgraph.graph.items import BATCH, ID_BATCH, checked
from soulgraph.graph.nodes import to_datetime, without_nulls

EDGE_NAMES: dict[Kind, str] = {"decision": "DECIDED", "fact": "STATED", "lesson": "FIXED_BY"}


class FactEdge(NamedTuple):
    """A decision, fact or lesson, as the RELATES_TO edge between two entities that Graphiti reads."""

    item: Decision | Fact
    source: str  # entity ids
    target: str
    embedding: list[float] | None
    version: str  # differs whenever anything else here does


def following(graph: Graph, ids: Iterable[str]) -> list[Episode]:
    """The turn after each of these episodes."""
    cypher = "UNWIND $ids AS id MATCH (a:Item {uuid: id}) WITH a MATCH (a)-[:NEXT]->(n) RETURN properties(n) AS n"
    return episodes.only_episodes(n for batch in batched(ids, BATCH) for n in items.read(graph, cypher, ids=batch))


def select(graph: Graph, project_id: str | None = None, *, start: float | None = None) -> list[Decision]:
    """Every decision, or those of one project ("" for those of none), oldest first."""
    return only(Decision, _select(graph, "decision", project_id, start))


def facts_and_lessons(graph: Graph, project_id: str | None = None) -> list[Fact]:
    """The facts and then the lessons, chosen as in `select`."""
    return only(Fact, [*_select(graph, "fact", project_id, None), *_select(graph, "lesson", project_id, None)])


def _select(graph: Graph, kind: Kind, project_id: str | None, start: float | None) -> list[Item]:
    rows = graph.query(
        f"""MATCH (n:{checked(kind.title())}) WHERE ($project_id IS NULL OR coalesce(n.project_id, '') = $project_id)
        AND ($start IS NULL OR n.at >= $start) RETURN n.seq AS seq, n.at AS at, n.uuid AS id ORDER BY at, id""",
        project_id=project_id,
        start=start,
    )
    return items.by_seq(graph, [row["seq"] for row in rows])


def of_sessions(graph: Graph, sessions: Iterable[str]) -> list[Decision]:
    cypher = """UNWIND $sessions AS session MATCH (n:Item {session: session}) WITH n WHERE n.kind = 'decision'
        RETURN properties(n) AS n"""
    return only(Decision, items.read(graph, cypher, sessions=list(sessions)))


def project_ids(graph: Graph) -> list[str]:
    """Return the ids of the projects that have decisions. "" stands for decisions with no project."""
    return [row["id"] for row in graph.query("MATCH (n:Decision) RETURN DISTINCT coalesce(n.project_id, '') AS id")]


def unlink(graph: Graph, ids: Sequence[str]) -> None:
    """Remove the edges by which these items supersede others."""
    if ids:
        graph.query("UNWIND $ids AS id MATCH (n:Item {uuid: id}) WITH n MATCH (n)-[e:SUPERSEDES]->() DELETE e", ids=ids)


def fact_versions(graph: Graph, project_id: str, kinds: Iterable[Kind]) -> dict[str, str]:
    """Return the `version` of each of a project's fact edges of these kinds, by id."""
    cypher = """MATCH ()-[e:RELATES_TO]->() WHERE e.decided_in = $project_id AND e.name IN $names
        RETURN e.uuid AS id, e.version AS version"""
    rows = graph.query(cypher, project_id=project_id, names=[EDGE_NAMES[kind] for kind in kinds])
    return {row["id"]: row["version"] for row in rows}


def delete_facts(graph: Graph, ids: Iterable[str]) -> None:
    """Delete these fact edges, and the MENTIONS edges that exist only because of their findings."""
    for batch in batched(ids, ID_BATCH):
        match_facts = "MATCH ()-[e:RELATES_TO]->() WHERE e.uuid IN $ids"
        rows = graph.query(f"{match_facts} RETURN e.episodes AS ids", ids=batch)
        graph.query(
            """UNWIND $ids AS id MATCH (a:Item {uuid: id}) WITH a MATCH (a)-[m:MENTIONS]->(n) WHERE m.by_finding = true
            OPTIONAL MATCH (n)-[e:RELATES_TO]-() WHERE NOT e.uuid IN $doomed WITH a, m, collect(e.episodes) AS cited
            WHERE none(ids IN cited WHERE a.uuid IN ids) DELETE m""",
            ids=list({episode for row in rows for episode in row["ids"]}),
            doomed=batch,
        )
        # The facts go last, so that after a failure a retry can still find their mentions.
        graph.query(f"{match_facts} {entity_edges.DELETE}", ids=batch)


def write_facts(graph: Graph, facts: Sequence[FactEdge], now: float) -> None:
    """Create the fact edges. Each edge gets the id of its item as its uuid."""
    rows = [[fact.source, fact.target, _properties(fact, now), fact.embedding] for fact in facts]
    graph.query(
        f"""UNWIND $rows AS row MATCH (a:Entity {{uuid: row[0]}}) WITH a, row MATCH (b:Entity {{uuid: row[1]}})
        CREATE (a)-[e:RELATES_TO]->(b) SET e = row[2] SET e.fact_embedding = {vector(graph, "row[3]")}
        {entity_edges.ADD}""",
        rows=rows,
    )


def _properties(fact: FactEdge, now: float) -> dict[str, Any]:
    item = fact.item
    return without_nulls(
        {
            "uuid": item.id,
            "group_id": item.group,
            "name": EDGE_NAMES[item.kind],
            "fact": item.text,
            "episodes": list(item.sources),
            "source_node_uuid": fact.source,
            "target_node_uuid": fact.target,
            "created_at": to_datetime(now),
            "valid_at": to_datetime(item.at),
            "invalid_at": to_datetime(item.until),
            "expired_at": to_datetime(None if item.until is None else now),
            "decided_in": item.project_id or "",  # set on facts and lessons too, since isolation checks it
            "project": item.project,
            "status": item.status if isinstance(item, Decision) else None,
            "version": fact.version,
        }
    )
