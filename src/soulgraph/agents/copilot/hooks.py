"""Translates Copilot's hook JSON to events, and replies back to JSON."""

from pathlib import Path
from typing import Any

from soulgraph.agents.common import hook_settings, machine_text
from soulgraph.agents.copilot import activity, tool_calls
from soulgraph.core.encoding import encodable
from soulgraph.core.events import (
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
    start_before,
)
from soulgraph.core.paths import Home
from soulgraph.core.records import Record, mapping, string

BY_CLAUDE_NAME = {
    "SessionStart": "sessionStart",
    "UserPromptSubmit": "userPromptSubmitted",
    "SubagentStart": "subagentStart",
    "PreToolUse": "preToolUse",
    "PostToolUse": "postToolUse",
    "Stop": "agentStop",
    "SessionEnd": "sessionEnd",
}
SPOOLED_FIELDS = ("sessionId", "session_id", "agentId", "parentAgentId", "transcriptPath", "cwd", "source")
_MATCHERS = {"preToolUse": "|".join(("bash", "powershell", *tool_calls.FILE_TOOLS)), "postToolUse": "bash|powershell"}


def registration(agent: str, home: Home) -> Record:
    """The content of soulgraph's hook file."""
    hooks = {}
    for hook in BY_CLAUDE_NAME.values():
        command = hook_settings.command(f"{agent}:{hook}", home)
        matcher = {"matcher": _MATCHERS[hook]} if hook in _MATCHERS else {}
        hooks[hook] = [{"type": "command", **matcher, "bash": command, "timeoutSec": hook_settings.TIMEOUT}]
    return {"version": 1, "hooks": hooks}


def read_event(agent: str, hook: str, payload: Record, sessions: Path) -> Event | None:
    def text(*spellings: str) -> str:  # a borrowed hook gets the second spelling
        return encodable(next(filter(None, (string(payload.get(key)) for key in spellings)), ""))

    # Inside a sub-agent, the session's id is the sub-agent's own.
    session = text("parentAgentId", "parent_agent_id", "sessionId", "session_id")
    own_file = str(sessions / Path(session).name / "events.jsonl") if session else ""
    transcript, subagent = text("transcriptPath", "transcript_path") or own_file, text("agentId", "agent_id")
    common: dict[str, Any] = {
        "agent": agent,
        "hook": hook,
        "session": session or None,
        "subagent": subagent,
        "cwd": text("cwd") or None,
        "transcript": transcript,
        "interactive": not activity.is_unattended(transcript),
    }
    use = tool_calls.tool_use(text("toolName", "tool_name"), payload.get("toolArgs") or payload.get("tool_input"))
    match hook:
        case "sessionStart":
            return SessionStarted(**common, source="resume" if text("source") == "resume" else "startup")
        case "userPromptSubmitted" if not subagent and (prompt := _typed(text("prompt"))):
            return PromptSubmitted(**common, prompt=prompt)
        case "subagentStart":
            return SubagentStarted(**common)
        case "preToolUse":
            return ToolCall(**common, use=use)
        case "postToolUse" if use.command:
            told = mapping(payload.get("toolResult") or payload.get("tool_result"))
            ended = tool_calls.shell_result(string(told.get("textResultForLlm") or told.get("text_result_for_llm")))
            if ended.result == "failed":
                command, error = encodable(use.command), encodable(ended.printed)
                return ToolFinished(**common, call_id="", result="failed", command=command, error=error)
        case "agentStop" if subagent:
            return TranscriptGrew(**common)
        case "agentStop":
            last_words = encodable(activity.last_words(transcript, payload.get("timestamp")))
            return TurnEnded(**common, last_words=last_words, was_sent_back=bool(payload.get("stop_hook_active")))
        case "sessionEnd":
            return SessionEnded(**common)
    return None


def postponed_event(event: Event) -> Event | None:
    """Copilot drops the start's context at a rewind or a compaction, and has no hook before the next prompt."""
    if isinstance(event, PromptSubmitted) and activity.has_lost_context(event.transcript):
        return start_before(event, "compact")
    return None


def write_reply(reply: Reply) -> Record:
    output: Record = {"additionalContext": reply.context} if reply.context else {}
    if reply.decision == "block":  # the reason comes back as a prompt
        output |= {"decision": "block", "reason": machine_text.as_addition(reply.reason)}
    elif reply.decision in ("deny", "ask"):
        output |= {"permissionDecision": reply.decision, "permissionDecisionReason": reply.reason}
    return output


def _typed(prompt: str) -> str:
    """The person's part of a prompt. For a skill, the hook gets the skill's whole text, with the arguments last."""
    if prompt.endswith("</skill-context>"):
        prompt = prompt.removesuffix("</skill-context>").partition("\nARGUMENTS: ")[2]
    return machine_text.without_additions(prompt)
