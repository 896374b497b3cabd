"""The real Claude Code client, installed from npm, talking to a mock of the Messages API on loopback."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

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


class Claude:
    """The model answers each request with the next of `replies` (text, a `tool` call, a status), then "Done."."""

    def __init__(self, scratch):
        self.binary = npm_package("@anthropic-ai/claude-code", VERSION) / ".bin" / "claude"
        self.scratch = scratch
        self.replies = []
        self.requests = []
        self.stop_reason = None  # of every reply, in place of the usual one
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if self.path.partition("?")[0] != "/v1/messages":
                    return self.send_error(404)
                mock.requests.append(request)
                reply = mock.replies.pop(0) if mock.replies else "Done."
                if isinstance(reply, int):
                    return self.send_error(reply)
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                return self.wfile.write(_stream(reply, request["model"], mock.stop_reason).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        kept = ("HOME", "SOULGRAPH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CACHE_HOME")
        self.env = {name: os.environ[name] for name in kept} | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/bin", "/bin"]),
            "TMPDIR": str(scratch),
            "ANTHROPIC_API_KEY": "not-a-key",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self._server.server_port}",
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

    def run(self, *args, cwd=None):
        done = subprocess.run(
            [self.binary, *map(str, args)],
            cwd=cwd or self.scratch,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def say(self, prompt, *flags, replies=(), cwd=None):
        """One `claude -p` turn. Returns its JSON result; `requests` and `sent` then hold what the model was sent."""
        self.replies, self.requests = list(replies), []
        return json.loads(self.run("-p", prompt, "--output-format", "json", *flags, cwd=cwd))

    @property
    def sent(self):
        return json.dumps([request["messages"] for request in self.requests], ensure_ascii=False)

    def close(self):
        self._server.shutdown()
        self._server.server_close()
