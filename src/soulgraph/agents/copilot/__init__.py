"""GitHub Copilot CLI. It loads every file in its `hooks` folder, so soulgraph's hooks have a file of their own."""

import json
from collections.abc import Sequence
from pathlib import Path

from soulgraph.agents.common import hook_settings
from soulgraph.agents.common.additions import Addition, OwnFile, mentions_soulgraph
from soulgraph.agents.common.agent import Agent
from soulgraph.agents.common.server_settings import server_addition
from soulgraph.agents.common.settings_files import json_with_comments, read_leniently
from soulgraph.agents.copilot import activity, hooks
from soulgraph.agents.copilot.transcript import CopilotTranscript
from soulgraph.core.events import Accepts, Activity, Event, Reply, is_an_end
from soulgraph.core.paths import Home, folder_from_environment
from soulgraph.core.records import Record


class Copilot(Agent):
    name = "copilot"
    title = "Copilot CLI"
    folder_variables = ("COPILOT_HOME",)
    readers = (CopilotTranscript,)
    rule_file_names = ("copilot-instructions.md",)
    spooled_fields = hooks.SPOOLED_FIELDS
    can_register = True

    def folder(self) -> Path:
        return folder_from_environment("COPILOT_HOME", "~/.copilot")

    def history_paths(self) -> list[Path]:
        return [self._sessions()]

    def first_folder(self, transcript: Path) -> str | None:
        return activity.first_folder(str(transcript))

    def recent_activity(self, transcript: str, subagents: Sequence[str], size: int) -> Activity:
        return activity.recent_activity(transcript, size)

    def project_rule_file_names(self) -> tuple[str, ...]:
        return (".github/copilot-instructions.md",)

    def read_event(self, hook: str, payload: Record) -> Event | None:
        return hooks.read_event(self.name, hook, payload, self._sessions())

    def is_sender(self, payload: Record) -> bool:
        # It runs the hooks in a project's `.claude/settings.json`. Claude Code sends no time, and Gemini CLI, which
        # does, names its transcript at every event.
        if "timestamp" not in payload:
            return False
        return "transcript_path" not in payload or "stop_reason" in payload

    def read_borrowed_event(self, hook: str, payload: Record) -> Event | None:
        if mentions_soulgraph(self._hooks_file()):
            return None
        return self.read_event(hooks.BY_CLAUDE_NAME.get(hook, ""), payload)

    def accepts(self, event: Event) -> Accepts:
        # It never lets a call through on "ask", but with nobody there it denies the call without asking.
        return Accepts(context=not is_an_end(event), notice=False, question=event.interactive)

    def postponed_event(self, event: Event, payload: Record) -> Event | None:
        return hooks.postponed_event(event)

    def write_reply(self, event: Event, reply: Reply) -> Record:
        return hooks.write_reply(reply)

    def asks_before_recording(self) -> bool:
        return True

    def additions(self, home: Home) -> Sequence[Addition]:
        text = json.dumps(hooks.registration(self.name, home), indent=2) + "\n"
        return (
            OwnFile(self._hooks_file(), text, mark="soulgraph/hooks/client.py"),
            server_addition(self.folder() / "mcp-config.json", hook_settings.server_entry(home) | {"tools": ["*"]}),
        )

    def why_hooks_do_not_run(self) -> str | None:
        settings = self.folder() / "settings.json"
        if read_leniently(settings, json_with_comments).get("disableAllHooks"):
            return f"{settings} sets disableAllHooks. Remove that setting."
        return None

    def _sessions(self) -> Path:
        return self.folder() / "session-state"

    def _hooks_file(self) -> Path:
        return self.folder() / "hooks" / "soulgraph.json"


AGENT = Copilot()
