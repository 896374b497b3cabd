"""The search index beside the graph: keywords and vectors. It is derived, and rebuilds itself from the graph."""
