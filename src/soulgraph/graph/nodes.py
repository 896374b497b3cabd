"""How items are written as node properties, and read back."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from soulgraph.core.encoding import storable as storable
from soulgraph.core.items import Episode, Item
from soulgraph.graph.item_data import derived_item, own_properties

CAPTION_LENGTH = 60
# Ends a query that writes the derived item `n`. It copies the name of the item's project, for people who browse.
# Episodes are too many to hold a copy each, and reach their project through their session.
NAME_PROJECT = "WITH n OPTIONAL MATCH (p:Project {uuid: n.project_id}) SET n.project = p.name"


def to_datetime(at: float | None) -> datetime | None:
    """Convert a Unix time to the UTC datetime that Graphiti's time properties hold."""
    return None if at is None else datetime.fromtimestamp(at, UTC)


def validity(kind: str, at: float, until: float | None) -> dict[str, Any]:
    """Return `at` and `until` as Graphiti names and stores them. A signal only marks a moment, and has neither."""
    return {} if kind == "signal" else without_nulls({"valid_at": to_datetime(at), "invalid_at": to_datetime(until)})


def without_nulls(properties: Mapping[str, Any]) -> dict[str, Any]:
    """Return the properties without those that are None, and with every text made `storable`."""
    return {
        name: storable(value) if isinstance(value, str) else value
        for name, value in properties.items()
        if value is not None
    }


def to_node(item: Item) -> dict[str, Any]:
    properties: dict[str, Any] = {
        "uuid": item.id,
        "seq": item.seq,
        "kind": item.kind,
        "group_id": item.group,
        "name": " ".join(item.text[: 2 * CAPTION_LENGTH].split())[:CAPTION_LENGTH],  # what graph browsers show
        "content": item.text,
        "at": item.at,
        "until": item.until,
        "project_id": item.project_id,
        "session": item.session,
        "role": item.role,
        "source_id": item.source_id,
        "sources": list(item.sources) or None,
        "evidence": list(item.evidence) or None,
        **validity(item.kind, item.at, item.until),
        **own_properties(item),
    }
    if isinstance(item, Episode):
        properties |= {
            # What Graphiti's EpisodicNode requires.
            "source": "message",
            "source_description": item.origin,
            "created_at": properties["valid_at"],
            "entity_edges": [],  # see `graph.entity_edges`
            # Defaults are left out, which adds up over a hundred thousand nodes.
            "via": item.via,
            "thread": item.thread or None,
            "speaker": item.speaker,
            "branch": item.branch,
            "cwd": item.cwd,
            "interrupted": item.interrupted or None,
            "pasted": [offset for span in item.pasted for offset in span] or None,  # start, end, start, end, …
            "previous": item.previous,
            "read": item.read,
            "abandoned": item.abandoned or None,
        }
    return without_nulls(properties)


def from_node(node: Mapping[str, Any], project_names: Mapping[str, str]) -> Item:
    get = node.get
    common: dict[str, Any] = {
        "id": node["uuid"],
        "seq": node["seq"],
        "group": node["group_id"],
        "text": node["content"],
        "at": float(node["at"]),
        "until": get("until"),
        "project_id": get("project_id"),
        "project": project_names.get(get("project_id", "")),
        "session": get("session"),
        "role": get("role"),
        "source_id": get("source_id"),
    }
    if node["kind"] != "episode":
        common |= {"kind": node["kind"], "sources": tuple(get("sources", ())), "evidence": tuple(get("evidence", ()))}
        return derived_item(common, node)
    offsets = get("pasted", ())
    return Episode(
        origin=node["source_description"],
        via=node["via"],
        thread=get("thread", ""),
        speaker=get("speaker"),
        branch=get("branch"),
        cwd=get("cwd"),
        interrupted=get("interrupted", False),
        pasted=tuple(zip(offsets[::2], offsets[1::2], strict=True)),
        previous=get("previous"),
        read=get("read"),
        abandoned=get("abandoned", False),
        **common,
    )
