"""Finding what is to be forgotten, and the marks that keep it from coming back."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import batched

from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH


def _ids(graph: Graph, cypher: str, /, **params: object) -> list[str]:
    return [row["id"] for row in graph.query(f"{cypher} RETURN DISTINCT n.uuid AS id", **params)]


def items_where(graph: Graph, *, session: str | None = None, project_id: str | None = None) -> list[str]:
    name, value = ("session", session) if session is not None else ("project_id", project_id)
    return _ids(graph, f"MATCH (n:Item) WHERE n.{name} = $value", value=value)


def _containing(graph: Graph, label: str, fields: Sequence[str], words: str) -> list[str]:
    """Compared here, since Cypher can fold neither ß nor the several ways to write an accent."""
    texts = ", ".join(f"n.{name}" for name in fields)
    cypher = f"MATCH (n:{label}) WHERE n.seq > $low AND n.seq <= $high RETURN n.uuid AS id, [{texts}] AS texts"
    wanted = _folded(words)
    return [
        row["id"]
        for low in range(0, graph.last_seq, 4 * BATCH)
        for row in graph.query(cypher, low=low, high=low + 4 * BATCH)
        if any(text and wanted in _folded(text) for text in row["texts"])
    ]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def items_containing(graph: Graph, words: str) -> list[str]:
    return _containing(graph, "Item", ["content"], words)


def actions_containing(graph: Graph, words: str) -> list[str]:
    return _containing(graph, "Action", ["command", "path", "old", "new"], words)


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
