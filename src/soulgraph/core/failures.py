"""Puts a failure into words for the person. Standard library only, because hooks import this."""

import errno
import shutil

from soulgraph.core.errors import DatabaseUnavailable, ServerUnavailable, SoulgraphError, Unavailable
from soulgraph.core.paths import Home

MIN_FREE_BYTES = 2**20  # with less, the disk counts as full
REPORTED_SEPARATELY = (ServerUnavailable, DatabaseUnavailable)


def full_disk(home: Home) -> str | None:
    """Return an error message if the home's disk is full. Few of the failures that this causes name the cause."""
    try:
        is_full = shutil.disk_usage(home.root).free < MIN_FREE_BYTES
    except OSError:
        return None
    return _full_disk_message(home) if is_full else None


def _full_disk_message(home: Home) -> str:
    return f"The disk that holds {home.root} is full. Free some space, then try again."


def explain(error: BaseException, home: Home) -> str:
    """Return a message with the error's cause and the next step.

    An unknown error's own message is left out, as it may quote someone's words.
    """
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
        return _full_disk_message(home)
    if isinstance(error, Unavailable):
        return full_disk(home) or str(error)
    if isinstance(error, SoulgraphError):
        return str(error)
    return full_disk(home) or f"soulgraph failed unexpectedly ({type(error).__name__}). The details are in {home.log}."


def note_failure(failures: dict[str, str], subject: str, what: str, error: Exception, home: Home) -> None:
    """Add a message to `failures` under `subject`, for the person to be told later. `what` is its first sentence.

    An unavailable server or database is not added: it fails many things at once, and is reported once for them all.
    """
    if not isinstance(error, REPORTED_SEPARATELY):
        failures[subject] = f"{what} {explain(error, home)}"
