"""The store, which writes the graph and its search index together. It never opens a client's files."""
