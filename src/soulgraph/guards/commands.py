"""Matches a command against a pattern such as `git push --force`, whichever way the command spells it."""

import functools
import re
import shlex
from dataclasses import dataclass
from fnmatch import fnmatchcase

from soulgraph.guards.shell import Command
from soulgraph.guards.wrappers import Words, program_of

# Options whose next word is their value, and so neither a sub-command nor an option.
_ALWAYS_TAKE_A_VALUE = "--message --body --title --grep --search --format --author --output --config"
_TAKE_A_VALUE = {
    "cargo": "--manifest-path -p --package",
    "docker": "--context -H --host --file --project-name --profile",
    "docker compose": "-f -p --env-file",
    "gh": "-R --repo -b -t -q --jq --json",
    "git": "-C -c --git-dir --work-tree",
    "git commit": "-m -F --file --fixup",
    "git log": "-S -G -n",
    "git merge": "-m -X",
    "git push": "-o --push-option --repo",
    "git stash": "-m",
    "git tag": "-m",
    "go": "-C",
    "helm": "-n --namespace --kube-context",
    "kubectl": "-n --namespace --context --kubeconfig",
    "make": "-C -f",
    "npm": "--prefix -C -w --workspace --registry",
    "pnpm": "--filter -F -C --dir",
    "uv": "--directory --project",
    "uv run": "--with --python -p --group --extra --package --env-file",
    "yarn": "--cwd",
}
# Aliases of sub-commands and options, each with its standard spelling. The keys are the words that come before them.
_SPELLINGS = {
    "bun": {"i": "install", "a": "add"},
    "gh pr": {"new": "create"},
    "git add": {"--all": "-A"},
    "git clean": {"--force": "-f"},
    "git commit": {"-n": "--no-verify", "--all": "-a", "--message": "-m"},
    "git push": {"-f": "--force", "-n": "--dry-run", "-d": "--delete"},
    "git rebase": {"--interactive": "-i"},
    "npm": {"i": "install", "in": "install", "add": "install", "t": "test", "rm": "uninstall", "--global": "-g"},
    "pnpm": {"i": "install", "t": "test", "rm": "remove", "--global": "-g"},
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
    "sed": {"--in-place": "-i"},
}
_TASK_RUNNERS = "npm|pnpm|yarn|bun|deno|make|just|task|turbo|nx|rake|mise|go|cargo|dotnet|mix|swift|mvn|gradle|gradlew"
# Patterns that stand for the usual commands of a kind.
KINDS = {
    "<tests>": (
        f"{_TASK_RUNNERS} test*|*-test|*-tests|*:test",
        "bun|mise run test*|*-test|*-tests|*:test",
        "pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|gotestsum",
        "playwright|rails test",
        "cargo nextest",
        "xcodebuild *test",
    ),
    "<lint>": (
        f"{_TASK_RUNNERS} lint*|clippy|vet",
        "bun|mise run lint*",
        "eslint|biome|ruff|flake8|pylint|golangci-lint|rubocop|swiftlint|pre-commit",
    ),
    "<types>": (f"{_TASK_RUNNERS} typecheck*|type-check*", "bun|mise run typecheck*", "tsc|vue-tsc|mypy|pyright|ty"),
    "<build>": (f"{_TASK_RUNNERS} build*", "bun|mise run build*", "vite|next build", "xcodebuild", "tsc"),
}
_SCRIPT_RUNNERS = frozenset({"npm", "pnpm", "yarn"})  # `pnpm run test` is `pnpm test`
_LONG_WITH_ONE_DASH = frozenset({"find", "go", "terraform", "tofu", "java", "xcodebuild"})
_HARMLESS = frozenset({"--help", "--version", "--dry-run"})
_TAKES_A_LIST = frozenset({"install", "add"})  # any of the words after these may be the one that is meant
_VERSIONED = re.compile(r"(python|pip)[\d.]+")  # python3.12


@dataclass(frozen=True, slots=True)
class Invocation:
    """A command's words, sorted into operands and options and converted to their standard spellings."""

    program: str
    operands: Words
    options: frozenset[str]  # one with a value is there twice, as `-m` and as `-m=value`


@functools.lru_cache(maxsize=2048)
def invocation(words: Words) -> Invocation:
    program = program_of(words)
    operands: list[str] = []
    options: set[str] = set()
    rest = iter(words[1:])
    for word in rest:
        contexts = (program, " ".join([program, *operands[:1]]))
        spellings = _SPELLINGS.get(contexts[0], {}) | _SPELLINGS.get(contexts[1], {})
        if word == "--":
            operands += rest
        elif not word.startswith("-") or word == "-":
            if operands or program not in _SCRIPT_RUNNERS or word not in ("run", "run-script"):
                operands.append(spellings.get(word, word) if len(operands) < 2 else word)
        else:
            valued = " ".join([_ALWAYS_TAKE_A_VALUE, *(_TAKE_A_VALUE.get(context, "") for context in contexts)]).split()
            for name, value in _options(word, valued, program):
                options.add(spellings.get(name, name))
                if value or name in valued:
                    options.add(f"{spellings.get(name, name)}={value or next(rest, '')}")
    if program == "git" and operands[:1] == ["push"] and any(word.startswith("+") for word in operands):
        options.add("--force")  # `git push origin +main` is a force push
    return Invocation(program, tuple(operands), frozenset(options))


def _options(word: str, valued: list[str], program: str) -> list[tuple[str, str]]:
    """Split a word into (option, attached value) pairs. For `git commit`, `-amfix` holds `-a` and `-m fix`."""
    if word.startswith("--") or program in _LONG_WITH_ONE_DASH or "|" in word:
        name, _, value = word.partition("=")
        return [(name, value)]
    found: list[tuple[str, str]] = []
    for position, letter in enumerate(word[1:], 2):
        if f"-{letter}" in valued:
            return [*found, (f"-{letter}", word[position:])]
        found.append((f"-{letter}", ""))
    return found


@functools.lru_cache(maxsize=2048)
def _parse_pattern(text: str) -> tuple[Invocation, ...]:
    """Parse a pattern into one invocation for each choice of program and sub-command.

    The choices are expanded here because the standard spellings depend on them.
    """
    if text in KINDS:
        return tuple(wanted for pattern in KINDS[text] for wanted in _parse_pattern(pattern))
    program, *rest = shlex.split(text)
    second_words = [[choice] for choice in rest[0].split("|")] if rest else [[]]
    return tuple(invocation((name, *second, *rest[1:])) for name in program.split("|") for second in second_words)


def matches(command: Command, patterns: Words) -> bool:
    """Whether the command matches one of the patterns. A request for help or a dry run does not match."""
    for wanted in _patterns_for(command.program, patterns):
        seen = invocation(command.words)
        if _fits(seen, wanted, command) and not (seen.options - wanted.options) & _HARMLESS:
            return True
    return False


@functools.lru_cache(maxsize=16384)
def _patterns_for(program: str, patterns: Words) -> tuple[Invocation, ...]:
    """Return the parsed patterns that name this program. Most programs have none, which keeps many guards cheap."""
    # `python3.12` is also `python3` and `python`.
    versioned = _VERSIONED.fullmatch(program)
    names = {program, versioned[1], program.partition(".")[0]} if versioned else {program}
    every = (wanted for pattern in patterns for wanted in _parse_pattern(pattern))
    return tuple(wanted for wanted in every if any(_matches_word(name, wanted.program) for name in names))


def excused(command: Command | None, patterns: Words) -> bool:
    """Whether the command, or one that starts it, matches: `uv run` excuses the `pytest` in `uv run pytest`."""
    while command and not matches(command, patterns):
        command = command.runner
    return command is not None


def _fits(seen: Invocation, wanted: Invocation, command: Command) -> bool:
    """Whether the command, parsed as `seen`, has all the options and operands of the pattern `wanted`."""
    if not all(any(_matches_option(option, choices) for option in seen.options) for choices in wanted.options):
        return False
    rest, anywhere = list(seen.operands), False
    for choices in wanted.operands:
        if len(choices) > 2 and choices[0] == choices[-1] == "*":  # text to find in any argument, or in the input
            if not any(
                _matches_word(text.lower(), choices.lower()) for text in (*command.words[1:], command.stdin or "")
            ):
                return False
            continue
        # A plain word is a sub-command and must come next. A file may be any of the operands.
        reach = len(rest) if anywhere or re.search(r"[./]|^\*", choices) else 1  # a file: .env, src/app, *lock
        position = next((n for n, word in enumerate(rest[:reach]) if _matches_word(word, choices)), None)
        if position is None:
            return False
        anywhere = anywhere or rest[position] in _TAKES_A_LIST
        del rest[: position + 1]
    return True


def _matches_option(option: str, choices: str) -> bool:
    """Whether an option matches one of the choices. Case matters in its name, but not in its value."""
    name, _, value = option.partition("=")
    wanted_name, has_value, wanted_value = choices.partition("=")
    if not has_value or "|-" in choices:
        return _matches_word(option, choices)
    return _matches_word(name, wanted_name) and _matches_word(value.lower(), wanted_value.lower())


def _matches_word(word: str, choices: str) -> bool:
    """Whether a word matches one of the globs that `|` separates in `choices`. A leading `./` is ignored."""
    if word == choices:
        return True
    word = word.removeprefix("./") or "."
    return any(fnmatchcase(word, choice.removeprefix("./")) for choice in choices.split("|"))
