"""Every text in the graph, wherever it is kept: for finding words that must go."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import batched
from typing import Any, NamedTuple

from soulgraph.graph.connection import Graph
from soulgraph.graph.items import BATCH, checked
from soulgraph.graph.nodes import storable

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
JSON_FIELDS = ("data", "digest")
_OTHERS = ("Entity", "Community", "Session", "Guard", "GuardEvent", "Reading")
_TEXTS = "n.uuid AS id, [name IN keys(n) WHERE NOT name IN $own | [name, n[name]]] AS fields"


class Holder(NamedTuple):
    """A node, or a fact's edge."""

    label: str
    id: str
    fields: Mapping[str, str]


def _match(label: str, properties: str = "") -> str:
    return f"MATCH ()-[n:{FACT} {properties}]->()" if label == FACT else f"MATCH (n:{checked(label)} {properties})"


def holders(graph: Graph, *, conversations: bool = True) -> Iterator[Holder]:
    """All of them, or all but the episodes and actions."""

    def read(label: str, where: str = "", **params: int) -> Iterator[Holder]:
        for row in graph.query(f"{_match(label)} {where} RETURN {_TEXTS}", own=sorted(OWN_FIELDS), **params):
            yield Holder(label, row["id"], {name: value for name, value in row["fields"] if isinstance(value, str)})

    numbered = {"Item": "", "Action": ""} if conversations else {"Item": "WITH n WHERE n.kind <> 'episode'"}
    for label, test in numbered.items():
        for low in range(0, graph.last_seq, 4 * BATCH):
            yield from read(label, f"WHERE n.seq > $low AND n.seq <= $high {test}", low=low, high=low + 4 * BATCH)
    for label in (*_OTHERS, FACT):
        yield from read(label)


def change(graph: Graph, label: str, changes: Mapping[str, Mapping[str, Any]]) -> None:
    """Set properties, by the id of their holder. None removes one."""
    rows = [
        [key, {name: storable(value) if isinstance(value, str) else value for name, value in fields.items()}]
        for key, fields in changes.items()
    ]
    for batch in batched(rows, BATCH):
        graph.query(f"UNWIND $rows AS row {_match(label, '{uuid: row[0]}')} SET n += row[1]", rows=batch)


def delete(graph: Graph, label: str, ids: Iterable[str]) -> None:
    for batch in batched(ids, 4 * BATCH):
        graph.query(f"UNWIND $ids AS id {_match(label, '{uuid: id}')} {'DETACH ' * (label != FACT)}DELETE n", ids=batch)
