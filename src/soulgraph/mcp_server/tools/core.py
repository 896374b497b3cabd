"""Tools to save a memory, fetch one, walk the graph, forget, and see the state of the store."""

import uuid
from typing import Annotated, Any, TypedDict, cast

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import Field

from soulgraph.core.kinds import Group
from soulgraph.mcp_server.confirmation import Question, ask_to_forget, consent
from soulgraph.mcp_server.tool_parts import DESTROYS, READS, WRITES, Id
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call

Turns = Annotated[int, Field(ge=0, le=10)]


class Fetched(TypedDict):
    item: dict[str, Any]
    before: list[dict[str, Any]]
    after: list[dict[str, Any]]
    evidence: list[dict[str, Any]]


class Walked(TypedDict):
    nodes: list[dict[str, Any]]
    edges: list[dict[str, str]]
    truncated: bool


class Forgotten(TypedDict):
    removed: dict[str, int]


def register(server: MCPServer, call: Call) -> None:
    @server.tool(annotations=WRITES)
    def save(
        text: str,
        project: str | None = None,
        group: Group = "raw",
    ) -> dict[str, Any]:
        """Keep a note that stands alone, if the person asks. For their rules, decisions and facts use `record`."""
        return {**call(ops.save, text=text, project=project, group=group)}

    @server.tool(annotations=READS)
    def fetch(
        id: Id,
        before: Turns = 2,
        after: Turns = 2,
        offset: Annotated[int, Field(ge=0, description="A `next_offset`.")] = 0,
    ) -> Fetched:
        """One memory in full, with the turns `before` and `after` it, or the messages it rests on."""
        return cast(Fetched, call(ops.fetch, id=id, before=before, after=after, offset=offset))

    @server.tool(annotations=READS)
    def walk(
        start: Annotated[str, Field(description="An id, or a file, package or service name.")],
        depth: Annotated[int, Field(ge=1, le=4)] = 2,
        relations: list[str] | None = None,
        limit: Annotated[int, Field(ge=1, le=100)] = 25,
    ) -> Walked:
        """Follow the graph's edges, or only `relations`, from one node."""
        return cast(Walked, call(ops.walk, start=start, depth=depth, relations=relations, limit=limit))

    def asking(id: str, context: Context[Any, Any]) -> Question:
        return ask_to_forget(context, call(ops.forget, id=id))

    @server.tool(annotations=DESTROYS)
    def forget(id: Id, agreed: Annotated[None, consent(asking)]) -> Forgotten:
        """Erase one memory and all that rests on it, for good. The person is asked to confirm."""
        result = call(ops.forget, id=id, confirm=True, request=uuid.uuid4().hex)
        call(ops.purge)
        return {"removed": {kind: number for kind, number in result["counts"].items() if number}}

    @server.tool(annotations=READS)
    def status() -> dict[str, Any]:
        """What the memory holds, and any problems."""
        return {**call(ops.status)}
