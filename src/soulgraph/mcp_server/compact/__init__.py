"""The short form of soulgraph's tools, which a coding agent gets: every character takes room in its context.

Any other client may be a program that relies on every field, and gets the whole form.
"""

import json
from collections.abc import Collection
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

from soulgraph.agents import all_agents
from soulgraph.mcp_server.compact import results, tool_list


class Compacting:
    """Middleware that shortens the definitions and the results of the named tools."""

    def __init__(self, tools: Collection[str]) -> None:
        self._tools = tools

    async def __call__(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        answer: Any = await call_next(ctx)  # the reply as it goes on the wire
        request, client = ctx.params or {}, ctx.session.client_params
        is_agent = bool(client and any(agent.name in client.client_info.name.lower() for agent in all_agents()))
        if ctx.method == "tools/list" and is_agent:
            answer["tools"] = [tool_list.short(one) if one["name"] in self._tools else one for one in answer["tools"]]
        elif ctx.method == "tools/call" and request["name"] in self._tools and answer.get("structuredContent"):
            if is_agent:
                arguments = request.get("arguments") or {}
                answer["structuredContent"] = results.short(request["name"], arguments, answer["structuredContent"])
            # Some clients show a model the text, and others the structured content.
            text = json.dumps(answer["structuredContent"], ensure_ascii=False, separators=(",", ":"))
            answer["content"] = [{"type": "text", "text": text}]
        shown: HandlerResult = answer
        return shown
