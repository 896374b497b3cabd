"""The tool with which the person's own agent writes a meditation, daydream, handoff note or framework review."""

from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from soulgraph.mcp_server.tool_parts import WRITES
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call


def register(server: MCPServer, call: Call) -> None:
    @server.tool(annotations=WRITES)
    def reflect(
        task: Literal["meditate", "daydream", "handoff", "quick", "deep", "meta"] | None = None,
        text: str | None = None,
        day: str | None = None,
        project: str | None = None,
    ) -> dict[str, Any]:
        """Update the memory. With `task`, get material and instructions; then call again with your `text`.

        `handoff` is a note for the next session. `day` is for `meditate`.
        """
        if task is None and text is None:
            return {**call(ops.reflect)}
        if task is None:
            raise ToolError("Name the `task` that this text is for.")
        return {**call(ops.host_task, task=task, text=text, day=day, project=project)}
