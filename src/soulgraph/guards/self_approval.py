"""Detects a tool call by which the agent would make a decision that only the person may make.

This is best effort and not a sandbox: a script that the agent writes and then runs is not inspected. The MCP tools
need no such check, because they ask the person themselves.
"""

from soulgraph.guards.approvals import DECISIONS
from soulgraph.guards.commands import matches
from soulgraph.guards.parsed_call import ParsedCall
from soulgraph.teams import FOLDER

_DECISIONS = tuple(f"soulgraph {decision}" for decision in DECISIONS)
_SWITCHING_OFF = ("soulgraph stop|uninstall",)  # without the daemon, guards hold only in part


def needs_the_person(call: ParsedCall, home: str, *, guarded: bool) -> bool:
    """Whether the call runs a command that is reserved for the person, or edits soulgraph's home or a shared rule.

    `guarded` says that guards are active, in which case stopping the daemon is reserved too.
    """
    patterns = _DECISIONS + _SWITCHING_OFF if guarded else _DECISIONS
    if any(matches(command, patterns) for command in call.commands):
        return True
    return any(edit.path.startswith(f"{home}/") or f"/{FOLDER}/" in edit.path for edit in call.edits)
