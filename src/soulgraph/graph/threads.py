"""Reads of Session nodes, each of which is one thread of a session in one project."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from soulgraph.graph.connection import Graph


class Thread(NamedTuple):
    id: str
    session: str | None  # None for the memories that were saved outside any conversation
    subagent: str  # empty in the main conversation
    project_id: str | None
    first_at: float
    last_at: float


class Outline(NamedTuple):
    messages: int
    opening: list[str]  # the ids of its first few prompts or, if it has none, of its first message


def _read(graph: Graph, match: str, order: str, /, **params: Any) -> list[Thread]:
    fields = """s.uuid AS id, s.session AS session, s.thread AS subagent, s.project_id AS project_id,
        s.first_at AS first_at, s.last_at AS last_at"""
    return [Thread(**row) for row in graph.query(f"{match} RETURN {fields} ORDER BY {order}, id", **params)]


def by_id(graph: Graph, ids: Iterable[str]) -> list[Thread]:
    return _read(graph, "UNWIND $ids AS key MATCH (s:Session {uuid: key})", "first_at", ids=list(ids))


def main(graph: Graph, project_id: str | None) -> list[Thread]:
    """Return the main conversations of one project or of all, the most recently active first."""
    match = """MATCH (s:Session)
        WHERE s.session IS NOT NULL AND s.thread = '' AND ($project_id IS NULL OR s.project_id = $project_id)"""
    return _read(graph, match, "last_at DESC", project_id=project_id)


def of_session(graph: Graph, session: str) -> list[Thread]:
    return _read(graph, "MATCH (s:Session) WHERE s.session = $session", "first_at", session=session)


def outlines(graph: Graph, thread_ids: Iterable[str]) -> dict[str, Outline]:
    cypher = """UNWIND $ids AS id MATCH (s:Session {uuid: id}) WITH id, s MATCH (s)<-[:IN]-(n)
        WITH id, n ORDER BY n.at, n.seq
        RETURN id, count(n) AS messages, collect(n.uuid)[0..1] AS first,
            collect(CASE WHEN n.role = 'user' THEN n.uuid END)[0..3] AS prompts"""
    rows = graph.query(cypher, ids=list(thread_ids))
    return {row["id"]: Outline(row["messages"], row["prompts"] or row["first"]) for row in rows}
