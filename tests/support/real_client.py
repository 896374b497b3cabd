"""What the real agent clients share in tests: a mock of their model on loopback, and a clean environment."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class RealClient:
    """One agent's client from npm, in the scratch home. A subclass speaks its model's protocol.

    The model answers each request with the next of `replies`, and then with "Done.". A reply is text, or a tool call
    made by `command` or `write`.
    """

    def __init__(self, scratch):
        self.scratch, self.replies, self.requests = scratch, [], []
        client = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                answer = client.answer(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                if isinstance(answer, int):
                    return self.send_error(answer)
                content_type, body = answer
                self.send_response(200)
                self.send_header("Content-Type", content_type)
                self.end_headers()
                return self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        kept = ("HOME", "SOULGRAPH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CACHE_HOME")
        node = scratch / "node-only" / "node"  # node's own folder may hold the machine's agents too
        if not node.parent.exists():
            node.parent.mkdir()
            node.symlink_to(shutil.which("node"))
        programs = [Path(sys.executable).parent, node.parent, "/usr/bin", "/bin"]
        self.env = {name: os.environ[name] for name in kept} | {
            "PATH": os.pathsep.join(map(str, programs)),
            "TMPDIR": str(scratch),
        }

    def answer(self, path, request):
        """Return a content type and a body, or an error status. `next_reply` says what the model replies."""
        raise NotImplementedError

    def say(self, prompt, *flags, replies=(), cwd=None):
        """Run one turn as if a person typed it. `requests` and `sent` then hold what the model was sent."""
        raise NotImplementedError

    def command(self, line):
        """A reply that runs a shell command."""
        raise NotImplementedError

    def write(self, path, text):
        """A reply that creates a file with the agent's editing tool."""
        raise NotImplementedError

    def next_reply(self, request):
        self.requests.append(request)
        return self.replies.pop(0) if self.replies else "Done."

    @property
    def sent(self):
        return json.dumps(self.requests, ensure_ascii=False)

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

    def close(self):
        self._server.shutdown()
        self._server.server_close()
