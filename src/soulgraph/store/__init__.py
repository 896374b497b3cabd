"""The memory as features see it: the graph and its index, written together. It never opens a client's files."""
