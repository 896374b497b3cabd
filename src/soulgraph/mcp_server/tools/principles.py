"""Tools to read the person's principles, to record one that they have just stated, and to pass on their verdict."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context

from soulgraph.mcp_server.confirmation import Question, ask, consent
from soulgraph.mcp_server.tool_parts import DESTROYS, READS, WRITES, Id
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.reflection.reading.operations import Category

Choice = Literal["approve", "reject"]
_SHOWN = ("id", "text", "status", "confidence", "scope", "project", "directory", "reason")
_MOST_PRINCIPLES = 50
_MOST_QUOTES = 8
_QUOTE_LENGTH = 400


def _brief(principle: Mapping[str, object]) -> dict[str, object]:
    return {name: principle[name] for name in _SHOWN if name in principle}


def register(server: MCPServer, call: Call) -> None:
    @server.tool(annotations=READS)
    def principles(
        project: str | None = None,
        status: Literal["live", "candidate", "deprecated", "rejected"] = "live",
        id: Id | None = None,
    ) -> dict[str, Any]:
        """The person's rules, by default for the current project. With `id`: one, and its evidence."""
        if id:
            found = call(ops.why, id=id)
            quotes = [
                {"id": one["id"], "time": one["time"], "text": one["text"][:_QUOTE_LENGTH]}
                for one in found["evidence"][-_MOST_QUOTES:]
            ]
            return {"principles": [_brief(found["item"])], "evidence": quotes, "rate": found.get("rate")}
        wanted = ("mature", "rule") if status == "live" else (status,)
        listed = [one for one in call(ops.principles, project=project) if one["status"] in wanted]
        return {"principles": [_brief(one) for one in listed[:_MOST_PRINCIPLES]], "total": len(listed)}

    @server.tool(annotations=WRITES)
    def record_correction(quote: str, rule: str | None = None, category: Category | None = None) -> dict[str, Any]:
        """A narrower `record`. `quote`: the person's exact words. `rule`: only if it should last."""
        recorded = call(ops.record_correction, quote=quote, rule=rule, category=category)
        return {"quoted": recorded["quoted"], "principle": recorded["principle"] and _brief(recorded["principle"])}

    def asking(id: str, verdict: Choice, context: Context[Any, Any]) -> Question:
        principle = call(ops.why, id=id)["item"]
        question = "Make this a rule?" if verdict == "approve" else "Drop this principle for good?"
        command = f"soulgraph principles {verdict} {principle['id']}"
        return ask(context, f"{question} {principle['text'][:500]}", command)

    @server.tool(annotations=DESTROYS)
    def judge_principle(id: Id, verdict: Choice, agreed: Annotated[None, consent(asking)]) -> dict[str, Any]:
        """Approve or reject a principle when the person says so. They are asked to confirm."""
        return _brief(call(ops.judge_principle, id=id, verdict=verdict))
