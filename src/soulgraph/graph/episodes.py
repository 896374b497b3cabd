"""Episodes, and the chain of NEXT edges that orders each thread of a session."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import batched, pairwise
from typing import Any, NamedTuple

from soulgraph.core.ids import make_id
from soulgraph.core.items import Episode, Item
from soulgraph.core.messages import Rewind
from soulgraph.core.times import day
from soulgraph.graph import items
from soulgraph.graph.connection import Graph
from soulgraph.graph.nodes import storable, to_node

# One query, so that a crash leaves all of a batch or none of it. The second part moves stored episodes down
# the chain when older messages arrive late; the third joins each new or moved episode to the one before it.
APPEND = """
UNWIND $threads AS t
MERGE (s:Session {uuid: t.uuid})
SET s += t.properties
WITH s, t
OPTIONAL MATCH (p:Project {uuid: s.project_id})
FOREACH (_ IN CASE WHEN p IS NULL THEN [] ELSE [1] END | MERGE (s)-[:IN]->(p))
WITH s, t
UNWIND t.rows AS row
MERGE (n:Item {uuid: row.uuid})
SET n = row
SET n:Episodic
MERGE (n)-[:IN]->(s)
WITH count(n) AS written
UNWIND $chain AS pair
MATCH (b:Item {uuid: pair[1]})
SET b.previous = pair[0]
WITH b, pair
OPTIONAL MATCH (b)<-[old:NEXT]-()
DELETE old
WITH DISTINCT b, pair
MATCH (a:Item {uuid: pair[0]})
CREATE (a)-[:NEXT]->(b)
"""
_TIME_ERROR = 0.0001  # seconds; stored times are rounded


class Position(NamedTuple):
    """An episode's position in its thread. Sorting positions gives the thread's order."""

    at: float
    seq: int
    id: str
    previous: str = ""  # the id of the episode that is stored as the one before it


def only_episodes(found: Iterable[Item]) -> list[Episode]:
    return [item for item in found if isinstance(item, Episode)]


def by_id(graph: Graph, ids: Iterable[str]) -> list[Episode]:
    return only_episodes(items.by_id(graph, ids))


def select(graph: Graph, **filters: Any) -> list[Episode]:
    """Return the episodes that pass the filters of `items.select`."""
    return only_episodes(items.select(graph, "episode", **filters))


def around(graph: Graph, episode: Episode, before: int, after: int) -> list[Episode]:
    """The episode among its neighbouring turns, in order."""
    turns: list[Item] = [episode]
    for _ in range(before):
        turns = items.neighbours(graph, turns[0].id, "NEXT", incoming=True) + turns
    for _ in range(after):
        turns += items.neighbours(graph, turns[-1].id, "NEXT")
    return only_episodes(turns)


def existing_ids(graph: Graph, ids: Iterable[str], label: str = "Item") -> set[str]:
    """Return those ids for which a node with this label exists."""
    cypher = f"UNWIND $ids AS id MATCH (n:{label} {{uuid: id}}) RETURN id"
    return {row["id"] for batch in batched(ids, items.ID_BATCH) for row in graph.query(cypher, ids=batch)}


def abandoned(graph: Graph, ids: Iterable[str]) -> set[str]:
    """Return those ids whose episodes a rewind has marked as abandoned."""
    cypher = "UNWIND $ids AS id MATCH (n:Item {uuid: id}) WITH n, id WHERE n.abandoned RETURN id"
    return {row["id"] for batch in batched(ids, items.ID_BATCH) for row in graph.query(cypher, ids=batch)}


def covered_by_rewind(graph: Graph, rewind: Rewind) -> list[Episode]:
    """Return the stored episodes that this rewind covers and that are not yet marked as abandoned."""
    cypher = """MATCH (n:Item {session: $session}) WITH n
        WHERE n.kind = 'episode' AND n.source_description = $origin AND n.abandoned IS NULL
            AND (n.uuid IN $ids OR (n.thread IS NULL AND n.at >= $start AND n.at < $end))
        RETURN properties(n) AS n"""
    span = {"start": rewind.start - _TIME_ERROR, "end": rewind.end - _TIME_ERROR}
    ids = [make_id(key) for key in rewind.keys]
    return only_episodes(items.read(graph, cypher, session=rewind.session, origin=rewind.origin, ids=ids, **span))


def abandon(graph: Graph, ids: Iterable[str]) -> None:
    for batch in batched(ids, items.ID_BATCH):
        graph.query("UNWIND $ids AS id MATCH (n:Item {uuid: id}) SET n.abandoned = true", ids=batch)


def thread_id(episode: Episode) -> str:
    """Return the id of the episode's Session node. There is one node for each project, session and thread."""
    return make_id("session", episode.project_id or "", episode.session or "", episode.thread)


def append(graph: Graph, new: Sequence[Episode]) -> list[Episode]:
    """Write episodes that have a seq and are not stored yet. Returns them with `previous` set."""
    threads = defaultdict(list)
    for episode in new:
        threads[thread_id(episode)].append(episode)
    cypher = "UNWIND $ids AS id MATCH (s:Session {uuid: id}) RETURN id, properties(s) AS s"
    stored = {row["id"]: row["s"] for row in graph.query(cypher, ids=list(threads))}
    previous: dict[str, str] = {}
    rows = []
    for key, members in threads.items():
        first, session = members[0], stored.get(key, {})
        order = sorted(Position(episode.at, episode.seq, episode.id) for episode in members)
        if session.get("last") and session["last_at"] <= order[0].at:  # all the new ones follow the stored ones
            order.insert(0, Position(session["last_at"], 0, session["last"]))
        elif session:
            order = sorted(order + positions(graph, key))
        if first.session:  # memories saved outside any conversation do not follow one another
            # Two stored episodes are never joined here: `forget` may have removed the edge between them on purpose.
            added = {episode.id for episode in members}
            previous |= {b.id: a.id for a, b in pairwise(order) if a.id in added or b.id in added}
        first_at = min(order[0].at, session.get("first_at", order[0].at))
        title = "Sub-agent" if first.thread else "Session"
        properties = {
            "name": f"{title} {day(first_at)}" if first.session else "Saved",
            "session": first.session and storable(first.session),
            "thread": storable(first.thread),
            "project_id": first.project_id,
            "first_at": first_at,
            "last_at": order[-1].at,
            "last": order[-1].id,
        }
        rows.append({"uuid": key, "properties": properties, "rows": [to_node(episode) for episode in members]})
    graph.query(APPEND, threads=rows, chain=[[before, after] for after, before in previous.items()])
    return [replace(episode, previous=previous.get(episode.id)) for episode in new]


def positions(graph: Graph, thread: str) -> list[Position]:
    """Return the positions of a thread's stored episodes, unsorted."""
    cypher = """MATCH (s:Session {uuid: $id}) WITH s MATCH (s)<-[:IN]-(n)
        RETURN n.at AS at, n.seq AS seq, n.uuid AS id, n.previous AS previous"""
    rows = graph.query(cypher, id=thread)
    return [Position(row["at"], row["seq"], row["id"], row["previous"] or "") for row in rows]


def rechain(graph: Graph, threads: Iterable[str]) -> None:
    """Close the gaps that deleted episodes left in these threads, and drop the threads that are empty."""
    for thread in set(threads):
        order = sorted(positions(graph, thread))
        if not order:
            graph.query("MATCH (s:Session {uuid: $id}) DETACH DELETE s", id=thread)
            continue
        graph.query("MATCH (n:Item {uuid: $id}) SET n.previous = null", id=order[0].id)
        properties = {"first_at": order[0].at, "last_at": order[-1].at, "last": order[-1].id}
        chain = [[a.id, b.id] for a, b in pairwise(order) if b.previous and b.previous != a.id]
        graph.query(APPEND, threads=[{"uuid": thread, "properties": properties, "rows": []}], chain=chain)


def prompts_of(graph: Graph, sessions: Iterable[str], *, origin: str | None = None) -> list[Episode]:
    """What the person wrote in these sessions."""
    cypher = f"""UNWIND $sessions AS session MATCH (n:Item {{session: session}}) WITH n
        WHERE n.kind = 'episode' AND n.role = 'user' {"AND n.source_description = $origin" if origin else ""}
        RETURN properties(n) AS n"""
    return only_episodes(items.read(graph, cypher, sessions=list(sessions), origin=origin))


def sessions(
    graph: Graph, *, project_id: str | None = None, start: float = 0, end: float = items.FAR_FUTURE
) -> list[dict[str, Any]]:
    """Main conversations that overlap `start` to `end`, oldest first: session, project_id, first_at, last_at."""
    cypher = f"""MATCH (s:Session) WHERE s.last_at >= $start WITH s
        WHERE s.session IS NOT NULL AND s.thread = '' AND s.first_at < $end
        {"AND s.project_id = $project_id" if project_id else ""}
        RETURN s.session AS session, s.project_id AS project_id, s.first_at AS first_at, s.last_at AS last_at
        ORDER BY first_at"""
    return graph.query(cypher, project_id=project_id, start=start, end=end)
