"""Parses the arguments and results of Copilot's tool calls, which are the same in its hooks and its transcripts."""

import re
from dataclasses import dataclass

from soulgraph.agents.common import patches
from soulgraph.core.events import CallResult, Edit, ToolUse
from soulgraph.core.records import mapping, mapping_in, string
from soulgraph.core.tools import BASH, READ

# Hooks that it borrows from Claude Code get Claude Code's name for a tool, with Copilot's own arguments.
SHELLS = {"bash": BASH, "powershell": "PowerShell", "Bash": BASH}
POLLS = ("read_bash", "read_powershell")  # they give the result of a command that was still running
FILE_TOOLS = ("view", "create", "edit", "str_replace_editor", "apply_patch")
_BORROWED_FILE_TOOLS = ("Read", "Write", "Edit")
_HOOK_CONTEXT = re.compile(r'\n\nTool "\w+" \w+\. Additional guidance from ')  # what a hook added follows this
# The last line of a command's result: <shellId: 3 completed with exit code 1>, or <command started … shellId: 3>
_STATUS = re.compile(r"^<([^\n]*)>\Z", re.MULTILINE)
_EXIT_CODE = re.compile(r"exit code (-?\d+)$")
_SHELL_ID = re.compile(r"shellId: ([^\s,;]+)")


@dataclass(frozen=True, slots=True)
class ShellResult:
    result: CallResult
    printed: str
    shell: str  # the id by which the agent later asks about a command that is still running


def tool_use(tool: str, arguments: object, call_id: str = "") -> ToolUse:
    # A text is a patch or, in earlier versions, the arguments as JSON.
    given = mapping_in(arguments) if isinstance(arguments, str) else mapping(arguments)
    if tool in SHELLS:
        return ToolUse(SHELLS[tool], command=string(given.get("command")), id=call_id)
    if tool not in (*FILE_TOOLS, *_BORROWED_FILE_TOOLS):
        return ToolUse(tool, id=call_id)
    if not (path := string(given.get("path"))):
        return ToolUse("Edit", edits=patches.edits_in(string(given.get("input") or arguments)), id=call_id)
    if tool in ("view", "Read") or given.get("command") == "view":
        return ToolUse(READ, opens=path, id=call_id)
    if "file_text" in given:
        return ToolUse("Write", edits=(Edit(path, string(given["file_text"]), None),), id=call_id)
    return ToolUse("Edit", edits=(Edit(path, string(given.get("new_str")), string(given.get("old_str"))),), id=call_id)


def shell_result(text: str) -> ShellResult:
    """Parse what the model is told about a command. Copilot calls it a success whatever its exit code."""
    text = _HOOK_CONTEXT.split(text, maxsplit=1)[0].rstrip()
    if not (status := _STATUS.search(text)):
        return ShellResult("unknown", text, "")
    code, shell = _EXIT_CODE.search(status[1]), _SHELL_ID.search(status[1])
    result: CallResult = "unknown" if not code else "ok" if code[1] == "0" else "failed"
    return ShellResult(result, text[: status.start()].rstrip(), shell[1] if shell else "")
