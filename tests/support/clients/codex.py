"""The real Codex client, installed from npm, talking to a mock of the Responses API on loopback.

It is driven through `codex app-server`, as its terminal and editor front ends drive it.
"""

import json
import subprocess
import threading
import uuid
from contextlib import contextmanager
from pathlib import Path

from support.claude import npm_package
from support.real_client import RealClient

VERSION = "0.177.4"
CODE_MODE, DIRECT = "gpt-6-sol", "gpt-5.5"  # a model that calls tools from a script, and one that calls them itself
# Each of these would reach outside, or leave a process behind.
FEATURES_OFF = ("apps", "plugins", "remote_plugin", "api_key_model_discovery", "daemon_auto_start", "daemon_updates")


def function(name, /, namespace=None, **arguments):
    """A reply that calls a tool."""
    return _call("function_call", name, arguments=json.dumps(arguments), namespace=namespace)


def script(code):
    """A reply that runs JavaScript in code mode."""
    return _call("custom_tool_call", "exec", input=code)


def _call(kind, name, **fields):
    return {"type": kind, "call_id": f"call_{uuid.uuid4().hex}", "name": name, **fields}


class Codex(RealClient):
    SUBAGENTS_REPLY = "I looked around."

    def __init__(self, scratch, model=CODE_MODE):
        self.binary = npm_package("@openai/codex", VERSION) / ".bin" / "codex"
        super().__init__(scratch)
        self.model, self.hook_runs, self.subagent_requests = model, [], []
        Path(self.env["CODEX_HOME"]).mkdir(exist_ok=True)
        settings = {
            "model_provider": "mock",
            "model_providers.mock.name": "mock",
            "model_providers.mock.base_url": f"{self.url}/v1",
            "approval_policy": "never",
            "sandbox_mode": "danger-full-access",
            "allow_login_shell": False,
            "analytics.enabled": False,
            "feedback.enabled": False,
            "check_for_update_on_startup": False,
        } | {f"features.{name}": False for name in FEATURES_OFF}
        self.options = [word for name, value in settings.items() for word in ("-c", f"{name}={json.dumps(value)}")]

    def answer(self, path, request):
        if path != "/v1/responses":
            return 404
        if "x-openai-subagent" in request.get("client_metadata", {}):
            self.subagent_requests.append(request)
            item = self.SUBAGENTS_REPLY
        else:
            item = self.next_reply(request)
        if isinstance(item, str):
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": item}]}
        response = {"id": f"resp_{uuid.uuid4().hex}"}
        events = [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]
        return "text/event-stream", "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in events)

    def command(self, line, **options):
        if self.model == DIRECT:
            return function("exec_command", cmd=line, **options)
        return script(f"text(await tools.exec_command({json.dumps({'cmd': line} | options)}))")

    def patch(self, body):
        patch = f"*** Begin Patch\n{body}\n*** End Patch"
        if self.model == DIRECT:
            return _call("custom_tool_call", "apply_patch", input=patch)
        return script(f"text(await tools.apply_patch({json.dumps(patch)}))")

    def write(self, path, text):
        return self.patch("\n+".join([f"*** Add File: {path}", *text.splitlines()]))

    def say(self, prompt, *flags, replies=(), cwd=None):
        """One turn in a new session. `hook_runs` then holds what the front end was told of each hook."""
        self.replies, self.requests = list(replies), []
        with self.server(*flags) as call:
            thread = call("thread/start", model=self.model, cwd=str(cwd or self.scratch))["thread"]["id"]
            call("turn/start", threadId=thread, input=[{"type": "text", "text": prompt}], until_done=thread)

    def hooks(self):
        with self.server() as call:
            return call("hooks/list", cwds=[str(self.scratch)])["data"][0]["hooks"]

    def trust_hooks(self):
        """Do what accepting every hook in /hooks does."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        with self.server() as call:
            call("config/value/write", keyPath="hooks.state", value=state, mergeStrategy="upsert")

    @contextmanager
    def server(self, *flags):
        """Yield a function that makes a request of a running client."""
        run, pipe = [self.binary, *self.options, *flags, "app-server"], subprocess.PIPE
        self.hook_runs = []

        def call(method, until_done=None, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=process.stdin, flush=True)
            for message in map(json.loads, process.stdout):
                assert "error" not in message and not ("id" in message and "method" in message), message
                if message.get("id") == method and not until_done:
                    return message["result"]
                if message.get("method") == "hook/completed":
                    self.hook_runs.append(message["params"]["run"])
                if message.get("method") == "turn/completed" and message["params"]["threadId"] == until_done:
                    return None
            raise AssertionError(f"Codex ended during {method}")

        with subprocess.Popen(run, cwd=self.scratch, env=self.env, stdin=pipe, stdout=pipe, text=True) as process:
            watchdog = threading.Timer(180, process.terminate)
            watchdog.start()
            try:
                call("initialize", clientInfo={"name": "codex-tui", "version": VERSION})
                yield call
            finally:
                process.communicate()  # closing its input ends the session
                watchdog.cancel()
