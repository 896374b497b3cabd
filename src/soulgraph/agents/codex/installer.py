"""soulgraph's entries in Codex's settings: the hooks in hooks.json, and the MCP server in config.toml."""

from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from soulgraph.agents.common import hook_settings
from soulgraph.agents.common.hook_settings import SERVER
from soulgraph.agents.common.json_file import JsonFile
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home, write_atomically
from soulgraph.core.tools import JUDGED_TOOLS

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")  # those of Claude Code's that Codex has too


class CodexInstaller:
    def __init__(self, folder: Path) -> None:
        self._hooks, self._config_path = JsonFile(folder / "hooks.json"), folder / "config.toml"

    def is_registered(self) -> bool:
        try:
            return bool(hook_settings.hooks_in(self._hooks))
        except SoulgraphError:
            return False

    def register(self, home: Home) -> list[Path]:
        """Add the hooks and the MCP server, and return the files that changed. Both must parse, or neither changes."""
        config, changed = self._config(), []
        wanted = {event: group for event, group in hook_settings.registration(home).items() if event in EVENTS}
        wanted["PreToolUse"]["matcher"] = "|".join(JUDGED_TOOLS)  # Codex reads files through the shell
        if self._hooks.add(partial(hook_settings.add_hooks, self._hooks, wanted), hook_settings.remove_hooks):
            changed.append(self._hooks.path)
        entry = {name: value for name, value in hook_settings.server_entry(home).items() if name != "type"}
        present, before = _server_in(config), config.as_string()
        if present is None:
            config.setdefault("mcp_servers", tomlkit.table(is_super_table=True))[SERVER] = entry
        elif hook_settings.is_our_server(present) and any(present.get(name) != value for name, value in entry.items()):
            present.update(entry)
        if config.as_string() != before:
            self._write_config(config.as_string())
            changed.append(self._config_path)
        return changed

    def unregister(self) -> list[Path]:
        changed = []
        if self.is_registered() and self._hooks.remove(hook_settings.remove_hooks):
            changed.append(self._hooks.path)
        if not (self._config_path.exists() and SERVER.encode() in self._config_path.read_bytes()):
            return changed
        config: Any = self._config()
        if not hook_settings.is_our_server(_server_in(config)):
            return changed
        del config["mcp_servers"][SERVER]
        if not config.get("mcp_servers"):
            config.pop("mcp_servers", None)
        if left := config.as_string().rstrip("\n"):
            self._write_config(left + "\n")
        else:
            self._config_path.unlink()
        return [*changed, self._config_path]

    def _config(self) -> tomlkit.TOMLDocument:
        path = self._config_path
        try:
            document = tomlkit.parse(path.read_bytes().decode() if path.exists() else "")
            if not isinstance(document.get("mcp_servers", {}), dict):
                raise ValueError("mcp_servers is not a table")
        except (OSError, ValueError, TOMLKitError) as error:
            raise SoulgraphError(f"{path} cannot be used ({error}). It was left as it is: correct it first.") from None
        return document

    def _write_config(self, text: str) -> None:
        path = self._config_path
        write_atomically(path.resolve(), text, path.stat().st_mode & 0o777 if path.exists() else 0o600)


def _server_in(config: tomlkit.TOMLDocument) -> Any:
    return config.get("mcp_servers", {}).get(SERVER)
