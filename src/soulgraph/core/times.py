"""Times are epoch seconds inside soulgraph, and ISO 8601 with an offset wherever they leave it."""

from datetime import UTC, datetime

from soulgraph.core.errors import SoulgraphError


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat()


def day(at: float) -> str:
    """Return the local date, as YYYY-MM-DD."""
    return datetime.fromtimestamp(at).date().isoformat()


def parse_time(text: str) -> float:
    """Read an ISO 8601 date or time. One without an offset is local time."""
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise SoulgraphError(
            f"{text[:40]!r} is not an ISO 8601 time. Write it like 2026-03-01 or 2026-03-01T09:30:00+01:00."
        ) from None


def parse_optional_time(text: str | None) -> float | None:
    return parse_time(text) if text else None
