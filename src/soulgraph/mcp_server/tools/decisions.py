"""Tools to look decisions up and to record one."""

from typing import Annotated, Any

from mcp.server import MCPServer
from pydantic import Field

from soulgraph.mcp_server.tool_parts import READS, WRITES, AsOf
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
        history: Annotated[bool, Field(description="Include decisions that no longer hold.")] = False,
        limit: Annotated[int, Field(ge=1, le=100)] = 10,
    ) -> dict[str, Any]:
        """What was decided, when, why and instead of what, in every project unless one is named.

        A decision still holds while `invalid_at` is null. `inferred` ones were read from conversation and may be wrong.
        """
        found = call(ops.decisions, query=query, project=project, as_of=as_of, history=history, limit=limit)
        return {"decisions": [_brief(decision) for decision in found]}

    @server.tool(annotations=WRITES)
    def record_decision(
        text: Annotated[
            str, Field(description="One sentence that stands alone: 'Use PostgreSQL for the user service'.")
        ],
        subject: Annotated[str, Field(description="What the choice is for.")] = "",
        choice: str = "",
        alternative: Annotated[str, Field(description="What was passed over or given up.")] = "",
        reason: str = "",
        replaces: Annotated[str | None, Field(description="The id of a decision that this one ends.")] = None,
        project: Annotated[str | None, Field(description="Defaults to the current project.")] = None,
    ) -> dict[str, Any]:
        """Record a design, technology, naming or policy decision that the person has made. Not for proposals."""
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
