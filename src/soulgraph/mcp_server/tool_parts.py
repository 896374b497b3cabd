"""The annotations and the arguments that several tools have."""

from typing import Annotated

from mcp.types import ToolAnnotations
from pydantic import Field

READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
# As MCP defines it: any change that is not a pure addition, such as replacing a text or ending a rule.
DESTROYS = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)
Id = str  # from another result. Its first six characters are enough
AsOf = Annotated[str | None, Field(description="A past date.")]
