"""Cursor, both the editor and its command line. Written from its formats, and not tested with the real client."""

from collections.abc import Sequence
from pathlib import Path

from soulgraph.agents.common import hook_settings
from soulgraph.agents.common.additions import Addition
from soulgraph.agents.common.agent import Agent
from soulgraph.agents.common.server_settings import server_addition
from soulgraph.agents.cursor import activity, hooks, installer, paths
from soulgraph.agents.cursor.transcript import CursorTranscript
from soulgraph.core.events import Accepts, Activity, Event, Reply, is_an_end
from soulgraph.core.paths import Home, folder_from_environment
from soulgraph.core.records import Record


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    folder_variables = ("CURSOR_DATA_DIR",)
    readers = (CursorTranscript,)
    spooled_fields = hooks.SPOOLED_FIELDS
    can_register = True
    after_registering = "This is untested with the real Cursor."

    def history_paths(self) -> list[Path]:
        return sorted(folder_from_environment("CURSOR_DATA_DIR", "~/.cursor").glob(f"projects/*/{paths.TRANSCRIPTS}"))

    def first_folder(self, transcript: Path) -> str | None:
        return paths.workspace_of(transcript)

    def recent_activity(self, transcript: str, subagents: Sequence[str], size: int) -> Activity:
        return activity.recent_activity(transcript, size)

    def project_rule_file_names(self) -> tuple[str, ...]:
        return (".cursorrules",)

    def read_event(self, hook: str, payload: Record) -> Event | None:
        return hooks.read_event(self.name, hook, payload)

    def is_sender(self, payload: Record) -> bool:
        return "cursor_version" in payload

    def read_borrowed_event(self, hook: str, payload: Record) -> Event | None:
        own_name = hooks.BY_CLAUDE_NAME.get(hook, "")
        return None if installer.has_hook(self._hooks_file(), own_name) else self.read_event(own_name, payload)

    def accepts(self, event: Event) -> Accepts:
        # At `preToolUse` it takes "ask" as a valid answer, and then runs the call.
        return Accepts(context=not is_an_end(event), notice=False, question=False)

    def write_reply(self, event: Event, reply: Reply) -> Record:
        return hooks.write_reply(reply)

    def asks_before_recording(self) -> bool:
        return True

    def additions(self, home: Home) -> Sequence[Addition]:
        server = hook_settings.server_entry(home)
        server["env"]["CLAUDE_PROJECT_DIR"] = "${workspaceFolder}"  # the editor starts the server in another folder
        return (
            installer.hooks_addition(self._hooks_file(), self.name, home),
            server_addition(self.folder() / "mcp.json", server),
        )

    def _hooks_file(self) -> Path:
        return self.folder() / "hooks.json"


AGENT = Cursor()
