"""Access to the text properties of nodes and fact edges, to find and remove words that must be erased."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import batched
from typing import Any, NamedTuple

from soulgraph.graph import entity_edges
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH, ID_BATCH, checked
from soulgraph.graph.nodes import without_nulls

FACT = "RELATES_TO"  # stands in for a label, since a fact is an edge
# Properties, and keys of the JSON in them, whose values soulgraph chooses itself. All others may hold people's words.
OWN_FIELDS = frozenset(
    {
        *("uuid", "kind", "group_id", "role", "via", "source", "source_description", "read", "key", "tool", "outcome"),
        *("type", "action", "status", "state", "origin", "scope", "route", "strength", "by", "how", "category"),
        *("moments", "worded_by", "practice", "evidence", "sources", "embedder", "name_embedding", "fact_embedding"),
        *("created_at", "valid_at", "invalid_at", "expired_at", "reference_time", "day", "labels"),
    }
)
# Properties that are set from elsewhere: from a Project node, a principle's signals, or the catalogue of tools.
_COPIED_PROPERTIES = ("project", "directory", "topic")
JSON_FIELDS = ("data", "digest")
_WINDOW = 4 * BATCH  # sequence numbers per query
_LABELS_WITHOUT_SEQ = ("Entity", "Community", "Session", "Guard", "GuardEvent", "Reading", "Survey", "RepositoryFile")
_TEXTS = "n.uuid AS id, [name IN keys(n) WHERE NOT name IN $own | [name, n[name]]] AS fields"


class TextHolder(NamedTuple):
    """A node or a fact edge, with those of its text properties that may hold people's words."""

    label: str
    id: str
    fields: Mapping[str, str]


def _match(label: str, properties: str = "") -> str:
    return f"MATCH ()-[n:{FACT} {properties}]->()" if label == FACT else f"MATCH (n:{checked(label)} {properties})"


def holders(graph: Graph, *, conversations: bool = True) -> Iterator[TextHolder]:
    """Yield every node and fact edge that may hold people's words. Episodes and actions need `conversations`."""

    def read(label: str, where: str = "", **params: int) -> Iterator[TextHolder]:
        skipped = sorted(OWN_FIELDS.union(_COPIED_PROPERTIES))
        for row in graph.query(f"{_match(label)} {where} RETURN {_TEXTS}", own=skipped, **params):
            yield TextHolder(label, row["id"], {name: value for name, value in row["fields"] if isinstance(value, str)})

    numbered = {"Item": "", "Action": ""} if conversations else {"Item": "WITH n WHERE n.kind <> 'episode'"}
    for label, test in numbered.items():
        for low in range(0, graph.last_seq, _WINDOW):
            yield from read(label, f"WHERE n.seq > $low AND n.seq <= $high {test}", low=low, high=low + _WINDOW)
    for label in (*_LABELS_WITHOUT_SEQ, FACT):
        yield from read(label)


def change(graph: Graph, label: str, changes: Mapping[str, Mapping[str, Any]]) -> None:
    """Set properties, given by the id of their node or edge. A value of None removes the property."""
    cypher = f"UNWIND $rows AS row {_match(label, '{uuid: row[0]}')} SET n += row[1]"
    settings = [[key, kept] for key, fields in changes.items() if (kept := without_nulls(fields))]
    removals = defaultdict(list)  # by property, since each needs a query of its own: see `Graph.query`
    for key, fields in changes.items():
        for name in (name for name, value in fields.items() if value is None):
            removals[name].append([key, {name: None}])
    for rows in (settings, *removals.values()):
        for batch in batched(rows, BATCH):
            graph.query(cypher, rows=batch)


def delete(graph: Graph, label: str, ids: Iterable[str]) -> None:
    match = f"UNWIND $ids AS id {_match(label, '{uuid: id}')}"
    for batch in batched(ids, ID_BATCH):
        if label == "Entity":
            graph.query(f"{match} WITH n MATCH (n)-[e:{FACT}]-() {entity_edges.DELETE}", ids=batch)
        clause = f"WITH n AS e {entity_edges.DELETE}" if label == FACT else "DETACH DELETE n"
        graph.query(f"{match} {clause}", ids=batch)
