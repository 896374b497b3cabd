from typing import Literal

from pydantic import BaseModel, Field


class Section(BaseModel):
    backend: Literal["none", "openai", "claude"] = Field(
        "none", description="openai: any OpenAI-compatible endpoint. claude: your own `claude -p`. none: send nothing."
    )
    name: str | None = Field(None, description="The model for quick work. Required for openai; haiku for claude.")
    deep_name: str | None = Field(None, description="The model for deep reflection, if it is another.")
    url: str = Field("https://api.openai.com/v1", pattern=r"^https?://\S+$", description="The endpoint, for openai.")
    key_variable: str | None = Field(None, description="The environment variable that holds the key. No other is read.")
    command: str = Field("claude", description="The Claude Code executable, for claude.")
    claude_settings: str | None = Field(
        None, description="A Claude Code settings file for claude, such as for Bedrock or a gateway. No other is read."
    )
    claude_variables: list[str] = Field(
        [], description="Environment variables to pass on to claude, such as `CLAUDE_CODE_OAUTH_TOKEN` or `AWS_*`."
    )
    daily_calls: int = Field(100, ge=0, description="Model calls allowed in a day. Work beyond that waits.")
    daily_dollars: float | None = Field(None, ge=0, description="No call starts once a day's spend has reached this.")
    input_price: float | None = Field(
        None, ge=0, description="Dollars per million input tokens, for spend and estimates."
    )
    output_price: float | None = Field(None, ge=0, description="Dollars per million output tokens.")
    context_tokens: int | None = Field(
        None, ge=8000, description="How much one request and its answer may hold: 32,000, or 100,000 for claude."
    )
    background: bool = Field(True, description="Let the daemon call the model by itself. If not, only commands do.")
    extraction: bool = Field(False, description="Also run Graphiti's own extraction of facts, which sends far more.")
    timeout_seconds: float = Field(600, gt=0, description="How long one call may take.")
