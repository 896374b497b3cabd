"""Reading and writing items of any kind."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any, NamedTuple, cast

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Item
from soulgraph.core.kinds import Kind
from soulgraph.graph.connection import Graph
from soulgraph.graph.nodes import NAME_PROJECT, from_node, to_node
from soulgraph.protocol.results.store import Counts

INDEXED_KINDS = ("episode", "decision", "fact", "lesson", "pattern", "insight", "seed", "principle")
# Items per query. A write locks the whole graph, and a reply is parsed in one piece, so queries are kept small to let
# a prompt's recall run between them.
BATCH = 250
WRITE_BATCH = 100  # items per write, which updates each of their entries in the database's indexes
ID_BATCH = 1000  # rows per query when each row is little more than an id
FAR_FUTURE = 1e18  # the end of a time range that has no end


class Link(NamedTuple):
    """An edge between two items, given by their ids."""

    source: str
    relation: str
    target: str


def read(graph: Graph, cypher: str, /, **params: Any) -> list[Item]:
    """Run a query that ends in `RETURN properties(…) AS n`, and return its items."""
    return [from_node(row["n"], graph.project_names) for row in graph.query(cypher, **params)]


def _by_property(graph: Graph, name: str, keys: Iterable[str | int]) -> list[Item]:
    cypher = f"UNWIND $keys AS key MATCH (n:Item {{{name}: key}}) RETURN properties(n) AS n"
    return [item for batch in batched(dict.fromkeys(keys), BATCH) for item in read(graph, cypher, keys=batch)]


def by_id(graph: Graph, ids: Iterable[str]) -> list[Item]:
    """Return the items that have these ids, in the order asked for. Unknown ids are skipped."""
    return _by_property(graph, "uuid", ids)


def by_seq(graph: Graph, seqs: Iterable[int]) -> list[Item]:
    return _by_property(graph, "seq", map(int, seqs))


def one(graph: Graph, reference: str) -> Item:
    """Return the item with this id, or the only one whose id starts with it (six characters at least)."""
    found = by_id(graph, [reference])
    if not found and re.fullmatch(r"[0-9a-f]{6,15}", reference):  # "3f2a9c"
        cypher = "MATCH (n:Item) WHERE n.uuid STARTS WITH $start RETURN properties(n) AS n LIMIT 2"
        found = read(graph, cypher, start=reference)
    if len(found) != 1:
        problem = "More than one memory has" if found else "No memory has"
        raise NotFound(f"{problem} the id {reference[:40]!r}. `soulgraph search` shows ids.")
    return found[0]


def since(graph: Graph, seq: int, limit: int, kinds: Sequence[Kind | str] = INDEXED_KINDS) -> list[Item]:
    """Return up to `limit` items written after `seq`, in order of seq. The list is empty only when none is left."""
    cypher = "MATCH (n:Item) WHERE n.seq > $low AND n.seq <= $high WITH n WHERE n.kind IN $kinds"
    cypher += " RETURN properties(n) AS n"
    found: list[Item] = []
    last = graph.last_seq
    while seq < last and len(found) < limit:
        high = min(seq + min(BATCH, limit), last)
        found += read(graph, cypher, low=seq, high=high, kinds=list(kinds))
        seq = high
    return sorted(found, key=lambda item: item.seq)[:limit]


def select(
    graph: Graph,
    kind: Kind,
    *,
    project_id: str | None = None,
    session: str | None = None,
    role: str | None = None,
    start: float | None = None,
    end: float | None = None,
    newest: int = 0,
) -> list[Item]:
    """Return the items of one kind with `start <= at < end`, oldest first. `newest` keeps only the last so many."""
    params = {"kind": kind, "project_id": project_id, "session": session, "role": role, "start": start, "end": end}
    tests = {"start": "n.at >= $start", "end": "n.at < $end"}
    where = " AND ".join(tests.get(name, f"n.{name} = ${name}") for name, value in params.items() if value is not None)
    cut = f" LIMIT {int(newest)}" if newest else ""
    cypher = f"MATCH (n:Item) WHERE {where} RETURN n.seq AS seq, n.at AS at ORDER BY at DESC, seq DESC{cut}"
    return by_seq(graph, [row["seq"] for row in reversed(graph.query(cypher, **params))])


def counts(graph: Graph) -> dict[str, int]:
    """How many items there are of each kind."""
    labels = {"episode": "Episodic"} | {kind: kind.title() for kind in ("signal", *INDEXED_KINDS[1:])}
    return {kind: graph.query(f"MATCH (n:{label}) RETURN count(n) AS n")[0]["n"] for kind, label in labels.items()}


def count_indexed(graph: Graph) -> int:
    return sum(count for kind, count in counts(graph).items() if kind in INDEXED_KINDS)


def all_seqs(graph: Graph) -> list[int]:
    return [seq for row in graph.query("MATCH (n:Item) RETURN collect(n.seq) AS seqs") for seq in row["seqs"]]


def neighbours(graph: Graph, item_id: str, relation: str, *, incoming: bool = False) -> list[Item]:
    """Return the items that this item points to by `relation`, or that point to it if `incoming`. Oldest first."""
    arrow = f"<-[:{checked(relation)}]-" if incoming else f"-[:{checked(relation)}]->"
    cypher = f"MATCH (a:Item {{uuid: $id}}) WITH a MATCH (a){arrow}(n:Item) RETURN properties(n) AS n"
    return sorted(read(graph, cypher, id=item_id), key=lambda item: item.at)


def source_ids(graph: Graph, episode_ids: Iterable[str]) -> dict[str, str]:
    """Map the id of each stored episode to its id in the source that it came from, or to itself if it has none."""
    cypher = "UNWIND $ids AS id MATCH (n:Item {uuid: id}) RETURN id, n.source_id AS source_id"
    rows = (row for batch in batched(set(episode_ids), ID_BATCH) for row in graph.query(cypher, ids=batch))
    return {row["id"]: row["source_id"] or row["id"] for row in rows}


def seqs(graph: Graph, ids: Iterable[str]) -> dict[str, int]:
    """Map the id of each stored item to its seq."""
    cypher = "UNWIND $ids AS id MATCH (n:Item {uuid: id}) RETURN id, n.seq AS seq"
    return {row["id"]: row["seq"] for batch in batched(ids, ID_BATCH) for row in graph.query(cypher, ids=batch)}


def write(graph: Graph, items: Iterable[Item]) -> None:
    """Create or replace derived items, keeping their edges."""
    by_label = defaultdict(list)
    for item in items:
        by_label["Episodic" if item.kind == "episode" else checked(item.kind.title())].append(to_node(item))
    for label, rows in ((label, rows) for label, found in by_label.items() for rows in batched(found, WRITE_BATCH)):
        graph.query(
            f"""UNWIND $rows AS row MERGE (n:Item {{uuid: row.uuid}})
            WITH n, row, coalesce(n.entity_edges, row.entity_edges) AS facts SET n = row SET n:{label}
            {"SET n.entity_edges = facts" if label == "Episodic" else NAME_PROJECT}""",
            rows=rows,
        )


def link(graph: Graph, links: Iterable[Link]) -> None:
    """Make these the only edges of their relation that leave their source."""
    wanted: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for source, relation, target in links:
        wanted[checked(relation)][source].add(target)
    for relation, targets in wanted.items():
        for batch in batched(targets.items(), BATCH):
            rows = [{"source": source, "targets": sorted(ids)} for source, ids in batch]
            start = "UNWIND $rows AS row MATCH (a:Item {uuid: row.source}) WITH a, row"
            graph.query(f"{start} MATCH (a)-[e:{relation}]->(b) WHERE NOT b.uuid IN row.targets DELETE e", rows=rows)
            graph.query(
                f"{start} UNWIND row.targets AS id MATCH (b:Item {{uuid: id}}) MERGE (a)-[:{relation}]->(b)", rows=rows
            )


def delete(graph: Graph, ids: Iterable[str]) -> None:
    for batch in batched(ids, BATCH):
        graph.query("UNWIND $ids AS id MATCH (n:Item {uuid: id}) DETACH DELETE n", ids=batch)


def checked(name: str) -> str:
    """Return a label or relation type if it is safe to write into Cypher, which cannot take these as parameters."""
    if not re.fullmatch(r"[A-Za-z_]+", name):  # "SAID_IN"
        raise ValueError(f"not a label or relation type: {name!r}")
    return name


def plural_counts(graph: Graph) -> Counts:
    """`counts`, under keys such as "episodes"."""
    return cast(Counts, {f"{kind}s": count for kind, count in counts(graph).items()})
