"""Reading signals by their type, and the turns that lead up to a prompt."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any

from soulgraph.graph import items
from soulgraph.graph.connection import Graph
from soulgraph.graph.model import Item


def select(
    graph: Graph,
    types: Sequence[str] = (),
    *,
    project_id: str | None = None,
    session: str | None = None,
    start: float | None = None,
    end: float | None = None,
) -> list[Item]:
    """Signals with `start <= at < end`, oldest first."""
    params: dict[str, Any] = {"project_id": project_id, "session": session, "start": start, "end": end}
    tests = {"start": "n.at >= $start", "end": "n.at < $end"}
    where = [tests.get(name, f"n.{name} = ${name}") for name, value in params.items() if value is not None]
    if types:  # the type is the first key of a signal's data
        where.append("any(opening IN $openings WHERE n.data STARTS WITH opening)")
        params["openings"] = [f'{{"type":"{name}"' for name in types]
    match = "MATCH (n:Item {session: $session}) WITH n MATCH (n:Signal)" if session else "MATCH (n:Signal)"
    cypher = f"{match} WHERE {' AND '.join(where) or 'true'} RETURN n.seq AS seq ORDER BY n.at, n.seq"
    return items.by_seq(graph, [row["seq"] for row in graph.query(cypher, **params)])


def said_in(graph: Graph, episode_ids: Iterable[str]) -> list[Item]:
    """The signals of these episodes."""
    cypher = """UNWIND $ids AS id MATCH (e:Item {uuid: id}) WITH e
        MATCH (e)<-[:SAID_IN]-(n:Signal) RETURN properties(n) AS n"""
    return [item for batch in batched(episode_ids, items.BATCH) for item in items.read(graph, cypher, ids=batch)]


def mentioned(graph: Graph, episode_ids: Iterable[str]) -> dict[str, set[str]]:
    """The names of the entities that each of these episodes mentions."""
    cypher = """UNWIND $ids AS id MATCH (e:Item {uuid: id}) WITH e, id
        MATCH (e)-[:MENTIONS]->(n) RETURN id, collect(n.name) AS names"""
    rows = (row for batch in batched(episode_ids, items.BATCH) for row in graph.query(cypher, ids=batch))
    return {row["id"]: set(row["names"]) for row in rows}


def unlink(graph: Graph, source_ids: Iterable[str]) -> None:
    """Remove the edges that set these principles against others."""
    graph.query(
        """UNWIND $ids AS id MATCH (a:Item {uuid: id}) WITH a
        MATCH (a)-[e:SUPERSEDES|TENSION_WITH]->() DELETE e""",
        ids=list(source_ids),
    )
