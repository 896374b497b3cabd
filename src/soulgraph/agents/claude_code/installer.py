"""soulgraph's entries in Claude Code's settings: the hooks, the MCP server and the pre-allowed tools."""

import os
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.agents.common import hook_settings
from soulgraph.agents.common.additions import JsonEntries
from soulgraph.agents.common.hook_settings import (
    SERVER,
    add_hooks,
    ensure_child,
    hooks_in,
    remove_hooks,
    server_entry,
)
from soulgraph.agents.common.json_file import Document, JsonFile
from soulgraph.agents.common.server_settings import server_addition
from soulgraph.core.paths import Home
from soulgraph.core.records import mapping

# These tools read the memory, or record what the person really said. None approves, lifts a guard or deletes.
PRE_ALLOWED_TOOLS = ("search", "fetch", "principles", "learn", "record", "record_correction")
PRE_ALLOWED = tuple(f"mcp__{SERVER}__{tool}" for tool in PRE_ALLOWED_TOOLS)


def settings_file() -> JsonFile:
    return JsonFile(claude_dir() / "settings.json")


def servers_file() -> JsonFile:
    return JsonFile((claude_dir() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json")


def planned(home: Home) -> list[str]:
    """What `register` would change. Raises if a file cannot be understood."""
    changes: dict[str, tuple[JsonFile, Callable[[Document], None]]] = {
        f"add hooks ({', '.join(hook_settings.EVENTS)}) to": (settings_file(), partial(_add_hooks, home)),
        "add the MCP server to": (servers_file(), _server(home).change),
    }
    return [f"{what} {file.path}" for what, (file, change) in changes.items() if file.would_change(change)]


def register(home: Home) -> list[Path]:
    """Add the hooks and the MCP server, and return the files that changed."""
    planned(home)  # raises if either file is unusable, before the other is changed
    edits = (
        (settings_file(), partial(_add_hooks, home), remove_hooks),
        (servers_file(), _server(home).change, _server(home).undo),
    )
    return [file.path for file, change, undo in edits if file.add(change, undo)]


def pre_allow(home: Home) -> None:
    """Let the agent use `PRE_ALLOWED` without asking. The rules that were not there before are noted, for removal."""
    file = settings_file()
    missing = [rule for rule in PRE_ALLOWED if rule not in _allowed(file.read())]
    if missing:
        noted = _install_record(home).read().get("allowed", [])
        _install_record(home).add(lambda record: record.update(allowed=sorted({*noted, *missing})), dict.clear)
        file.add(lambda settings: _allowed(settings).extend(missing), remove_hooks)


def is_allowed(tool: str) -> bool:
    """Whether the settings let the agent call this tool of soulgraph's without asking."""
    rules = {f"mcp__{SERVER}", f"mcp__{SERVER}__*", f"mcp__{SERVER}__{tool}"}
    return not rules.isdisjoint(_allowed(settings_file().read()))


def asks_before_recording() -> bool:
    """Whether `init` registered the hooks, but the `record` tool is not pre-allowed."""
    path = settings_file().path
    try:
        found = path.stat()
    except FileNotFoundError:
        return False
    return _asks_before_recording((path, found.st_ino, found.st_mtime_ns, found.st_size))


@lru_cache(maxsize=1)
def _asks_before_recording(stamp: object) -> bool:
    """Each prompt asks this, so the settings are read again only when their `stamp` has changed."""
    return not is_allowed("record") and bool(installed_hooks())


def extend_pre_allowed(home: Home) -> None:
    """Pre-allow all of `PRE_ALLOWED` if `record_correction` is allowed, as it is after an earlier release's `init`."""
    if is_allowed("record_correction"):
        pre_allow(home)


def unregister(home: Home) -> list[Path]:
    added = _install_record(home).read().get("allowed", [])

    def undo(settings: Document) -> None:
        remove_hooks(settings)
        if added and "allow" in mapping(settings.get("permissions")):
            _allowed(settings)[:] = [rule for rule in _allowed(settings) if rule not in added]

    edits = ((settings_file(), undo), (servers_file(), _server(home).undo))
    changed = [file.path for file, remove in edits if file.remove(remove)]
    _install_record(home).path.unlink(missing_ok=True)
    return changed


def installed_hooks() -> dict[str, str]:
    return hooks_in(settings_file())


def _install_record(home: Home) -> JsonFile:
    """The file that lists the permission rules which `pre_allow` added, so that `unregister` removes only those."""
    return JsonFile(home.root / "install.json")


def _allowed(settings: Document) -> list[str]:
    """Return the `permissions.allow` list inside `settings`, adding it if it is missing."""
    permissions: Document = ensure_child(settings_file(), settings, "permissions", {})
    return ensure_child(settings_file(), permissions, "allow", [])


def _add_hooks(home: Home, settings: Document) -> None:
    add_hooks(settings_file(), hook_settings.registration(home), settings)


def _server(home: Home) -> JsonEntries:
    return server_addition(servers_file().path, server_entry(home))
