"""One tool call, as guards and triggers see it: the commands it runs and the edits it makes."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from soulgraph.core.events import Edit, ToolUse
from soulgraph.core.messages import Action
from soulgraph.core.tools import EDITING_TOOLS, READ, SHELL_TOOLS
from soulgraph.guards.branches import branches
from soulgraph.guards.edits import edits_by, full_path
from soulgraph.guards.powershell import as_bash
from soulgraph.guards.shell import Command, parse


@dataclass(frozen=True)
class Workspace:
    """The checkouts and the branch in which a tool call is made.

    This base class reads no files, so it suits stored history. `DiskWorkspace` is for live calls.
    """

    roots: Sequence[str] = ()  # the project's checkouts
    branch: str | None = None
    home: str | None = None

    def inside(self, path: str) -> str | None:
        """Return the path relative to the root of its checkout, or None if it is outside the project."""
        for root in sorted(self.roots, key=len, reverse=True):
            if f"{path}/".startswith(f"{root.rstrip('/')}/"):
                return path[len(root) :].lstrip("/")
        return None

    def branch_at(self, folder: str) -> str | None:
        return self.branch if self.inside(folder) is not None else None

    def read(self, path: str) -> str:
        """Return a file's content before an edit replaces it, or an empty string if that is not known."""
        return ""


@dataclass(frozen=True)
class ParsedCall:
    workspace: Workspace
    line: str = ""
    commands: Sequence[Command] = ()
    edits: Sequence[Edit] = ()
    passed: bool | None = True  # None while its result is not known, as for a command in the background
    opens: str | None = None  # the full path that a reading tool opens

    @cached_property
    def branches(self) -> list[set[str]]:
        return branches(self.commands, self.workspace.branch_at)

    @cached_property
    def events(self) -> list[Command | Edit]:
        """The call's commands and edits, in order. An editing tool that failed has none."""
        events: list[Command | Edit] = list(self.edits) if self.passed is not False and not self.commands else []
        for command in self.commands:
            events.append(command)
            # The log that `pytest | tee log` writes is not an edit that needs another test run.
            if command.program != "tee" or command.stdin is not None:
                events += edits_by(command)
        return events


def parse_call(use: ToolUse, cwd: str | None, workspace: Workspace, passed: bool | None = True) -> ParsedCall:
    cwd = posixpath.normpath(posixpath.join(cwd or "", use.folder)) if use.folder else cwd
    if use.tool in SHELL_TOOLS:
        commands = parse(as_bash(use.command) if use.tool == "PowerShell" else use.command, cwd, workspace.home)
        edits = [edit for command in commands for edit in edits_by(command)]
        return ParsedCall(workspace, use.command, commands, edits, passed)
    edits = [replace(edit, path=path) for edit in use.edits if (path := full_path(cwd, edit.path))]
    return ParsedCall(workspace, edits=edits, passed=passed, opens=full_path(cwd, use.opens) if use.opens else None)


def from_action(action: Action, workspace: Workspace) -> ParsedCall:
    """Parse a stored tool call."""
    old = None if action.tool == "Write" else action.old or ""
    edits = (Edit(action.path, action.new or "", old),) if action.path and action.tool in EDITING_TOOLS else ()
    cwd = action.cwd or next(iter(workspace.roots), None)
    # Monitor runs its command in the background, so its "ok" says only that the command started.
    is_unknown = action.outcome == "unknown" or (action.tool, action.outcome) == ("Monitor", "ok")
    passed = None if is_unknown else action.outcome == "ok"
    opens = action.path if action.path and action.tool == READ else ""
    return parse_call(ToolUse(action.tool, action.command or "", edits, opens=opens), cwd, workspace, passed)
