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

Turns = Annotated[int, Field(ge=0, le=10, description="How many turns of its conversation.")]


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
        text: Annotated[str, Field(description="Written so that it stands alone, with the reason if there is one.")],
        project: Annotated[str | None, Field(description="A name. Defaults to the current project, if known.")] = None,
        group: Annotated[Group, Field(description="raw: facts. reflection: lessons. topic_lab: ideas.")] = "raw",
    ) -> dict[str, Any]:
        """Remember something that the person asks you to. It is on disk and searchable when this returns.

        Conversations are captured anyway. For a rule, a decision or a fact that they told you, use `record`.
        """
        return {**call(ops.save, text=text, project=project, group=group)}

    @server.tool(annotations=READS)
    def fetch(
        id: Id,
        before: Turns = 2,
        after: Turns = 2,
        offset: Annotated[int, Field(ge=0, description="A `next_offset`, to read on in a long text.")] = 0,
    ) -> Fetched:
        """One memory in full: a message with the turns around it, or anything derived with the messages it rests on."""
        return cast(Fetched, call(ops.fetch, id=id, before=before, after=after, offset=offset))

    @server.tool(annotations=READS)
    def walk(
        start: Annotated[str, Field(description="An id, or the name of a file, package, command or service.")],
        depth: Annotated[int, Field(ge=1, le=4)] = 2,
        relations: Annotated[list[str] | None, Field(description="Follow only edges of these types.")] = None,
        limit: Annotated[int, Field(ge=1, le=100, description="How many nodes.")] = 25,
    ) -> Walked:
        """Follow the graph's edges from one node, both ways, nearest and newest first. Texts are cut short.

        Edges: NEXT (turn to turn), IN (turn to session to project), MENTIONS (turn to entity), RELATES_TO (a fact
        between entities), PROMOTED_FROM, EVIDENCE and SAID_IN (principle to pattern to correction to turn), CORRECTS,
        SUPERSEDES, TENSION_WITH, DRAWS_ON.
        """
        return cast(Walked, call(ops.walk, start=start, depth=depth, relations=relations, limit=limit))

    def asking(id: str, context: Context[Any, Any]) -> Question:
        return ask_to_forget(context, call(ops.forget, id=id))

    @server.tool(annotations=DESTROYS)
    def forget(id: Id, agreed: Annotated[None, consent(asking)]) -> Forgotten:
        """Erase one memory, and all that was derived from it, for good. The person is asked to confirm.

        For a whole session, project or phrase, they run `soulgraph forget` themselves.
        """
        result = call(ops.forget, id=id, confirm=True, request=uuid.uuid4().hex)
        call(ops.purge)
        return {"removed": {kind: number for kind, number in result["counts"].items() if number}}

    @server.tool(annotations=READS)
    def status() -> dict[str, Any]:
        """How much the memory holds, and whether any of its work is pending or failing."""
        return {**call(ops.status)}
