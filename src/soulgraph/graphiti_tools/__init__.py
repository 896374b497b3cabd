"""The tools of Graphiti's MCP server, implemented on this store.

Graphiti finds only what a model has extracted. Here a memory with no extracted facts is returned in their place, so
everything can be found at once and without a model. A group name other than soulgraph's four names a project.
"""
