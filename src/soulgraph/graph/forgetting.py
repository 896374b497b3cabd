"""Finding what is to be forgotten, and the marks that keep it from coming back."""

from collections.abc import Iterable
from itertools import batched

from soulgraph.graph.connection import Graph
from soulgraph.graph.items import ID_BATCH

_WINDOW = 10_000  # seqs looked through in one query
_FEW_IDS = 50  # the database compares each source with each id, so more than these are looked up here


def _ids(graph: Graph, cypher: str, /, **params: object) -> list[str]:
    return [row["id"] for row in graph.query(f"{cypher} RETURN DISTINCT n.uuid AS id", **params)]


def items_where(graph: Graph, *, session: str | None = None, project_id: str | None = None) -> list[str]:
    """Return the ids of a session's items or, if no session is given, of a project's."""
    name, value = ("session", session) if session is not None else ("project_id", project_id)
    return _ids(graph, f"MATCH (n:Item) WHERE n.{name} = $value", value=value)


def derived_from(graph: Graph, episode_ids: set[str]) -> list[str]:
    """The derived items that have one of these episodes among their sources."""
    is_few = len(episode_ids) <= _FEW_IDS
    cypher = f"""MATCH (n:Item) WHERE n.seq > $low AND n.seq <= $high WITH n
        WHERE {"any(id IN n.sources WHERE id IN $ids)" if is_few else "n.sources IS NOT NULL"}
        RETURN n.uuid AS id, n.sources AS sources"""
    windows = range(0, graph.last_seq if episode_ids else 0, _WINDOW)
    ids = list(episode_ids) if is_few else []
    rows = (row for low in windows for row in graph.query(cypher, low=low, high=low + _WINDOW, ids=ids))
    return [row["id"] for row in rows if not episode_ids.isdisjoint(row["sources"])]


def following(graph: Graph, ids: Iterable[str]) -> set[str]:
    """The episodes that come directly after these."""
    cypher = "UNWIND $ids AS id MATCH (a:Item {uuid: id}) WITH a MATCH (a)-[:NEXT]->(b) RETURN b.uuid AS next"
    return {row["next"] for batch in batched(ids, ID_BATCH) for row in graph.query(cypher, ids=batch)}


def mark(graph: Graph, ids: Iterable[str]) -> None:
    """Create a `Forgotten` node for each id, which keeps anything with that id from being stored again."""
    for batch in batched(ids, ID_BATCH):
        graph.query("UNWIND $ids AS id MERGE (:Forgotten {uuid: id})", ids=batch)


def delete_project(graph: Graph, project_id: str) -> None:
    for label in ("RepositoryFile", "Survey"):
        graph.query(f"MATCH (n:{label}) WHERE n.project_id = $id DETACH DELETE n", id=project_id)
    graph.query("MATCH (p:Project {uuid: $id}) DETACH DELETE p", id=project_id)
