from pydantic import BaseModel, Field


class Section(BaseModel):
    exclude: list[str] = Field(
        default_factory=list,
        description="Projects never to remember, by name, folder or git remote. Shell wildcards work.",
    )
    unattended: bool = Field(False, description="Count the prompts of `claude -p` and `codex exec` as typed by you.")
