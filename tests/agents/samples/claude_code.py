"""Claude Code's side of the conformance suite. `test_conformance.py` says what each function is for."""

from ingest.kit import Claude, write

from soulgraph.agents.claude_code import AGENT
from soulgraph.core.events import Reply


def write_session(cwd, prompt, command, error, reply, *, with_unknown_record=False):
    session = Claude(cwd=str(cwd)).user(prompt)
    if with_unknown_record:
        session.add("from-the-future")
    session.call("c1", "Bash", command=command).result("c1", f"Exit code 1\n{error}", is_error=True).reply(reply)
    return write(AGENT.folder() / "projects" / "-shop" / "s1.jsonl", session.records)


def start(cwd):
    return "SessionStart", _common(cwd) | {"source": "startup"}


def prompt(cwd, text):
    return "UserPromptSubmit", _common(cwd) | {"prompt": text}


def command(cwd, line):
    return "PreToolUse", _common(cwd) | {"tool_name": "Bash", "tool_input": {"command": line}}


def write_file(cwd, path, text):
    return "PreToolUse", _common(cwd) | {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": text}}


def understood(hook, output):
    specific = output.get("hookSpecificOutput", {})
    return Reply(
        context=specific.get("additionalContext", ""),
        decision=specific.get("permissionDecision"),
        reason=specific.get("permissionDecisionReason", ""),
    )


def _common(cwd):
    return {"session_id": "today", "cwd": str(cwd)}
