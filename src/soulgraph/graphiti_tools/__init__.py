"""What the tools of Graphiti's MCP server mean in this store.

Graphiti finds only what a model has extracted. Here a memory with no extracted facts stands in for them, so that all
is found at once and without a model. A group other than soulgraph's four is a project.
"""
