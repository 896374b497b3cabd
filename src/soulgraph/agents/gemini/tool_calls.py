"""Translates Gemini CLI's tool calls and their results, for hooks and transcripts alike."""

import hashlib
import re
from dataclasses import replace

from soulgraph.agents.common import machine_text
from soulgraph.core.events import CallResult, Edit, ToolUse
from soulgraph.core.messages import Outcome
from soulgraph.core.records import Record, mapping, mappings, string
from soulgraph.core.tools import BASH, READ

TOOLS = {"run_shell_command": BASH, "replace": "Edit", "write_file": "Write", "read_file": READ}
_DENIALS = ("Tool execution blocked", "Tool execution denied", "Agent execution stopped by hook")
# The lines with which Gemini's report of a command ends. Newer versions leave out an exit code of 0.
_STATUS_LINE = re.compile(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_OUTPUT_START = re.compile(r"^Output: (?:\(empty\)$)?", re.MULTILINE)


def tool_use(name: str, arguments: Record) -> ToolUse:
    """Build a `ToolUse`. Hooks are told no call ids, so its id is made from the call, and a repeat has the same one."""
    tool, path = TOOLS.get(name, name), path_in(arguments)
    if tool == BASH:
        folder = string(arguments.get("dir_path") or arguments.get("directory")).replace("\0", "")
        in_background = bool(arguments.get("is_background"))
        use = ToolUse(tool, string(arguments.get("command")), in_background=in_background, folder=folder)
    elif tool == "Write" and path:
        use = ToolUse(tool, edits=(Edit(path, string(arguments.get("content")), None),))
    elif tool == "Edit" and path:
        use = ToolUse(tool, edits=(Edit(path, *(string(arguments.get(key)) for key in ("new_string", "old_string"))),))
    else:
        use = ToolUse(tool, opens=path if tool == READ else "")
    return replace(use, id=hashlib.sha256(ascii(use).encode()).hexdigest()[:16])


def path_in(arguments: Record) -> str:
    return string(arguments.get("file_path") or arguments.get("absolute_path"))


def command_result(report: str) -> tuple[CallResult, str]:
    """Return a command's result and what it printed, given what the model is told of it.

    The result is unknown if the command was cancelled, is in the background, or had its report summarized.
    """
    report = report.strip().removeprefix("<untrusted_context>").removesuffix("</untrusted_context>")
    lines, status = report.strip().split("\n"), dict[str, str]()
    while lines and (line := _STATUS_LINE.fullmatch(lines[-1])) and line[1] not in status:
        status[line[1]] = line[2]
        lines.pop()
    *before, printed = _OUTPUT_START.split("\n".join(lines), maxsplit=1)
    if status.get("Exit Code", "0") != "0" or status.get("Signal", "0") not in ("0", "(none)"):
        return "failed", printed.removesuffix("\nError: (none)")
    has_ended = before and status and not before[0].startswith("Command ")  # Command was cancelled…
    return "ok" if has_ended else "unknown", printed


def response_to(call: Record) -> Record:
    """The response that the model got to a call in a transcript."""
    parts = (mapping(part.get("functionResponse")) for part in mappings(call.get("result")))
    return next((mapping(part.get("response")) for part in parts if part), {})


def output_of(call: Record) -> str:
    return machine_text.without_additions(string(response_to(call).get("output")))


def outcome(call: Record) -> tuple[Outcome, str]:
    """Return the outcome of a call in a transcript, and what it printed. A "success" is only a command that ran."""
    match call.get("status"):
        case "success" if call.get("name") == "run_shell_command":
            return command_result(output_of(call))
        case "success":
            return "ok", ""
        case "cancelled":
            return "rejected", ""
        case "error":
            return "denied" if string(response_to(call).get("error")).startswith(_DENIALS) else "failed", ""
    return "unknown", ""
