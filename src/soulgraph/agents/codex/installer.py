"""soulgraph's entries in Codex's settings: the hooks in hooks.json, and the MCP server in config.toml."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from soulgraph.agents.common import hook_settings
from soulgraph.agents.common.additions import Addition, JsonEntries, mentions_soulgraph
from soulgraph.agents.common.hook_settings import SERVER, TIMEOUT, ensure_child, is_ours
from soulgraph.agents.common.json_file import Document, JsonFile
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home, write_atomically
from soulgraph.core.records import mapping, mappings

# The hook events to register, each with the pattern of tool names that it is limited to, if any.
EVENTS: dict[str, str | None] = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "SubagentStart": None,
    "PreToolUse": "Bash|apply_patch",  # Codex reads files through the shell
    "PostToolUse": "Bash",
    "SubagentStop": None,
    "Stop": None,
    "SessionEnd": None,
}
_SESSION_END_TIMEOUT = 3  # seconds; Codex warns of a longer one
# Codex gives a server little of its environment, and the server may be what starts the daemon.
_PASSED_VARIABLES = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CACHE_HOME"]


def additions(folder: Path, home: Home) -> list[Addition]:
    file = JsonFile(folder / "hooks.json")
    hooks = JsonEntries(file, partial(_add_hooks, file, home), hook_settings.remove_hooks)
    return [hooks, ServerEntry(folder / "config.toml", home)]


def _add_hooks(file: JsonFile, home: Home, settings: Document) -> None:
    """Add the hooks, and disturb as little as possible: Codex ties its trust to a hook's text and its position.

    So a hook of an earlier release, which names no agent, stays as it is if it runs this installation.
    """
    events: Document = ensure_child(file, settings, "hooks", {})
    for event, matcher in EVENTS.items():
        groups: list[Any] = ensure_child(file, events, event, [])
        command = hook_settings.command(f"codex:{event}", home)
        present = [hook for group in mappings(groups) for hook in mappings(group.get("hooks")) if is_ours(hook)]
        for hook in present:
            if hook["command"] != hook_settings.command(event, home):
                hook["command"] = command
        if not present:
            timeout = _SESSION_END_TIMEOUT if event == "SessionEnd" else TIMEOUT
            hook = {"type": "command", "command": command, "timeout": timeout}
            groups.append(({"matcher": matcher} if matcher else {}) | {"hooks": [hook]})


@dataclass(frozen=True)
class ServerEntry:
    """The MCP server's table in config.toml. A server of that name which the person set up is left alone."""

    path: Path
    home: Home

    def is_present(self) -> bool:
        return mentions_soulgraph(self.path) and hook_settings.is_our_server(_server_in(self._read()))

    def is_current(self) -> bool:
        return self._with_server() == self._read().as_string()

    def add(self) -> None:
        self._write(self._with_server())

    def remove(self) -> None:
        config: Any = self._read()
        del config["mcp_servers"][SERVER]
        if not config.get("mcp_servers"):
            config.pop("mcp_servers", None)
        if left := config.as_string().rstrip("\n"):
            self._write(left + "\n")
        else:
            self.path.unlink()

    def _with_server(self) -> str:
        config = self._read()
        entry = {name: value for name, value in hook_settings.server_entry(self.home).items() if name != "type"}
        present = _server_in(config)
        if present is None:
            servers = config.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
            servers[SERVER] = {"env_vars": _PASSED_VARIABLES} | entry
        elif hook_settings.is_our_server(present):
            entry["env"] = dict(mapping(present.get("env"))) | entry["env"]  # the person may have added variables
            entry["env_vars"] = present.get("env_vars", _PASSED_VARIABLES)
            present.update({name: value for name, value in entry.items() if present.get(name) != value})
        return config.as_string()

    def _read(self) -> tomlkit.TOMLDocument:
        try:
            document = tomlkit.parse(self.path.read_bytes().decode() if self.path.exists() else "")
            if not isinstance(document.get("mcp_servers", {}), dict):
                raise ValueError("mcp_servers is not a table")
        except (OSError, ValueError, TOMLKitError) as error:
            problem = f"{self.path} cannot be used ({error})"
            raise SoulgraphError(f"{problem}. It was left as it is: correct it first.") from None
        return document

    def _write(self, text: str) -> None:
        mode = self.path.stat().st_mode & 0o777 if self.path.exists() else 0o600
        write_atomically(self.path.resolve(), text, mode)


def _server_in(config: tomlkit.TOMLDocument) -> Any:
    return config.get("mcp_servers", {}).get(SERVER)
