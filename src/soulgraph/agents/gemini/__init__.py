"""Gemini CLI. `init` adds an extension to it, so its settings file is never changed."""

from collections.abc import Sequence
from pathlib import Path

from soulgraph.agents.claude_code import installer as claude_code
from soulgraph.agents.common.additions import Addition
from soulgraph.agents.common.agent import Agent
from soulgraph.agents.gemini import activity, extension, hooks, session_files
from soulgraph.agents.gemini.transcript import GeminiSession
from soulgraph.core.events import Accepts, Activity, Event, Reply
from soulgraph.core.paths import Home, folder_from_environment
from soulgraph.core.records import Record, string


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    folder_variables = ("GEMINI_CLI_HOME",)
    readers = (GeminiSession,)
    rule_file_names = ("GEMINI.md",)
    spooled_fields = ("session_id", "transcript_path", "cwd", "source")
    can_register = True
    after_registering = "It starts the MCP server only in folders that you trust."

    def folder(self) -> Path:
        return folder_from_environment("GEMINI_CLI_HOME", "~") / self.folder_name

    def history_paths(self) -> list[Path]:
        return sorted(self.folder().glob("tmp/*/chats"))  # beside them are plans and saved tool output

    def first_folder(self, transcript: Path) -> str | None:
        return session_files.project_root(transcript)

    def subagent_transcripts(self, transcript: Path) -> list[Path]:
        return session_files.of_subagents(transcript)

    def recent_activity(self, transcript: str, subagents: Sequence[str], size: int) -> Activity:
        return activity.recent_activity(Path(transcript), size)

    def project_rule_file_names(self) -> tuple[str, ...]:
        return (*self.rule_file_names, *extension.context_file_names(self.folder()))

    def rule_settings_files(self) -> list[Path]:
        return [self.folder() / extension.SETTINGS]

    def read_event(self, hook: str, payload: Record) -> Event | None:
        return hooks.read_event(self.name, hook, payload)

    def is_sender(self, payload: Record) -> bool:
        """`gemini hooks migrate` copies the commands of Claude Code's hooks as they are."""
        return "timestamp" in payload and "/chats/session-" in string(payload.get("transcript_path"))

    def read_borrowed_event(self, hook: str, payload: Record) -> Event | None:
        if (self.folder() / extension.HOOKS).exists():
            return None
        return self.read_event(string(payload.get("hook_event_name")), payload)

    def accepts(self, event: Event) -> Accepts:
        return hooks.accepts(event)

    def postponed_event(self, event: Event, payload: Record) -> Event | None:
        return hooks.postponed_event(event, payload)

    def write_reply(self, event: Event, reply: Reply) -> Record:
        return hooks.write_reply(event, reply)

    def asks_before_recording(self) -> bool:
        return not extension.policy(self.folder()).is_present()

    def additions(self, home: Home) -> Sequence[Addition]:
        policy = extension.policy(self.folder())  # optional: the person may delete it
        return [*extension.files(self.folder(), home), *([policy] if policy.is_present() else [])]

    def register(self, home: Home) -> list[Path]:
        """The first time, also allow the tools that the person lets Claude Code use without asking."""
        policy = extension.policy(self.folder())
        allows = not self.is_registered() and not policy.path.exists() and claude_code.is_allowed("record")
        changed = super().register(home)
        if allows:
            policy.add()
        return [*changed, policy.path] if allows else changed

    def why_hooks_do_not_run(self) -> str | None:
        return extension.why_inactive(self.folder())


AGENT = Gemini()
