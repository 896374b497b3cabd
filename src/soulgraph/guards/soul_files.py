"""Keeps the agent from changing the soul files (the identity files) without the person's consent.

File permissions are not enough, because an agent's tools can replace a read-only file or make it writable.
"""

import os
import re

from soulgraph.cognition.soul import files
from soulgraph.cognition.soul.contents import GENERATED
from soulgraph.core.events import Reply, ToolCall
from soulgraph.core.paths import Home
from soulgraph.guards.parsed_call import ParsedCall, Workspace, parse_call
from soulgraph.guards.shell import resolve

# A quick test that spares most commands the parser. It matches, for example, `cat SOUL.md`.
_NAMES_A_FILE = re.compile("|".join(("soul", *files.EDITABLE, *GENERATED)), re.IGNORECASE)
_ALTERING = ("chmod", "chattr", "chflags", "mv", "rm", "ln", "truncate", "install", "patch", "unlink")


def objection(home: Home, event: ToolCall) -> Reply | None:
    """Deny a change to a generated soul file, and ask the person about a change to one that they edit."""
    if event.use.command and not _NAMES_A_FILE.search(event.use.command):
        return None
    call = parse_call(event.use, event.cwd, Workspace(home=os.path.expanduser("~")))
    if not (touched := _touched(call)):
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
    """Return the real paths, case-folded, of the files that the call may change."""
    paths: list[str | None] = [edit.path for edit in call.edits]
    for command in call.commands:
        if command.program in _ALTERING:
            paths += [resolve(command.cwd, word) for word in command.words[1:]]
        paths += [resolve(command.cwd, target) for target in command.outputs]
    return {os.path.realpath(path).casefold() for path in paths if path and "\0" not in path}
