"""Codex. Its hooks use Claude Code's JSON and the same command, so their events are handled as Claude Code's."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING

from soulgraph.agents.codex.rollout import CodexRollout
from soulgraph.agents.common.agent import Agent
from soulgraph.agents.common.settings_files import read_leniently, strings_in
from soulgraph.core.paths import Home, folder_from_environment

if TYPE_CHECKING:
    from soulgraph.agents.codex.installer import CodexInstaller


class Codex(Agent):
    name = "codex"
    title = "Codex"
    readers = (CodexRollout,)
    rule_file_names = ("AGENTS.override.md", "AGENTS.md")
    can_register = True
    after_registering = "It runs the hooks once you trust them in /hooks."

    def folder(self) -> Path:
        return folder_from_environment("CODEX_HOME", "~/.codex")

    def history_paths(self) -> list[Path]:
        return [self.folder() / "sessions", self.folder() / "archived_sessions"]

    def project_rule_file_names(self) -> tuple[str, ...]:
        config = read_leniently(self.folder() / "config.toml", tomllib.loads)
        return (*self.rule_file_names, *strings_in(config.get("project_doc_fallback_filenames")))

    def rule_settings_files(self) -> list[Path]:
        return [self.folder() / "config.toml"]

    def is_registered(self) -> bool:
        return self._installer().is_registered()

    def register(self, home: Home) -> list[Path]:
        return self._installer().register(home)

    def unregister(self, home: Home) -> list[Path]:
        return self._installer().unregister()

    def _installer(self) -> "CodexInstaller":
        from soulgraph.agents.codex.installer import CodexInstaller  # it needs tomlkit

        return CodexInstaller(self.folder())


AGENT = Codex()
