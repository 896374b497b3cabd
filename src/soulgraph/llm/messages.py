"""The requests, answers and errors that `Backend` and its two transports share."""

import os
from dataclasses import dataclass
from typing import Any

from soulgraph.config.sections import ModelSettings
from soulgraph.core.errors import Unavailable


class BackendError(Unavailable):
    """A call failed. The message is kept and shown, so it never quotes the request or the reply."""

    def __init__(self, message: str, *, retry_after: float | None = None, is_outage: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.is_outage = is_outage  # any other request would fail too, so this one is not to blame


class CapReached(BackendError):
    """Today's calls or dollars are spent."""


class NotAgreed(BackendError):
    """The person has not agreed to send this. Nothing was sent, and trying again will not help."""


@dataclass(frozen=True, slots=True)
class ModelRequest:
    model: str
    system: str
    prompt: str
    schema: dict[str, Any]
    answer_tokens: int


@dataclass(frozen=True, slots=True)
class ModelAnswer:
    """A model's answer and its cost. It was paid for even if it has a `problem`."""

    text: str  # it should hold JSON
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None
    problem: BackendError | None = None
    is_cut_off: bool = False


def key(settings: ModelSettings) -> str | None:
    """Return the API key from the variable that the settings name, or None if they name none."""
    if settings.key_variable and not os.environ.get(settings.key_variable):
        raise BackendError(
            f"${settings.key_variable} (model.key_variable) is not set for the daemon. "
            "Export it, then run `soulgraph stop` so that the daemon starts again with it.",
            is_outage=True,
        )
    return os.environ[settings.key_variable] if settings.key_variable else None


def is_outage(status: int) -> bool:
    """Return whether an HTTP status means a fault of the server or the account, and not of this request."""
    return status in (401, 402, 403, 404, 408, 429) or status >= 500


def as_count(value: Any) -> int:
    """Return a count from a reply, or 0 if it is missing, negative or not an integer."""
    return max(0, value) if isinstance(value, int) else 0
