"""Graphiti's own extraction of entities and facts. It is off unless `model.extraction` is set."""
