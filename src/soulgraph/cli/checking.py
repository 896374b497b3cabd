"""What `soulgraph check` does. It runs on every commit, and imports take most of its time, so it avoids click."""

import getopt
import os
import sys
from pathlib import Path

from soulgraph.core.errors import SoulgraphError
from soulgraph.teams import FOLDER, checking, diffs, rule_folder
from soulgraph.teams.rule_folder import printable

BREACH, NOT_CHECKED = 1, 2  # exit codes
# Whole files as context, so that a comment or a string which opens far above a change is seen. The other options
# undo whatever the person's settings would change in the output.
_DIFF_OPTIONS = (
    *("--unified=1000000", "--find-renames", "--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative"),
)


def run_and_exit(arguments: list[str]) -> None:
    """Run the command and end the process. Returns if click is needed, for the help or to explain a mistake."""
    try:
        pairs, others = getopt.getopt(arguments, "", ["base=", "diff=", "json"])
    except getopt.GetoptError:
        return
    if not others:
        options = dict(pairs)
        code = run(options.get("--base"), options.get("--diff"), "--json" in options)
        sys.stdout.flush()
        os._exit(code)  # tearing down the imported modules would take half as long as Python's start


def run(base: str | None, diff_file: str | None, as_json: bool) -> int:
    """Print the breaches and the broken files, and return the exit code."""
    try:
        if base is not None and (diff_file or not base):
            raise SoulgraphError("Give --base a branch or a commit, or use --diff without it.")
        root = _root(needs_git=diff_file is None)
        changes = diffs.parse(_git_diff(root, base) if diff_file is None else _given_diff(diff_file))
    except SoulgraphError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        return NOT_CHECKED
    rules, problems = rule_folder.read(root)
    found, guards = checking.breaches(rules, changes), len(checking.checked(rules))
    if as_json:
        import json

        listed = {"breaches": [one._asdict() for one in found], "problems": [one._asdict() for one in problems]}
        print(json.dumps({**listed, "guards": guards, "files": len(changes)}))
    else:
        lines = (printable(f"{one.file}:{one.line}: {one.rule}{' (warning)' if one.ask else ''}") for one in found)
        sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
        sys.stderr.writelines(f"{problem}\n" for problem in problems)
        if not guards and not problems:
            print(f"Nothing was checked: {FOLDER}/ has no `path` or `text` guard.", file=sys.stderr)
    return NOT_CHECKED if problems else BREACH if any(not one.ask for one in found) else 0


def _root(*, needs_git: bool) -> Path:
    """Return the top of the checkout. A given diff can also be checked in a copy that has the rules but no `.git`."""
    here = Path.cwd()
    for sign in (".git",) if needs_git else (".git", FOLDER):
        for folder in (here, *here.parents):
            if os.path.lexists(folder / sign):
                return folder
    raise SoulgraphError("This folder is not in a git repository. Run it in one.")


def _git_diff(root: Path, base: str | None) -> bytes:
    """Return the staged changes or, with `base`, those of the commits since HEAD left it.

    git's variables stay in the environment, since in a hook they name the index that is being committed.
    """
    compared = ["--cached"] if base is None else ["--end-of-options", f"{base}...HEAD"]
    words = ["git", "-C", str(root), "diff", *_DIFF_OPTIONS, *compared, "--"]
    reading, writing = os.pipe()
    try:  # `subprocess` would take more than half as long as Python's start
        git = os.posix_spawnp("git", words, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, writing, 1)])
    except OSError:
        raise SoulgraphError("git could not be run. Install it, or give a diff with --diff.") from None
    os.close(writing)
    with open(reading, "rb") as output:
        diff = output.read()
    if os.waitpid(git, 0)[1]:  # it has printed the cause
        advice = " Check the name, and fetch the history of both branches if the clone is shallow." if base else ""
        raise SoulgraphError(f"git could not make the diff.{advice}")
    return diff


def _given_diff(name: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise SoulgraphError(f"The diff {name!r} cannot be read: {error.strerror}.") from None
