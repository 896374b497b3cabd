"""Codex. Its hooks use Claude Code's JSON, with the differences that `hooks` amends."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from soulgraph.agents.claude_code import hooks as claude_hooks
from soulgraph.agents.codex import activity, hooks
from soulgraph.agents.codex.rollout import CodexRollout
from soulgraph.agents.common.agent import Agent
from soulgraph.agents.common.settings_files import read_leniently, strings_in
from soulgraph.core.events import Accepts, Activity, Event, Reply
from soulgraph.core.paths import Home, folder_from_environment
from soulgraph.core.records import Record, mapping, string

if TYPE_CHECKING:
    from soulgraph.agents.common.additions import Addition


class Codex(Agent):
    name = "codex"
    title = "Codex"
    folder_variables = ("CODEX_HOME",)
    readers = (CodexRollout,)
    rule_file_names = ("AGENTS.override.md", "AGENTS.md")
    spooled_fields = claude_hooks.SPOOLED_FIELDS
    can_register = True
    after_registering = "It runs the hooks once you trust them in /hooks."

    def folder(self) -> Path:
        return folder_from_environment("CODEX_HOME", "~/.codex")

    def history_paths(self) -> list[Path]:
        return [self.folder() / "sessions", self.folder() / "archived_sessions"]

    def first_folder(self, transcript: Path) -> str | None:
        return string(mapping(activity.opening(str(transcript)).get("payload")).get("cwd")) or None

    def recent_activity(self, transcript: str, subagents: Sequence[str], size: int) -> Activity:
        return activity.recent_activity(transcript, subagents, size)

    def project_rule_file_names(self) -> tuple[str, ...]:
        config = read_leniently(self.folder() / "config.toml", tomllib.loads)
        return (*self.rule_file_names, *strings_in(config.get("project_doc_fallback_filenames")))

    def rule_settings_files(self) -> list[Path]:
        return [self.folder() / "config.toml"]

    def read_event(self, hook: str, payload: Record) -> Event | None:
        return hooks.read_event(self.name, hook, payload)

    def is_sender(self, payload: Record) -> bool:
        return hooks.is_sender(payload)

    def accepts(self, event: Event) -> Accepts:
        return hooks.accepts(event)

    def write_reply(self, event: Event, reply: Reply) -> Record:
        return claude_hooks.write_reply(event.hook, reply)

    def additions(self, home: Home) -> Sequence["Addition"]:
        from soulgraph.agents.codex import installer  # it needs tomlkit

        return installer.additions(self.folder(), home)

    def why_hooks_do_not_run(self) -> str | None:
        from soulgraph.agents.codex import trust  # no hook needs it

        return trust.why_hooks_do_not_run(self.folder())


AGENT = Codex()
