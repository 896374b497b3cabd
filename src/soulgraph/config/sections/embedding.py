from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator


class Section(BaseModel):
    provider: Literal["local", "ollama", "openai"] = Field(
        "local", description="Where vectors are made: here, by Ollama, or by any OpenAI-compatible endpoint."
    )
    model: str | None = Field(
        None, description="The model's name; for local, on Hugging Face or as a folder. Default: all-MiniLM-L6-v2."
    )
    url: str | None = Field(None, description="The endpoint, such as http://localhost:8080/v1. Ollama has a default.")
    key_variable: str | None = Field(None, description="The environment variable that holds the endpoint's key.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.provider != "local" and not self.model:
            raise ValueError("set embedding.model before choosing this provider")
        if self.provider == "openai" and not self.url:
            raise ValueError("set embedding.url before choosing this provider")
        return self
