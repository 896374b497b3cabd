"""Finding what is to be forgotten, and the marks that keep it from coming back."""

from collections.abc import Iterable
from itertools import batched

from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH


def _ids(graph: Graph, cypher: str, /, **params: object) -> list[str]:
    return [row["id"] for row in graph.query(f"{cypher} RETURN DISTINCT n.uuid AS id", **params)]


def items_where(graph: Graph, *, session: str | None = None, project_id: str | None = None) -> list[str]:
    name, value = ("session", session) if session is not None else ("project_id", project_id)
    return _ids(graph, f"MATCH (n:Item) WHERE n.{name} = $value", value=value)


def items_containing(graph: Graph, words: str) -> list[str]:
    text = "n.content + ' ' + coalesce(n.data, '')"
    return _ids(graph, f"MATCH (n:Item) WHERE toLower({text}) CONTAINS toLower($words)", words=words)


def actions_containing(graph: Graph, words: str) -> list[str]:
    text = " + ' ' + ".join(f"coalesce(n.{name}, '')" for name in ("command", "path", "old", "new"))
    return _ids(graph, f"MATCH (n:Action) WHERE toLower({text}) CONTAINS toLower($words)", words=words)


def actions_in(graph: Graph, sessions: Iterable[str]) -> list[str]:
    return _ids(graph, "UNWIND $sessions AS session MATCH (n:Action {session: session})", sessions=list(sessions))


def resting_on(graph: Graph, episode_ids: set[str]) -> list[str]:
    """The derived items that have one of these episodes among their sources."""
    rows = graph.query("MATCH (n:Item) WHERE n.sources IS NOT NULL RETURN n.uuid AS id, n.sources AS sources")
    return [row["id"] for row in rows if not episode_ids.isdisjoint(row["sources"])]


def mark(graph: Graph, ids: Iterable[str]) -> None:
    for batch in batched(ids, 4 * BATCH):
        graph.query("UNWIND $ids AS id MERGE (:Forgotten {uuid: id})", ids=batch)


def delete_actions(graph: Graph, ids: Iterable[str]) -> None:
    for batch in batched(ids, 4 * BATCH):
        graph.query("UNWIND $ids AS id MATCH (n:Action {uuid: id}) DETACH DELETE n", ids=batch)


def delete_project(graph: Graph, project_id: str) -> None:
    graph.query("MATCH (p:Project {uuid: $id}) DETACH DELETE p", id=project_id)
