"""soulgraph's entries in an agent's settings, in the form that Claude Code and Codex share."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from soulgraph.agents.common.json_file import Document, JsonFile
from soulgraph.core.paths import Home
from soulgraph.core.tools import JUDGED_TOOLS, READ, SHELL_TOOLS

SERVER = "soulgraph"  # the MCP server's name
CLIENT = Path(__file__).parents[2] / "hooks" / "client.py"
TIMEOUT = 5  # seconds; only a backstop behind the client's own deadline

# The hook events to register, each with the pattern of tool names that it is limited to, if any.
EVENTS: dict[str, str | None] = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "SubagentStart": None,
    "PreToolUse": "|".join((*JUDGED_TOOLS, READ)),
    # So that the result of a test run is known before the transcript has it.
    "PostToolUse": "|".join(SHELL_TOOLS),
    "PostToolUseFailure": "|".join(SHELL_TOOLS),
    "Stop": None,
    "SessionEnd": None,
}


def command(event: str, home: Home) -> str:
    """The command for a hook. An agent with JSON of its own names itself in `event`, as in `gemini:AfterAgent`."""
    # Python exits 2 when a script is missing, and 2 blocks the prompt: hence the shell, and `|| true`.
    return shlex.join([sys.executable, "-S", "-I", str(CLIENT), event, str(home.root)]) + " 2>/dev/null || true"


def is_ours(hook: Any) -> bool:
    """Whether an entry in a settings file was made by `command`, from this installation or any other."""
    return isinstance(hook, dict) and "soulgraph/hooks/client.py" in str(hook.get("command"))


def registration(home: Home) -> dict[str, dict[str, Any]]:
    """Return, for each event, the group of hooks to add to that event's list in the settings."""
    groups = {}
    for event, matcher in EVENTS.items():
        group: dict[str, Any] = {"matcher": matcher} if matcher else {}
        group["hooks"] = [{"type": "command", "command": command(event, home), "timeout": TIMEOUT}]
        groups[event] = group
    return groups


def server_entry(home: Home) -> dict[str, Any]:
    arguments = ["-P", "-m", "soulgraph", "mcp"]
    return {"type": "stdio", "command": sys.executable, "args": arguments, "env": {"SOULGRAPH_HOME": str(home.root)}}


def hooks_in(file: JsonFile) -> dict[str, str]:
    """Return the soulgraph command that is registered for each event."""
    commands = {}
    for event, _, group in _our_groups(file.read()):
        for hook in filter(is_ours, group["hooks"]):
            commands[event] = hook["command"]
    return commands


def ensure_child[T](file: JsonFile, document: Document, key: str, empty: T) -> T:
    """Return `document[key]`, which is set to `empty` if it is missing. Raise an error if it has another type."""
    value = document.setdefault(key, empty)
    if not isinstance(value, type(empty)):
        raise file.refuse(f'has a "{key}" that is not {"a list" if empty == [] else "an object"}')
    return value


def _our_groups(settings: Document) -> Iterator[tuple[str, list[Any], Document]]:
    """Each group that holds a hook of ours, with its event and the list it is in."""
    hooks = settings.get("hooks")
    if not isinstance(hooks, dict):
        return
    for event, groups in hooks.items():
        if not isinstance(groups, list):
            continue
        for group in list(groups):  # a copy, since the caller may remove the group
            members = group.get("hooks") if isinstance(group, dict) else None
            if isinstance(members, list) and any(map(is_ours, members)):
                yield event, groups, group


def remove_hooks(settings: Document) -> None:
    for _, groups, group in _our_groups(settings):
        group["hooks"] = [hook for hook in group["hooks"] if not is_ours(hook)]
        if not group["hooks"]:
            groups.remove(group)


def add_hooks(file: JsonFile, wanted: Document, settings: Document) -> None:
    """Replace soulgraph's hooks in `settings` with `wanted`, unless they are already the same."""
    present = [(event, group) for event, _, group in _our_groups(settings)]
    if len(present) == len(wanted) and dict(present) == wanted:
        return
    remove_hooks(settings)
    hooks: Document = ensure_child(file, settings, "hooks", {})
    for event, group in wanted.items():
        groups: list[Any] = ensure_child(file, hooks, event, [])
        groups.append(group)


def is_our_server(entry: Any) -> bool:
    return isinstance(entry, dict) and entry.get("args") == server_entry(Home())["args"]
