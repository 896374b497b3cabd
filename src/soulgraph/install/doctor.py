"""The checks of `soulgraph doctor`. It tests each layer in turn, and says what is wrong and how to fix it."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from soulgraph.agents import all_agents
from soulgraph.agents.common import hook_settings
from soulgraph.config.settings import load_settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.core.places import checkout_of
from soulgraph.install import registration
from soulgraph.install.context import CheckResult
from soulgraph.install.setup import check_database
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.teams import FOLDER, sending


def examine(home: Home, call: Call) -> Iterator[CheckResult]:
    yield (hooks := _hooks(home))
    yield from registration.examine_other_agents(home)
    yield from _shared_rules()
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
        yield from _daemon(call, has_hooks=hooks.level == "ok" or any(agent.is_registered() for agent in all_agents()))
        subject = "database server"  # its settings may lose rows, or keep forgotten text
        yield from (CheckResult("warning", "database", warning) for warning in call(ops.database_warnings))
        subject = "model"
        yield _model(call)
    except SoulgraphError as error:
        yield CheckResult("failure", subject, str(error))


def _hooks(home: Home) -> CheckResult:
    found = registration.examine(home)
    if found.level == "ok" and found.detail != registration.FROM_PLUGIN and (problem := _hook_problem(home)):
        return CheckResult("failure", "hooks", f"The hook does not run: {problem}. Reinstall soulgraph.")
    return found


def _hook_problem(home: Home) -> str | None:
    """Run the hook's command with its errors unsilenced. Returns the error, or None if it succeeds."""
    bare = hook_settings.command("Doctor", home).partition(" 2>/dev/null")[0]
    done = subprocess.run(bare, shell=True, input="{}", capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return None
    return done.stderr.strip()[-200:] or f"exit code {done.returncode}"


def _shared_rules() -> Iterator[CheckResult]:
    """Check the shared rules of the current folder's checkout, if it has any."""
    rules, problems = sending.read(checkout_of(os.getcwd()) or Path.cwd())
    yield from (CheckResult("failure", "shared rules", str(problem)) for problem in problems)
    if rules and not problems:
        yield CheckResult("ok", "shared rules", f"{len(rules)} in {FOLDER}/")


def _daemon(call: Call, *, has_hooks: bool) -> Iterator[CheckResult]:
    status = call(ops.status)
    yield CheckResult("ok", "daemon", f"version {status['version']}, {status['episodes']:,} episodes")
    # The hooks were examined already, in this command's environment.
    examined = {"hooks", *(agent.title for agent in all_agents())}
    problems = [CheckResult(**problem) for problem in status["problems"] if problem["subject"] not in examined]
    yield from problems
    if has_hooks and all(problem.subject != "capture" for problem in problems):
        unknown = ", ".join(f"{number:,} {kind}" for kind, number in status["unknown_records"].items())
        yield CheckResult("ok", "capture", f"on; skipped records of unknown types: {unknown}" if unknown else "on")
    index = status["index"]
    if index["pending"] and not index["problem"]:
        yield CheckResult("ok", "model", f"{index['model']}, still embedding {index['pending']:,} items")
    elif not index["problem"]:
        note = "" if index["model_available"] else ", fetched on first use"
        yield CheckResult("ok", "model", index["model"] + note)
    if call(ops.mend_index):
        yield CheckResult("warning", "index", "It did not agree with the graph, and has been rebuilt from it.")
    else:
        yield CheckResult("ok", "index", "agrees with the graph")


def _model(call: Call) -> CheckResult:
    """Check the back end's status. The model is not called, since calls cost money."""
    status = call(ops.model_status)
    if status["backend"] == "none":
        return CheckResult("ok", "model back end", "none")
    if problem := status["queue"]["problem"]:
        return CheckResult("warning", "model back end", f"{problem} Then run `soulgraph model run`.")
    return CheckResult("ok", "model back end", f"{status['backend']}; `soulgraph model test` makes a call")
