"""Calendar days in local time. A day has 23 or 25 hours when the clocks change."""

from datetime import date, datetime, time, timedelta

from soulgraph.core import time_words
from soulgraph.core.errors import SoulgraphError

DAY = 86400


def local_date(at: float) -> date:
    return datetime.fromtimestamp(at).date()


def instant(day: date, clock: time = time.min) -> float:
    """Return a local date and time as epoch seconds.

    A time that the clocks skip counts as an hour later. For one that they repeat, the first occurrence is used.
    """
    return datetime.combine(day, clock).timestamp()


def bounds(day: date) -> tuple[float, float]:
    """Return the start of a day and the start of the next, in epoch seconds."""
    return instant(day), instant(day + timedelta(days=1))


def last_due(clock: time, now: float) -> date:
    """Return the latest day on which this time of day has been reached: today or yesterday."""
    today = local_date(now)
    return today if instant(today, clock) <= now else today - timedelta(days=1)


def parse_day(text: str, now: float) -> date:
    try:
        named = time_words.days_named(text, local_date(now))
        day = named[0] if named and (named[1] - named[0]).days == 1 else date.fromisoformat(text)
        # These raise if the day, or the year before it, is out of the range of timestamps.
        bounds(day - timedelta(days=366))
        bounds(day)
    except (ValueError, OverflowError, OSError):
        raise SoulgraphError(f"{text[:40]!r} is not a day. Write it like 2026-03-01, today or yesterday.") from None
    return day


def days_to_try(text: str | None, now: float) -> list[date]:
    """The days to try in turn: the one named, or else today and then yesterday."""
    return [parse_day(name, now) for name in ([text] if text else ["today", "yesterday"])]


def format_minute(at: float) -> str:
    """Format epoch seconds as a local date and time, to the minute."""
    return datetime.fromtimestamp(at).strftime("%Y-%m-%d %H:%M")
