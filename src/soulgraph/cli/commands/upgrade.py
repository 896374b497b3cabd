import click

from soulgraph.agents import all_agents
from soulgraph.agents.claude_code import installer, status_line
from soulgraph.cli.common import json_option, show
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.install import launcher


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Point your agents at this installation, after it was updated or moved. The memory is left alone."""
    home = Home()
    others, has_hooks = [agent for agent in all_agents() if agent.is_registered()], installer.installed_hooks()
    if not (has_hooks or others):
        raise SoulgraphError(f"{installer.settings_file().path} has no soulgraph hooks. Run `soulgraph init`.")
    changed: list[str] = []
    if has_hooks:
        changed += map(str, installer.register(home))
        installer.extend_pre_allowed(home)
    changed += [str(path) for agent in others for path in agent.register(home)]
    if status_line.is_installed() and status_line.install(home):
        changed = list(dict.fromkeys([*changed, str(installer.settings_file().path)]))
    launcher.add(home)
    launch.stop(home)
    to_do = [f"{agent.title}: {problem}" for agent in others if (problem := agent.why_hooks_do_not_run())]
    lines = [f"Updated {path}" for path in changed] or ["Already up to date."]
    show({"changed": changed, "to_do": to_do}, as_json, lambda _: [*lines, *to_do])
