"""soulgraph's own tools, a module for each topic. `server.TOOL_SETS` lists them."""
