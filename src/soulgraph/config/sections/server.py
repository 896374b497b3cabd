from pydantic import BaseModel, Field, SecretStr


class Section(BaseModel):
    url: str | None = Field(None, description="The server that holds the memory. `soulgraph connect` sets it.")
    token: SecretStr | None = Field(None, description="That server's token.")
