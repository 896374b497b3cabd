"""Tools to save a memory and to see the state of the store."""

import os
from typing import Any

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from soulgraph.daemon.client import Call
from soulgraph.graph.model import Group


def register(server: MCPServer, call: Call) -> None:
    @server.tool(annotations=ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False))
    def save(text: str, project: str | None = None, group: Group = "raw") -> dict[str, Any]:
        """Remember something for later sessions. Write it so that it stands alone. Defaults to the current project."""
        cwd = os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        return dict(call("save", text=text, project=project, group=group, cwd=cwd))

    @server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    def status() -> dict[str, Any]:
        """How much the memory holds, and whether any of its work is pending or failing."""
        return dict(call("status"))
