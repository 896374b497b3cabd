"""The real OpenCode, installed from npm, talking to a mock of the Chat Completions API on loopback."""

import json
import re
import subprocess
import urllib.request
import uuid

from support.claude import npm_package
from support.real_client import RealClient

VERSION = "1.19.5"
TITLE_MODEL = "titles"


def tool(name, /, **arguments):
    """A reply that calls a tool."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}


def _stream(reply):
    calls = isinstance(reply, dict)
    choices = [
        {"delta": {"role": "assistant"} | ({"tool_calls": [reply]} if calls else {"content": reply})},
        {"delta": {}, "finish_reason": "tool_calls" if calls else "stop"},
    ]
    return "".join(f"data: {json.dumps({'choices': [one]})}\n\n" for one in choices) + "data: [DONE]\n\n"


class OpenCode(RealClient):
    """`say` goes through the server, as the terminal and desktop front ends do. `run("run", …)` is a script's way."""

    def __init__(self, scratch):
        self.binary = npm_package("opencode-ai", VERSION) / ".bin" / "opencode"
        super().__init__(scratch)
        self.session = self._process = None
        self.outside = []  # the mock is also the proxy, which refuses every request for another host and notes it

        def refuse(handler):
            self.outside.append(handler.path)
            handler.send_error(403)

        self._server.RequestHandlerClass.do_CONNECT = self._server.RequestHandlerClass.do_GET = refuse
        # OpenCode installs its plugin library into its settings folder, unless that looks done.
        folder = scratch / ".config" / "opencode"
        (folder / "node_modules").mkdir(parents=True, exist_ok=True)
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": VERSION}}}}
        (folder / "package-lock.json").write_text(json.dumps(lock))
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.url}/v1", "apiKey": "not-a-key"},
            "models": {"plain": {}, "gpt-5": {}, TITLE_MODEL: {}},  # a GPT model gets apply_patch for edit and write
        }
        settings = {
            "provider": {"mock": provider},
            "enabled_providers": ["mock"],
            "model": "mock/plain",
            "small_model": f"mock/{TITLE_MODEL}",
            "share": "disabled",
            "lsp": False,
            "formatter": False,
        }
        switched_off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in switched_off} | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "HTTP_PROXY": self.url,
            "HTTPS_PROXY": self.url,
            "NO_PROXY": "127.0.0.1,localhost",
        }

    def answer(self, path, request):
        if path != "/v1/chat/completions":
            self.outside.append(path)
            return 403
        return "text/event-stream", _stream("A title" if request["model"] == TITLE_MODEL else self.next_reply(request))

    def command(self, line, **more):
        return tool("bash", command=line, description="A command", **more)

    def write(self, path, text):
        return tool("write", filePath=str(path), content=text)

    def say(self, prompt, *, replies=(), cwd=None, model="plain", is_new=False):
        """One turn of the session, or the first of a new one."""
        if is_new or not self.session:
            self._folder = cwd or self.scratch
            self.session = self.post("/session")["id"]
        self.replies, self.requests = list(replies), []
        message = {"parts": [{"type": "text", "text": prompt}], "model": {"providerID": "mock", "modelID": model}}
        return self.post(f"/session/{self.session}/message", **message)

    def post(self, path, /, **body):
        if not self._process:
            self._process = subprocess.Popen(
                [self.binary, "serve", "--port", "0"],
                cwd=self.scratch,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                text=True,
            )
            self.address = next(found[0] for line in self._process.stdout if (found := re.search(r"http://\S+", line)))
        headers = {"Content-Type": "application/json", "x-opencode-directory": str(self._folder)}
        request = urllib.request.Request(self.address + path, json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request, timeout=180) as response:
            return json.loads(response.read() or "null")

    @property
    def sent(self):
        return json.dumps([request["messages"] for request in self.requests], ensure_ascii=False)

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.communicate()
        self._process = None

    def close(self):
        self.stop()
        super().close()
