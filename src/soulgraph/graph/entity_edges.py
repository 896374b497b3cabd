"""Each episode's `entity_edges`: the sorted ids of the fact edges that cite it, by which Graphiti finds its facts.

`ADD` and `DELETE` end a query in which `e` is a fact edge, so that an edge and its episodes change in one write.
"""

from collections.abc import Iterable
from itertools import batched

from soulgraph.graph.connection import Graph
from soulgraph.graph.items import ID_BATCH

_ADD_CITATIONS = """UNWIND cited AS episode WITH episode, collect(fact) AS added
    MATCH (said:Item {uuid: episode}) WITH said, added UNWIND coalesce(said.entity_edges, []) + added AS fact
    WITH DISTINCT said, fact ORDER BY fact WITH said, collect(fact) AS facts SET said.entity_edges = facts"""

# Lists `e` on the episodes that it cites.
ADD = f"WITH e.uuid AS fact, e.episodes AS cited {_ADD_CITATIONS}"
# Deletes `e`, and takes it off the episodes that it cites.
DELETE = """WITH DISTINCT e WITH e, e.uuid AS fact, e.episodes AS cited DELETE e
    WITH fact, cited UNWIND cited AS episode WITH episode, collect(fact) AS deleted
    MATCH (said:Item {uuid: episode}) SET said.entity_edges = [fact IN said.entity_edges WHERE NOT fact IN deleted]"""


def add(graph: Graph, facts: Iterable[tuple[str, list[str]]]) -> None:
    """List facts that Graphiti's code has saved, each given as its id and the ids of the episodes that it cites."""
    for batch in batched(facts, ID_BATCH):
        rows = [list(fact) for fact in batch]
        graph.query(f"UNWIND $rows AS row WITH row[0] AS fact, row[1] AS cited {_ADD_CITATIONS}", rows=rows)


def add_all(graph: Graph) -> None:
    rows = graph.query("MATCH ()-[e:RELATES_TO]->() RETURN collect([e.uuid, e.episodes]) AS facts")
    add(graph, (fact for row in rows for fact in row["facts"]))
