"""Short records of the agent's tool calls. They belong to a session, and are not searched."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any, NamedTuple

from soulgraph.core.messages import Action
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH, FAR_FUTURE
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


def batches(graph: Graph, after_seq: int = 0) -> Iterator[list[Action]]:
    """Yield, in batches, every action written or changed since `after_seq`."""
    cypher = "MATCH (a:Action) WHERE a.seq > $low AND a.seq <= $high RETURN properties(a) AS a"
    for low in range(after_seq, graph.last_seq, 2 * BATCH):
        if found := _read(graph, cypher, low=low, high=low + 2 * BATCH):
            yield found
