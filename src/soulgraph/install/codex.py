"""soulgraph's entries in Codex's settings: the hooks in hooks.json, and the MCP server in config.toml."""

from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home, codex_dir, write_atomically
from soulgraph.hooks import events
from soulgraph.install import claude_code
from soulgraph.install.claude_code import SERVER
from soulgraph.install.json_file import JsonFile

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")  # those that Codex has too


def _hooks_file() -> JsonFile:
    return JsonFile(codex_dir() / "hooks.json")


def _config_path() -> Path:
    return codex_dir() / "config.toml"


def _config() -> tomlkit.TOMLDocument:
    path = _config_path()
    try:
        document = tomlkit.parse(path.read_bytes().decode() if path.exists() else "")
        if not isinstance(document.get("mcp_servers", {}), dict):
            raise ValueError("mcp_servers is not a table")
    except (OSError, ValueError, TOMLKitError) as error:
        raise SoulgraphError(f"{path} cannot be used ({error}). It was left as it is: correct it first.") from None
    return document


def _write_config(text: str) -> None:
    path = _config_path()
    write_atomically(path.resolve(), text, path.stat().st_mode & 0o777 if path.exists() else 0o600)


def _entry(config: tomlkit.TOMLDocument) -> Any:
    return config.get("mcp_servers", {}).get(SERVER)


def is_registered() -> bool:
    try:
        return bool(claude_code.hooks_in(_hooks_file()))
    except SoulgraphError:
        return False


def register(home: Home) -> list[Path]:
    """Returns the files that changed. Neither is touched unless both can be understood."""
    config, file = _config(), _hooks_file()
    wanted = {event: group for event, group in events.registration(home).items() if event in EVENTS}
    changed = [file.path] * file.add(partial(claude_code.add_hooks, file, wanted), claude_code.remove_hooks)
    entry = {name: value for name, value in claude_code.server_entry(home).items() if name != "type"}
    present, before = _entry(config), config.as_string()
    if present is None:
        config.setdefault("mcp_servers", tomlkit.table(is_super_table=True))[SERVER] = entry
    elif claude_code.is_our_server(present) and any(present.get(name) != value for name, value in entry.items()):
        present.update(entry)
    if config.as_string() != before:
        _write_config(config.as_string())
        changed.append(_config_path())
    return changed


def unregister() -> list[Path]:
    file = _hooks_file()
    changed = [file.path] if is_registered() and file.remove(claude_code.remove_hooks) else []
    if _config_path().exists() and SERVER.encode() in _config_path().read_bytes():
        config: Any = _config()
        if claude_code.is_our_server(_entry(config)):
            del config["mcp_servers"][SERVER]
            if not config.get("mcp_servers"):
                config.pop("mcp_servers", None)
            left = config.as_string().rstrip("\n")
            _write_config(left + "\n") if left else _config_path().unlink()
            changed.append(_config_path())
    return changed
