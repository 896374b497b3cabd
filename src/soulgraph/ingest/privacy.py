"""The privacy filters between a reader and the store: excluded projects, pauses and redaction."""

import functools
import os
import re
import time
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePath

from soulgraph.agents.common.reader import Reader
from soulgraph.core import limits, places
from soulgraph.core.events import ToolFinished
from soulgraph.core.messages import Action, Message, Place
from soulgraph.core.paths import Home
from soulgraph.core.secret_paths import is_secret_file
from soulgraph.core.tools import BASH
from soulgraph.ingest import pauses
from soulgraph.ingest.redact import PRIVATE, SECRET, redact, redact_with_spans
from soulgraph.ingest.secret_files import without_secret_output, without_written_text
from soulgraph.text.error_lines import error_lines

_OVERLAP = 1000  # characters past a length limit that are redacted too, so that a secret across the limit is found
_FRESH_SECONDS = 10  # how long a new link to a folder can go unnoticed
_VALUE = re.compile(r"""[^\s"'`<>=:@,;()\[\]]{6,}""")  # what may be a secret, as in KEY="value"
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")  # /home, C:\Users


def is_excluded(exclude: Sequence[str], place: Place | None, cwd: str | None = None) -> bool:
    """Whether an entry of the `exclude` setting names this project, or a folder or repository that it lies in."""
    period = int(time.monotonic() / _FRESH_SECONDS)  # part of the cache key, so that cached answers expire
    nesting = place.nesting if place else [None]
    return bool(exclude) and any(_is_excluded(tuple(exclude), one, cwd, period) for one in nesting)


@functools.lru_cache(maxsize=4096)
def _is_excluded(exclude: tuple[str, ...], place: Place | None, cwd: str | None, _period: int) -> bool:
    folders: set[str] = set()
    if cwd:
        folders |= _spellings(cwd)
    if place and place.path:
        folders |= _spellings(place.path)
    for given in exclude:
        entry = os.path.expanduser(os.path.expandvars(given.strip()))
        if _ABSOLUTE.match(entry):
            if any(_is_within(folder, root) for folder in folders for root in _spellings(entry)):
                return True
        elif entry and place and _names_project(entry, place, cwd):
            return True
    return False


def _names_project(entry: str, place: Place, cwd: str | None) -> bool:
    """Whether the entry is the project's name, or its remote: host/owner/name, owner/name or host/owner."""
    links = [PurePath(cwd), *PurePath(cwd).parents] if cwd else []
    names = [place.name, *(link.name for link in links if os.path.realpath(link) == place.path)]
    if any(_matches(_normalized(name), _normalized(entry)) for name in names):
        return True
    wanted = _normalized(places.remote_name(entry) or entry.split("://")[-1]).removesuffix(".git").removeprefix("www.")
    remotes = (_normalized(remote).removeprefix("www.") for remote in place.remotes)
    return any(
        _is_within(remote, wanted) or ("/" in wanted and _is_within(remote.partition("/")[2], wanted))
        for remote in remotes
    )


def _is_within(path: str, root: str) -> bool:
    return f"{path}/".startswith(f"{root}/") or fnmatchcase(f"{path}/", f"{root}/*")


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)  # a name may itself hold brackets


def _spellings(folder: str) -> set[str]:
    """The folder as it is given, and with its links followed."""
    return {
        _normalized(os.path.normpath(folder)),
        _normalized(os.path.realpath(folder) if os.path.isabs(folder) else folder),
    }


def _normalized(name: str) -> str:
    """One spelling for all letter cases, Unicode normal forms and kinds of slash."""
    folded = unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())
    return folded.replace("\\", "/").rstrip("/")


def is_remembered(home: Home, exclude: Sequence[str], *folders: str | None) -> bool:
    """Whether what is being said now may be kept, in a session that has been in these folders."""
    return pauses.paused_since(home) is None and not any(
        is_excluded(exclude, places.locate(folder), folder) for folder in folders if folder
    )


def is_withheld(
    entry: Message | Action, reader: Reader, exclude: Sequence[str], paused: Sequence[pauses.Pause]
) -> bool:
    """Whether an entry must not be stored, because it is from a pause or from an excluded project."""
    is_document = isinstance(entry, Message) and entry.via == "document"  # not said at any one moment
    earliest, latest = reader.time_range or (entry.at, entry.at)
    if not is_document and any(start <= latest and (end is None or earliest <= end) for start, end in paused):
        return True
    if not exclude:
        return False
    if isinstance(entry, Action) and is_excluded(exclude, None, entry.path):  # an edit from another project's session
        return True
    if is_excluded(exclude, reader.place, entry.cwd):
        return True
    began = reader.state.get("start")  # a session that began in an excluded project stays excluded wherever it goes
    return bool(began and is_excluded(exclude, places.locate(began), began))


def clean_message(message: Message) -> Message | None:
    """The message as it may be stored; None if nothing is left of it."""
    text, pasted = redact_with_spans(message.text[: limits.MESSAGE_CHARS + _OVERLAP], message.pasted)
    if len(message.text) > limits.MESSAGE_CHARS:
        text = text[: limits.MESSAGE_CHARS]
    text = text.rstrip()
    if not text.replace(PRIVATE, "").strip():
        return None
    pasted = tuple((start, min(end, len(text))) for start, end in pasted if start < len(text))
    return replace(message, text=text, pasted=pasted)


def stated_error(command: str, output: str) -> str:
    """Return the redacted lines of a failed command's output that state its error.

    All of the output is redacted first, since a secret or a private span can cover several lines.
    """
    redacted = redact(output[: limits.OUTPUT_CHARS + _OVERLAP])[: limits.OUTPUT_CHARS]
    # An error may repeat a secret of its command without the name by which redaction knows it.
    given = command[: limits.COMMAND_CHARS]
    for secret in sorted(set(_VALUE.findall(given)) - set(_VALUE.findall(redact(given))), key=len, reverse=True):
        redacted = redacted.replace(secret, SECRET)
    return error_lines(without_secret_output(command, redacted))


def clean_failure(event: ToolFinished) -> ToolFinished:
    """Return the event with only as much of its command and its output as would be stored."""
    kept = clean_action(shortened(Action("", "", 0, BASH, command=event.command, error=event.error)))
    return replace(event, command=kept.command or "", error=kept.error or "")


def shortened(action: Action) -> Action:
    """Cut an action's texts, so that it takes little memory in a batch. The result still needs `clean_action`."""
    if action.error:
        action = replace(action, error=stated_error(action.command or "", action.error) or None)
    if max(len(action.command or ""), len(action.old or ""), len(action.new or "")) < _OVERLAP:
        return action
    # Secret files are handled before the cut, since a command can name its file at the very end.
    return _each_text(_without_secret_files(action), lambda text, length: text[: length + _OVERLAP])


def clean_action(action: Action) -> Action:
    """Return the action redacted and cut to the limits. It is safe to call on an action that is already stored."""
    return _each_text(_without_secret_files(action), lambda text, length: redact(text[: length + _OVERLAP])[:length])


def _without_secret_files(action: Action) -> Action:
    if action.path and is_secret_file(action.path):
        action = replace(action, old=None, new=None)
    if action.error:
        action = replace(action, error=without_secret_output(action.command or "", action.error) or None)
    if action.command:
        action = replace(action, command=without_written_text(action.command, is_bash=action.tool != "PowerShell"))
    return action


def _each_text(action: Action, change: Callable[[str, int], str]) -> Action:
    """Return a copy with `change(text, length_limit)` applied to the command, the error, and the old and new text."""
    new_limit = limits.USER_EDIT_CHARS if action.tool == "UserEdit" else limits.EDIT_CHARS
    return replace(
        action,
        command=action.command and change(action.command, limits.COMMAND_CHARS),
        old=action.old and change(action.old, limits.EDIT_CHARS),
        new=action.new and change(action.new, new_limit),
        error=action.error and change(action.error, limits.ERROR_CHARS),
    )
