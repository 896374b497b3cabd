"""Parses the tool calls in Codex's rollouts.

A model that calls tools directly leaves a call and its output. In code mode it calls them from a script, and the only
record of each is the item that Codex writes when the call has ended.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from urllib.parse import unquote

from soulgraph.agents.common import patches
from soulgraph.agents.common.patches import FilePatch
from soulgraph.agents.common.reader import finished
from soulgraph.core.messages import Action, Outcome
from soulgraph.core.records import Record, label, mapping, mapping_in, string
from soulgraph.core.secret_paths import is_secret_file

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_EXIT_CODE = re.compile(r'(?:Process exited with code |Exit code: |"exit_code": ?)(-?\d+)')  # Exit code: 1
_RUNNING = re.compile(r"Process running with session ID (\d+)")
_OUTPUT = "\nOutput:\n"  # ends the heading of a command's result
_BY_STATUS: dict[str, Outcome] = {"completed": "ok", "failed": "failed", "declined": "rejected"}


def arguments(call: Record) -> Record:
    return mapping_in(string(call.get("arguments")))


def actions_of_call(template: Action, call: Record) -> Iterator[Action]:
    """Yield the actions of a direct call, as copies of `template`."""
    name, given = call.get("name"), mapping(call.get("action")) or arguments(call)
    if name == "apply_patch":
        yield from _edits(template, patches.files_in(string(call.get("input") or given.get("input"))))
    elif name == "spawn_agent":
        yield replace(template, tool="Agent")
    elif name in _SHELLS or call.get("type") == "local_shell_call":
        command = _command(given.get("cmd") or given.get("command"))
        if folder := label(given.get("workdir")):
            template = replace(template, cwd=_inside(template.cwd, folder))
        if command.startswith("apply_patch"):
            yield from _edits(template, patches.files_in(command))
        elif command:
            yield replace(template, command=command)


def actions_of_item(template: Action, item: Record) -> Iterator[Action]:
    """Yield the finished actions of a `CommandExecution`, `FileChange` or `McpToolCall` item."""
    actions: Iterable[Action] = ()
    if item.get("type") == "McpToolCall":
        actions = [replace(template, tool=f"mcp__{label(item.get('server'))}__{label(item.get('tool'))}")]
    elif "changes" in item:
        actions = _edits(template, map(_changed_file, mapping(item["changes"]).items()))
    elif command := _command(item.get("command")):
        tool = "UserShell" if item.get("source") == "user_shell" else template.tool
        folder = string(item.get("cwd"))
        folder = unquote(folder.removeprefix("file://")) if folder.startswith("file://") else folder
        actions = [replace(template, tool=tool, command=command, cwd=label(folder) or template.cwd)]
    for action in actions:
        yield finished(action, outcome_of_item(item), string(item.get("aggregated_output")))


def outcome_of_item(item: Record) -> Outcome:
    outcome = _BY_STATUS.get(string(item.get("status")), "unknown")
    if outcome == "ok" and "command" in item and item.get("exit_code") != 0:
        return "failed" if item.get("exit_code") else "unknown"
    return outcome


def outcome_of_output(output: str) -> Outcome:
    opening = output[:100]
    first_line = opening.partition("\n")[0]
    if "blocked by PreToolUse hook" in first_line:
        return "denied"
    if opening.startswith("aborted by user") or "rejected by user" in first_line:
        return "rejected"
    if code := _EXIT_CODE.search(output):
        return "ok" if code[1] == "0" else "failed"
    if _RUNNING.search(output) or opening.startswith("Command: "):
        return "unknown"
    return "failed" if "failed" in first_line else "ok"


def running_process(output: str) -> str | None:
    """The id of the process, if the output says that its command has not ended yet."""
    found = _RUNNING.search(output.partition(_OUTPUT)[0])
    return found[1] if found else None


def printed(output: str) -> str:
    """Return what a command printed, without Codex's heading. Older versions wrap it in JSON instead."""
    if output.startswith("{"):
        return string(mapping_in(output).get("output"))
    return output.partition(_OUTPUT)[2]


def _command(given: object) -> str:
    """Return a command line from a string or an argument list. For ["bash", "-lc", SCRIPT], that is the script."""
    if not isinstance(given, list):
        return string(given)
    return string(given[2]) if len(given) == 3 and given[1] in ("-c", "-lc") else " ".join(map(string, given))


def _inside(folder: str | None, path: str) -> str:
    return posixpath.join(folder or "", path)


def _changed_file(entry: tuple[str, object]) -> FilePatch:
    path, change = entry[0], mapping(entry[1])
    if change.get("type") == "add":
        lines = string(change.get("content")).removesuffix("\n").split("\n")
        return FilePatch(path, is_added=True, lines=[f"+{line}" for line in lines])
    lines = string(change.get("unified_diff")).split("\n")
    return FilePatch(path, moved_to=string(change.get("move_path")), lines=lines)


def _edits(template: Action, files: Iterable[FilePatch]) -> Iterator[Action]:
    for number, file in enumerate(files):
        old, new = ("", "") if is_secret_file(file.moved_to) else (file.old, file.new)
        yield replace(
            template,
            key=f"{template.key}:{number}",
            tool="Write" if file.is_added else "Edit",
            path=label(_inside(template.cwd, file.path)),
            old=old or None,
            new=new or None,
        )
