"""Spots an agent about to give, on the person's behalf, an approval that is the person's to give.

This is best effort and no sandbox: a script that the agent writes and then runs is not looked into. The MCP tools
ask the person by themselves.
"""

from soulgraph.guards.approvals import DECISIONS
from soulgraph.guards.commands import matches
from soulgraph.guards.parsed_call import ParsedCall

_DECISIONS = tuple(f"soulgraph {decision}" for decision in DECISIONS)
_SWITCHING_OFF = ("soulgraph stop|uninstall",)  # without the daemon, guards hold only in part


def needs_the_person(call: ParsedCall, home: str, *, guarded: bool) -> bool:
    return any(matches(command, _DECISIONS + _SWITCHING_OFF * guarded) for command in call.commands) or any(
        edit.path.startswith(f"{home}/") for edit in call.edits
    )
