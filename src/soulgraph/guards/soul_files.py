"""Keeps the agent from changing the soul files unasked.

File modes alone would not do: an agent's tools can replace a read-only file, or lift the mode.
"""

import os
import re

from soulgraph.cognition.soul import files
from soulgraph.cognition.soul.contents import GENERATED
from soulgraph.core.events import Reply, ToolCall
from soulgraph.core.paths import Home
from soulgraph.guards.parsed_call import ParsedCall, Workspace, parse_call
from soulgraph.guards.shell import resolve

_NAMES_A_FILE = re.compile("|".join(("soul", *files.EDITABLE, *GENERATED)), re.IGNORECASE)
_ALTERING = ("chmod", "chattr", "chflags", "mv", "rm", "ln", "truncate", "install", "patch", "unlink")


def objection(home: Home, event: ToolCall) -> Reply | None:
    """Denies a change to a generated file, and asks the person about a change to one of theirs."""
    if event.use.command and not _NAMES_A_FILE.search(event.use.command):
        return None
    if not (touched := _touched(parse_call(event.use, event.cwd, Workspace(home=os.path.expanduser("~"))))):
        return None
    for name in (*GENERATED, *files.EDITABLE):
        if os.path.realpath(files.path(home, name)).casefold() not in touched:
            continue
        if name in GENERATED:
            reason = f"soulgraph generates {name}.md and would overwrite the change."
            return Reply(decision="deny", reason=f"{reason} Use its `save` tool to keep something.")
        return Reply(decision="ask", reason=f"What {name}.md says counts as your own word in later sessions.")
    return None


def _touched(call: ParsedCall) -> set[str]:
    named = [(one.cwd, word) for one in call.commands if one.program in _ALTERING for word in one.words[1:]]
    written = [(one.cwd, target) for one in call.commands for target in one.outputs]
    paths = [*(edit.path for edit in call.edits), *(resolve(cwd, word) for cwd, word in named + written)]
    return {os.path.realpath(path).casefold() for path in paths if path and "\0" not in path}
