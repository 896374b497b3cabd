"""Which prompts a model has yet to read."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import NamedTuple

from soulgraph.core.items import Read
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import ID_BATCH


class UnreadSession(NamedTuple):
    project_id: str | None
    session: str
    first_at: float
    last_at: float
    ids: frozenset[str]  # of its unread prompts

    @property
    def prompts(self) -> int:
        return len(self.ids)


def unread(graph: Graph, since: float, also: Sequence[Read]) -> list[UnreadSession]:
    """Return the sessions that have unread prompts from `since` on, oldest first.

    A prompt also counts as unread if it was read in one of the ways in `also`.
    """
    rows = graph.query(
        """MATCH (n:Episodic) WHERE n.role = 'user' AND n.thread IS NULL AND n.session IS NOT NULL AND n.at >= $since
        AND n.abandoned IS NULL AND (n.read IS NULL OR n.read IN $also)
        RETURN n.project_id AS project_id, n.session AS session, min(n.at) AS first_at, max(n.at) AS last_at,
        collect(n.uuid) AS ids""",
        since=since,
        also=list(also),
    )
    found = (UnreadSession(ids=frozenset(row.pop("ids")), **row) for row in rows)
    return sorted(found, key=lambda one: (one.first_at, one.session))


def mark(graph: Graph, episode_ids: Iterable[str], how: Read | None) -> None:
    """Record how a model has read these episodes. None marks them as unread."""
    for batch in batched(episode_ids, ID_BATCH):
        graph.query("UNWIND $ids AS id MATCH (n:Item {uuid: id}) SET n.read = $how", ids=batch, how=how)


def count_unread(graph: Graph) -> int:
    cypher = """MATCH (n:Episodic) WHERE n.role = 'user' AND n.thread IS NULL AND n.session IS NOT NULL
        AND n.abandoned IS NULL AND coalesce(n.read, '') <> 'whole' RETURN count(n) AS n"""
    return int(graph.query(cypher)[0]["n"])
