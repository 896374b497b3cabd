"""Tools to look decisions up and to record one."""

from typing import Annotated, Any

from mcp.server import MCPServer
from pydantic import Field

from soulgraph.mcp_server.tool_parts import READS, WRITES, AsOf, Id
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.protocol.results.decisions import DecisionJson

_UNSHOWN = ("kind", "group", "role", "source_id", "time", "topic")  # the same for all, or said by another field


def _brief(decision: DecisionJson) -> dict[str, Any]:
    """Drop the empty and redundant fields. `invalid_at` always stays, since null means that the decision holds."""
    return {name: value for name, value in decision.items() if name == "invalid_at" or (value and name not in _UNSHOWN)}


def register(server: MCPServer, call: Call) -> None:
    @server.tool(annotations=READS)
    def decisions(
        query: str | None = None,
        project: str | None = None,
        as_of: AsOf = None,
        history: bool = False,
        limit: Annotated[int, Field(ge=1, le=100)] = 10,
    ) -> dict[str, Any]:
        """What was decided and why. `history` adds ended ones, which have `invalid_at`. `inferred` may be wrong."""
        found = call(ops.decisions, query=query, project=project, as_of=as_of, history=history, limit=limit)
        return {"decisions": [_brief(decision) for decision in found]}

    @server.tool(annotations=WRITES)
    def record_decision(
        text: str,
        subject: str = "",
        choice: str = "",
        alternative: str = "",
        reason: str = "",
        replaces: Annotated[Id | None, Field(description="An id.")] = None,
        project: str | None = None,
    ) -> dict[str, Any]:
        """Record a decision that the person has made, as one sentence that stands alone. Not for proposals."""
        return _brief(
            call(
                ops.record_decision,
                text=text,
                replaces=replaces,
                project=project,
                subject=subject,
                choice=choice,
                alternative=alternative,
                reason=reason,
            )
        )
