"""Tools to read the person's principles, and to record one that they have just stated."""

import os
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from soulgraph.daemon.client import Call

type Category = Literal[
    "premature_done",
    "wrong_approach",
    "misunderstood",
    "wrong_fact",
    "process",
    "style",
    "ignored_instruction",
    "scope_creep",
    "other",
]
_SHOWN = ("id", "text", "status", "confidence", "scope", "project", "directory")


def register(server: MCPServer, call: Call) -> None:
    def cwd() -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()

    @server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    def principles(project: str | None = None) -> dict[str, Any]:
        """The person's standing rules that are in force. Defaults to the current project."""
        found = call("principles", project=project) if project else call("principles_here", cwd=cwd())
        live = [one for one in found if one["status"] in ("mature", "rule")]
        return {"principles": [{name: one[name] for name in _SHOWN} for one in live]}

    @server.tool(annotations=ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False))
    def record_correction(quote: str, rule: str | None = None, category: Category | None = None) -> dict[str, Any]:
        """Record that the person corrected you, or stated a lasting rule.

        `quote` is their exact words. `rule`, only if it should hold in later sessions too, is one short instruction
        that stands alone, in their terms. `category` is for a correction.
        """
        return dict(call("record_correction", quote=quote, rule=rule, category=category, cwd=cwd()))
