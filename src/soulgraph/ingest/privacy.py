"""What stands between a reader and the store: exclusions, pauses and redaction."""

import functools
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from soulgraph.config import pauses
from soulgraph.config.paths import Home
from soulgraph.graph.model import Action, Message, Place
from soulgraph.ingest import limits, places
from soulgraph.ingest.readers.base import Reader
from soulgraph.ingest.redact import PRIVATE, redact, redact_with_spans

# Whatever is written to these files is secret, whether or not it looks it.
_SECRET_FILE = re.compile(
    r"(?:^|/)(?:\.env(?!\.(?:example|sample|template))(?:\.[^/]*)?|\.(?:envrc|netrc|npmrc|pypirc|pgpass)"
    r"|id_(?:rsa|ecdsa|ed25519)|credentials(?:\.json)?|secrets?\.(?:ya?ml|json|toml))$|\.(?:env|pem|key|tfvars)$"
)
_OVERLAP = 1000  # redacted beyond a cut, so that the cut leaves no start of a secret


def is_excluded(exclude: Sequence[str], place: Place | None, cwd: str | None = None) -> bool:
    """Whether an entry of the `exclude` setting names this project, or a folder that it or cwd lies in."""
    names = [name.lower() for name in (place.name, *place.remotes)] if place else []
    folders = [folder for folder in (cwd, place and place.path) if folder]
    for entry in exclude:
        if entry.startswith(("/", "~")):
            roots = _spellings(entry)
            if any(
                fnmatchcase(f"{one}/", f"{root}/*") or f"{one}/".startswith(f"{root}/")
                for one in folders
                for root in roots
            ):
                return True
        elif any(fnmatchcase(name, places.remote_name(entry) or entry.lower()) for name in names):
            return True
    return False


@functools.cache
def _spellings(folder: str) -> set[str]:
    given = os.path.expanduser(folder)
    return {given.rstrip("/"), os.path.realpath(given).rstrip("/")}


def is_remembered(home: Home, exclude: Sequence[str], cwd: str | None) -> bool:
    """Whether what is being said now, in this folder, may be kept."""
    return pauses.paused_since(home) is None and not is_excluded(exclude, places.locate(cwd) if cwd else None, cwd)


def is_withheld(
    entry: Message | Action, reader: Reader, exclude: Sequence[str], paused: Sequence[pauses.Pause]
) -> bool:
    is_document = isinstance(entry, Message) and entry.via == "document"  # not said at any one moment
    if not is_document and any(start <= entry.at and (end is None or entry.at <= end) for start, end in paused):
        return True
    if not exclude:
        return False
    began = reader.state.get("start")  # a session that began in an excluded project is about it wherever it goes
    return is_excluded(exclude, reader.place, entry.cwd) or bool(
        began and is_excluded(exclude, places.locate(began), began)
    )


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


def shortened(action: Action) -> Action:
    """An action that is small enough to hold, and still has to be cleaned."""
    if max(len(action.command or ""), len(action.old or ""), len(action.new or "")) < _OVERLAP:
        return action
    return _each_text(action, lambda text, length: text[: length + _OVERLAP])


def clean_action(action: Action) -> Action:
    if action.path and _SECRET_FILE.search(action.path):
        action = replace(action, old=None, new=None)
    return _each_text(action, lambda text, length: redact(text[: length + _OVERLAP])[:length])


def _each_text(action: Action, change: Callable[[str, int], str]) -> Action:
    return replace(
        action,
        command=action.command and change(action.command, limits.COMMAND_CHARS),
        old=action.old and change(action.old, limits.EDIT_CHARS),
        new=action.new
        and change(action.new, limits.USER_EDIT_CHARS if action.tool == "UserEdit" else limits.EDIT_CHARS),
    )
