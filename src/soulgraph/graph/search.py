"""The reads behind search and recall."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import batched
from typing import Any, NamedTuple

from soulgraph.core.items import Decision, Fact, Item
from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.graph import items
from soulgraph.graph.connection import Graph
from soulgraph.graph.nodes import from_node, storable

SCANNED = 2000  # the most matches read for a kind that the index does not hold


class ItemWithContext(NamedTuple):
    """An item, with what reflection has since learned about it."""

    item: Item
    is_correction: bool
    decisions: list[Decision | Fact]  # the decisions, facts and lessons that were found in it


def turns(graph: Graph, seqs: Iterable[int]) -> dict[int, ItemWithContext]:
    """Return the items with these seqs, each with its context, by seq."""
    cypher = """UNWIND $seqs AS seq MATCH (n:Item {seq: seq}) WITH n
        OPTIONAL MATCH (n)<-[:SAID_IN]-(d) WHERE d.kind IN $kinds OR d.type = 'correction'
        WITH n, collect(CASE WHEN d.kind IN $kinds THEN properties(d) END) AS decisions, count(d) AS derived
        RETURN properties(n) AS n, decisions, derived"""
    found = {}
    for batch in batched(set(map(int, seqs)), items.BATCH):
        for row in graph.query(cypher, seqs=batch, kinds=list(KNOWLEDGE)):
            item, *said_in = (from_node(node, graph.project_names) for node in (row["n"], *row["decisions"]))
            decisions = [one for one in said_in if isinstance(one, Decision | Fact)]
            found[item.seq] = ItemWithContext(item, row["derived"] > len(decisions), decisions)
    return found


def _has_word(field: str) -> str:
    """Return the Cypher condition that this field contains one of `$words`."""
    return f"any(word IN $words WHERE toLower({field}) CONTAINS word)"


def signals(graph: Graph, words: Sequence[str]) -> list[Item]:
    """Return the latest signals whose text contains one of these lower-case words."""
    cypher = f"MATCH (n:Signal) WHERE {_has_word('n.content')} RETURN n.seq AS seq ORDER BY n.at DESC LIMIT {SCANNED}"
    return items.by_seq(graph, [row["seq"] for row in graph.query(cypher, words=list(map(storable, words)))])


def entities(graph: Graph, words: Sequence[str]) -> list[Item]:
    """Return the entities whose names contain one of these lower-case words.

    An entity gives one item for each project that mentions it, dated by the first mention there.
    """
    cypher = f"""MATCH (n:Entity) WHERE {_has_word("n.name")} WITH n MATCH (n)<-[:MENTIONS]-(e)
        WITH n, e ORDER BY e.at
        WITH n, e.project_id AS project_id, min(e.at) AS at, collect(e.source_id)[0] AS source
        RETURN n.uuid AS id, n.name AS text, project_id, at, source LIMIT {SCANNED}"""
    return [_item(graph, "entity", row) for row in graph.query(cypher, words=list(map(storable, words)))]


def facts(graph: Graph, words: Sequence[str]) -> list[Item]:
    """Return, as items, the fact edges whose text contains one of these lower-case words."""
    cypher = f"""MATCH ()-[r:RELATES_TO]->() WHERE {_has_word("r.fact")} WITH r, r.episodes[0] AS first LIMIT {SCANNED}
        MATCH (e:Item {{uuid: first}})
        RETURN r.uuid AS id, r.fact AS text, r.invalid_at AS until, e.project_id AS project_id, e.at AS at,
        e.source_id AS source"""
    return [_item(graph, "fact", row) for row in graph.query(cypher, words=list(map(storable, words)))]


def _item(graph: Graph, kind: Any, row: dict[str, Any]) -> Item:
    until = row.get("until")
    return Item(
        id=row["id"],
        kind=kind,
        group="raw",
        text=row["text"],
        at=row["at"],
        until=datetime.fromisoformat(str(until)).timestamp() if until else None,
        project_id=row["project_id"],
        project=graph.project_names.get(row["project_id"]),
        evidence=(row["source"],) if row["source"] else (),
    )
