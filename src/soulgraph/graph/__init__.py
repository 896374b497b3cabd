"""Reads and writes of the Graphiti graph, which is the source of truth. All Cypher lives in this package."""
