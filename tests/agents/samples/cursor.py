"""Cursor's side of the conformance suite. These shapes follow its documents and its SDK, not a real client's output."""

import re

from ingest.kit import write

from soulgraph.agents.cursor import AGENT
from soulgraph.core.events import Reply


def user(text, minute="5:10 PM"):
    stamp = f"<timestamp>Friday, Jul 31, 2026, {minute} (UTC+5:30)</timestamp>\n" if minute else ""
    content = [{"type": "text", "text": f"{stamp}<user_query>\n{text}\n</user_query>"}]
    return {"role": "user", "message": {"content": content}}


def assistant(text, **calls):
    uses = [{"type": "tool_use", "name": name, "input": given} for name, given in calls.items()]
    return {"role": "assistant", "message": {"content": [{"type": "text", "text": text}, *uses]}}


def save(cwd, records, name="s1/s1"):
    workspace = re.sub(r"[^A-Za-z0-9]+", "-", str(cwd)).strip("-")
    return write(AGENT.folder() / "projects" / workspace / "agent-transcripts" / f"{name}.jsonl", records)


def write_session(cwd, prompt, command, error, reply, *, with_unknown_record=False):
    records = [user(prompt), assistant("[REDACTED]", Shell={"command": command}), assistant(reply)]
    unknown = [{"type": "from_the_future"}] if with_unknown_record else []
    return save(cwd, [*records, *unknown, {"type": "turn_ended", "status": "success"}])


def start(cwd):
    return "cursor:sessionStart", common(cwd) | {"is_background_agent": False}


def prompt(cwd, text):
    return "cursor:beforeSubmitPrompt", common(cwd) | {"prompt": text, "attachments": []}


def command(cwd, line):
    call = {"tool_name": "Shell", "tool_input": {"command": line, "cwd": ""}, "tool_use_id": line, "cwd": ""}
    return "cursor:preToolUse", common(cwd) | call


def write_file(cwd, path, text):
    call = {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": text}, "tool_use_id": text}
    return "cursor:preToolUse", common(cwd) | call


def understood(hook, output):
    return Reply(
        context=output.get("additional_context", ""),
        decision=output.get("permission"),
        reason=output.get("user_message", ""),
    )


def common(cwd):
    session = {"conversation_id": "today", "session_id": "today", "generation_id": "g1", "transcript_path": None}
    return session | {"cursor_version": "3.0", "workspace_roots": [str(cwd)]}
