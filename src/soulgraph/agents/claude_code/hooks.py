"""Translates Claude Code's hook JSON to events, and replies back to JSON."""

import re
from collections.abc import Iterator
from typing import TypedDict

from soulgraph.agents.claude_code import tool_calls
from soulgraph.agents.common import machine_text
from soulgraph.agents.common.hook_settings import SERVER
from soulgraph.core.encoding import encodable
from soulgraph.core.events import (
    CallResult,
    Edit,
    Event,
    PromptSubmitted,
    Reply,
    SessionEnded,
    SessionStarted,
    SubagentStarted,
    ToolCall,
    ToolFinished,
    ToolUse,
    TranscriptGrew,
    TurnEnded,
)
from soulgraph.core.records import Record, mapping, mappings, string
from soulgraph.core.tools import EDITING_TOOLS, READ, SHELL_TOOLS

SPOOLED_FIELDS = ("session_id", "transcript_path", "agent_transcript_path", "cwd", "source")
NOTIFICATION = "<task-notification>"
PLUGIN_TOOLS = tuple(f"mcp__plugin_{SERVER}_{SERVER}__{tool}" for tool in ("record", "learn", "search", "fetch"))
# If a tool's response has one of these fields, the absence of an error does not mean that the command exited with 0.
_UNKNOWN_RESULT_FIELDS = ("backgroundTaskId", "taskId", "interrupted", "returnCodeInterpretation")
_EXIT_CODE = re.compile(r"exit(?: code)? (\d+)\)?$")  # Background command "pytest" completed (exit code 0)


class _Common(TypedDict):
    agent: str
    hook: str
    session: str | None
    subagent: str
    cwd: str | None
    transcript: str


def read_event(agent: str, hook: str, payload: Record) -> Event | None:
    def text(key: str) -> str:
        return encodable(string(payload.get(key)))

    common: _Common = {
        "agent": agent,
        "hook": hook,
        "session": text("session_id") or None,
        "subagent": text("agent_id"),
        "cwd": text("cwd") or None,
        "transcript": string(payload.get("transcript_path")),
    }
    match hook:
        case "SessionStart":
            return SessionStarted(**common, source=text("source"))
        case "UserPromptSubmit":
            prompt = text("prompt")
            return PromptSubmitted(**common, prompt=prompt, background_results=tuple(announced_results(prompt)))
        case "SubagentStart":
            return SubagentStarted(**common)
        case "PreToolUse":
            use = tool_use(text("tool_name"), mapping(payload.get("tool_input")), text("tool_use_id"))
            return ToolCall(**common, use=use, is_plugin_tool=use.tool in PLUGIN_TOOLS)
        case "PostToolUse":
            return ToolFinished(**common, call_id=text("tool_use_id"), result=result_of(payload.get("tool_response")))
        case "PostToolUseFailure":
            command = encodable(tool_use(text("tool_name"), mapping(payload.get("tool_input"))).command)
            error = tool_calls.printed(text("error")) if command and not payload.get("is_interrupt") else ""
            return ToolFinished(**common, call_id=text("tool_use_id"), result="failed", command=command, error=error)
        case "Stop":
            return TurnEnded(
                **common,
                last_words=text("last_assistant_message"),
                was_sent_back=bool(payload.get("stop_hook_active")),
                has_background_work=bool(payload.get("background_tasks")),
            )
        case "SubagentStop" | "PreCompact":
            return TranscriptGrew(**common)
        case "SessionEnd":
            return SessionEnded(**common)
    return None


def write_reply(hook: str, reply: Reply) -> Record:
    output: Record = {"systemMessage": reply.notice} if reply.notice else {}
    specific: Record = {"additionalContext": reply.context} if reply.context else {}
    if reply.decision == "block":
        output |= {"decision": "block", "reason": reply.reason}
    elif reply.decision:
        specific |= {"permissionDecision": reply.decision, "permissionDecisionReason": reply.reason}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": hook, **specific}
    return output


def context_in(output: Record) -> str:
    """What a hook's output gives to the model."""
    return string(mapping(output.get("hookSpecificOutput")).get("additionalContext"))


def tool_use(tool: str, tool_input: Record, call_id: str = "") -> ToolUse:
    """Build a `ToolUse` from a call's `tool_name` and `tool_input`."""
    if tool in SHELL_TOOLS:
        in_background = tool == "Monitor" or bool(tool_input.get("run_in_background"))
        return ToolUse(tool, command=string(tool_input.get("command")), id=call_id, in_background=in_background)
    path = string(tool_input.get("file_path")) or string(tool_input.get("notebook_path"))
    if tool == READ:
        return ToolUse(tool, id=call_id, opens=path)
    if tool not in EDITING_TOOLS or not path:
        return ToolUse(tool, id=call_id)
    if tool == "Write":
        return ToolUse(tool, edits=(Edit(path, string(tool_input.get("content")), None),), id=call_id)
    changes = mappings(tool_input["edits"]) if isinstance(tool_input.get("edits"), list) else [tool_input]
    edits = (
        Edit(path, string(one.get("new_string")) or string(one.get("new_source")), string(one.get("old_string")))
        for one in changes
    )
    return ToolUse(tool, edits=tuple(edits), id=call_id)


def result_of(response: object) -> CallResult:
    """Return the result of a call that reported no error: "ok", or "unknown" if it may not have exited with 0."""
    return "unknown" if any(map(mapping(response).get, _UNKNOWN_RESULT_FIELDS)) else "ok"


def announced_results(text: str) -> Iterator[tuple[str, CallResult]]:
    """The background calls whose end this text announces, each with its result."""
    if not text.lstrip().startswith(NOTIFICATION):
        return
    for notification in text.split(NOTIFICATION)[1:]:
        status = machine_text.inside("status", notification)
        code = _EXIT_CODE.search(machine_text.inside("summary", notification))
        if status in ("completed", "failed"):
            is_ok = status == "completed" and (not code or code[1] == "0")
            yield machine_text.inside("tool-use-id", notification), "ok" if is_ok else "failed"
