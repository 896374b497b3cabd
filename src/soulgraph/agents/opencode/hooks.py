"""Translates what `plugin.js` sends to events, and replies to what it acts on."""

from typing import Any

from soulgraph.agents.opencode import prompts, tool_calls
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
)
from soulgraph.core.records import Record, mapping, mappings, string

SPOOLED_FIELDS = ("session", "database", "directory", "source")


def read_event(agent: str, hook: str, payload: Record) -> Event | None:
    def text(key: str) -> str:
        return encodable(string(payload.get(key)))

    database, session = string(payload.get("database")), text("session")
    common: dict[str, Any] = {
        "agent": agent,
        "hook": hook,
        "session": session or None,
        "subagent": text("subagent"),
        "cwd": text("directory") or None,
        "transcript": f"{database}/{session}" if database and session else "",
        "interactive": not (payload.get("is_script") or prompts.forbids_questions(payload.get("permission"))),
    }
    use = tool_calls.tool_use(text("tool"), mapping(payload.get("args")), text("call"))
    match hook:
        case "SessionStart":
            return SessionStarted(**common, source=text("source"))
        case "SubagentStart":
            return SubagentStarted(**common)
        case "UserPromptSubmit":
            prompt = encodable(prompts.typed_text(mappings(payload.get("parts"))))
            return PromptSubmitted(**common, prompt=prompt) if prompt else None
        case "PreToolUse":
            return ToolCall(**common, use=use)
        case "PostToolUse":
            if (result := tool_calls.result_of(payload.get("exit"))) != "failed":
                return ToolFinished(**common, call_id=use.id, result=result)
            command, error = encodable(use.command), tool_calls.printed(text("output"))
            return ToolFinished(**common, call_id=use.id, result=result, command=command, error=error)
        case "Stop":
            return TurnEnded(**common, last_words=text("last_words"), was_sent_back=bool(payload.get("was_sent_back")))
        case "TranscriptGrew":
            return TranscriptGrew(**common)
        case "SessionEnd":
            return SessionEnded(**common)
    return None


def write_reply(reply: Reply) -> Record:
    output = {
        "context": reply.context,
        "notice": reply.notice,
        "deny": reply.decision == "deny" and tool_calls.DENIAL + reply.reason,
        "send_back": reply.decision == "block" and reply.reason,
    }
    return {key: value for key, value in output.items() if value}
