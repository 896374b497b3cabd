"""Ways from one episode to another through an entity that few episodes mention."""

from collections import defaultdict
from typing import Any

from soulgraph.graph.connection import Graph


def through_entities(graph: Graph, episode_id: str, most_mentions: int) -> dict[int, list[dict[str, Any]]]:
    """By the seq of each episode so reached: the id, name and number of mentions of each entity on the way."""
    rows = graph.query(
        """MATCH (a:Item {uuid: $id}) WITH a MATCH (a)-[:MENTIONS]->(n) WITH n
        MATCH (n)<-[:MENTIONS]-(e) WITH n, collect(e.seq) AS seqs WHERE size(seqs) <= $most
        RETURN n.uuid AS id, n.name AS name, seqs ORDER BY size(seqs), id""",
        id=episode_id,
        most=most_mentions,
    )
    reached = defaultdict(list)
    for row in rows:
        for seq in row["seqs"]:
            reached[seq].append({"id": row["id"], "name": row["name"], "mentions": len(row["seqs"])})
    return reached
