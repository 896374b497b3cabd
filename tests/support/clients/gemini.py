"""The real Gemini CLI, installed from npm, talking to a mock of the Gemini API on loopback."""

import json

from support.claude import npm_package
from support.real_client import RealClient

VERSION = "0.72.0"
SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-flash"},  # with no name, each prompt first goes to a model that picks one
}


def tool(name, /, **arguments):
    """A reply that calls a tool."""
    return {"functionCall": {"name": name, "args": arguments}}


class Gemini(RealClient):
    """A reply may also be any `tool` call."""

    def __init__(self, scratch):
        self.binary = npm_package("@google/gemini-cli", VERSION) / ".bin" / "gemini"
        super().__init__(scratch)
        self.settings_file = scratch / ".gemini" / "settings.json"
        self.settings_file.parent.mkdir(exist_ok=True)
        self.settings_file.write_text(f"// Gemini CLI allows comments here.\n{json.dumps(SETTINGS)}")
        self.env |= {
            "GEMINI_API_KEY": "not-a-key",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",  # it would start itself a second time, with more memory
        }

    def answer(self, path, request):
        is_turn = ":streamGenerateContent" in path  # the other requests are for titles and the like
        reply = self.next_reply(request) if is_turn else "{}"
        content = {"role": "model", "parts": [reply if isinstance(reply, dict) else {"text": reply}]}
        usage = {"promptTokenCount": 1, "totalTokenCount": 2}
        body = json.dumps({"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage})
        return ("text/event-stream", f"data: {body}\n\n") if is_turn else ("application/json", body)

    def command(self, line):
        return tool("run_shell_command", command=line)

    def write(self, path, text):
        return tool("write_file", file_path=str(path), content=text)

    def say(self, prompt, *flags, replies=(), cwd=None):
        self.replies, self.requests = list(replies), []
        return self.run("-p", prompt, *flags, cwd=cwd)

    @property
    def sent(self):
        return json.dumps([request["contents"] for request in self.requests], ensure_ascii=False)
