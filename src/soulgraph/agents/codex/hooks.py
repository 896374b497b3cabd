"""Translates Codex's hook JSON to events. It is Claude Code's, except for what is amended here."""

from dataclasses import replace

from soulgraph.agents.claude_code import hooks as claude_hooks
from soulgraph.agents.codex import activity
from soulgraph.agents.codex.rollout import INIT_PROMPT, is_scripted
from soulgraph.agents.common import patches
from soulgraph.core.encoding import encodable
from soulgraph.core.events import (
    Accepts,
    Event,
    PromptSubmitted,
    SessionStarted,
    ToolCall,
    ToolFinished,
    ToolUse,
    TranscriptGrew,
    TurnEnded,
    is_an_end,
)
from soulgraph.core.records import Record, mapping, string

CONTEXT_BYTES = 10_000  # Codex cuts the middle out of a context of more than 2,500 tokens, counted as four bytes each


def is_sender(payload: Record) -> bool:
    """Claude Code always names a transcript, and never a rollout. Codex names none in an ephemeral session."""
    transcript = payload.get("transcript_path")
    if transcript is None:
        return "turn_id" in payload
    return string(transcript).rpartition("/")[2].startswith("rollout-")


def accepts(event: Event) -> Accepts:
    """Codex takes "ask" for a failure of the hook, and runs the call."""
    return Accepts(context=not is_an_end(event), question=False, context_bytes=CONTEXT_BYTES)


def read_event(agent: str, hook: str, payload: Record) -> Event | None:
    event = claude_hooks.read_event(agent, hook, payload)
    command = encodable(string(mapping(payload.get("tool_input")).get("command")))
    match event:
        case ToolCall() if payload.get("tool_name") == "apply_patch":
            if payload.get("parent_tool_use_id"):  # a shell command's patch, which was judged with that command
                return None
            return replace(event, use=ToolUse("Edit", edits=patches.edits_in(command), id=event.use.id))
        case ToolFinished():  # the hook gives a command's output, but not its exit code
            result = activity.result_of_command(event.transcript, event.call_id)
            if result != "failed":
                return replace(event, result=result)
            return replace(event, result=result, command=command, error=encodable(string(payload.get("tool_response"))))
        case PromptSubmitted() if event.subagent or event.prompt.startswith(INIT_PROMPT):  # no person typed it
            return None
        case SessionStarted() | PromptSubmitted() | TurnEnded():
            is_ephemeral = payload.get("transcript_path", "") is None
            meta = mapping(activity.opening(event.transcript).get("payload"))
            return replace(event, interactive=not (is_ephemeral or is_scripted(meta)))
        case TranscriptGrew():
            return replace(event, transcript=string(payload.get("agent_transcript_path")) or event.transcript)
    return event
