"""The queries for graph browsers in saved_queries.cypher. Each runs unchanged on FalkorDB and on Neo4j."""

from importlib.resources import files


def by_title() -> dict[str, str]:
    """Return each query with its first line, a comment, which Neo4j Browser takes as the name of a favourite."""
    text = files("soulgraph.graph").joinpath("saved_queries.cypher").read_text(encoding="utf-8")
    return {query.partition("\n")[0].removeprefix("// "): query for query in text.strip().split("\n\n")}
