"""Checks whether each agent's settings will run soulgraph's hooks."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from soulgraph.agents import all_agents
from soulgraph.agents.claude_code import installer
from soulgraph.agents.common.agent import Agent
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.install.context import CheckResult

FROM_PLUGIN = "from the plugin"


def examine(home: Home) -> CheckResult:
    try:
        return _examine(home)
    except SoulgraphError as error:
        return CheckResult("failure", "hooks", str(error))


def _examine(home: Home) -> CheckResult:
    settings = installer.settings_file()
    document, installed = settings.read(), installer.installed_hooks()
    has_plugin = any(name.startswith("soulgraph@") and on for name, on in document.get("enabledPlugins", {}).items())
    if not (installed or has_plugin):
        return CheckResult("warning", "hooks", f"No hooks are registered in {settings.path}. Run `soulgraph init`.")
    paths = [path for command in installed.values() for path in _files_of(command)]
    if gone := [path for path in paths if not path.exists()]:
        detail = f"The hooks run {gone[0]}, which has moved or gone. Run `soulgraph upgrade`."
        return CheckResult("failure", "hooks", detail)
    if document.get("disableAllHooks"):
        return CheckResult("failure", "hooks", f"{settings.path} sets disableAllHooks. Remove that setting.")
    if not installed:
        return CheckResult("ok", "hooks", FROM_PLUGIN)
    if installer.planned(home):
        detail = "The hooks belong to another release, installation or home. Run `soulgraph upgrade`."
        return CheckResult("warning", "hooks", detail)
    return CheckResult("ok", "hooks", f"registered, with the MCP server, in {settings.path.parent}")


def examine_other_agents(home: Home) -> Iterator[CheckResult]:
    """Check each agent besides Claude Code that is set up, and mention those that are installed and could be."""
    for agent in all_agents():
        if agent.can_register and agent.folder().is_dir():
            try:
                yield _examine_agent(agent, home)
            except SoulgraphError as error:
                yield CheckResult("failure", agent.title, str(error))


def _examine_agent(agent: Agent, home: Home) -> CheckResult:
    if not agent.is_registered():
        return CheckResult("ok", agent.title, f"not set up; `soulgraph init --{agent.name}` does that")
    if not all(one.is_current() for one in agent.additions(home)):
        detail = "Its hooks are incomplete, or of another release, installation or home. Run `soulgraph upgrade`."
        return CheckResult("warning", agent.title, detail)
    if problem := agent.why_hooks_do_not_run():
        return CheckResult("warning", agent.title, problem)
    return CheckResult("ok", agent.title, f"registered, with the MCP server, in {agent.folder()}")


def _files_of(command: str) -> list[Path]:
    """Return the program and the Python scripts that a hook's command runs."""
    words = shlex.split(command)
    return [Path(words[0]), *(Path(word) for word in words if word.endswith(".py"))]
