"""Gemini CLI's side of the conformance suite. `test_conformance.py` says what each function is for."""

import json

from ingest.kit import START, iso, write

from soulgraph.agents.gemini import AGENT
from soulgraph.core.events import Reply


class Session:
    """Builds the records of a session, in the forms that the real client writes."""

    def __init__(self, cwd, session="today-00", kind="main"):
        self.project, self.id, self.at = AGENT.folder() / "tmp" / cwd.name, session, START
        self.path = self.project / "chats" / f"session-2026-01-01T09-00-{session[:8]}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        (self.project / ".project_root").write_text(str(cwd))
        self.records = [{"sessionId": session, "projectHash": "0", "startTime": iso(START), "kind": kind}]
        self.user("<session_context>\nThis is the Gemini CLI.\n</session_context>")

    def add(self, type, content, after=5, **fields):
        self.at += after
        header = {"id": f"{self.id}-{len(self.records)}", "timestamp": iso(self.at), "type": type}
        self.records += [header | {"content": content} | fields, {"$set": {"lastUpdated": iso(self.at)}}]
        return self

    @property
    def last(self):
        return self.records[-2]

    def user(self, *texts, shown=None, after=5):
        display = {"displayContent": [{"text": shown}]} if shown else {}
        return self.add("user", [{"text": text} for text in texts], after, **display)

    def reply(self, text):
        return self.add("gemini", text, model="gemini-2.5-flash")

    def call(self, name, arguments, status="success", **response):
        """With the status "scheduled", the call has no result yet."""
        message, call = self.reply("").last, {"id": "c", "name": name, "args": arguments, "status": "scheduled"}
        self.records.append(message | {"toolCalls": [call]})
        if status == "scheduled":
            return self
        result = [{"functionResponse": {"id": "c", "name": name, "response": response}}]
        self.records.append(message | {"toolCalls": [call | {"status": status, "result": result}]})
        return self.add("user", result)

    def run(self, line, printed="", code=0):
        return self.call("run_shell_command", {"command": line}, output=report(printed, code))

    def save(self):
        return write(self.path, self.records)


def report(printed, code=0):
    exit_code = f"\nExit Code: {code}" if code else ""
    return (
        f"<untrusted_context>\nOutput: {printed or '(empty)'}{exit_code}\nProcess Group PGID: 7\n</untrusted_context>"
    )


def write_session(cwd, prompt, command, error, reply, *, with_unknown_record=False):
    session = Session(cwd, "earlier-0").user(prompt, "<hook_context>remembered</hook_context>", shown=prompt)
    if with_unknown_record:
        session.add("from-the-future", "")
    return session.run(command, error, 1).reply(reply).save()


def hook(name, cwd, **fields):
    """The session's file is begun if there is none, as the client does before its first hook."""
    session = Session(cwd)
    if not session.path.exists():
        session.save()
    common = {"session_id": session.id, "transcript_path": str(session.path), "cwd": str(cwd)}
    return f"gemini:{name}", common | {"hook_event_name": name, "timestamp": iso(START)} | fields


def start(cwd):
    return hook("SessionStart", cwd, source="startup")


def prompt(cwd, text):
    (Session(cwd).project / "logs.json").write_text(json.dumps([{"type": "user", "message": text}], indent=2))
    return hook("BeforeAgent", cwd, prompt=text)


def command(cwd, line):
    return hook("BeforeTool", cwd, tool_name="run_shell_command", tool_input={"command": line})


def write_file(cwd, path, text):
    return hook("BeforeTool", cwd, tool_name="write_file", tool_input={"file_path": str(path), "content": text})


def understood(hook, output):
    takes_context = hook.endswith(("BeforeAgent", "AfterTool", "SessionStart"))
    return Reply(
        context=output.get("hookSpecificOutput", {}).get("additionalContext", "") if takes_context else "",
        decision=output.get("decision"),
        reason=output.get("reason", ""),
    )
