"""The coding agents that soulgraph works with. Each module or package here but `common` defines one as `AGENT`.

`common.agent.Agent` says what an agent provides. A hook that finds no daemon imports its agent's module without access
to installed libraries, so these modules import libraries only inside the functions that need them.
"""

import functools
import importlib
import pkgutil

from soulgraph.agents.common.agent import DEFAULT_AGENT, Agent


@functools.cache
def all_agents() -> tuple[Agent, ...]:
    modules = sorted(module.name for module in pkgutil.iter_modules(__path__) if module.name != "common")
    return tuple(map(agent_named, modules))


def agent_named(name: str) -> Agent:
    agent: Agent = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").AGENT
    return agent


def agent_of_hook(argument: str) -> tuple[Agent, str]:
    """The agent and its name for the event, from a hook's argument such as `Stop` or `gemini:AfterAgent`."""
    name, _, hook = argument.rpartition(":")
    return agent_named(name or DEFAULT_AGENT), hook
