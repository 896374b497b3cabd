"""Checks that what is stored for graph browsers and for Graphiti agrees with what soulgraph itself reads."""

from datetime import datetime

import pytest

from soulgraph.graph.nodes import from_node


def _unix_time(text):
    return text and pytest.approx(datetime.fromisoformat(text).timestamp(), abs=0.001, rel=0)


def assert_copies_agree(graph):
    """Every `project`, `valid_at`, `invalid_at` and `entity_edges` is what it would be if it were written now."""
    names = {row["id"]: row["name"] for row in graph.query("MATCH (p:Project) RETURN p.uuid AS id, p.name AS name")}
    facts = graph.query("MATCH ()-[e:RELATES_TO]->() RETURN e.uuid AS id, e.episodes AS cited")
    for node in (row["n"] for row in graph.query("MATCH (n:Item) RETURN properties(n) AS n")):
        item = from_node(node, names)
        if item.kind == "episode":
            assert node["entity_edges"] == sorted(fact["id"] for fact in facts if item.id in fact["cited"]), node
        assert node.get("project") == (None if item.kind == "episode" else item.project), node
        assert node.get("type") == getattr(item, "type", None), node
        if item.kind != "signal":
            assert (item.at, item.until) == (_unix_time(node["valid_at"]), _unix_time(node.get("invalid_at"))), node
