"""One tool call, as guards and triggers see it: the commands it runs and the edits it makes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from soulgraph.core.events import Edit, ToolUse
from soulgraph.core.messages import Action
from soulgraph.core.tools import EDITING_TOOLS, SHELL_TOOLS
from soulgraph.guards.branches import branches
from soulgraph.guards.edits import edits_by
from soulgraph.guards.powershell import as_bash
from soulgraph.guards.shell import Command, parse, resolve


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


def parse_call(use: ToolUse, cwd: str | None, workspace: Workspace, passed: bool | None = True) -> ParsedCall:
    if use.tool in SHELL_TOOLS:
        commands = parse(as_bash(use.command) if use.tool == "PowerShell" else use.command, cwd, workspace.home)
        edits = [edit for command in commands for edit in edits_by(command)]
        return ParsedCall(workspace, use.command, commands, edits, passed)
    edits = [replace(edit, path=path) for edit in use.edits if (path := _full_path(cwd, edit.path))]
    return ParsedCall(workspace, edits=edits, passed=passed)


def _full_path(cwd: str | None, name: str) -> str | None:
    is_literal = name.startswith("/") and "$" in name  # `$id.tsx` is a file's name here, and no variable
    return name if is_literal else resolve(cwd, name)


def from_action(action: Action, workspace: Workspace) -> ParsedCall:
    """A stored call."""
    old = None if action.tool == "Write" else action.old or ""
    edits = (Edit(action.path, action.new or "", old),) if action.path and action.tool in EDITING_TOOLS else ()
    cwd = action.cwd or next(iter(workspace.roots), None)
    is_open = action.outcome == "unknown" or (action.tool, action.outcome) == ("Monitor", "ok")
    passed = None if is_open else action.outcome == "ok"
    return parse_call(ToolUse(action.tool, action.command or "", edits), cwd, workspace, passed)
