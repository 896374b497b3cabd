"""A session may go from one project to another, and files may reuse a session's name. This tells its parts apart."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from soulgraph.core.messages import Action
from soulgraph.graph import actions
from soulgraph.graph.connection import Graph

type Moment = tuple[float, str | None]  # when a message was said, and in which project


def done_in(project_id: str | None, done: Iterable[Action], said: Sequence[Moment]) -> list[Action]:
    """An action has no project of its own, and goes with the message before it. `said` is in order of time."""
    times = [at for at, _ in said]
    return [one for one in done if not said or said[max(0, bisect_right(times, one.at) - 1)][1] == project_id]


def actions_of(graph: Graph, session: str, project_id: str | None, start: float = 0, end: float = 1e18) -> list[Action]:
    """Like `actions.of_session`, for the session's part in one project."""
    done = actions.of_session(graph, session, start=start, end=end)
    cypher = """MATCH (n:Item {session: $session}) WITH n WHERE n.kind = 'episode' AND n.thread IS NULL
        WITH n ORDER BY n.at, n.seq RETURN collect(n.at) AS times, collect(coalesce(n.project_id, '')) AS projects"""
    for row in graph.query(cypher, session=session) if done else ():
        done = done_in(project_id or "", done, list(zip(row["times"], row["projects"], strict=True)))
    return done
