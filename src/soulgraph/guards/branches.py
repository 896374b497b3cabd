"""Which branches each command of a line acts on: the one checked out, or those that a push would update."""

from collections.abc import Callable, Sequence

from soulgraph.guards.commands import invocation
from soulgraph.guards.shell import Command, resolve

type BranchAt = Callable[[str], str | None]

EVERY_BRANCH = "*"


def branches(commands: Sequence[Command], branch_at: BranchAt) -> list[set[str]]:
    """Return the set of branches for each command, which is empty if they are unknown.

    A branch switch earlier in the line is taken into account.
    """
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
    """Return the branch that is checked out in `folder` after the commands have run."""
    probe = Command(("true",), folder)  # does nothing, so it acts on whichever branch is checked out
    after = branches([*commands, probe], branch_at)[-1]
    return next(iter(after), None)


def folder_of(command: Command) -> str | None:
    """Return the folder that the command acts in, following `git -C`, or None if it is unknown."""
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
    """Return a folder's branch. A switch in that folder, or in one above or below it, overrides `branch_at`."""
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
    """Return the branches that a `git push` would update."""
    seen = invocation(command.words)
    if seen.options & {"--all", "--mirror", "--branches"}:
        return {EVERY_BRANCH}
    refspecs = seen.operands[2:] or (() if "--tags" in seen.options else ("HEAD",))
    targets = (refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for refspec in refspecs)
    names_of_current = ("HEAD", "@", "$(git branch --show-current)", "$(git rev-parse --abbrev-ref HEAD)")
    pushed = (current if target in names_of_current else target for target in targets)
    return {branch for branch in pushed if branch}
