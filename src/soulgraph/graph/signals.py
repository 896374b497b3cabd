"""Reading signals by their type, and the turns that lead up to a prompt."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import Any

import orjson

from soulgraph.core.items import Episode, Signal, SignalType, only
from soulgraph.core.messages import Action
from soulgraph.graph import items
from soulgraph.graph.actions import FIELDS
from soulgraph.graph.connection import Graph
from soulgraph.graph.episodes import only_episodes

_SESSION_BATCH = 50  # sessions per query for their actions
_WINDOW = 2000  # seqs looked through in one query

# A demand's signal, without the fields that grouping does not need: id, episode, time, session, project, text, record.
type DemandRow = tuple[str, str | None, float, str | None, str | None, str, Mapping[str, Any]]


def select(
    graph: Graph,
    types: Sequence[SignalType] = (),
    *,
    project_id: str | None = None,
    session: str | None = None,
    start: float | None = None,
    end: float | None = None,
) -> list[Signal]:
    """Signals with `start <= at < end`, oldest first."""
    params: dict[str, Any] = {"project_id": project_id, "session": session, "start": start, "end": end}
    tests = {"start": "n.at >= $start", "end": "n.at < $end"}
    where = [tests.get(name, f"n.{name} = ${name}") for name, value in params.items() if value is not None]
    if types:
        where.append("n.type IN $types")
        params["types"] = list(types)
    match = "MATCH (n:Item {session: $session}) WITH n MATCH (n:Signal)" if session else "MATCH (n:Signal)"
    cypher = f"{match} WHERE {' AND '.join(where) or 'true'} RETURN n.seq AS seq ORDER BY n.at, n.seq"
    return only(Signal, items.by_seq(graph, [row["seq"] for row in graph.query(cypher, **params)]))


def demands(graph: Graph) -> Iterator[DemandRow]:
    """Yield every demand, in order of seq. This is several times faster than loading their signals."""
    cypher = """MATCH (n:Item) WHERE n.seq > $low AND n.seq <= $high WITH n WHERE n.type = 'demand'
        WITH n ORDER BY n.seq
        RETURN collect([n.uuid, n.sources[0], n.at, n.session, n.project_id, n.content, n.data]) AS rows"""
    for low in range(0, graph.last_seq, _WINDOW):
        for found in graph.query(cypher, low=low, high=low + _WINDOW):
            for key, episode, at, session, project_id, text, data in found["rows"]:
                yield key, episode, float(at), session, project_id, text, orjson.loads(data)


def set_groups(graph: Graph, groups: Mapping[str, str]) -> None:
    """Store the group of each of these demands, given by id. Nothing else of its signal is read or written."""
    for ids in batched(groups, items.WRITE_BATCH):
        stored = graph.query("UNWIND $ids AS id MATCH (n:Item {uuid: id}) RETURN id, n.data AS data", ids=ids)
        records = ((row["id"], orjson.loads(row["data"]) | {"group": groups[row["id"]]}) for row in stored)
        graph.query(
            "UNWIND $rows AS row MATCH (n:Item {uuid: row[0]}) SET n.data = row[1]",
            rows=[[key, orjson.dumps(record).decode()] for key, record in records],
        )


def said_in(graph: Graph, episode_ids: Iterable[str]) -> list[Signal]:
    """The signals of these episodes."""
    cypher = """UNWIND $ids AS id MATCH (e:Item {uuid: id}) WITH e
        MATCH (e)<-[:SAID_IN]-(n:Signal) RETURN properties(n) AS n"""
    found = (item for batch in batched(episode_ids, items.BATCH) for item in items.read(graph, cypher, ids=batch))
    return only(Signal, found)


def prompt_times(graph: Graph, sessions: Iterable[str]) -> dict[str, list[float]]:
    """When the person spoke in each of these sessions."""
    cypher = """UNWIND $sessions AS session MATCH (n:Item {session: session}) WITH n, session
        WHERE n.kind = 'episode' AND n.role = 'user' RETURN session, collect(n.at) AS times"""
    return {row["session"]: sorted(row["times"]) for row in graph.query(cypher, sessions=list(sessions))}


def conversations(graph: Graph, starts: Mapping[str, float]) -> list[Episode]:
    """The main thread of each session, from its given time on."""
    cypher = """UNWIND $rows AS row MATCH (n:Item {session: row[0]}) WITH n, row
        WHERE n.kind = 'episode' AND n.thread IS NULL AND n.at >= row[1] RETURN n.seq AS seq"""
    rows = graph.query(cypher, rows=[list(pair) for pair in starts.items()])
    return only_episodes(items.by_seq(graph, [row["seq"] for row in rows]))


def actions_with_tools(graph: Graph, sessions: Iterable[str], tools: Sequence[str]) -> list[Action]:
    """These sessions' calls of these tools, and all the calls that the person rejected, oldest first."""
    cypher = """UNWIND $sessions AS session MATCH (a:Action {session: session}) WITH a
        WHERE a.tool IN $tools OR a.outcome = 'rejected' RETURN properties(a) AS a"""
    nodes = []
    for batch in batched(sessions, _SESSION_BATCH):
        nodes += [row["a"] for row in graph.query(cypher, sessions=batch, tools=tools)]
    nodes.sort(key=lambda node: (node["at"], node["seq"]))
    return [Action(**{name: node[name] for name in FIELDS if name in node}) for node in nodes]


def mentioned(graph: Graph, episode_ids: Iterable[str]) -> dict[str, set[str]]:
    """The names of the entities that each of these episodes mentions."""
    cypher = """UNWIND $ids AS id MATCH (e:Item {uuid: id}) WITH e, id
        MATCH (e)-[:MENTIONS]->(n) RETURN id, collect(n.name) AS names"""
    rows = (row for batch in batched(episode_ids, items.BATCH) for row in graph.query(cypher, ids=batch))
    return {row["id"]: set(row["names"]) for row in rows}


def between_principles(graph: Graph) -> set[items.Link]:
    """Return every edge that leads from one principle to another."""
    cypher = """MATCH (a:Principle)-[e:SUPERSEDES|TENSION_WITH]->(b:Principle)
        RETURN a.uuid AS source, type(e) AS relation, b.uuid AS target"""
    return {items.Link(row["source"], row["relation"], row["target"]) for row in graph.query(cypher)}


def relink(graph: Graph, removed: Iterable[items.Link], added: Iterable[items.Link]) -> None:
    """Remove and add single edges between principles, leaving their other edges alone."""
    ends = "MATCH (a:Item {uuid: $source}) WITH a MATCH (b:Item {uuid: $target}) WITH a, b"
    for links, change in ((removed, "MATCH (a)-[e:%s]->(b) DELETE e"), (added, "MERGE (a)-[:%s]->(b)")):
        for source, relation, target in links:
            kind = "SUPERSEDES" if relation == "SUPERSEDES" else "TENSION_WITH"
            graph.query(f"{ends} {change % kind}", source=source, target=target)
