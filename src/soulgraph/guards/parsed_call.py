"""One tool call, as guards and triggers see it: the commands it runs and the edits it makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from soulgraph.core.messages import Action
from soulgraph.guards.branches import branches
from soulgraph.guards.edits import Edit, edits_by
from soulgraph.guards.powershell import as_bash
from soulgraph.guards.shell import Command, parse, resolve
from soulgraph.guards.tools import EDITING_TOOLS, SHELL_TOOLS


@dataclass(frozen=True)
class Workspace:
    """What is known of the place where a call is made. This one reads no files, which suits history."""

    roots: Sequence[str] = ()  # the project's checkouts
    branch: str | None = None
    home: str | None = None

    def inside(self, path: str) -> str | None:
        """The path from the root of its checkout, or None if it is outside the project."""
        for root in sorted(self.roots, key=len, reverse=True):
            if f"{path}/".startswith(f"{root.rstrip('/')}/"):
                return path[len(root) :].lstrip("/")
        return None

    def branch_at(self, folder: str) -> str | None:
        return self.branch if self.inside(folder) is not None else None

    def read(self, path: str) -> str:
        """What a file holds before it is replaced."""
        return ""


@dataclass(frozen=True)
class ParsedCall:
    workspace: Workspace
    line: str = ""
    commands: Sequence[Command] = ()
    edits: Sequence[Edit] = ()
    passed: bool | None = True  # None while its result is not known, as for a command in the background

    @cached_property
    def branches(self) -> list[set[str]]:
        return branches(self.commands, self.workspace.branch_at)

    @cached_property
    def events(self) -> list[Command | Edit]:
        """What it did, in order. An editing tool that failed changed nothing."""
        events: list[Command | Edit] = list(self.edits) if self.passed is not False and not self.commands else []
        for command in self.commands:
            events.append(command)
            if command.program != "tee" or command.stdin is not None:  # `pytest | tee log` leaves nothing untested
                events += edits_by(command)
        return events


def from_tool(
    tool: str, given: Mapping[str, Any], cwd: str | None, workspace: Workspace, passed: bool | None = True
) -> ParsedCall:
    """A call from a hook's `tool_name` and `tool_input`."""
    if tool in SHELL_TOOLS:
        line = _text(given, "command")
        commands = parse(as_bash(line) if tool == "PowerShell" else line, cwd, workspace.home)
        return ParsedCall(
            workspace, line, commands, [edit for command in commands for edit in edits_by(command)], passed
        )
    name = _text(given, "file_path") or _text(given, "notebook_path")
    path = name if name.startswith("/") and "$" in name else resolve(cwd, name)  # `$id.tsx` is a file's name here
    if tool not in EDITING_TOOLS or not name or not path:
        return ParsedCall(workspace)
    if tool == "Write":
        return ParsedCall(workspace, edits=[Edit(path, _text(given, "content"), None)], passed=passed)
    listed = given.get("edits")
    changes = [change for change in listed if isinstance(change, dict)] if isinstance(listed, list) else [given]
    edits = [Edit(path, _text(c, "new_string") or _text(c, "new_source"), _text(c, "old_string")) for c in changes]
    return ParsedCall(workspace, edits=edits, passed=passed)


def from_action(action: Action, workspace: Workspace) -> ParsedCall:
    given = {"command": action.command, "file_path": action.path, "old_string": action.old}
    given |= {"new_string": action.new, "content": action.new}
    cwd = action.cwd or next(iter(workspace.roots), None)
    is_open = action.outcome == "unknown" or (action.tool, action.outcome) == ("Monitor", "ok")
    return from_tool(action.tool, given, cwd, workspace, None if is_open else action.outcome == "ok")


def _text(given: Mapping[str, Any], name: str) -> str:
    value = given.get(name)
    return value if isinstance(value, str) else ""
