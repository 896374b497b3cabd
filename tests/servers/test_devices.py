"""One server and two devices, each a real daemon in its own home."""

import json
import threading

import pytest
from support.product import eventually
from support.servers import TOKEN, free_port, http_server

from soulgraph.config.settings import load_settings, save_settings
from soulgraph.core.errors import Unavailable
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.app import App
from soulgraph.daemon.hooks import answer
from soulgraph.daemon.remote import RemoteStore

FACT = "We moved the invoice queue from RabbitMQ to NATS JetStream because redelivery kept duplicating invoices."
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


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
