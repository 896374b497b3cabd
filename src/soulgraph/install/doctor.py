"""Checks each layer in turn, and names the cause and the cure of what is wrong."""

import subprocess
from collections.abc import Iterator

from soulgraph.config.settings import load_settings
from soulgraph.core.discovery import modules
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.daemon.client import Call
from soulgraph.hooks import events
from soulgraph.install import registration
from soulgraph.install.context import CheckResult
from soulgraph.install.setup import check_database


def examine(home: Home, call: Call) -> Iterator[CheckResult]:
    yield _hooks(home)
    subject = "home"
    try:  # each layer needs the one before
        home.create()
        yield CheckResult("ok", subject, str(home.root))
        subject = "settings"
        if not load_settings(home).problems:
            yield CheckResult("ok", subject, str(home.config) if home.config.exists() else "the defaults")
        subject = "database"
        check_database(home)
        subject = "daemon"
        yield from _daemon(call)
        for name, module in modules("soulgraph.install.checks").items():
            subject = name.replace("_", " ")
            yield from module.check(home, call)
    except SoulgraphError as error:
        yield CheckResult("failure", subject, str(error))


def _hooks(home: Home) -> CheckResult:
    found = registration.examine(home)
    if found.level == "ok" and found.detail != registration.FROM_PLUGIN and (problem := _hook_problem(home)):
        return CheckResult("failure", "hooks", f"The hook does not run: {problem}. Reinstall soulgraph.")
    return found


def _hook_problem(home: Home) -> str | None:
    bare = events.command("Doctor", home).partition(" 2>/dev/null")[0]
    done = subprocess.run(bare, shell=True, input="{}", capture_output=True, text=True, check=False)
    return (done.stderr.strip()[-200:] or f"exit code {done.returncode}") if done.returncode else None


def _daemon(call: Call) -> Iterator[CheckResult]:
    status = call("status")
    yield CheckResult("ok", "daemon", f"version {status['version']}, {status['episodes']:,} episodes")
    # The hooks were examined already, in this command's environment.
    problems = [CheckResult(**problem) for problem in status["problems"] if problem["subject"] != "hooks"]
    yield from problems
    if all(problem.subject != "capture" for problem in problems):
        yield CheckResult("ok", "capture", "on")
    index = status["index"]
    if index["pending"] and not index["problem"]:
        yield CheckResult("ok", "model", f"{index['model']}, still embedding {index['pending']:,} items")
    elif not index["problem"]:
        yield CheckResult(
            "ok", "model", index["model"] + ("" if index["model_available"] else ", fetched on first use")
        )
    if call("mend_index"):
        yield CheckResult("warning", "index", "It did not agree with the graph, and has been rebuilt from it.")
    else:
        yield CheckResult("ok", "index", "agrees with the graph")
