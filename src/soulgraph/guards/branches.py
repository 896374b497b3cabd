"""Which branches each command of a line acts on: the one checked out, or those that a push would update."""

from collections.abc import Callable, Sequence

from soulgraph.guards.commands import invocation
from soulgraph.guards.shell import Command, resolve

type BranchAt = Callable[[str], str | None]

EVERY_BRANCH = "*"


def branches(commands: Sequence[Command], branch_at: BranchAt) -> list[set[str]]:
    """A set for each command, empty where it cannot be told. A switch earlier in the line counts."""
    switched: dict[str, str | None] = {}
    found = []
    for command in commands:
        folder = folder_of(command)
        current = _current(folder, switched, branch_at) if folder else None
        seen = invocation(command.words)
        verb = seen.operands[:1] if command.program == "git" else ()
        if verb == ("push",):
            found.append(_pushed(command, current))
            continue
        found.append({current} if current else set())
        switches = verb in (("checkout",), ("switch",)) and not {"--", "."} & set(command.words)
        if folder and (switches or (command.program, *seen.operands[:2]) == ("gh", "pr", "checkout")):
            switched[folder] = _switched_to(command)
    return found


def branch_after(commands: Sequence[Command], folder: str, branch_at: BranchAt) -> str | None:
    """The branch that the commands leave checked out there."""
    return next(iter(branches([*commands, Command(("true",), folder)], branch_at)[-1]), None)


def folder_of(command: Command) -> str | None:
    """Where the command acts, which for git is wherever `-C` points."""
    folder, words = command.cwd, list(command.words[1:])
    while command.program == "git" and len(words) > 1 and words[0].startswith("-"):
        option = words.pop(0)
        if option == "-C":
            folder = resolve(folder, words.pop(0))
        elif option == "-c":
            del words[0]
        elif option.startswith("--git-dir"):
            return None
    return folder


def _current(folder: str, switched: dict[str, str | None], branch_at: BranchAt) -> str | None:
    for other, branch in reversed(switched.items()):
        if f"{folder}/".startswith(f"{other}/") or other.startswith(f"{folder}/"):
            return branch
    return branch_at(folder)


def _switched_to(command: Command) -> str | None:
    words = command.words
    verb = next(position for position, word in enumerate(words) if word in ("checkout", "switch"))
    names = [word for word in words[verb + 1 :] if not word.startswith("-")]
    return names[0] if names and command.program == "git" and "--detach" not in words else None


def _pushed(command: Command, current: str | None) -> set[str]:
    seen = invocation(command.words)
    if seen.options & {"--all", "--mirror", "--branches"}:
        return {EVERY_BRANCH}
    refspecs = seen.operands[2:] or (() if "--tags" in seen.options else ("HEAD",))
    targets = (refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for refspec in refspecs)
    here = ("HEAD", "@", "$(git branch --show-current)", "$(git rev-parse --abbrev-ref HEAD)")
    return {branch for target in targets if (branch := current if target in here else target)}
