"""Tools to search the memory, and to mark one memory as wrong, unwanted or useful."""

from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from pydantic import Field

from soulgraph.core.kinds import Group, Kind
from soulgraph.mcp_server.tool_parts import DESTROYS, READS, AsOf, Id
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call


def register(server: MCPServer, call: Call) -> None:
    @server.tool(annotations=READS)
    def search(
        query: Annotated[str, Field(description='A question or keywords; may say "last week".')],
        project: str | None = None,
        kind: Kind | None = None,
        group: Group | None = None,
        as_of: AsOf = None,
        limit: Annotated[int, Field(ge=1, le=50)] = 8,
    ) -> dict[str, Any]:
        """Search all projects' past sessions and decisions. Texts are excerpts: `fetch` gives the whole.

        Role "assistant" is an agent's old claim: heed its `correction`, `reaction`, `invalid_at` or `mark`.
        """
        return {**call(ops.search, query=query, project=project, kind=kind, group=group, as_of=as_of, limit=limit)}

    @server.tool(annotations=DESTROYS)
    def mark(id: Id, verdict: Literal["wrong", "mute", "useful", "clear"]) -> dict[str, Any]:
        """Pass on the person's verdict on a memory. `wrong` and `mute` stop its injection; `clear` undoes."""
        return {**call(ops.mark, id=id, verdict=verdict)}
