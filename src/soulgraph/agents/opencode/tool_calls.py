"""Translates OpenCode's tool calls and their results, for hooks and for history alike."""

import re

from soulgraph.agents.common import machine_text, patches
from soulgraph.core.events import CallResult, Edit, ToolUse
from soulgraph.core.messages import Outcome
from soulgraph.core.records import Record, mapping, mappings, string
from soulgraph.core.tools import BASH, READ

WATCHED = ("bash", "edit", "multiedit", "write", "apply_patch", "patch", "read")  # the plugin reports these calls
# Searches and the agent's own bookkeeping: a record of them would tell nothing about the work.
UNRECORDED = ("glob", "grep", "list", "codesearch", "lsp", "todoread", "todowrite", "batch", "invalid", "plan_enter")
DENIAL = "soulgraph: "  # starts the error of a call that a guard stopped
_DENIALS = (DENIAL, "The user has specified a rule which prevents")
_REFUSALS = ("The user rejected permission", "The user dismissed this question", "Tool execution aborted")
_FEEDBACK = " with the following feedback: "
_HEADING = re.compile(r"^\*\*\* [\w ]{1,11}:(?! )", re.MULTILINE)  # OpenCode also takes `*** Add File:app.py`
_NAMES = {
    "task": "Agent",
    "question": "AskUserQuestion",
    "plan_exit": "ExitPlanMode",
    "skill": "Skill",
    "webfetch": "WebFetch",
    "websearch": "WebSearch",
}


def tool_use(tool: str, given: Record, call_id: str = "") -> ToolUse:
    path = string(given.get("filePath"))
    match tool:
        case "bash":
            return ToolUse(BASH, string(given.get("command")), id=call_id, folder=string(given.get("workdir")))
        case "read":
            return ToolUse(READ, id=call_id, opens=path)
        case "write":
            return ToolUse("Write", edits=(Edit(path, string(given.get("content")), None),) if path else (), id=call_id)
        case "edit" | "multiedit":
            changes = (mappings(given.get("edits")) if tool == "multiedit" else [given]) if path else []
            # An edit with no old text writes the whole file.
            edits = (Edit(path, string(one.get("newString")), string(one.get("oldString")) or None) for one in changes)
            return ToolUse("Edit", edits=tuple(edits), id=call_id)
        case "apply_patch" | "patch":
            patch = _HEADING.sub(r"\g<0> ", string(given.get("patchText")))
            return ToolUse("Edit", edits=patches.edits_in(patch), id=call_id)
    return ToolUse(_NAMES.get(tool, f"mcp__{tool}"), id=call_id)  # any other comes from an MCP server or a plugin


def result_of(exit_code: object) -> CallResult:
    """A command that timed out or was stopped has no exit code."""
    return "unknown" if type(exit_code) is not int else "failed" if exit_code else "ok"


def outcome(part: Record) -> Outcome:
    state = mapping(part.get("state"))
    if state.get("status") == "completed":
        return result_of(mapping(state.get("metadata")).get("exit")) if part.get("tool") == "bash" else "ok"
    if state.get("status") != "error":
        return "unknown"
    error = _error(state)
    return "rejected" if error.startswith(_REFUSALS) else "denied" if error.startswith(_DENIALS) else "failed"


def printed(output: str) -> str:
    """Return what a command printed, given what the model was shown."""
    return "" if output.startswith("(no output)") else machine_text.without_additions(output)


def feedback(state: Record) -> str:
    """What the person typed on rejecting a call."""
    return _error(state).partition(_FEEDBACK)[2].strip()


def _error(state: Record) -> str:
    return string(state.get("error")).removeprefix("Error: ")  # as older releases wrote it
