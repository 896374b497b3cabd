"""Rewrites a graph of an earlier stored format as the present one. Every write here can be repeated.

Format 2 moved some fields out of `data`, and added `project`, `valid_at`, `invalid_at`, `type` and `entity_edges`.
"""

from collections.abc import Mapping
from itertools import batched
from typing import Any

import orjson

from soulgraph.core import progress
from soulgraph.graph import entity_edges
from soulgraph.graph.connection import FORMAT, Graph
from soulgraph.graph.falkor import FalkorClient
from soulgraph.graph.item_data import data_properties
from soulgraph.graph.items import ID_BATCH
from soulgraph.graph.nodes import to_datetime, validity

_WINDOW = 5000  # seqs per query


def stored_format(graph: Graph) -> int:
    return int(graph.query("MATCH (m:Meta) RETURN m.format AS format")[0]["format"])


def begin(graph: Graph) -> None:
    """Give the graph the present format's number, so that earlier releases refuse it, and mark it as unfinished."""
    graph.query("MATCH (m:Meta) SET m.format = $format, m.is_migrating = true", format=FORMAT)


def is_unfinished(graph: Graph) -> bool:
    return bool(graph.query("MATCH (m:Meta) WHERE m.is_migrating RETURN m.uuid AS id"))


def finish(graph: Graph) -> None:
    """Rewrite all that differs between the formats, and then remove the mark that `begin` made."""
    _rewrite_items(graph)
    _rewrite_guard_events(graph)
    entity_edges.add_all(graph)
    if isinstance(graph.client, FalkorClient):
        graph.client.drop_unused_indexes()
    graph.query("MATCH (m:Meta) SET m.is_migrating = null")


def changed_properties(label: str, node: Mapping[str, Any]) -> dict[str, Any]:
    """Return the properties to set on a node of any format to give it the present one, all but `project`."""
    if label == "GuardEvent":
        return {"created_at": to_datetime(node["at"])}
    if label != "Item":
        return {}
    own = data_properties(node["kind"], orjson.loads(node["data"])) if node.get("data") else {}
    return own | validity(node["kind"], node["at"], node.get("until"))


def _rewrite_items(graph: Graph) -> None:
    """Of the episodes, only the few that have ended need a change."""
    names = {row["id"]: row["name"] for row in graph.query("MATCH (p:Project) RETURN p.uuid AS id, p.name AS name")}
    read = """MATCH (n:Item) WHERE n.seq > $low AND n.seq <= $high
        WITH n WHERE n.kind <> 'episode' OR n.until IS NOT NULL
        RETURN n.seq AS seq, n.kind AS kind, n.at AS at, n.until AS until, n.project_id AS project_id, n.data AS data"""
    for low in range(0, graph.last_seq, _WINDOW):
        progress.report("Upgrading the memory", low, graph.last_seq)
        rows = []
        for node in graph.query(read, low=low, high=low + _WINDOW):
            changed = changed_properties("Item", node)
            if node["kind"] != "episode" and node["project_id"] in names:
                changed["project"] = names[node["project_id"]]
            if changed.get("data") == node["data"]:
                changed.pop("data", None)
            rows.append([node["seq"], changed])
        for batch in batched(rows, ID_BATCH):
            graph.query("UNWIND $rows AS row MATCH (n:Item {seq: row[0]}) SET n += row[1]", rows=batch)


def _rewrite_guard_events(graph: Graph) -> None:
    events = graph.query("MATCH (e:GuardEvent) RETURN e.uuid AS id, e.at AS at")
    if rows := [[event["id"], changed_properties("GuardEvent", event)] for event in events]:
        graph.query("UNWIND $rows AS row MATCH (e:GuardEvent {uuid: row[0]}) SET e += row[1]", rows=rows)
