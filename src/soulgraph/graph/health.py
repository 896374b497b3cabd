"""Whether the database is up."""

from soulgraph.graph.connection import Graph


def store_id(graph: Graph) -> str | None:
    """Read the store's id from the database. Returns None when a server has come back without its data."""
    found = graph.query("MATCH (m:Meta) RETURN m.store_id AS id")
    return found[0]["id"] if found else None
