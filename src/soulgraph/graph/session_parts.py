"""Splitting a session's actions by project.

A session may move from one project to another, and imported files may use the same session name in several projects.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from soulgraph.core.messages import Action
from soulgraph.graph import actions
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import FAR_FUTURE

type MessageTime = tuple[float, str | None]  # when a message was said, and in which project


def done_in(project_id: str | None, done: Iterable[Action], said: Sequence[MessageTime]) -> list[Action]:
    """Return those actions in `done` that belong to this project. `said` lists the messages in order of time.

    An action has no project of its own. It takes that of the message before it, or else that of the first message.
    """
    if not said:
        return list(done)
    times = [at for at, _ in said]
    projects = [project for _, project in said]
    return [action for action in done if projects[max(0, bisect_right(times, action.at) - 1)] == project_id]


def actions_of(
    graph: Graph, session: str, project_id: str | None, start: float = 0, end: float = FAR_FUTURE
) -> list[Action]:
    """Like `actions.of_session`, for the session's part in one project."""
    done = actions.of_session(graph, session, start=start, end=end)
    if not done:
        return []
    cypher = """MATCH (n:Item {session: $session}) WITH n WHERE n.kind = 'episode' AND n.thread IS NULL
        WITH n ORDER BY n.at, n.seq RETURN collect(n.at) AS times, collect(coalesce(n.project_id, '')) AS projects"""
    for row in graph.query(cypher, session=session):
        done = done_in(project_id or "", done, list(zip(row["times"], row["projects"], strict=True)))
    return done
