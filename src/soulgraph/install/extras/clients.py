"""Sets up agents other than Claude Code on request, and prints a configuration snippet for any other MCP client."""

import json

import click

from soulgraph.agents import all_agents
from soulgraph.agents.common import hook_settings
from soulgraph.agents.common.agent import Agent
from soulgraph.install.context import Setup

OFFERED = [agent for agent in all_agents() if agent.can_register]
OPTIONS = [
    click.Option(
        [f"--{agent.name}/--no-{agent.name}"],
        default=None,
        help=f"Also set up {agent.title}: its hooks and MCP server.",
    )
    for agent in OFFERED
]


def _flag(setup: Setup, agent: Agent) -> bool | None:
    """Return True for `--AGENT`, False for `--no-AGENT`, and None if neither was given."""
    wanted: bool | None = setup.options.get(agent.name.replace("-", "_"))
    return wanted


def configure(setup: Setup) -> None:
    for agent in OFFERED:
        wanted = _flag(setup, agent)
        if wanted is None and agent.folder().is_dir():
            question = f"Set up {agent.title} too (hooks and the MCP server, in {agent.folder()})?"
            wanted = agent.is_registered() or (setup.interactive and setup.offer(question, default=True))
        if wanted and (changed := agent.register(setup.home)):
            setup.say(f"Set up {agent.title} in {' and '.join(map(str, changed))}. {agent.after_registering}".strip())


def summarize(setup: Setup) -> None:
    for agent in OFFERED:
        if agent.folder().is_dir() and _flag(setup, agent) is None and not agent.is_registered():
            setup.say(f"\n`soulgraph init --{agent.name}` gives {agent.title} the same memory.")
    snippet = {"mcpServers": {hook_settings.SERVER: hook_settings.server_entry(setup.home)}}
    setup.say(f"\nFor any other MCP client:\n  {json.dumps(snippet)}")


def remove(setup: Setup) -> None:
    for agent in OFFERED:
        for path in agent.unregister(setup.home):
            setup.say(f"Took soulgraph out of {path}.")
