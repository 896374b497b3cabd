"""Short records of the agent's tool calls. They belong to a session, and are not searched."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any, NamedTuple

from soulgraph.core.items import Episode, only
from soulgraph.core.messages import Action
from soulgraph.core.tools import READ
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH, FAR_FUTURE, by_seq
from soulgraph.graph.nodes import CAPTION_LENGTH, without_nulls

FIELDS = [field.name for field in fields(Action)]


class Result(NamedTuple):
    """What is stored of how an action ended."""

    outcome: str
    has_error: bool

    def lacks(self, action: Action) -> bool:
        """Whether this copy of the action says more about how it ended."""
        return action.outcome not in ("unknown", self.outcome) or bool(action.error and not self.has_error)


def results(graph: Graph, actions: Sequence[Action]) -> dict[str, Result]:
    """Return the stored result of each action, by id. Actions that are not stored are left out."""
    cypher = """UNWIND $ids AS id MATCH (a:Action {uuid: id})
        RETURN id, a.outcome AS outcome, a.error IS NOT NULL AS has_error"""
    rows = graph.query(cypher, ids=[action.id for action in actions])
    return {row["id"]: Result(row["outcome"], row["has_error"]) for row in rows}


def write(graph: Graph, actions: Sequence[Action], seqs: Iterator[int]) -> None:
    """Create actions. If one is already stored, only its outcome, its error and its seq change."""
    rows = [without_nulls(asdict(a) | {"uuid": a.id, "seq": next(seqs), "name": caption(a)}) for a in actions]
    graph.query(
        """UNWIND $rows AS row MERGE (a:Action {uuid: row.uuid})
        ON CREATE SET a = row ON MATCH SET a.outcome = row.outcome, a.error = row.error, a.seq = row.seq""",
        rows=rows,
    )


def caption(action: Action) -> str:
    """Return the name that graph browsers show: the tool, then its command or file name."""
    return f"{action.tool} {action.command or (action.path or '').rpartition('/')[2]}"[:CAPTION_LENGTH].strip()


def _read(graph: Graph, cypher: str, /, **params: Any) -> list[Action]:
    nodes = sorted((row["a"] for row in graph.query(cypher, **params)), key=lambda node: (node["at"], node["seq"]))
    return [Action(**{name: node[name] for name in FIELDS if name in node}) for node in nodes]


def of_session(graph: Graph, session: str, *, start: float = 0, end: float = FAR_FUTURE) -> list[Action]:
    """A session's actions with `start <= at < end`, its sub-agents' included, oldest first."""
    cypher = "MATCH (a:Action {session: $session}) WHERE a.at >= $start AND a.at < $end RETURN properties(a) AS a"
    return _read(graph, cypher, session=session, start=start, end=end)


def with_errors(graph: Graph, after_seq: int, last_seq: int) -> list[Action]:
    """Return the failed commands with an error that were written in this range of seqs."""
    cypher = """MATCH (a:Action) WHERE a.seq > $low AND a.seq <= $high
        WITH a WHERE a.error IS NOT NULL RETURN properties(a) AS a"""
    return _read(graph, cypher, low=after_seq, high=last_seq)


def after(graph: Graph, action: Action, end: float, most: int) -> list[Action]:
    """Return the next actions of this one's thread before `end`. Files read are left out."""
    cypher = f"""MATCH (a:Action {{session: $session}})
        WITH a WHERE a.at >= $start AND a.at < $end AND a.thread = $thread AND a.tool <> $read AND a.uuid <> $id
        WITH a ORDER BY a.at, a.seq LIMIT {int(most)}
        RETURN properties(a) AS a"""
    where = {"session": action.session, "thread": action.thread, "start": action.at, "end": end}
    return _read(graph, cypher, **where, read=READ, id=action.id)


def said_around(graph: Graph, action: Action, end: float) -> list[Episode]:
    """Return the messages of an action's thread, from the last before the action to the first after `end`."""
    cypher = """MATCH (n:Item {session: $session}) WITH n WHERE n.kind = 'episode' AND coalesce(n.thread, '') = $thread
        WITH n ORDER BY n.at, n.seq RETURN collect(n.at) AS times, collect(n.seq) AS seqs"""
    seqs = []
    for row in graph.query(cypher, session=action.session, thread=action.thread):
        first, last = bisect_right(row["times"], action.at) - 1, bisect_right(row["times"], end)
        seqs += row["seqs"][max(0, first) : last + 1]
    return only(Episode, by_seq(graph, seqs))


def batches(graph: Graph, after_seq: int = 0) -> Iterator[list[Action]]:
    """Yield, in batches, every action written or changed since `after_seq`."""
    cypher = "MATCH (a:Action) WHERE a.seq > $low AND a.seq <= $high RETURN properties(a) AS a"
    for low in range(after_seq, graph.last_seq, 2 * BATCH):
        if found := _read(graph, cypher, low=low, high=low + 2 * BATCH):
            yield found
