"""Puts a failure into words for the person. Standard library only, because hooks import this."""

import errno
import shutil

from soulgraph.core.errors import ServerUnavailable, SoulgraphError, Unavailable
from soulgraph.core.paths import Home

FULL_DISK = 2**20  # bytes left


def full_disk(home: Home) -> str | None:
    """What to say if the home's disk is full. Programs then fail in many ways, and few of them name the cause."""
    try:
        is_full = shutil.disk_usage(home.root).free < FULL_DISK
    except OSError:
        return None
    return _full(home) if is_full else None


def _full(home: Home) -> str:
    return f"The disk that holds {home.root} is full. Free some space, then try again."


def explain(error: BaseException, home: Home) -> str:
    """The cause and the next step. An unknown error's own message is left out, as it may quote someone's words."""
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
        return _full(home)
    if isinstance(error, SoulgraphError):
        return (full_disk(home) if isinstance(error, Unavailable) else None) or str(error)
    return full_disk(home) or f"soulgraph failed unexpectedly ({type(error).__name__}). The details are in {home.log}."


def note_failure(failures: dict[str, str], subject: str, what: str, error: Exception, home: Home) -> None:
    """Keep a failure for the person to be told of. An outage of the server is told once, by whoever sees it first."""
    if not isinstance(error, ServerUnavailable):
        failures[subject] = f"{what} {explain(error, home)}"
