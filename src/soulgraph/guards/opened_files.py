"""Which of a repository's files a tool call opens or edits."""

from collections.abc import Iterator

from soulgraph.guards.commands import invocation
from soulgraph.guards.parsed_call import ParsedCall
from soulgraph.guards.shell import Command, resolve

MOST = 8  # of one call
_VIEWERS = frozenset({"cat", "head", "tail", "sed", "nl", "less", "more", "bat"})


def opened_by(call: ParsedCall) -> list[str]:
    """Return the files' paths in the repository."""
    paths = [call.opens, *(edit.path for edit in call.edits), *(one for each in call.commands for one in _viewed(each))]
    inside = (call.workspace.inside(path) for path in list(dict.fromkeys(filter(None, paths)))[:MOST])
    return list(dict.fromkeys(filter(None, inside)))


def _viewed(command: Command) -> Iterator[str | None]:
    if command.program in _VIEWERS:
        operands = invocation(command.words).operands
        for word in operands[1:] if command.program == "sed" else operands:  # the first is sed's script
            if word.strip("+-0123456789"):  # not the 20 of `head -n 20`
                yield resolve(command.cwd, word)
