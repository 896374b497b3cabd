"""Codex's side of the conformance suite. `test_conformance.py` says what each function is for."""

from agents.samples import claude_code
from ingest.kit import Codex, write

from soulgraph.agents.codex import AGENT
from soulgraph.core.events import Reply


def write_session(cwd, prompt, command, error, reply, *, with_unknown_record=False):
    session = Codex(cwd=str(cwd), history_mode="paginated")
    session.item("UserMessage", content=[{"type": "text", "text": prompt}])
    if with_unknown_record:
        session.add("from_the_future")
    session.ran("exec-1", command, 1, error).item("AgentMessage", content=[{"type": "Text", "text": reply}])
    return write(rollout_path("019d-5"), session.records)


def rollout_path(thread):
    return AGENT.folder() / "sessions/2026/03/02" / f"rollout-2026-03-02T09-00-00-{thread}.jsonl"


def hook(name, cwd, **fields):
    common = {"session_id": "today", "transcript_path": str(rollout_path("today")), "cwd": str(cwd)}
    common |= {"hook_event_name": name, "model": "gpt-6-sol", "permission_mode": "default"}
    return f"codex:{name}", common | ({} if name.startswith("Session") else {"turn_id": "019d-6"}) | fields


def start(cwd):
    return hook("SessionStart", cwd, source="startup")


def prompt(cwd, text):
    return hook("UserPromptSubmit", cwd, prompt=text)


def command(cwd, line, call="exec-1"):
    return hook("PreToolUse", cwd, tool_name="Bash", tool_input={"command": line}, tool_use_id=call)


def patch(cwd, body, **fields):
    given = {"command": f"*** Begin Patch\n{body}\n*** End Patch"}
    return hook("PreToolUse", cwd, tool_name="apply_patch", tool_input=given, tool_use_id="exec-2", **fields)


def write_file(cwd, path, text):
    return patch(cwd, "\n+".join([f"*** Add File: {path}", *text.splitlines()]))


def understood(hook, output):
    reply = claude_code.understood(hook, output)
    assert len(reply.context.encode()) <= 10_000
    return Reply() if reply.decision in ("ask", "allow") else reply  # the hook counts as failed
