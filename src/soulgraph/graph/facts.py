"""Fact edges that Graphiti's extraction made, and the `Given` nodes that record what was queued for the model."""

from collections.abc import Iterable, Sequence
from itertools import batched

from soulgraph.core.ids import make_id
from soulgraph.graph import entity_edges, episodes
from soulgraph.graph.connection import Graph
from soulgraph.graph.items import ID_BATCH


def exists(graph: Graph, fact_id: str) -> bool:
    return bool(graph.query("MATCH ()-[e:RELATES_TO {uuid: $id}]->() RETURN e.uuid AS id", id=fact_id))


def delete(graph: Graph, fact_id: str) -> None:
    graph.query(f"MATCH ()-[e:RELATES_TO {{uuid: $id}}]->() {entity_edges.DELETE}", id=fact_id)


def touching(graph: Graph, entity_ids: Sequence[str], project_id: str, newest: int) -> list[str]:
    """Return the ids of a project's `newest` resolved facts that have one of these entities at either end.

    A fact is resolved once it has been checked against older facts for repeats and contradictions.
    """
    rows = graph.query(
        """UNWIND $ids AS key MATCH (n:Entity {uuid: key}) WITH n MATCH (n)-[e:RELATES_TO]-()
        WHERE e.stated_in = $project_id AND e.resolved = true
        RETURN DISTINCT e.uuid AS id, e.valid_at AS at ORDER BY at DESC LIMIT $newest""",
        ids=entity_ids,
        project_id=project_id,
        newest=newest,
    )
    return [row["id"] for row in rows]


def saved_ids(graph: Graph, start: float) -> set[str]:
    """Ids of the memories saved on purpose, and of the documents imported, from `start` on."""
    cypher = (
        "MATCH (n:Item) WHERE n.at >= $start AND n.via IN ['saved', 'document'] AND n.until IS NULL RETURN n.uuid AS id"
    )
    return {row["id"] for row in graph.query(cypher, start=start)}


def not_queued(graph: Graph, task: str, ids: Iterable[str]) -> set[str]:
    """Return those ids that are not recorded as queued for this task."""
    keys = {make_id(task, one): one for one in ids}
    return {keys[key] for key in keys.keys() - episodes.existing_ids(graph, keys, "Given")}


def mark_queued(graph: Graph, task: str, ids: Iterable[str]) -> None:
    """Record that these items were queued for this task."""
    graph.ensure_index("Given", "uuid")
    for batch in batched(ids, ID_BATCH):
        graph.query("UNWIND $keys AS key MERGE (:Given {uuid: key})", keys=[make_id(task, one) for one in batch])


def unmark_queued(graph: Graph, task: str, ids: Iterable[str]) -> None:
    """Undo `mark_queued`, so that these items can be queued for the task again."""
    for batch in batched(ids, ID_BATCH):
        graph.query(
            "UNWIND $keys AS key MATCH (n:Given {uuid: key}) DELETE n", keys=[make_id(task, one) for one in batch]
        )
