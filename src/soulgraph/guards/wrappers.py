"""Programs that run another program: `sudo npm i`, `xargs rm`, `uv run pytest`, `bash -c '…'`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

type Words = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Wrapper:
    """How to skip a wrapper's own arguments to find the command that it runs."""

    valued: str = ""  # options that take the next word
    operands: int = 0  # words of its own that come before the command
    inert: str = ""  # options with which it runs nothing


_UV_RUN = _Wrapper(
    "--with --with-requirements --with-editable --from --python -p --project --directory --package --group "
    "--extra --env-file --index"
)
# `ssh` and `docker run` are left out on purpose: their command runs somewhere that the rule does not cover.
_WRAPPERS = {
    "builtin": _Wrapper(),
    "bun x": _Wrapper(),
    "bundle exec": _Wrapper(),
    "bunx": _Wrapper("-p --package"),
    "caffeinate": _Wrapper("-t -w"),
    "command": _Wrapper(inert="-v -V"),
    "conda run": _Wrapper("-n --name -p --prefix"),
    "corepack": _Wrapper(),
    "cross-env": _Wrapper(),
    "doas": _Wrapper("-u"),
    "env": _Wrapper("-u --unset -C --chdir"),
    "exec": _Wrapper("-a"),
    "flock": _Wrapper("-w --timeout", operands=1),
    "gtimeout": _Wrapper("-s --signal -k --kill-after", operands=1),
    "hatch run": _Wrapper(),
    "nice": _Wrapper("-n"),
    "nohup": _Wrapper(),
    "npm exec": _Wrapper("-p --package -w --workspace"),
    "npx": _Wrapper("-p --package"),
    "pdm run": _Wrapper(),
    "pipenv run": _Wrapper(),
    "pipx run": _Wrapper("--spec"),
    "pnpm dlx": _Wrapper("--package"),
    "pnpm exec": _Wrapper(),
    "poetry run": _Wrapper(),
    "setsid": _Wrapper(),
    "stdbuf": _Wrapper("-i -o -e"),
    "sudo": _Wrapper("-u --user -g --group -h -p -C -D", inert="-l -v"),
    "time": _Wrapper("-f -o"),
    "timeout": _Wrapper("-s --signal -k --kill-after", operands=1),
    "uv run": _UV_RUN,
    "uvx": _UV_RUN,
    "watch": _Wrapper("-n --interval"),
    "xargs": _Wrapper("-I -n -P -L -d -E -s -a"),
    "yarn dlx": _Wrapper("-p"),
    "yarn exec": _Wrapper(),
}
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")  # NODE_ENV=
_PYTHON = re.compile(r"python[\d.]*")  # python3.12


def program_of(words: Sequence[str]) -> str:
    return words[0].rpartition("/")[2] if words else ""


def wrapped(words: Words) -> list[Words]:
    """Return the commands that this one starts."""
    program = program_of(words)
    if program == "find":
        return _find_actions(words)
    if _PYTHON.fullmatch(program):
        return [words[2:]] if words[1:2] == ("-m",) and words[2:] else []
    if wrapper := _WRAPPERS.get(" ".join((program, *words[1:2]))):
        rest = list(words[2:])
    elif wrapper := _WRAPPERS.get(program):
        rest = list(words[1:])
    else:
        return []
    operands = wrapper.operands
    while rest:
        if rest[0] in wrapper.inert.split():
            return []
        if rest[0] in wrapper.valued.split():
            del rest[:2]
        elif rest[0].startswith("-") or _ASSIGNMENT.match(rest[0]):
            del rest[0]
        elif operands:
            operands -= 1
            del rest[0]
        else:
            return [tuple(rest)]
    return []


def script_of(words: Words, stdin: str | None) -> str | None:
    """Return the shell code that this command runs, if the command line contains it."""
    program = program_of(words)
    if program == "eval":
        return " ".join(words[1:])
    if program not in SHELLS:
        return None
    flags, rest = "", list(words[1:])
    while rest and rest[0].startswith(("-", "+")):
        option = rest.pop(0)
        if not option.startswith("--"):
            flags += option
            if option.endswith("o"):  # it takes a value, as in `-euo pipefail`
                del rest[:1]
    if "n" in flags:  # only checks the syntax
        return None
    if "c" in flags:
        return rest[0] if rest else None
    return stdin if not rest or "s" in flags else None


def _find_actions(words: Words) -> list[Words]:
    """Return the commands that `find` runs through `-exec` and similar options."""
    actions = []
    for start, word in enumerate(words):
        if word in ("-exec", "-execdir", "-ok"):
            end = next((n for n in range(start, len(words)) if words[n] in (";", "+")), len(words))
            actions.append(words[start + 1 : end])
    return [action for action in actions if action]
