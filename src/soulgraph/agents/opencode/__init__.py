"""OpenCode. Its history is a SQLite database. Its hooks are `plugin.js`, which also registers the MCP server."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from soulgraph.agents.common import hook_settings
from soulgraph.agents.common.additions import Addition, OwnFile
from soulgraph.agents.common.agent import Agent
from soulgraph.agents.opencode import hooks, live_session, tool_calls
from soulgraph.agents.opencode.sessions import OpenCodeSessions
from soulgraph.core.events import Accepts, Activity, Event, Reply
from soulgraph.core.paths import Home, folder_from_environment
from soulgraph.core.records import Record


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    folder_variables = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "OPENCODE_DB")
    readers = (OpenCodeSessions,)
    rule_file_names = ("AGENTS.md",)  # without one it loads CLAUDE.md, which is adopted as Claude Code's
    spooled_fields = hooks.SPOOLED_FIELDS
    can_register = True
    after_registering = "It loads the plugin when it next starts."

    def folder(self) -> Path:
        return folder_from_environment("XDG_CONFIG_HOME", "~/.config") / "opencode"

    def history_paths(self) -> list[Path]:
        data = folder_from_environment("XDG_DATA_HOME", "~/.local/share") / "opencode"
        chosen = [data / name] if (name := os.environ.get("OPENCODE_DB")) else []
        return [*sorted({*data.glob("opencode*.db"), *chosen}), data / "storage" / "session"]

    def first_folder(self, transcript: Path) -> str | None:
        return live_session.first_folder(transcript)

    def recent_activity(self, transcript: str, subagents: Sequence[str], size: int) -> Activity:
        return live_session.recent_activity(transcript, subagents, size)

    def project_rule_file_names(self) -> tuple[str, ...]:
        """Codex ignores an AGENTS.md beside an AGENTS.override.md, so that counts only where OpenCode is installed."""
        return self.rule_file_names if self.folder().is_dir() else ()

    def read_event(self, hook: str, payload: Record) -> Event | None:
        return hooks.read_event(self.name, hook, payload)

    def accepts(self, event: Event) -> Accepts:
        # A plugin cannot raise a permission question. `opencode run` shows no notice, and exits when a turn ends.
        return Accepts(question=False, notice=event.interactive, sending_back=event.interactive)

    def write_reply(self, event: Event, reply: Reply) -> Record:
        return hooks.write_reply(reply)

    def additions(self, home: Home) -> Sequence[Addition]:
        server = hook_settings.server_entry(home)
        installation = {
            "python": sys.executable,
            "client": str(hook_settings.CLIENT),
            "home": str(home.root),
            "seconds": hook_settings.TIMEOUT,
            "server": [server["command"], *server["args"]],
            "tools": tool_calls.WATCHED,
        }
        template = Path(__file__).with_name("plugin.js").read_text()
        text = template.replace("INSTALLATION = {}", f"INSTALLATION = {json.dumps(installation)}")
        return [OwnFile(self.folder() / "plugins" / "soulgraph.js", text, "soulgraph's plugin for OpenCode")]

    def why_hooks_do_not_run(self) -> str | None:
        if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            return "OPENCODE_PURE is set, so it loads no plugins. Unset that variable."
        return None


AGENT = OpenCode()
