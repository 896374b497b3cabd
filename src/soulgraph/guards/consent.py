"""Spots an agent about to give, on the person's behalf, an approval that is the person's to give.

This is a courtesy check on honest mistakes. It is no sandbox: a script that the agent writes and runs is not seen.
"""

from soulgraph.guards.call import Call
from soulgraph.guards.commands import matches

_DECISIONS = (
    "soulgraph principles approve|add|edit|reject|delete|reset",
    "soulgraph guards accept|edit|lift",
    "soulgraph review|forget",
)
_SWITCHING_OFF = ("soulgraph stop|uninstall",)  # guards fail open while the daemon is down


def needs_the_person(call: Call, *, guarded: bool) -> bool:
    return any(matches(command, _DECISIONS + _SWITCHING_OFF * guarded) for command in call.commands)
