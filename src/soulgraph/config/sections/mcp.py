from typing import Literal

from pydantic import BaseModel, Field

ToolSet = Literal["soulgraph", "graphiti", "claude-soul"]


class Section(BaseModel):
    tools: list[ToolSet] = Field(
        ["soulgraph"], min_length=1, description="The tool sets to offer: soulgraph, graphiti, claude-soul."
    )
    client_confirms: bool = Field(
        False,
        description="Where a client cannot put soulgraph's question to you, trust its own permission prompt "
        "for tools that approve or delete.",
    )
