"""Real daemons: starting, replacing, and what hooks do when things go wrong."""

import json
import os
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest
from support.history import session, write_messages, write_transcript
from support.model import Model
from support.product import COMMAND, eventually

from soulgraph.agents.claude_code.hooks import write_reply
from soulgraph.agents.common import hook_settings
from soulgraph.config.settings import save_settings
from soulgraph.core import locks
from soulgraph.core.errors import Unavailable
from soulgraph.core.events import Reply, combined
from soulgraph.daemon import client, launch


def processes_in(folder):
    """Daemons and databases run inside their home."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            found += [int(entry.name)] * (entry / "cwd").readlink().is_relative_to(folder)
    return sorted(found)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def fill(product):
    product.call("import", paths=[str(write_messages(product.scratch / "m.jsonl", session("s", "a quokka", "noted")))])


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="processes are counted through /proc")
def test_ten_hooks_at_once_start_one_daemon_and_lose_nothing(product, scratch):
    sessions = [write_transcript(scratch / "shop", f"s{n}", f"prompt {n}", "reply") for n in range(10)]
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda common: product.hook("Stop", **common), sessions))
    eventually(lambda: product.call("status")["episodes"] == 20)
    pids = sorted(product.call("status")["pids"])
    eventually(lambda: processes_in(product.home.root) == pids, 5)  # a backup forks the database for a moment
    product.run("stop")
    eventually(lambda: processes_in(product.home.root) == [], 5)


def test_a_cold_hook_spools_no_text_and_serves_principles_from_the_snapshot(product, scratch):
    common = write_transcript(scratch / "shop", "s", "From now on always write commit messages in French.", "Oui.")
    product.call("import", paths=[])
    product.call("reflect")
    product.stop()
    lock = locks.try_lock(product.home.lock)  # as if a daemon were still starting
    try:
        assert product.hook("UserPromptSubmit", **common, prompt="my password is hunter2") == {}
        assert "French" in product.hook("SessionStart", **common)["hookSpecificOutput"]["additionalContext"]
        assert "French" not in json.dumps(product.hook("SessionStart", cwd=str(scratch / "elsewhere")))
        spooled = [path.read_text() for path in product.home.spool.iterdir()]
        assert len(spooled) == 3 and "hunter2" not in "".join(spooled)
    finally:
        os.close(lock)


@pytest.mark.parametrize("warm", [False, True])
def test_no_input_makes_a_hook_fail(product, warm):
    if warm:
        product.call("status")
    huge = json.dumps({"prompt": "x" * 5_000_000}).encode()
    for event in ("UserPromptSubmit", "SessionStart", "PreToolUse", "No Such\nEvent"):
        for payload in (b"", b"\xff{", b"[]", b'{"prompt": 7, "cwd": "\\u0000\\ud800"}', b"[" * 100_000, huge):
            done = subprocess.run([COMMAND, "hook", event], input=payload, capture_output=True, timeout=30)
            assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert subprocess.run([COMMAND, "hook"], stdin=subprocess.DEVNULL).returncode == 0


def test_a_hung_daemon_holds_up_no_prompt_and_is_named(product, monkeypatch):
    daemon = product.call("status")["pids"][0]
    os.kill(daemon, signal.SIGSTOP)
    try:
        assert product.hook("UserPromptSubmit", prompt="hello") == {}
        assert (product.home.run / "slow").exists()
        os.utime(product.home.run / "slow", (0, 0))  # it has been hanging for long
        assert "soulgraph stop" in product.hook("UserPromptSubmit", prompt="hello")["systemMessage"]
        monkeypatch.setattr(client, "GREETING_SECONDS", 0.2)
        with pytest.raises(Unavailable, match="hung.*soulgraph stop"):
            product.call("status")
    finally:
        os.kill(daemon, signal.SIGCONT)
    eventually(lambda: product.hook("Stop") == {} and not (product.home.run / "slow").exists())


def test_a_killed_database_or_daemon_is_replaced_despite_its_socket_and_pid(product):
    fill(product)
    for victim in (1, 0):
        before = product.call("status")["pids"]
        os.kill(before[victim], signal.SIGKILL)
        after = product.call("status")
        assert after["episodes"] == 2 and not set(after["pids"]) & set(before)


def test_the_daemon_is_replaced_for_a_newer_client_or_new_settings(product):
    first = product.call("status")["pids"]
    product.run("config", "daily_nudges", "1")
    second = product.call("status")["pids"]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(product.home.socket()))
        connection.sendall(b'{"op": "status", "args": {}, "version": "99.0.0"}\n')
        assert connection.recv(1) == b""
    assert len({*first, *second, *product.call("status")["pids"]}) == 6


@pytest.mark.parametrize("ending", ["stop", "upgrade", "crash"])
def test_a_waiting_command_restarts_any_daemon_but_a_stopped_one(product, scratch, ending):
    slow, calls = scratch / "slow", scratch / "calls"
    slow.write_text(f"#!/bin/sh\necho $$ >> {calls}\nexec sleep 100\n")
    slow.chmod(0o700)
    calls.touch()
    save_settings(product.home, {"model.backend": "claude", "model.command": str(slow)})
    product.run("stop")  # an earlier stop cancels nothing
    daemon = product.call("status")["pids"][0]
    with subprocess.Popen([COMMAND, "model", "test"], stderr=subprocess.PIPE, text=True) as waiting:
        try:
            first = int(eventually(calls.read_text))
            if ending == "stop":
                product.run("stop")
                assert waiting.wait(60) and "`soulgraph stop` ended the daemon" in waiting.stderr.read()
                assert not locks.is_held(product.home.lock) and calls.read_text() == f"{first}\n"
                eventually(lambda: not is_running(first), 10)
            else:
                if ending == "upgrade":
                    launch.stop(product.home)
                else:
                    os.kill(daemon, signal.SIGKILL)
                    os.kill(first, signal.SIGKILL)
                eventually(lambda: len(calls.read_text().split()) == 2)
        finally:
            waiting.kill()


def test_a_stop_between_two_calls_ends_a_command_but_not_a_server(product):
    command, server = client.Client(is_one_command=True), client.Client()
    command.send("status")
    product.run("stop")
    with pytest.raises(Unavailable, match="soulgraph stop"):
        command.send("status")
    assert not locks.is_held(product.home.lock)
    assert server.send("status")["episodes"] == 0


def test_a_waiting_command_prints_its_progress_to_a_pipe(product, scratch):
    with Model() as model:
        model.replies = [{"status": 503}, {"delay": 100}]
        save_settings(product.home, model.settings | {"model.background": False})
        product.call("model_backfill")
        said = session("s", "add retries to the webhook", "Done.", "no, you didn't run the tests", "Sorry.", day=-2000)
        product.call("import", paths=[str(write_messages(scratch / "m.jsonl", said))])
        product.call("meditate", day=datetime.fromtimestamp(said[0].at).date().isoformat())  # leaves a job
        with subprocess.Popen([COMMAND, "model", "run"], stderr=subprocess.PIPE, text=True) as waiting:
            line = waiting.stderr.readline()
            waiting.kill()
    assert re.fullmatch(r"Asking the model: 0 of \d+\n", line)


def test_the_daemon_exits_when_idle(product, monkeypatch):
    monkeypatch.setenv("SOULGRAPH_IDLE_MINUTES", "0.02")
    product.call("status")
    eventually(lambda: not locks.is_held(product.home.lock) and not locks.is_held(product.home.database / "lock"))


def test_a_long_home_with_spaces_and_accents_works_and_is_private(product, scratch, monkeypatch):
    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / ("Zoë's mémoire " * 10) / "$HOME"))
    fill(product)
    product.call("back_up")
    event = json.dumps({"session_id": "new", "prompt": "what did I say about the quokka?"})
    hook = hook_settings.command("UserPromptSubmit", product.home)
    assert subprocess.run(hook, shell=True, input=event, capture_output=True, text=True).returncode == 0
    assert not product.home.spool.exists(), "the hook did not reach the daemon"
    product.stop()
    shared = [path for path in product.home.root.rglob("*") if not path.is_symlink() and path.stat().st_mode & 0o077]
    assert shared == []


def test_a_broken_config_file_is_named(product):
    product.home.create()
    product.home.config.write_text("daily_nudgez = 3")
    assert re.search("config.toml.*Did you mean daily_nudges", product.run("status").stdout.replace("\n", " "))
    assert "daily_nudgez" in product.hook("UserPromptSubmit", prompt="hello")["systemMessage"]


def test_contexts_are_cut_at_a_boundary_below_the_cap():
    replies = [Reply("a" * 6000), Reply("🙂" * 2500), Reply("c" * 100)]
    assert (
        write_reply("SessionStart", combined(replies))["hookSpecificOutput"]["additionalContext"]
        == "a" * 6000 + "\n\n" + "c" * 100
    )


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="threads and files are counted through /proc")
def test_many_sessions_leave_no_pile_of_processes_threads_or_files(product, scratch):
    def use(first):
        for n in range(first, first + 40):
            common = write_transcript(scratch / "shop", f"s{n}", f"what about module {n}?", "It is fine.")
            for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"):
                with socket.socket(socket.AF_UNIX) as connection:
                    connection.connect(str(product.home.socket()))
                    connection.sendall(f"hook {event} cli\n{json.dumps(common | {'prompt': 'why modules?'})}".encode())
                    connection.shutdown(socket.SHUT_WR)
                    connection.makefile("rb").read()
        product.call("capture_now")
        product.call("reflect")
        return sum(len(list(Path(f"/proc/{pids[0]}/{what}").iterdir())) for what in ("task", "fd"))

    pids = product.call("status")["pids"]
    assert use(0) + 15 > use(40)  # a leak of one for each session would add forty
    eventually(lambda: processes_in(product.home.root) == sorted(pids), 20)
