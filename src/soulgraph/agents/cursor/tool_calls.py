"""Parses Cursor's tool calls. A transcript has the model's call, and a hook has what Cursor made of it."""

from soulgraph.agents.common import patches
from soulgraph.core.events import Edit, ToolUse
from soulgraph.core.records import mapping, string
from soulgraph.core.tools import BASH, READ


def tool_use(tool: str, arguments: object, call_id: str = "") -> ToolUse:
    given = mapping(arguments)
    path = string(given.get("file_path") or given.get("path"))
    match tool:
        case "Shell":
            folder = string(given.get("cwd") or given.get("working_directory"))
            return ToolUse(BASH, command=string(given.get("command")), folder=folder, id=call_id)
        case "Read" | "ReadFile":
            return ToolUse(READ, opens=path, id=call_id)
        case "ApplyPatch":
            return ToolUse("Edit", edits=patches.edits_in(string(arguments)), id=call_id)
        case "Write" if path and "new_string" not in given:  # a hook gets any edit as the file's whole new text
            text = string(given.get("content") or given.get("contents"))
            return ToolUse("Write", edits=(Edit(path, text, None),), id=call_id)
        case "Write" | "StrReplace" | "Delete" if path:
            edit = Edit(path, string(given.get("new_string")), string(given.get("old_string")))
            return ToolUse("Edit", edits=(edit,), id=call_id)
    return ToolUse(tool, id=call_id)
