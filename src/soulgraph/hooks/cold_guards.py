"""Judges one tool call while no daemon answers: `python -m soulgraph.hooks.cold_guards HOME`, with PreToolUse's JSON.

It is a program of its own because it needs installed libraries, which the hook's interpreter is started without.
It prints `[decision, reason]`, or `null` for a call that breaks no guard.
"""

import json
import sys

from soulgraph.core.paths import Home
from soulgraph.core.places import locate
from soulgraph.guards import enforcing
from soulgraph.guards.judge import Guard
from soulgraph.guards.session_history import SessionHistory


def main(home: Home) -> None:
    payload = json.load(sys.stdin.buffer)
    place = locate(cwd) if isinstance(cwd := payload.get("cwd"), str) else None
    guards = [Guard.from_json(guard) for guard in enforcing.last_known(home, place)]
    _, broken = enforcing.judge_call(payload, place, guards, SessionHistory(), lambda guard, error: None)
    json.dump(enforcing.decision(broken) if broken else None, sys.stdout)


if __name__ == "__main__":
    main(Home(sys.argv[1]))
