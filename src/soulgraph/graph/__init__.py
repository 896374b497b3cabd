"""The Graphiti graph, which is the record. All Cypher lives in this package."""
