from pydantic import BaseModel, Field


class Section(BaseModel):
    enabled: bool = Field(True, description="Add memories to prompts. Principles and search work either way.")
    limit: int = Field(5, ge=1, le=20, description="The most memories added to one prompt.")
    tokens: int = Field(700, ge=150, le=2000, description="The budget that they share.")
    threshold: float = Field(0.4, gt=0, lt=1, description="How sure recall must be to speak. Higher is quieter.")
    other_projects: bool = Field(True, description="Let a close match from another project in, unless it is isolated.")
    notice: bool = Field(True, description="Tell the person in one line what was recalled.")
