"""One server and two devices, each a real daemon in its own home."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from support.history import write_transcript
from support.product import COMMAND, eventually, scratch_environment
from support.servers import TOKEN, free_port, http_server

from soulgraph.agents.common.hook_settings import CLIENT
from soulgraph.config.settings import load_settings, save_settings
from soulgraph.core.errors import Unavailable
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.app import App
from soulgraph.daemon.client import Client
from soulgraph.daemon.hooks import answer
from soulgraph.daemon.remote import RemoteStore

FACT = "We moved the invoice queue from RabbitMQ to NATS JetStream because redelivery kept duplicating invoices."
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


class Machine:
    def __init__(self, folder):
        self.folder, self.env = folder, os.environ | scratch_environment(folder)
        self.home = Home(self.env["SOULGRAPH_HOME"])
        folder.mkdir()

    def run(self, *args, stdin="", **env):
        return subprocess.run([COMMAND, *args], input=stdin, env=self.env | env, capture_output=True, text=True)

    def call(self, op, /, **args):
        with pytest.MonkeyPatch.context() as patch:  # a daemon inherits its starter's environment
            for name, value in scratch_environment(self.folder).items():
                patch.setenv(name, value)
            return Client(self.home).send(op, **args)

    def clone(self, name, remote):
        self.repository = self.folder / name
        subprocess.run(["git", "init", "-q", self.repository], check=True)
        subprocess.run(["git", "-C", self.repository, "remote", "add", "origin", remote], check=True)

    def hook(self, event, **payload):
        command = [sys.executable, "-S", "-I", CLIENT, event, self.home.root]
        payload = {"session_id": "new", "cwd": str(self.repository)} | payload
        return subprocess.run(command, input=json.dumps(payload), env=self.env, capture_output=True, text=True).stdout

    def talk(self, name, *turns):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CLAUDE_CONFIG_DIR", self.env["CLAUDE_CONFIG_DIR"])
            self.hook("Stop", **write_transcript(self.repository, name, *turns))

    @contextmanager
    def serving(self, port):
        command = [COMMAND, "serve", "--port", str(port)]
        with subprocess.Popen(command, env=self.env | {"SOULGRAPH_TOKEN": TOKEN}, stdout=subprocess.PIPE) as process:
            try:
                assert b"http://" in process.stdout.readline()
                yield
            finally:
                process.kill()

    def texts(self):
        return sorted(episode["text"] for episode in self.call("episodes", limit=0))


@pytest.fixture
def machines(scratch):
    made = [Machine(scratch / name) for name in ("server", "laptop", "desktop")]
    yield made
    for machine in reversed(made):
        launch.stop(machine.home)


def test_said_on_one_device_is_recalled_on_the_other_across_an_outage(machines):
    server, laptop, desktop = machines
    laptop.clone("shop", "git@git.example:acme/shop.git")
    desktop.clone("shop-checkout", "https://git.example/acme/shop")
    url = f"http://127.0.0.1:{(port := free_port())}"

    with server.serving(port):
        assert "refuses" in laptop.run("connect", url, SOULGRAPH_TOKEN="wrong").stderr
        assert not laptop.home.config.exists()
        assert "this very home" in server.run("connect", url, SOULGRAPH_TOKEN=TOKEN).stderr
        assert laptop.run("connect", url, SOULGRAPH_TOKEN=TOKEN).returncode == 0
        assert desktop.run("connect", url + "/mcp/", stdin=TOKEN + "\n").returncode == 0
        assert [machine.call("status")["server"] for machine in (laptop, desktop)] == [url, url]

        laptop.talk("one", FACT, f"Noted. I used GITHUB_TOKEN={SECRET} to push.")
        eventually(lambda: len(server.texts()) == 2)
        assert SECRET not in str(server.texts())
        desktop.call("settle")
        assert "JetStream" in desktop.hook("UserPromptSubmit", prompt="why did the invoice queue leave RabbitMQ?")
        desktop.call("add_principle", text="Use pnpm, never npm.")
        desktop.call("refresh_snapshot")

    launch.stop(server.home)
    laptop.talk("one", FACT, "Noted.", "said by the laptop while offline")
    desktop.talk("two", "said by the desktop while offline")
    told = "".join(desktop.hook("UserPromptSubmit", prompt="why did the queue leave RabbitMQ?") for _ in range(3))
    assert told.count("does not answer") == 1 and "JetStream" not in told
    assert "pnpm" in desktop.hook("SessionStart", source="startup")
    with pytest.raises(Unavailable, match="does not answer"):
        desktop.call("save", text="a save is not acknowledged unless the server has it")
    laptop.call("capture_now")
    launch.stop(laptop.home)

    with server.serving(port):
        laptop.call("status")  # its daemon was not running when the server came back; the desktop's was
        eventually(lambda: len(server.texts()) >= 4)
        laptop.call("import", paths=[], again=True)
        texts = desktop.texts()
        assert len(texts) == len(set(texts)) == 4
        assert sum("while offline" in text for text in texts) == 2
        assert [len(project["paths"]) for project in desktop.call("projects")] == [2]
        assert not laptop.home.database.exists()

    assert laptop.run("connect", "--off").returncode == 0
    assert TOKEN not in laptop.home.config.read_text()


def test_an_address_with_no_server_is_refused_with_the_cause(product):
    assert "not a server's address" in product.run("connect", "memory.example", check=False).stderr
    with pytest.raises(Unavailable, match="soulgraph serve"):
        RemoteStore(f"http://127.0.0.1:{free_port()}", TOKEN).send("ping", {})


def test_hooks_wait_once_for_a_silent_server_and_guards_hold(app, scratch):
    (shop := scratch / "shop").mkdir()
    rule = app.ask("add_principle", text="Use pnpm, never npm.")
    app.ask("accept_guard", principle=rule["id"])
    heard, answering = [], threading.Event()
    answering.set()

    def server(op, /, **args):
        heard.append(op)
        answering.wait()
        return app.ask(op, **args)

    with http_server(server) as http:
        save_settings(home := Home(scratch / "device"), {"server.url": str(http.base_url), "server.token": TOKEN})
        device = App(home, load_settings(home))

        def denied(command):
            event = {"session_id": "s", "cwd": str(shop), "tool_name": "Bash", "tool_input": {"command": command}}
            return b'"deny"' in answer(device.device, "PreToolUse", "cli", json.dumps(event).encode())

        assert denied("npm install")
        answering.clear()
        heard.clear()
        assert [denied(command) for command in ("npm install", "pnpm install", "npm ci")] == [True, False, True]
        assert len(heard) == 1
        answering.set()
        device.close()
