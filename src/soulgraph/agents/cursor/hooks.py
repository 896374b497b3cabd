"""Translates Cursor's hook JSON to events, and replies back to JSON. Borrowed hooks get the same JSON."""

from typing import Any

from soulgraph.agents.common import machine_text
from soulgraph.agents.cursor import activity
from soulgraph.agents.cursor.tool_calls import tool_use
from soulgraph.core.encoding import encodable
from soulgraph.core.events import (
    CallResult,
    Event,
    PromptSubmitted,
    Reply,
    SessionEnded,
    SessionStarted,
    SubagentStarted,
    ToolCall,
    ToolFinished,
    TranscriptGrew,
    TurnEnded,
)
from soulgraph.core.records import Record, mapping, mapping_in, string

# The events to register, each with the pattern of tool names that it is limited to, if any.
MATCHERS: dict[str, str | None] = {
    "sessionStart": None,
    "beforeSubmitPrompt": None,
    "subagentStart": None,
    "preToolUse": "Shell|Write|Delete|Read",
    "postToolUse": "Shell",
    "postToolUseFailure": "Shell",
    "subagentStop": None,
    "stop": None,
    "sessionEnd": None,
}
BY_CLAUDE_NAME = {
    "SessionStart": "sessionStart",
    "UserPromptSubmit": "beforeSubmitPrompt",
    "PreToolUse": "preToolUse",
    "PostToolUse": "postToolUse",
    "Stop": "stop",
    "SessionEnd": "sessionEnd",
}
SPOOLED_FIELDS = ("conversation_id", "transcript_path", "agent_transcript_path", "status")
_LAST_TURN_BYTES = 256 * 1024


def read_event(agent: str, hook: str, payload: Record) -> Event | None:
    def text(key: str) -> str:
        return encodable(string(payload.get(key)))

    roots = payload.get("workspace_roots")
    common: dict[str, Any] = {
        "agent": agent,
        "hook": hook,
        "session": text("parent_conversation_id") or text("conversation_id") or None,
        "subagent": text("subagent_id"),
        "cwd": _workspace([encodable(string(root)) for root in roots] if isinstance(roots, list) else [], payload),
        "transcript": text("agent_transcript_path") or text("transcript_path"),
        "interactive": not payload.get("is_background_agent"),
    }
    use = tool_use(text("tool_name"), payload.get("tool_input"), text("tool_use_id"))
    match hook:
        case "sessionStart":
            return SessionStarted(**common, source="startup")
        case "beforeSubmitPrompt" if prompt := machine_text.without_additions(text("prompt")):
            return PromptSubmitted(**common, prompt=prompt)
        case "subagentStart":
            return SubagentStarted(**common)
        case "preToolUse":
            return ToolCall(**common, use=use)
        case "postToolUse" if use.command:
            result, printed = _result(text("tool_output"))
            command, error = (encodable(use.command), encodable(printed)) if result == "failed" else ("", "")
            return ToolFinished(**common, call_id=use.id, result=result, command=command, error=error)
        case "postToolUseFailure" if use.command:
            has_run = text("failure_type") == "error" and not payload.get("is_interrupt")
            error = text("error_message") if has_run else ""
            return ToolFinished(**common, call_id=use.id, result="failed", command=encodable(use.command), error=error)
        case "stop" if text("status") == "completed":
            last_words = encodable(activity.recent_activity(common["transcript"], _LAST_TURN_BYTES).last_words)
            return TurnEnded(**common, last_words=last_words, was_sent_back=bool(payload.get("loop_count")))
        case "stop" | "subagentStop":
            return TranscriptGrew(**common)
        case "sessionEnd":
            return SessionEnded(**common)
    return None


def write_reply(reply: Reply) -> Record:
    """The output never says "allow", so Cursor's own rules still decide about a call that no guard denies."""
    output: Record = {"additional_context": reply.context} if reply.context else {}
    if reply.decision == "block":  # Cursor submits this as the next prompt
        output["followup_message"] = machine_text.as_addition(reply.reason)
    elif reply.decision == "deny":
        output |= {"permission": "deny", "user_message": reply.reason, "agent_message": reply.reason}
    return output


def _workspace(roots: list[str], payload: Record) -> str | None:
    """Of a workspace's folders, the one in which the call works, or else the first."""
    given = mapping(payload.get("tool_input"))
    path = string(given.get("file_path") or given.get("cwd"))
    return next((root for root in roots if f"{path}/".startswith(f"{root}/")), roots[0] if roots else "") or None


def _result(tool_output: str) -> tuple[CallResult, str]:
    """A command's result and what it printed. One that goes on in the background has no exit code."""
    output = mapping_in(tool_output)
    if isinstance(code := output.get("exitCode"), int):
        return "failed" if code else "ok", string(output.get("output"))
    return "unknown", ""
