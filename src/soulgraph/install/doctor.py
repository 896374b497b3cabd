"""Checks each layer in turn, and names the cause and the cure of what is wrong."""

import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from soulgraph.config.discover import modules
from soulgraph.config.errors import SoulgraphError
from soulgraph.config.paths import Home
from soulgraph.config.settings import load_settings
from soulgraph.daemon.client import Call
from soulgraph.hooks import events
from soulgraph.install import claude_code
from soulgraph.install.model import Finding
from soulgraph.install.setup import check_database

LOW_DISK = 200 * 2**20


def examine(home: Home, call: Call) -> Iterator[Finding]:
    try:
        yield from _registration(home)
    except SoulgraphError as error:
        yield Finding("failure", "Claude Code", str(error))
    subject = "home"
    try:  # each layer needs the one before
        home.create()
        free = shutil.disk_usage(home.root).free
        if free < LOW_DISK:
            yield Finding("failure", "disk", f"The disk is nearly full: {free >> 20} MB are left. Free some space.")
        yield Finding("ok", subject, str(home.root))
        subject = "settings"
        load_settings(home)
        yield Finding("ok", subject, str(home.config) if home.config.exists() else "the defaults")
        subject = "database"
        check_database(home)
        subject = "daemon"
        yield from _daemon(call)
        for name, module in modules("soulgraph.install.checks").items():
            subject = name.replace("_", " ")
            yield from module.check(home, call)
    except SoulgraphError as error:
        yield Finding("failure", subject, str(error))


def _registration(home: Home) -> Iterator[Finding]:
    settings = claude_code.settings_file()
    document, installed = settings.read(), claude_code.installed_hooks()
    if not installed:
        if any(name.startswith("soulgraph@") and on for name, on in document.get("enabledPlugins", {}).items()):
            yield Finding("ok", "hooks", "from the plugin")
        else:
            yield Finding("warning", "hooks", f"None are registered in {settings.path}. Run `soulgraph init`.")
    elif gone := [path for command in installed.values() for path in _files_of(command) if not path.exists()]:
        yield Finding("failure", "hooks", f"They run {gone[0]}, which has moved or gone. Run `soulgraph upgrade`.")
    elif document.get("disableAllHooks"):
        yield Finding("failure", "hooks", f"{settings.path} sets disableAllHooks. Remove that setting.")
    elif claude_code.planned(home):
        yield Finding("warning", "hooks", "They belong to another installation or home. Run `soulgraph upgrade`.")
    elif problem := _hook_problem(home):
        yield Finding("failure", "hooks", f"The hook does not run: {problem}. Reinstall soulgraph.")
    else:
        yield Finding("ok", "hooks", f"registered, with the MCP server, in {settings.path.parent}")


def _files_of(command: str) -> list[Path]:
    words = shlex.split(command)
    return [Path(words[0]), *(Path(word) for word in words if word.endswith(".py"))]


def _hook_problem(home: Home) -> str | None:
    bare = events.command("Doctor", home).partition(" 2>/dev/null")[0]
    done = subprocess.run(bare, shell=True, input="{}", capture_output=True, text=True, check=False)
    return (done.stderr.strip()[-200:] or f"exit code {done.returncode}") if done.returncode else None


def _daemon(call: Call) -> Iterator[Finding]:
    status = call("status")
    yield Finding("ok", "daemon", f"version {status['version']}, {status['episodes']:,} episodes")
    index = status["index"]
    if index["problem"]:
        yield Finding("warning", "model", f"{index['problem']}. Search uses keywords alone, and it is tried again.")
    elif index["pending"]:
        yield Finding("ok", "model", f"{index['model']}, still embedding {index['pending']:,} items")
    else:
        yield Finding("ok", "model", index["model"] + ("" if index["model_available"] else ", fetched on first use"))
    if call("mend_index"):
        yield Finding("warning", "index", "It did not agree with the graph, and has been rebuilt from it.")
    else:
        yield Finding("ok", "index", "agrees with the graph")
    for step, why in status["failed_steps"].items():
        yield Finding("failure", "reflection", f"{step} failed ({why}). It is retried; `soulgraph reflect` tries now.")
    if status.get("capture_error"):
        yield Finding("failure", "capture", f"{status['capture_error']} `soulgraph import` reads everything again.")
