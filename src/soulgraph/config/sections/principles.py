from pydantic import BaseModel, Field


class Section(BaseModel):
    require_approval: bool = Field(False, description="Inject no learned principle before you approve it.")
    invitations: bool = Field(True, description="Invite the agent to record what a prompt teaches or takes back.")
    invitation_tokens: int = Field(20_000, ge=0, description="Tokens that those invitations may take in a day.")
    stale_sessions: int = Field(
        60, ge=2, description="Sessions in a principle's scope, none of them relevant to it, after which it is stale."
    )
