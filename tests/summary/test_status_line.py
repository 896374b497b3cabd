"""The status line is true in every state, leaves the daemon alone, and comes out of the settings exactly."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import time

import pytest
from support.history import session, write_messages
from support.product import eventually

from soulgraph.agents.claude_code import installer, status_line
from soulgraph.core import locks
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.daemon.server import SocketServer


def line():
    return subprocess.run(status_line.command(Home()), shell=True, capture_output=True, text=True).stdout.strip()


def write_settings(content):
    path = installer.settings_file().path
    path.parent.mkdir(exist_ok=True)
    path.write_text(content)
    return path


def test_the_line_in_each_state(product, scratch):
    assert line() == "soulgraph idle" and not product.home.root.exists()
    product.run("import", write_messages(scratch / "m.jsonl", session("a", "Never use npm, use pnpm.", "OK.")))
    eventually(lambda: line() == "soulgraph ok, 1 to review")

    daemon = product.ask("status")["pids"][0]
    os.kill(daemon, signal.SIGSTOP)
    try:
        assert line() == "soulgraph not answering, 1 to review"
    finally:
        os.kill(daemon, signal.SIGCONT)
    product.run("pause")
    assert line() == "soulgraph paused, 1 to review"
    product.run("resume")
    product.run("principles", "approve", product.ask("principles")[0]["id"])
    eventually(lambda: line() == "soulgraph ok")

    product.stop()
    assert line() == product.run("statusline").stdout.strip() == "soulgraph idle"
    assert not locks.is_held(product.home.lock)
    product.home.start_error.write_text("The disk is full.")
    assert line() == "soulgraph needs doctor"


def test_asking_is_not_use_and_tells_of_problems(app):
    server = SocketServer(app, Home(), lambda _: False)
    began = time.monotonic()
    app.store.failures["recall"] = "Recall has stopped."
    assert eventually(lambda: line() == "soulgraph needs doctor")
    app.store.failures.clear()
    elapsed = time.monotonic() - began
    assert eventually(lambda: line() == "soulgraph ok")
    assert eventually(lambda: server.idle_seconds) > elapsed
    server.close()


def test_it_imports_only_built_in_modules():
    def loaded(*arguments):
        done = subprocess.run([sys.executable, "-X", "importtime", "-S", "-I", *arguments], capture_output=True)
        return {one.rpartition(b"|")[2].strip() for one in done.stderr.splitlines()}

    assert loaded(status_line.SCRIPT, Home().root) - loaded("-c", "pass") <= {b"_socket", b"posix"}


@pytest.mark.parametrize("theirs", ["~/bin/line.sh", "{ours}; git branch --show-current", "{ours}|cat", "echo 'open"])
def test_the_persons_own_line_is_kept_even_if_it_includes_ours(theirs):
    ours = status_line.command(Home())
    content = json.dumps({"statusLine": {"type": "command", "command": theirs.format(ours=ours)}})
    path = write_settings(content)
    with pytest.raises(SoulgraphError, match=re.escape(ours)):
        status_line.install(Home())
    assert not status_line.remove() and path.read_text() == content


def test_upgrade_repoints_it_and_uninstall_removes_it_exactly(product):
    path = write_settings(original := '{"theme":   "dark"}')
    installer.register(Home())
    product.run("upgrade")
    assert "statusLine" not in path.read_text()
    product.run("statusline", "--install")
    settings = json.loads(path.read_text())
    settings["statusLine"] |= {
        "command": "/old/python -S -I /old/soulgraph/hooks/status_line.py /old/home",
        "padding": 1,
    }
    path.write_text(json.dumps(settings))
    product.run("upgrade")
    repointed = {"type": "command", "command": status_line.command(Home()), "padding": 1}
    assert json.loads(path.read_text())["statusLine"] == repointed
    product.run("uninstall", "--yes")
    assert path.read_text() == original and list(path.parent.glob("settings*")) == [path]


def test_the_real_client_shows_it(claude, scratch):
    Home().create()
    Home().reviews.write_text("7")
    status_line.install(Home())
    installer.servers_file().path.write_text(
        json.dumps(
            {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": [claude.env["ANTHROPIC_API_KEY"]]},
                "projects": {str(scratch): {"hasTrustDialogAccepted": True}},
            }
        )
    )
    screen, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    client = subprocess.Popen([claude.binary], cwd=scratch, env=claude.env | {"TERM": "xterm"}, **streams)
    drawn = bytearray()

    def is_shown():
        while select.select([screen], [], [], 0)[0]:
            drawn.extend(os.read(screen, 65536))
        return b"soulgraphidle,7toreview" in re.sub(rb"\x1b\[[\d;?]*[A-Za-z]|\s", b"", drawn)

    try:
        eventually(is_shown)
    finally:
        client.kill()
        client.wait()
        os.close(screen), os.close(terminal)
