"""The tool with which the person's own agent writes a meditation, daydream, handoff note or framework review."""

from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from soulgraph.mcp_server.tool_parts import WRITES
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call


def register(server: MCPServer, call: Call) -> None:
    @server.tool(annotations=WRITES)
    def reflect(
        task: Annotated[
            Literal["meditate", "daydream", "handoff", "quick", "deep", "meta"] | None,
            Field(description="handoff is a note for the next session. quick, deep and meta judge ways of working."),
        ] = None,
        text: Annotated[str | None, Field(description="What you wrote from the task's material.")] = None,
        day: Annotated[str | None, Field(description="To meditate on: YYYY-MM-DD, today or yesterday.")] = None,
        project: Annotated[str | None, Field(description="For a handoff. Defaults to the current project.")] = None,
    ) -> dict[str, Any]:
        """Bring the memory up to date. With a task, get its material and instructions; then call again with your text.

        The text's citations and quotations are checked against the material before it is saved.
        """
        if task is None and text is None:
            return {**call(ops.reflect)}
        if task is None:
            raise ToolError("Name the `task` that this text is for.")
        return {**call(ops.host_task, task=task, text=text, day=day, project=project)}
