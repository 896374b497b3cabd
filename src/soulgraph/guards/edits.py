"""The changes to files that a shell command makes."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from soulgraph.agents.common import patches
from soulgraph.core.events import Edit
from soulgraph.guards.commands import invocation
from soulgraph.guards.shell import Command, resolve

# Redirecting the output of these programs counts as an edit. Any other program is assumed to be a code generator,
# which is how generated files are meant to change.
_WRITES_BY_HAND = frozenset({"echo", "printf", "cat", "sed", "awk", ":"})


def edits_by(command: Command) -> Iterator[Edit]:
    """Yield the edits that a shell command makes, each with the written text if the command line shows it."""
    if command.program in patches.PROGRAMS:
        for edit in patches.edits_in(command.stdin or "\n".join(command.words[1:])):
            if path := full_path(command.cwd, edit.path):
                yield replace(edit, path=path)
    parsed = invocation(command.words)
    targets = list(command.outputs) if command.program in _WRITES_BY_HAND else []
    if command.program == "tee" or (command.program == "rm" and "-r" not in parsed.options):
        targets += parsed.operands
    elif command.program in ("sed", "perl") and "-i" in parsed.options:
        operands = [word for word in parsed.operands if word]  # drops the empty suffix of `sed -i ''`
        script_count = max(1, command.words.count("-e"))
        targets += operands[script_count:]
    elif command.program in ("cp", "mv") and len(parsed.operands) > 1:
        *sources, target = parsed.operands
        targets += [target + posixpath.basename(source) for source in sources] if target.endswith("/") else [target]
    for target in targets:
        if (path := resolve(command.cwd, target)) and not path.startswith("/dev/"):
            yield Edit(path, command.printed or "")


def full_path(cwd: str | None, name: str) -> str | None:
    """Return the absolute path of a file that a tool or a patch names. In `$id.tsx`, the `$` starts no variable."""
    if "$" in name and (cwd or name.startswith("/")):
        return posixpath.normpath(posixpath.join(cwd or "", name))
    return resolve(cwd, name)
