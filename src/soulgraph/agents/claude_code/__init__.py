"""Claude Code. `init` always sets it up, through `installer`. `rule_settings` says which rule files it loads."""

from collections.abc import Sequence
from pathlib import Path

from soulgraph.agents.claude_code import activity, hooks, installer, paths
from soulgraph.agents.claude_code.prompt_history import PromptHistory
from soulgraph.agents.claude_code.transcript import ClaudeTranscript
from soulgraph.agents.common.agent import Agent
from soulgraph.core.events import Accepts, Activity, Event, Reply
from soulgraph.core.records import Record


class ClaudeCode(Agent):
    name = "claude-code"
    title = "Claude Code"
    folder_variables = ("CLAUDE_CONFIG_DIR",)
    readers = (PromptHistory, ClaudeTranscript)
    spooled_fields = hooks.SPOOLED_FIELDS

    def folder(self) -> Path:
        return paths.claude_dir()

    @property
    def folder_name(self) -> str:
        return ".claude"

    def history_paths(self) -> list[Path]:
        return [self.folder() / "projects", self.folder() / "history.jsonl"]

    def first_folder(self, transcript: Path) -> str | None:
        return paths.opening_field(transcript, "cwd")

    def recent_activity(self, transcript: str, subagents: Sequence[str], size: int) -> Activity:
        return activity.recent_activity(transcript, subagents, size)

    def read_event(self, hook: str, payload: Record) -> Event | None:
        return hooks.read_event(self.name, hook, payload)

    def accepts(self, event: Event) -> Accepts:
        return Accepts()

    def write_reply(self, event: Event, reply: Reply) -> Record:
        return hooks.write_reply(event.hook, reply)

    def asks_before_recording(self) -> bool:
        return installer.asks_before_recording()


AGENT = ClaudeCode()
