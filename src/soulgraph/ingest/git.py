"""Runs git's reading commands within a limit of time and size, and keeps a repository's settings from running code."""

import os
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SECONDS = 20  # for one command
MOST_BYTES = 48 * 1024 * 1024  # of one command's output
_SETTINGS = (
    "core.fsmonitor=false",
    "log.showSignature=false",  # it would run gpg.program
    "log.diffMerges=separate",  # "remerge" would run merge drivers
    "core.bigFileThreshold=512k",  # larger files are generated, and get no diff
    "core.quotePath=false",
    "submodule.recurse=false",
)
# With no protocol allowed, a partial clone cannot fetch what it lacks.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# Options for every command that compares files, and for `git grep`.
DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules")
GREP = ("grep", "--no-textconv", "--no-color", "--no-line-number", "--no-column", "--threads=1", "-I", "-h")


class Output(NamedTuple):
    text: str
    is_whole: bool  # false if git failed, or was stopped at a limit


def run(checkout: Path, *words: str) -> Output:
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _ENVIRONMENT
    try:
        process = subprocess.Popen(
            ["git", "--no-pager", "-C", checkout, *settings, *words],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError:  # git is not installed
        return Output("", False)
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, process.pid, 10)
    timer = threading.Timer(SECONDS, process.kill)
    timer.daemon = True
    timer.start()
    with process:
        assert process.stdout
        output = process.stdout.read(MOST_BYTES)
        if len(output) == MOST_BYTES:
            process.kill()
    timer.cancel()
    succeeded = (0, 1) if words[0] == "grep" else (0,)  # grep exits with 1 when nothing matches
    return Output(output.decode(errors="replace"), len(output) < MOST_BYTES and process.returncode in succeeded)
