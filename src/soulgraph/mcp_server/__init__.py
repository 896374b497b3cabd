"""The MCP server: a client of the daemon, like the command line."""
