"""The real Claude Code client, installed from npm, talking to a mock of the Messages API on loopback."""

import fcntl
import json
import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from support.real_client import RealClient

VERSION = "2.1.358"


def npm_package(name, version):
    """The `node_modules` of a cache folder that holds this package. Without npm the test is skipped, except in CI."""
    folder = Path(os.environ["XDG_CACHE_HOME"], "soulgraph-tests", f"{name.replace('/', '-')}-{version}")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            if not shutil.which("npm"):
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"npm is needed to install {name}")
            subprocess.run(["npm", "install", "--silent", "--prefix", folder, f"{name}@{version}"], check=True)
            (folder / "installed").touch()
    return folder / "node_modules"


def tool(name, /, **arguments):
    """A reply that calls a tool."""
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": arguments}


def _stream(reply, model, stop_reason):
    calls = isinstance(reply, dict)
    start = reply | {"input": {}} if calls else {"type": "text", "text": ""}
    if calls:
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["input"])}
    else:
        delta = {"type": "text_delta", "text": reply}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    events = {
        "message_start": {"message": message | {"usage": usage}},
        "content_block_start": {"index": 0, "content_block": start},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {
            "delta": {"stop_reason": stop_reason or ("tool_use" if calls else "end_turn")},
            "usage": usage,
        },
        "message_stop": {},
    }
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events.items())


class Claude(RealClient):
    """A reply may also be any `tool` call, or an HTTP status."""

    def __init__(self, scratch):
        self.binary = npm_package("@anthropic-ai/claude-code", VERSION) / ".bin" / "claude"
        super().__init__(scratch)
        self.stop_reason = None  # of every reply, in place of the usual one
        self.env |= {
            "ANTHROPIC_API_KEY": "not-a-key",
            "ANTHROPIC_BASE_URL": self.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "1",
            # On a busy machine the client would otherwise ask the model before the MCP server has listed its tools.
            "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        # Makes this client soulgraph's back end, in a process that has `env`.
        self.settings = {
            "model.backend": "claude",
            "model.command": str(self.binary),
            "model.key_variable": "ANTHROPIC_API_KEY",
            "model.claude_variables": ["ANTHROPIC_BASE_URL", "DISABLE_*"],
        }

    def answer(self, path, request):
        if path.partition("?")[0] != "/v1/messages":
            return 404
        reply = self.next_reply(request)
        return (
            reply
            if isinstance(reply, int)
            else ("text/event-stream", _stream(reply, request["model"], self.stop_reason))
        )

    def command(self, line):
        return tool("Bash", command=line)

    def write(self, path, text):
        return tool("Write", file_path=str(path), content=text)

    def say(self, prompt, *flags, replies=(), cwd=None):
        """One `claude -p` turn. Returns its JSON result; `requests` and `sent` then hold what the model was sent."""
        self.replies, self.requests = list(replies), []
        return json.loads(self.run("-p", prompt, "--output-format", "json", *flags, cwd=cwd))

    @property
    def sent(self):
        return json.dumps([request["messages"] for request in self.requests], ensure_ascii=False)
