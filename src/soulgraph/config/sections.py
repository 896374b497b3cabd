"""The tables of config.toml. Every field has a default, and its description is shown by `soulgraph config`."""

from datetime import time
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, SecretStr, field_validator, model_validator

FALKORDB_SCHEMES = ("falkor", "falkors", "redis", "rediss")
NEO4J_SCHEMES = tuple(name + tls for name in ("neo4j", "bolt") for tls in ("", "+s", "+ssc"))
ToolSet = Literal["soulgraph", "graphiti", "claude-soul"]


class CognitionSettings(BaseModel):
    meditation: bool = Field(
        default=True, description="Meditate on each day's conversations during the following night."
    )
    meditate_at: time = Field(default=time(2, 30), description="Local time of the meditation.")
    daydream: bool = Field(default=True, description="Look for idea seeds once a day.")
    daydream_at: time = Field(default=time(17, 0), description="Local time of the daydream.")
    handoff: bool = Field(
        default=True, description='Keep a note when a session ends, and answer "where was I?" with it.'
    )
    frameworks: bool = Field(default=True, description="Propose ways of working, and weigh the evidence for them.")
    tensions: bool = Field(default=True, description="Point out principles that contradict each other.")
    quick_signals: int = Field(default=20, ge=1, description="Signals between quick reflections.")
    deep_signals: int = Field(default=100, ge=1, description="Signals between deep reflections.")
    meta: bool = Field(
        default=True, description="Review the principles' effect every third deep reflection; adjust the pace."
    )
    soul_files: bool = Field(
        default=True, description="Keep SOUL.md and the other soul files in the home's soul folder."
    )
    session_context: bool = Field(
        default=True, description="Give each new session the identity, state and open threads."
    )
    context_tokens: int = Field(
        default=4500, ge=200, description="Budget for all that is injected when a session starts."
    )
    stop_reminder: bool = Field(
        default=True, description="Remind the agent once to save what a long session has taught."
    )


class DatabaseSettings(BaseModel):
    url: str | None = Field(
        default=None,
        description="A server to use instead of the embedded database: "
        "falkor://:PASSWORD@HOST:6379 or neo4j://USER:PASSWORD@HOST:7687.",
    )

    @field_validator("url")
    @classmethod
    def _names_a_server(cls, url: str | None) -> str | None:
        if not url:
            return None
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in FALKORDB_SCHEMES + NEO4J_SCHEMES and parts.hostname and parts.port != 0
        except ValueError:  # its message could quote the password
            is_valid = False
        if not is_valid or "@" in parts.path + parts.query + parts.fragment:
            raise ValueError(
                "write it like falkor://:PASSWORD@HOST:6379 or neo4j://USER:PASSWORD@HOST:7687, "
                "with the password percent-encoded"
            )
        return url


class EmbeddingSettings(BaseModel):
    provider: Literal["local", "ollama", "openai"] = Field(
        default="local", description="Where vectors are made: here, by Ollama, or by any OpenAI-compatible endpoint."
    )
    model: str | None = Field(
        default=None,
        description="The model's name; for local, on Hugging Face or as a folder. Default: all-MiniLM-L6-v2.",
    )
    url: str | None = Field(
        default=None, description="The endpoint, such as http://localhost:8080/v1. Ollama has a default."
    )
    key_variable: str | None = Field(
        default=None, description="The environment variable that holds the endpoint's key."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.provider != "local" and not self.model:
            raise ValueError("set embedding.model before choosing this provider")
        if self.provider == "openai" and not self.url:
            raise ValueError("set embedding.url before choosing this provider")
        return self


class IngestSettings(BaseModel):
    exclude: list[str] = Field(
        default_factory=list,
        description="Projects never to remember, by name, folder or git remote. Shell wildcards work.",
    )
    unattended: bool = Field(
        default=False, description="Count the prompts of `claude -p`, `codex exec` and the like as typed by you."
    )


class McpSettings(BaseModel):
    tools: list[ToolSet] = Field(
        default=["soulgraph"], min_length=1, description="The tool sets to offer: soulgraph, graphiti, claude-soul."
    )
    client_confirms: bool = Field(
        default=False,
        description="Where a client cannot put soulgraph's question to you, trust its own permission prompt "
        "for tools that approve or delete.",
    )


class ModelSettings(BaseModel):
    backend: Literal["none", "openai", "claude"] = Field(
        default="none",
        description="openai: any OpenAI-compatible endpoint. claude: your own `claude -p`. none: send nothing.",
    )
    name: str | None = Field(
        default=None, description="The model for quick work. Required for openai; haiku for claude."
    )
    deep_name: str | None = Field(default=None, description="The model for deep reflection, if it is another.")
    url: str = Field(
        default="https://api.openai.com/v1", pattern=r"^https?://\S+$", description="The endpoint, for openai."
    )
    key_variable: str | None = Field(
        default=None, description="The environment variable that holds the key. No other is read."
    )
    command: str = Field(default="claude", description="The Claude Code executable, for claude.")
    claude_settings: str | None = Field(
        default=None,
        description="A Claude Code settings file for claude, such as for Bedrock or a gateway. No other is read.",
    )
    claude_variables: list[str] = Field(
        default=[],
        description="Environment variables to pass on to claude, such as `CLAUDE_CODE_OAUTH_TOKEN` or `AWS_*`.",
    )
    daily_calls: int = Field(default=100, ge=0, description="Model calls allowed in a day. Work beyond that waits.")
    daily_dollars: float | None = Field(
        default=None, ge=0, description="No call starts once a day's spend has reached this."
    )
    input_price: float | None = Field(
        default=None, ge=0, description="Dollars per million input tokens, for spend and estimates."
    )
    output_price: float | None = Field(default=None, ge=0, description="Dollars per million output tokens.")
    context_tokens: int | None = Field(
        default=None,
        ge=8000,
        description="Tokens for one request and its answer. Default: 32,000, or 100,000 for claude.",
    )
    background: bool = Field(
        default=True, description="Let the daemon call the model by itself. If not, only commands do."
    )
    extraction: bool = Field(
        default=False, description="Also run Graphiti's own extraction of facts, which sends far more."
    )
    timeout_seconds: float = Field(default=600, gt=0, description="How long one call may take.")


class PrincipleSettings(BaseModel):
    require_approval: bool = Field(default=False, description="Inject no learned principle before you approve it.")
    invitations: bool = Field(
        default=True, description="Invite the agent to record what a prompt teaches or takes back."
    )
    invitation_tokens: int = Field(default=20_000, ge=0, description="Tokens that those invitations may take in a day.")
    stale_sessions: int = Field(
        default=60,
        ge=2,
        description="Sessions in a principle's scope, none of them relevant to it, after which it is stale.",
    )


class RecallSettings(BaseModel):
    enabled: bool = Field(
        default=True, description="Add memories to prompts and tool calls. Principles and search work either way."
    )
    limit: int = Field(default=5, ge=1, le=20, description="The most memories added to one prompt.")
    tokens: int = Field(default=700, ge=150, le=2000, description="The token budget for those memories.")
    threshold: float = Field(
        default=0.4, gt=0, lt=1, description="The confidence that a memory needs to be added. Higher adds fewer."
    )
    other_projects: bool = Field(
        default=True, description="Also recall close matches from other projects, except isolated ones."
    )
    notice: bool = Field(default=True, description="Tell the person in one line what was recalled.")


class ServerSettings(BaseModel):
    url: str | None = Field(default=None, description="The server that holds the memory. `soulgraph connect` sets it.")
    token: SecretStr | None = Field(default=None, description="That server's token.")
