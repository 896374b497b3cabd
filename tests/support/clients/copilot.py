"""The real Copilot CLI, in its offline mode, talking to a mock of the Chat Completions API on loopback."""

import json
import time
import uuid

from support.claude import npm_package
from support.real_client import RealClient

VERSION = "1.0.102"
_THINKING_SECONDS = 0.3  # Copilot writes its transcript only once nothing has happened for a moment


def tool(name, /, **arguments):
    """A reply that calls a tool."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}


class Copilot(RealClient):
    def __init__(self, scratch):
        self.binary = npm_package("@github/copilot", VERSION) / ".bin" / "copilot"
        super().__init__(scratch)
        self.env |= {
            "COPILOT_OFFLINE": "true",  # no login, telemetry or web tools
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_MODEL": "mock",
        }

    def answer(self, path, request):
        if path != "/v1/chat/completions":
            return 404
        time.sleep(_THINKING_SECONDS)
        reply = self.next_reply(request)
        calls = isinstance(reply, dict)
        delta = {"role": "assistant"} | ({"tool_calls": [reply]} if calls else {"content": reply})
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
        chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "mock", "choices": [choice]}
        return "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"

    def command(self, line):
        return tool("bash", command=line, description="Run")

    def write(self, path, text):
        return tool("create", path=str(path), file_text=text)

    def say(self, prompt, *flags, replies=(), cwd=None):
        """One `copilot -p` turn, in which every tool is allowed."""
        self.replies, self.requests = list(replies), []
        return self.run("-p", prompt, "--allow-all", *flags, cwd=cwd)

    @property
    def results(self):
        """What the model was told of each tool call in the main conversation."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]
