"""Translates Gemini CLI's hook JSON to events, and replies back to JSON."""

from pathlib import Path
from typing import TypedDict

from soulgraph.agents.gemini import prompts, session_files, tool_calls
from soulgraph.core.encoding import encodable
from soulgraph.core.events import (
    Accepts,
    CallResult,
    Event,
    PromptSubmitted,
    Reply,
    SessionEnded,
    SessionStarted,
    ToolCall,
    ToolFinished,
    TranscriptGrew,
    TurnEnded,
    start_before,
)
from soulgraph.core.records import Record, mapping, string, text_of
from soulgraph.core.tools import BASH


class _Common(TypedDict):
    agent: str
    hook: str
    session: str | None
    cwd: str | None
    transcript: str


def read_event(agent: str, hook: str, payload: Record) -> Event | None:
    common = _common(agent, hook, payload)
    match hook:
        case "SessionStart":
            return SessionStarted(**common, source=string(payload.get("source")))
        case "BeforeAgent":
            if not (prompt := _prompt(payload)):  # such as soulgraph's reason for sending the agent back
                return TranscriptGrew(**common)
            return PromptSubmitted(**common, prompt=prompt, interactive=_was_typed(payload))
        case "BeforeTool":
            return _call(common, payload)
        case "AfterTool":
            use = _call(common, payload).use
            result, printed = _result(use.tool, mapping(payload.get("tool_response")))
            if result == "failed" and printed:
                return ToolFinished(**common, call_id=use.id, result=result, command=use.command, error=printed)
            return ToolFinished(**common, call_id=use.id, result=result)
        case "AfterAgent":
            return TurnEnded(
                **common,
                interactive=_was_typed(payload),
                last_words=encodable(string(payload.get("prompt_response"))),
                was_sent_back=bool(payload.get("stop_hook_active")),
            )
        case "SessionEnd":
            return SessionEnded(**common)
    return None


def accepts(event: Event) -> Accepts:
    """Gemini ignores context before a tool call, and `postponed_event` says why a session's start is given none.

    A question would be shown in the terminal, but it ends a `gemini -p` run without a word, and the JSON before a
    tool call is the same in both.
    """
    return Accepts(context=isinstance(event, PromptSubmitted | ToolFinished), question=False)


def postponed_event(event: Event, payload: Record) -> Event | None:
    """Give a call's context with its result, and the session's with the first prompt.

    Context given at the start is lost after `/clear` and on resuming. Under `gemini -p` it is put before the prompt,
    which then is no slash command any more, and is dropped on resuming too.
    """
    if isinstance(event, PromptSubmitted) and session_files.awaits_first_reply(Path(event.transcript)):
        return start_before(event, "startup")
    if isinstance(event, ToolFinished):
        response = mapping(payload.get("tool_response"))
        is_cancelled = "Command was cancelled" in text_of(response.get("llmContent"))[:50]
        if not (response.get("error") or is_cancelled):  # otherwise the model is told only that
            return _call(_common(event.agent, event.hook, payload), payload)
    return None


def write_reply(event: Event, reply: Reply) -> Record:
    output: Record = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.decision == "deny":
        output |= {"decision": "deny", "reason": reply.reason}
    elif reply.decision == "block":  # the reason becomes the next prompt, and the tag keeps it from being stored
        output |= {"decision": "block", "reason": f"<soulgraph-guard>\n{reply.reason}\n</soulgraph-guard>"}
        output["systemMessage"] = f"{reply.notice} {reply.reason}".strip()  # shown in place of the reason
    if reply.context and event.accepts.context:
        output["hookSpecificOutput"] = {"hookEventName": event.hook, "additionalContext": reply.context}
    return output


def _common(agent: str, hook: str, payload: Record) -> _Common:
    session, cwd = (encodable(string(payload.get(key))) or None for key in ("session_id", "cwd"))
    transcript = string(payload.get("transcript_path"))
    return {"agent": agent, "hook": hook, "session": session, "cwd": cwd, "transcript": transcript}


def _call(common: _Common, payload: Record) -> ToolCall:
    use = tool_calls.tool_use(string(payload.get("tool_name")), mapping(payload.get("tool_input")))
    return ToolCall(**common, use=use.with_texts(encodable))


def _result(tool: str, response: Record) -> tuple[CallResult, str]:
    if response.get("error"):
        return "failed", ""
    return tool_calls.command_result(encodable(text_of(response.get("llmContent")))) if tool == BASH else ("ok", "")


def _prompt(payload: Record) -> str:
    return encodable(prompts.words(payload.get("prompt")))


def _was_typed(payload: Record) -> bool:
    return session_files.was_typed(_prompt(payload), Path(string(payload.get("transcript_path"))))
