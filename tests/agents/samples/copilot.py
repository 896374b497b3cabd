"""Copilot CLI's side of the conformance suite. `test_conformance.py` says what each function is for."""

import uuid

from ingest.kit import write

from soulgraph.agents.copilot import AGENT
from soulgraph.core.events import Reply
from soulgraph.core.times import iso

INTERACTIVE = "You are the GitHub Copilot CLI. You are an interactive tool."
UNATTENDED = "You are the GitHub Copilot CLI. You are running in non-interactive mode and cannot ask."


class Session:
    """Builds a transcript, one second to a record."""

    def __init__(self, cwd, name="s1", version=1, at=1_780_000_000):
        self.name, self.records, self.at = name, [], at
        self.add("session.start", sessionId=name, version=version, context={"cwd": str(cwd), "branch": "main"})

    def add(self, kind, /, agent=None, **data):
        self.at += 1
        record = {"type": kind, "data": data, "id": str(uuid.uuid4()), "timestamp": iso(self.at)}
        self.records.append(record | ({"agentId": agent} if agent else {}))
        return self

    def user(self, text, **data):
        return self.add("user.message", content=text, **data)

    def system(self, text=INTERACTIVE):
        return self.add("system.message", role="system", content=text)

    def reply(self, text, **data):
        return self.add("assistant.message", content=text, **data)

    def call(self, tool, arguments, result="Done"):
        self.last_call = f"call_{self.at}"
        self.add("tool.execution_start", toolCallId=self.last_call, toolName=tool, arguments=arguments)
        if result:
            self.add("tool.execution_complete", toolCallId=self.last_call, success=True, result={"content": result})
        return self

    def run(self, command, code=0, printed=""):
        return self.call("bash", {"command": command}, f"{printed}\n<shellId: 0 completed with exit code {code}>")

    def save(self):
        return write(AGENT.folder() / "session-state" / self.name / "events.jsonl", self.records)


def write_session(cwd, prompt, command, error, reply, *, with_unknown_record=False):
    session = Session(cwd).user(prompt).system()
    if with_unknown_record:
        session.add("future.thing")
    return session.run(command, 1, error).reply(reply).save()


def start(cwd):
    return "copilot:sessionStart", common(cwd) | {"source": "new", "initialPrompt": "hello"}


def prompt(cwd, text):
    return "copilot:userPromptSubmitted", common(cwd) | {"prompt": text}


def command(cwd, line):
    return "copilot:preToolUse", common(cwd) | {"toolName": "bash", "toolArgs": {"command": line, "description": "Run"}}


def write_file(cwd, path, text):
    arguments = {"path": str(path), "file_text": text}
    return "copilot:preToolUse", common(cwd) | {"toolName": "create", "toolArgs": arguments}


def understood(hook, output):
    return Reply(
        context=output.get("additionalContext", ""),
        decision=output.get("permissionDecision"),
        reason=output.get("permissionDecisionReason", ""),
    )


def common(cwd):
    return {"sessionId": "today", "timestamp": 1_790_000_000_000, "cwd": str(cwd)}
