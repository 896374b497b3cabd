"""soulgraph's entries in Claude Code's settings: the hooks, the MCP server and the pre-allowed tools."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from soulgraph.core.paths import Home, claude_dir
from soulgraph.hooks import events
from soulgraph.install.json_file import Document, JsonFile

SERVER = "soulgraph"
# Reading the memory, and recording what the person really said. Nothing that approves, lifts or deletes.
_PRE_ALLOWED = ("search", "principles", "learn", "record", "record_correction")
PRE_ALLOWED = tuple(f"mcp__{SERVER}__{tool}" for tool in _PRE_ALLOWED)
PLUGIN_TOOLS = tuple(f"mcp__plugin_{SERVER}_{SERVER}__{tool}" for tool in ("record", "learn"))


def settings_file() -> JsonFile:
    return JsonFile(claude_dir() / "settings.json")


def servers_file() -> JsonFile:
    return JsonFile((claude_dir() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json")


def server_entry(home: Home) -> dict[str, Any]:
    arguments = ["-P", "-m", "soulgraph", "mcp"]
    return {"type": "stdio", "command": sys.executable, "args": arguments, "env": {"SOULGRAPH_HOME": str(home.root)}}


def planned(home: Home) -> list[str]:
    """What `register` would change. Raises if a file cannot be understood."""
    changes = {
        f"add hooks ({', '.join(events.EVENTS)}) to": (settings_file(), partial(_add_hooks, home)),
        "add the MCP server to": (servers_file(), partial(_add_server, home)),
    }
    return [f"{what} {file.path}" for what, (file, change) in changes.items() if file.would_change(change)]


def register(home: Home) -> list[Path]:
    """Returns the files that changed."""
    planned(home)  # neither file is touched unless both can be
    edits = (
        (settings_file(), partial(_add_hooks, home), remove_hooks),
        (servers_file(), partial(_add_server, home), _remove_server),
    )
    return [file.path for file, change, undo in edits if file.add(change, undo)]


def pre_allow(home: Home) -> None:
    """Let the agent use `PRE_ALLOWED` without asking. The rules that were not there before are noted, for removal."""
    file = settings_file()
    missing = [rule for rule in PRE_ALLOWED if rule not in _allowed(file.read())]
    if missing:
        noted = _receipt(home).read().get("allowed", [])
        _receipt(home).add(lambda receipt: receipt.update(allowed=sorted({*noted, *missing})), dict.clear)
        file.add(lambda settings: _allowed(settings).extend(missing), remove_hooks)


def is_allowed(tool: str) -> bool:
    return not {f"mcp__{SERVER}", f"mcp__{SERVER}__*", f"mcp__{SERVER}__{tool}"}.isdisjoint(
        _allowed(settings_file().read())
    )


def asks_before_recording() -> bool:
    """Whether `init` registered soulgraph without leave to use the `record` tool."""
    return not is_allowed("record") and bool(installed_hooks())


def extend_leave(home: Home) -> None:
    """Someone who let the agent record corrections unasked gets the tools that have joined that one."""
    if is_allowed("record_correction"):
        pre_allow(home)


def unregister(home: Home) -> list[Path]:
    added = _receipt(home).read().get("allowed", [])

    def undo(settings: Document) -> None:
        remove_hooks(settings)
        if added and "allow" in settings.get("permissions", {}):
            _allowed(settings)[:] = [rule for rule in _allowed(settings) if rule not in added]

    edits = ((settings_file(), undo), (servers_file(), _remove_server))
    changed = [file.path for file, remove in edits if file.remove(remove)]
    _receipt(home).path.unlink(missing_ok=True)
    return changed


def installed_hooks() -> dict[str, str]:
    return hooks_in(settings_file())


def hooks_in(file: JsonFile) -> dict[str, str]:
    """The command that is registered for each event."""
    found = _groups(file.read())
    return {event: hook["command"] for event, _, group in found for hook in group["hooks"] if events.is_ours(hook)}


def _receipt(home: Home) -> JsonFile:
    return JsonFile(home.root / "install.json")


def _inside[T](file: JsonFile, document: Document, key: str, empty: T) -> T:
    value = document.setdefault(key, empty)
    if not isinstance(value, type(empty)):
        raise file.refuse(f'has a "{key}" that is not {"a list" if empty == [] else "an object"}')
    return value


def _allowed(settings: Document) -> list[str]:
    permissions: Document = _inside(settings_file(), settings, "permissions", {})
    return _inside(settings_file(), permissions, "allow", [])


def _groups(settings: Document) -> Iterator[tuple[str, list[Any], Document]]:
    """Each group that holds a hook of ours, with its event and the list it is in."""
    hooks = settings.get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        for group in list(groups) if isinstance(groups, list) else ():
            members = group.get("hooks") if isinstance(group, dict) else None
            if isinstance(members, list) and any(map(events.is_ours, members)):
                yield event, groups, group


def remove_hooks(settings: Document) -> None:
    for _, groups, group in _groups(settings):
        group["hooks"] = [hook for hook in group["hooks"] if not events.is_ours(hook)]
        if not group["hooks"]:
            groups.remove(group)


def _add_hooks(home: Home, settings: Document) -> None:
    add_hooks(settings_file(), events.registration(home), settings)


def add_hooks(file: JsonFile, wanted: Document, settings: Document) -> None:
    present = [(event, group) for event, _, group in _groups(settings)]
    if len(present) == len(wanted) and dict(present) == wanted:
        return
    remove_hooks(settings)
    hooks: Document = _inside(file, settings, "hooks", {})
    for event, group in wanted.items():
        groups: list[Any] = _inside(file, hooks, event, [])
        groups.append(group)


def is_our_server(entry: Any) -> bool:
    return isinstance(entry, dict) and entry.get("args") == server_entry(Home())["args"]


def _add_server(home: Home, state: Document) -> None:
    servers: Document = _inside(servers_file(), state, "mcpServers", {})
    if SERVER not in servers or is_our_server(servers[SERVER]):  # one that the person set up stays theirs
        servers[SERVER] = server_entry(home)


def _remove_server(state: Document) -> None:
    servers = state.get("mcpServers")
    if isinstance(servers, dict) and is_our_server(servers.get(SERVER)):
        del servers[SERVER]
