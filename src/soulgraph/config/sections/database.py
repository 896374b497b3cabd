from pydantic import BaseModel, Field


class Section(BaseModel):
    url: str | None = Field(None, description="A FalkorDB or Neo4j server to use instead of the embedded database.")
