from pydantic import BaseModel, Field


class Section(BaseModel):
    require_approval: bool = Field(False, description="Inject no learned principle before you approve it.")
    invitations: bool = Field(True, description="Invite the agent to record a rule when a prompt may hold one.")
    stale_sessions: int = Field(
        60, ge=2, description="Sessions in a principle's scope, none of them relevant to it, after which it is stale."
    )
