"""Reads by time and by session, whose cost does not grow with the history around them."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any

from soulgraph.core.items import Episode, Handoff, Item, Meditation, Signal, only
from soulgraph.core.kinds import Kind
from soulgraph.graph import episodes, items
from soulgraph.graph.connection import Graph

NO_LIMIT = 10**9  # a limit that lets everything through

# The WITH keeps the planner on the index of times, rather than that of kinds.
_BETWEEN = "MATCH (n:Item) WHERE n.at >= $start AND n.at < $end WITH n"
_OF_SESSION = "MATCH (n:Item {session: $session}) WITH n"
_SIGNALS_AFTER = "MATCH (n:Item) WHERE n.seq > $seq WITH n WHERE n.kind = 'signal' AND n.session IS NOT NULL"
_SPOKEN = "n.kind = 'episode' AND n.thread IS NULL AND n.session IS NOT NULL AND n.role <> 'system'"


def _fetch(graph: Graph, cypher: str, /, **params: Any) -> list[Item]:
    rows = graph.query(f"{cypher} RETURN n.seq AS seq ORDER BY n.at, n.seq", **params)
    return items.by_seq(graph, [row["seq"] for row in rows])


def between(graph: Graph, kinds: Sequence[Kind], start: float, end: float) -> list[Item]:
    return _fetch(graph, f"{_BETWEEN} WHERE n.kind IN $kinds", kinds=list(kinds), start=start, end=end)


def spoken(graph: Graph, start: float, end: float) -> list[Episode]:
    """What people and agents said to each other, without sub-agents, scripts and documents."""
    return episodes.only_episodes(_fetch(graph, f"{_BETWEEN} WHERE {_SPOKEN}", start=start, end=end))


def last_prompt_before(graph: Graph, start: float, end: float) -> float | None:
    """Return the time of the last prompt with `start <= at < end`, or None if there is none."""
    cypher = f"{_BETWEEN} WHERE {_SPOKEN} AND n.role = 'user' RETURN max(n.at) AS at"
    found: float | None = graph.query(cypher, start=start, end=end)[0]["at"]
    return found


def prompt_counts(graph: Graph, start: float, end: float) -> list[dict[str, Any]]:
    """For each session and project_id: the number of `prompts`, and the time of the last (`last_at`)."""
    cypher = f"""{_BETWEEN} WHERE {_SPOKEN} AND n.role = 'user'
        RETURN n.session AS session, n.project_id AS project_id, count(n) AS prompts, max(n.at) AS last_at"""
    return graph.query(cypher, start=start, end=end)


def tallies(graph: Graph, start: float, end: float) -> list[dict[str, Any]]:
    """For each project: its project_id, its branches, and counts of its prompts, `unread` prompts and corrections."""
    return graph.query(
        f"""{_BETWEEN} WHERE n.role = 'user' RETURN n.project_id AS project_id, collect(DISTINCT n.branch) AS branches,
        sum(CASE WHEN n.kind = 'episode' THEN 1 ELSE 0 END) AS prompts,
        sum(CASE WHEN {_SPOKEN} AND coalesce(n.read, '') <> 'whole' THEN 1 ELSE 0 END) AS unread,
        sum(CASE WHEN n.type = 'correction' THEN 1 ELSE 0 END) AS corrections""",
        start=start,
        end=end,
    )


def conversation(graph: Graph, session: str, most: int) -> list[Episode]:
    """A session's prompts and its `most` latest messages."""
    rows = graph.query(
        f"{_OF_SESSION} WHERE {_SPOKEN} RETURN n.seq AS seq, n.role AS role ORDER BY n.at DESC, n.seq DESC",
        session=session,
    )
    kept = [row["seq"] for position, row in enumerate(rows) if position < most or row["role"] == "user"]
    return episodes.only_episodes(items.by_seq(graph, reversed(kept)))


def latest_sessions(graph: Graph, project_id: str, most: int) -> list[dict[str, Any]]:
    """A project's latest sessions, newest first: session, and the id (`last`), at and branch of its last message."""
    return graph.query(
        """MATCH (p:Project {uuid: $project_id}) WITH p MATCH (p)<-[:IN]-(s:Session)
        WHERE s.session IS NOT NULL AND s.thread = '' WITH s ORDER BY s.last_at DESC LIMIT $most
        MATCH (n:Item {uuid: s.last}) WITH s, n WHERE n.via <> 'document'
        RETURN s.session AS session, s.last AS last, n.at AS at, n.branch AS branch ORDER BY at DESC""",
        project_id=project_id,
        most=most,
    )


def size(graph: Graph, session: str) -> dict[str, Any]:
    """Return a session's counts of `prompts` and `replies`, and when it began (`first_at`)."""
    return graph.query(
        f"""{_OF_SESSION} WHERE {_SPOKEN} RETURN min(n.at) AS first_at,
        sum(CASE WHEN n.role = 'user' THEN 1 ELSE 0 END) AS prompts,
        sum(CASE WHEN n.role = 'user' THEN 0 ELSE 1 END) AS replies""",
        session=session,
    )[0]


def tools_used(graph: Graph, session: str) -> dict[str, int]:
    cypher = "MATCH (a:Action {session: $session}) RETURN a.tool AS tool, count(a) AS calls"
    return {row["tool"]: row["calls"] for row in graph.query(cypher, session=session)}


def saved_since(graph: Graph, start: float, project_id: str | None) -> bool:
    """Whether a memory or a decision was written down on purpose, for this project or for all."""
    cypher = f"""{_BETWEEN} WHERE n.via IN ['saved', 'decision'] AND coalesce(n.project_id, $id) = $id
        RETURN n.seq AS seq LIMIT 1"""
    return bool(graph.query(cypher, start=start, end=items.FAR_FUTURE, id=project_id or ""))


def meditations(graph: Graph, newest: int) -> list[Meditation]:
    """Return the `newest` so many meditations, newest first."""
    return only(Meditation, _insights(graph, "meditation", newest))


def handoffs(graph: Graph, newest: int) -> list[Handoff]:
    """Return the `newest` so many handoff notes, newest first."""
    return only(Handoff, _insights(graph, "handoff", newest))


def _insights(graph: Graph, type_: str, newest: int) -> list[Item]:
    rows = graph.query(
        "MATCH (n:Insight) WHERE n.type = $type RETURN n.seq AS seq ORDER BY n.at DESC LIMIT $newest",
        type=type_,
        newest=newest,
    )
    return items.by_seq(graph, [row["seq"] for row in rows])


def count_signals(graph: Graph, seq: int) -> int:
    """Count the signals that were stored after `seq` and belong to a session."""
    return int(graph.query(f"{_SIGNALS_AFTER} RETURN count(n) AS n", seq=seq)[0]["n"])


def signalled_sessions(graph: Graph, seq: int, start: float, most: int) -> list[str]:
    """The latest sessions, oldest first, with a signal stored after `seq` and dated after `start`."""
    cypher = (
        f"{_SIGNALS_AFTER} AND n.at > $start RETURN n.session AS session, max(n.at) AS at ORDER BY at DESC LIMIT $most"
    )
    return [row["session"] for row in reversed(graph.query(cypher, seq=seq, start=start, most=most))]


def signals_of(graph: Graph, sessions: Iterable[str]) -> list[Signal]:
    cypher = "UNWIND $sessions AS session MATCH (n:Item {session: session}) WITH n WHERE n.kind = 'signal'"
    return only(Signal, _fetch(graph, cypher, sessions=list(sessions)))


def citing(graph: Graph, ids: Iterable[str]) -> list[str]:
    """The ids of the insights and seeds that cite any of these items."""
    cypher = "UNWIND $ids AS id MATCH (a:Item {uuid: id}) WITH a MATCH (a)<-[:DRAWS_ON]-(n) RETURN n.uuid AS id"
    return [row["id"] for batch in batched(ids, items.ID_BATCH) for row in graph.query(cypher, ids=batch)]
