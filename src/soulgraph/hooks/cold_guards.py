"""Judges a tool call with no daemon: `python -m soulgraph.hooks.cold_guards HOME EVENT`, with the hook's JSON.

It is a program of its own because it needs installed libraries, which the hook's interpreter is started without.
It prints `[decision, reason]`, or `null` for a call that breaks no guard.
"""

import json
import sys
from dataclasses import replace

from soulgraph.agents import read_hook
from soulgraph.core.events import ToolCall
from soulgraph.core.paths import Home
from soulgraph.core.places import locate
from soulgraph.guards import enforcing
from soulgraph.guards.judge import Guard
from soulgraph.guards.session_history import SessionHistory


def main(home: Home, argument: str) -> None:
    _, event = read_hook(argument, json.load(sys.stdin.buffer))
    assert isinstance(event, ToolCall)
    event = replace(event, place=locate(event.cwd) if event.cwd else None)
    guards = [Guard.from_json(guard) for guard in enforcing.guards_from_snapshot(home, event.place)]
    _, broken = enforcing.judge_call(event, guards, SessionHistory(), lambda guard, error: None)
    json.dump(enforcing.decision(broken, event) if broken else None, sys.stdout)


if __name__ == "__main__":
    main(Home(sys.argv[1]), sys.argv[2])
