"""The tool with which an agent drafts a guard. Only the person can accept one."""

from typing import Any

from mcp.server import MCPServer

from soulgraph.core.guard_form import HELP
from soulgraph.mcp_server.tool_parts import WRITES
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call

EXAMPLES = 10
DESCRIPTION = """\
Draft a guard that enforces a rule (its id or words) once the user accepts it. `guard` is YAML, such as \
`command: npm install`; send "" to get the syntax. Check the result for false stops."""


def register(server: MCPServer, call: Call) -> None:
    @server.tool(description=DESCRIPTION, annotations=WRITES)
    def draft_guard(rule: str, guard: str) -> dict[str, Any]:
        if not guard.strip():
            return {"syntax": HELP}
        draft = call(ops.draft_guard, rule=rule, form=guard)
        stops = [stop["what"] for stop in draft["replay"]["stops"]]
        return {
            "id": draft["id"],
            "guard": draft["guard"],
            "would_have_stopped": len(stops),
            "examples": list(dict.fromkeys(reversed(stops)))[:EXAMPLES],
            "next": f"The user accepts it by running `soulgraph guards accept {draft['id']}`.",
        }
