"""The coding agents that soulgraph works with. Each module or package here but `common` defines one as `AGENT`.

`common.agent.Agent` says what an agent provides. A hook that finds no daemon imports its agent's module without access
to installed libraries, so these modules import libraries only inside the functions that need them.
"""

import functools
import importlib
import pkgutil
from collections.abc import Iterable
from dataclasses import replace

from soulgraph.agents.common.agent import DEFAULT_AGENT, Agent
from soulgraph.core.events import Event, Reply, combined, fitted
from soulgraph.core.records import Record


@functools.cache
def all_agents() -> tuple[Agent, ...]:
    modules = sorted(module.name for module in pkgutil.iter_modules(__path__) if module.name != "common")
    return tuple(map(agent_named, modules))


def agent_named(name: str) -> Agent:
    agent: Agent = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").AGENT
    return agent


def read_hook(argument: str, payload: Record) -> tuple[Agent, Event | None]:
    """Return the agent and the event, given a hook's JSON and its argument, such as `Stop` or `gemini:AfterAgent`."""
    name, _, hook = argument.rpartition(":")
    if not name and (borrower := next((agent for agent in all_agents() if agent.is_sender(payload)), None)):
        agent, event = borrower, borrower.read_borrowed_event(hook, payload)
    else:
        agent = agent_named(name or DEFAULT_AGENT)
        event = agent.read_event(hook, payload)
    return agent, event and replace(event, accepts=agent.accepts(event))


def write_output(agent: Agent, event: Event, replies: Iterable[Reply], postponed: Iterable[Reply] = ()) -> Record:
    """Return the hook's output for these replies to the event, and those to its postponed event.

    Each event's context has its own size limit, as if each had had its own hook.
    """
    both = combined(postponed), combined(replies)
    reply = replace(combined(both), context="\n\n".join(one.context for one in both if one.context))
    return agent.write_reply(event, fitted(reply, event.accepts))
