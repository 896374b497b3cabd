"""What the profile keeps in the graph: a digest on each session's node, and a model's readings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import Any

from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH

_WINDOW = 40 * BATCH  # sequence numbers per query; it can be large, since only session names come back
_IS_MAIN = "s.session IS NOT NULL AND s.thread = ''"
_COMMAND_LENGTH = 500  # characters of a command: enough to tell what it runs


def sessions_written(graph: Graph, after: int, upto: int) -> set[str]:
    """Return the sessions that gained an episode, an action or an action's outcome with `after < seq <= upto`."""
    found: set[str] = set()
    for low in range(after, upto, _WINDOW):
        for label, test in (("Item", "n.kind = 'episode'"), ("Action", "true")):
            cypher = f"""MATCH (n:{label}) WHERE n.seq > $low AND n.seq <= $high WITH n WHERE {test}
                RETURN collect(DISTINCT n.session) AS sessions"""
            found.update(*(row["sessions"] for row in graph.query(cypher, low=low, high=min(low + _WINDOW, upto))))
    return found


def drop_digests(graph: Graph, sessions: Iterable[str]) -> None:
    for batch in batched(sessions, BATCH):
        graph.query(
            """UNWIND $names AS name MATCH (s:Session {session: name})
            SET s.digest_format = null WITH s SET s.digest = null""",  # one at a time: see `Graph.query`
            names=batch,
        )


def undigested(graph: Graph, digest_format: int, quiet_since: float) -> list[str]:
    """Return the sessions that lack a digest in this format and have had no message since `quiet_since`."""
    cypher = f"""MATCH (s:Session) WHERE {_IS_MAIN} AND coalesce(s.digest_format, 0) <> $format AND s.last_at <= $since
        RETURN collect(DISTINCT s.session) AS names"""
    return [name for row in graph.query(cypher, format=digest_format, since=quiet_since) for name in row["names"]]


def conversations(graph: Graph, sessions: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """Return each session's main-thread episodes in order, with only the fields that a digest needs.

    The `node` of a row is the id of the episode's Session node.
    """
    cypher = """UNWIND $names AS name MATCH (s:Session {session: name}) WITH s, name WHERE s.thread = ''
        MATCH (s)<-[:IN]-(n:Episodic) WHERE n.abandoned IS NULL
        RETURN name, s.uuid AS node, n.uuid AS id, n.at AS at, n.seq AS seq, n.role AS role, n.via AS via,
            n.content AS text, n.pasted AS pasted, n.interrupted AS interrupted"""
    return _by_session(graph.query(cypher, names=list(sessions)))


def calls(graph: Graph, sessions: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """Return each session's actions in order, without the text of their edits."""
    cypher = """UNWIND $names AS name MATCH (a:Action {session: name})
        RETURN name, a.at AS at, a.seq AS seq, a.tool AS tool, a.outcome AS outcome, a.path AS path,
            a.command AS command"""
    rows = graph.query(cypher, names=list(sessions))
    return _by_session([row | {"command": row["command"] and row["command"][:_COMMAND_LENGTH]} for row in rows])


def _by_session(rows: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    grouped = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row["at"], row["seq"])):
        grouped[row["name"]].append(row)
    return grouped


def write_digests(graph: Graph, digests: Mapping[str, str], digest_format: int) -> None:
    """Store digests, given by the id of their Session node."""
    graph.query(
        "UNWIND $rows AS row MATCH (s:Session {uuid: row[0]}) SET s.digest = row[1], s.digest_format = $format",
        rows=[list(row) for row in digests.items()],
        format=digest_format,
    )


def digests(graph: Graph) -> Iterator[tuple[str | None, str]]:
    """Each session's project and digest."""
    cypher = "MATCH (s:Session) WHERE s.digest IS NOT NULL RETURN s.project_id AS project, collect(s.digest) AS digests"
    return ((row["project"], digest) for row in graph.query(cypher) for digest in row["digests"])


def signal_data(graph: Graph, types: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield the episode's id and the JSON `data` of each signal of these types.

    The query returns two lists, which arrive faster than one row per signal.
    """
    cypher = """MATCH (n:Signal) WHERE n.sources IS NOT NULL AND n.type IN $types
        RETURN collect(n.sources[0]) AS ids, collect(n.data) AS data"""
    for row in graph.query(cypher, types=list(types)):
        yield from zip(row["ids"], row["data"], strict=True)


def read_prompts(graph: Graph) -> set[str]:
    """The ids of the prompts that a model has read with their conversation."""
    cypher = "MATCH (n:Episodic) WHERE n.read = 'whole' AND n.role = 'user' RETURN collect(n.uuid) AS ids"
    return {key for row in graph.query(cypher) for key in row["ids"]}


def readings(graph: Graph) -> dict[str, str]:
    return {row["key"]: row["data"] for row in graph.query("MATCH (r:Reading) RETURN r.uuid AS key, r.data AS data")}


def write_reading(graph: Graph, key: str, data: str) -> None:
    graph.query("MERGE (r:Reading {uuid: $key}) SET r.data = $data", key=key, data=data)


def delete_reading(graph: Graph, key: str) -> None:
    graph.query("MATCH (r:Reading {uuid: $key}) DELETE r", key=key)
