"""Reads of a session's two ends, whose cost does not grow with the session's length."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from soulgraph.core.items import Episode
from soulgraph.core.kinds import Role
from soulgraph.core.messages import Action
from soulgraph.graph import actions, episodes, items
from soulgraph.graph.connection import Graph
from soulgraph.graph.session_parts import done_in

type Row = dict[str, Any]

_SPOKEN = "n.kind = 'episode' AND n.thread IS NULL AND n.role <> 'system'"
_FIRST_WINDOW = 600  # seconds


class Ends(NamedTuple):
    episodes: list[Episode]  # oldest first
    actions: list[Action]  # those among and after the latest messages


def count_up_to(graph: Graph, session: str, role: Role, most: int) -> int:
    """Count a session's messages in this role, stopping at `most`."""
    cypher = f"""MATCH (n:Item {{session: $session}}) WITH n WHERE {_SPOKEN} AND n.role = $role
        RETURN n.seq AS seq LIMIT $most"""
    return len(graph.query(cypher, session=session, role=role, most=most))


def read(graph: Graph, session: str, project_id: str | None, *, first_prompts: int, latest: int) -> Ends:
    """Return a session's first prompts, its `latest` messages, and the prompt that the earliest of those answers.

    Only the session's part in this project counts or, without a project, its last part.
    """
    cypher = """MATCH (s:Session) WHERE s.session = $session AND s.thread = ''
        RETURN s.project_id AS project_id, s.first_at AS first_at, s.last_at AS last_at ORDER BY last_at DESC"""
    part = next((row for row in graph.query(cypher, session=session) if project_id in (None, row["project_id"])), None)
    if not part:
        return Ends([], [])

    def own(rows: list[Row]) -> list[Row]:
        return [row for row in rows if row["project_id"] == part["project_id"]]

    head: list[Row] = []
    for near, far in _windows(part["last_at"] - part["first_at"]):
        head += _prompts(own(_messages(graph, session, part["first_at"] - 1 + near, part["first_at"] - 1 + far)))
        if len(head) >= first_prompts:
            break
    tail: list[Row] = []
    for near, far in _windows(part["last_at"] - part["first_at"]):
        tail = _messages(graph, session, part["last_at"] + 1 - far, part["last_at"] + 1 - near) + tail
        if _prompts(own(tail)[:-latest]):
            break
    recent = own(tail)[-latest:]
    if not recent:
        return Ends([], [])
    kept = {row["seq"]: row["at"] for row in (*head[:first_prompts], *_prompts(own(tail)[:-latest])[-1:], *recent)}
    # Tool calls belong to this part until the session moves to another project for good.
    moved_on = _messages(graph, session, part["last_at"] + 1, items.FAR_FUTURE, most=1)
    said = [(row["at"], row["project_id"]) for row in tail + moved_on]
    end = moved_on[0]["at"] if moved_on else items.FAR_FUTURE
    done = done_in(part["project_id"], actions.of_session(graph, session, start=recent[0]["at"], end=end), said)
    return Ends(episodes.only_episodes(items.by_seq(graph, sorted(kept, key=lambda seq: (kept[seq], seq)))), done)


def _windows(span: float) -> Iterator[tuple[float, float]]:
    """Yield adjoining ranges of seconds, each reaching twice as far, until they cover `span` and a margin."""
    near, far = 0, _FIRST_WINDOW
    while near <= span + 2:
        yield near, far
        near, far = far, 2 * far


def _messages(graph: Graph, session: str, start: float, end: float, most: int = 10**9) -> list[Row]:
    cypher = f"""MATCH (n:Item) WHERE n.session = $session AND n.at >= $start AND n.at < $end WITH n WHERE {_SPOKEN}
        RETURN n.seq AS seq, n.at AS at, n.role AS role, n.project_id AS project_id ORDER BY at, seq LIMIT $most"""
    return graph.query(cypher, session=session, start=start, end=end, most=most)


def _prompts(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["role"] == "user"]
