"""Times are epoch seconds inside soulgraph, and ISO 8601 with an offset wherever they leave it."""

from datetime import UTC, date, datetime
from typing import Literal

from soulgraph.core import time_words
from soulgraph.core.days import instant
from soulgraph.core.errors import SoulgraphError

_INSTANT = 0.001  # seconds; the end of a day is this long before the next one starts


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat()


def day(at: float) -> str:
    """Return the local date, as YYYY-MM-DD."""
    return datetime.fromtimestamp(at).date().isoformat()


def parse_time(text: str, *, edge: Literal["start", "end"] = "end") -> float:
    """Read an ISO 8601 date or time, or words such as "last week". One without an offset is local time.

    Words name whole days, and `edge` says which end of those is meant.
    """
    try:
        if days := time_words.days_named(text, date.today()):
            return instant(days[0]) if edge == "start" else instant(days[1]) - _INSTANT
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise SoulgraphError(
            f"{text[:40]!r} is not an ISO 8601 time. Write it like 2026-03-01 or 2026-03-01T09:30:00+01:00, "
            f"or in words: {time_words.EXAMPLES}."
        ) from None


def parse_optional_time(text: str | None) -> float | None:
    return parse_time(text) if text else None
