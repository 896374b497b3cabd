"""RepositoryFile nodes, one for each path in a project, and the ABOUT edges by which memories point to them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import batched
from typing import Literal, NamedTuple

from soulgraph.core.ids import make_id
from soulgraph.core.items import Item
from soulgraph.core.surveys import path_key
from soulgraph.graph import items
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH, ID_BATCH
from soulgraph.graph.nodes import from_node

# What ties a memory to a file.
#   name: its text names the file
#   identifier: its text names an identifier that was written into the file
#   edits: the file is one of the few that were edited in its exchange
type Evidence = Literal["name", "identifier", "edits"]

_OF_SESSIONS = "UNWIND $sessions AS session MATCH (n:Item {session: session}) WITH n"
_IS_MEMORY = "(n.kind IN ['decision', 'lesson'] OR n.type = 'correction')"


class Linked(NamedTuple):
    item: Item
    by: Evidence
    files: int  # how many the memory is about


class Turn(NamedTuple):
    at: float
    is_prompt: bool
    project_id: str | None
    cwd: str | None


def file_id(project_id: str, key: str) -> str:
    """The id of the file whose path has this `path_key`."""
    return make_id("file", project_id, key)


def changes(graph: Graph, low: int, high: int) -> tuple[set[str], list[Item]]:
    """Return the sessions with anything written at `low < seq <= high`, and the memories then that have no session."""
    within = "WHERE n.seq > $low AND n.seq <= $high"
    sessions = set()
    for label in ("Item", "Action"):
        rows = graph.query(f"MATCH (n:{label}) {within} RETURN DISTINCT n.session AS session", low=low, high=high)
        sessions |= {row["session"] for row in rows if row["session"]}
    cypher = f"MATCH (n:Item) {within} WITH n WHERE n.session IS NULL AND {_IS_MEMORY} RETURN properties(n) AS n"
    return sessions, items.read(graph, cypher, low=low, high=high)


def memories_of(graph: Graph, sessions: Sequence[str]) -> list[Item]:
    """These sessions' decisions, lessons and corrections."""
    return items.read(graph, f"{_OF_SESSIONS} WHERE {_IS_MEMORY} RETURN properties(n) AS n", sessions=sessions)


def turns_of(graph: Graph, sessions: Sequence[str]) -> dict[str, list[Turn]]:
    """The turns of each session's main thread, oldest first."""
    cypher = f"""{_OF_SESSIONS} WHERE n.kind = 'episode' AND n.thread IS NULL WITH n ORDER BY n.at
        RETURN n.session AS session, collect([n.at, n.role = 'user', n.project_id, n.cwd]) AS turns"""
    return {row["session"]: list(map(Turn._make, row["turns"])) for row in graph.query(cypher, sessions=sessions)}


def first_uses(graph: Graph, folder: str) -> dict[str, float]:
    """When each file beneath this folder was first read or edited, by its absolute path."""
    cypher = "MATCH (a:Action) WHERE a.path STARTS WITH $start RETURN a.path AS path, min(a.at) AS at"
    return {row["path"]: row["at"] for row in graph.query(cypher, start=f"{folder}/")}


def sessions_using(graph: Graph, paths: Sequence[str], start: float, end: float) -> int:
    """How many sessions read or edited a file with one of these absolute paths, from `start` to `end`."""
    cypher = """UNWIND $paths AS path MATCH (a:Action {path: path}) WITH a WHERE a.at >= $start AND a.at <= $end
        RETURN count(DISTINCT a.session) AS n"""
    return sum(row["n"] for row in graph.query(cypher, paths=list(paths), start=start, end=end))


def link(graph: Graph, project_id: str, wanted: Mapping[str, Mapping[str, Evidence]]) -> None:
    """Make these the only files of these memories, given by memory id and then by path. Writes only what differs."""
    new = {(key, file_id(project_id, path_key(path)), by): path for key in wanted for path, by in wanted[key].items()}
    start = "UNWIND $rows AS row MATCH (n:Item {uuid: row[0]}) WITH n, row"
    cypher = f"{start} MATCH (n)-[e:ABOUT]->(f) RETURN n.uuid AS id, f.uuid AS file, e.by AS evidence"
    found = (row for ids in batched(wanted, ID_BATCH) for row in graph.query(cypher, rows=[[key] for key in ids]))
    old = {(row["id"], row["file"], row["evidence"]) for row in found}
    for stale in batched(old - new.keys(), BATCH):
        graph.query(f"{start} MATCH (n)-[e:ABOUT]->(f) WHERE f.uuid = row[1] DELETE e", rows=list(map(list, stale)))
    for missing in batched(sorted(new.keys() - old), BATCH):
        graph.query(
            f"""{start} MERGE (f:RepositoryFile {{uuid: row[1]}}) SET f.name = row[3], f.project_id = $project_id
            MERGE (n)-[e:ABOUT]->(f) SET e.by = row[2]""",
            rows=[[*edge, new[edge]] for edge in missing],
            project_id=project_id,
        )


def unlink(graph: Graph, item_ids: Iterable[str]) -> None:
    cypher = "UNWIND $ids AS id MATCH (n:Item {uuid: id}) WITH n MATCH (n)-[e:ABOUT]->() DELETE e"
    for ids in batched(item_ids, ID_BATCH):
        graph.query(cypher, ids=ids)


def unlinked(graph: Graph) -> list[str]:
    """The ids of the files that no memory is about."""
    return [row["id"] for row in graph.query("MATCH (f:RepositoryFile) WHERE NOT (f)<-[:ABOUT]-() RETURN f.uuid AS id")]


def about(graph: Graph, file_ids: Sequence[str], before: float, limit: int) -> list[Linked]:
    """The newest memories about these files that were in force at the time `before`."""
    rows = graph.query(
        """UNWIND $ids AS id MATCH (f:RepositoryFile {uuid: id}) WITH f MATCH (f)<-[e:ABOUT]-(n) WITH n, e
        WHERE n.at <= $before AND (n.until IS NULL OR n.until > $before)
        WITH n, e ORDER BY n.at DESC, n.uuid LIMIT $limit MATCH (n)-[:ABOUT]->(other)
        WITH n, e, count(other) AS files RETURN properties(n) AS n, e.by AS evidence, files""",
        ids=list(file_ids),
        before=before,
        limit=limit,
    )
    return [Linked(from_node(row["n"], graph.project_names), row["evidence"], row["files"]) for row in rows]
