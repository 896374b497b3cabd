"""Compares a command that failed with one that ran later: is it the same command, and what was changed?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from soulgraph.fixes.signature import without_paths
from soulgraph.guards.edits import edits_by
from soulgraph.guards.shell import Command, parse
from soulgraph.guards.wrappers import Words

# Programs that change nothing, and sub-commands by which any program only looks or checks.
_LOOKING_PROGRAMS = frozenset(
    """
    [ [[ : awk basename cat cd command cut date df diff dirname du echo env false fd file find grep head jq less ls lsof
    mdfind nl pgrep printenv printf ps pwd readlink realpath rg sed set sleep sort stat tail tee test tr tree true type
    uname uniq wc whereis which whoami xargs
    """.split()  # noqa: SIM905
)
_LOOKING_WORDS = frozenset(
    """
    --collect-only --dry-run --help --list --version -h blame diff help info inspect list log logs ls ls-files ps
    env rev-parse show status version view why
    """.split()  # noqa: SIM905
)
# A step that checks or records the work, and repairs nothing: `npm test`, `pytest`, `git commit`
_ROUTINE = re.compile(r"test|check\b|^curl|^git (?:add|commit|branch|remote)")
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*")
_TOKEN = re.compile(r"-{0,2}[^\W\d][\w-]*")
_ASSIGNMENT = re.compile(r"(?<!\S)([A-Z][A-Z0-9_]+)=")  # NODE_OPTIONS=
# A text given as "$(cat <<EOF … EOF)". A stored command is often cut off inside one, and would then not parse.
_MESSAGE = re.compile(r'"\$\(cat <<.*?(?:\n\s*\)"|\Z)', re.DOTALL)
_ANY_MESSAGE = "'a message or some other text of several lines'"
_VERBOSITY = frozenset({"-q", "-v", "-vv", "--quiet", "--silent", "--verbose"})
_FILE = re.compile(r"[^\s=]*(?:/\S*|\.\w{1,5})")  # src/app or app.py


@dataclass(frozen=True)
class Line:
    """A command line, and the programs that it runs. A wrapper such as `sudo` counts as part of what it runs."""

    text: str
    steps: tuple[Command, ...]

    @classmethod
    def of(cls, text: str | None, cwd: str | None) -> "Line":
        found = parse(_MESSAGE.sub(_ANY_MESSAGE, text or ""), cwd)
        wrappers = {id(one.runner) for one in found}
        return cls(text or "", tuple(one for one in found if id(one) not in wrappers))

    @property
    def working(self) -> list[Command]:
        """The steps that do more than look."""
        return [step for step in self.steps if not only_looks(step)]

    def culprit(self, error: str) -> Command | None:
        """Guess the step that failed: the last of those with the most words in the error.

        If all the steps only look, it is the first of them instead.
        """
        named = set(_TOKEN.findall(error)) | {word.strip("'\"`:,") for word in error.split()}
        steps = self.working[::-1] or self.steps
        return max(steps, key=lambda step: len(named.intersection(step.words)), default=None)

    def variant_of(self, step: Command) -> Command | None:
        """Return this line's step that does the same job."""
        same = (one for one in self.steps if only_looks(one) == only_looks(step) and _is_variant(step, one))
        return max(same, key=lambda one: len(set(one.words) & set(step.words)), default=None)


def only_looks(step: Command) -> bool:
    if any(edits_by(step)):
        return False
    return step.program in _LOOKING_PROGRAMS or not _LOOKING_WORDS.isdisjoint((*_arguments(step)[:2], step.words[-1]))


def _arguments(step: Command) -> Words:
    """Return a step's arguments, without the folder of `git -C shop status` or `make -C shop`."""
    return step.words[3:] if step.words[1:2] == ("-C",) else step.words[1:]


def is_routine(step: Command) -> bool:
    return bool(_ROUTINE.search(" ".join(job(step))))


def job(step: Command) -> Words:
    """Return a step's program and its sub-command, if it has one: `git commit`, `npm run build`."""
    if step.program in _LOOKING_PROGRAMS:
        return (step.program,)
    named = tuple(takewhile(_SUBCOMMAND.fullmatch, _arguments(step)))
    return (step.program, *named[: 2 if named[:1] == ("run",) else 1])


def _is_variant(old: Command, new: Command) -> bool:
    """Whether two steps have the same job, or the new one gives the old one's arguments to another program."""
    arguments = old.words[1:]
    return job(old) == job(new) or (bool(arguments) and new.words[-len(arguments) :] == arguments)


def in_full(step: Command) -> Words:
    """Return the step's words with those of its wrappers."""
    return in_full(step.runner) if step.runner and step.runner.script == step.script else step.words


@dataclass(frozen=True)
class Change:
    """How a command was changed to get past an error. Other paths, names or messages do not count as a change."""

    removed: frozenset[str] = frozenset()
    added: frozenset[str] = frozenset()
    folder: str = ""  # where it was run instead, if nothing else changed

    def __bool__(self) -> bool:
        return bool(self.removed or self.added or self.folder)

    def __and__(self, other: "Change") -> "Change":
        return Change(self.removed & other.removed, self.added & other.added, self.folder and other.folder)

    def applies_to(self, line: Line) -> bool:
        """Whether a line has what was removed, and still lacks what was added."""
        tokens = set(_TOKEN.findall(line.text)) | {word for step in line.steps for word in in_full(step)}
        is_there = bool(self.folder) and any(step.cwd == self.folder for step in line.working)
        return self.removed <= tokens and not (self.added and self.added <= tokens) and not is_there


def change(old_line: Line, old: Command, new_line: Line, new: Command, error: str) -> Change:
    """Return the change from the step `old` of one line to the step `new` of the other."""
    named = set(_TOKEN.findall(without_paths(error)))
    before, after = set(_tokens(old)), set(_tokens(new))
    removed = (before - after) & named
    if only_looks(old) or is_routine(old):  # leaving out a search term or a failing test repairs nothing
        removed = {word for word in removed if word.startswith("-")}
    wrapper = {in_full(new)[0]} - {"env", *in_full(old)}
    if only_looks(old):
        return Change(frozenset(removed), frozenset(wrapper if new.words[-len(old.words) :] == old.words else ()))
    options = {word for word in after - before if word.startswith("-")} - _VERBOSITY
    added = options & named
    # Any other addition counts only if the step is still given all that it was given.
    if all(word in new.words or word in removed or len(word.split()) > 1 for word in old.words[1:]):
        # An option with a new word may only select less to do, as in `pytest -k cart`.
        added |= options if after - before <= options or not is_routine(old) else set()
        added |= set(_ASSIGNMENT.findall(new_line.text)) - set(_ASSIGNMENT.findall(old_line.text))
        added |= wrapper if old.program in (new.program, *named) else set()
    has_moved = not (removed or added) and old.words == new.words and old.cwd and old.cwd != new.cwd
    return Change(frozenset(removed), frozenset(added), (new.cwd or "") if has_moved else "")


def _tokens(step: Command) -> Iterator[str]:
    """Yield the words of a step that are not paths. Of a quoted text, none is an option."""
    program, *arguments = in_full(step)
    yield program
    for word in arguments:
        if len(word.split()) > 1:
            yield from (token.lstrip("-") for token in _TOKEN.findall(without_paths(word)))
        elif not _FILE.fullmatch(word):
            yield from _TOKEN.findall(word)
