"""The person's own days, which have 23 or 25 hours when the clocks change."""

from datetime import date, datetime, time, timedelta

from soulgraph.core.errors import SoulgraphError

DAY = 86400


def local_date(at: float) -> date:
    return datetime.fromtimestamp(at).date()


def instant(day: date, clock: time = time.min) -> float:
    """A time that the clocks skip counts as an hour later; one that they repeat counts the first time."""
    return datetime.combine(day, clock).timestamp()


def bounds(day: date) -> tuple[float, float]:
    return instant(day), instant(day + timedelta(days=1))


def last_due(clock: time, now: float) -> date:
    """The latest day on which this time of day has come."""
    today = local_date(now)
    return today if instant(today, clock) <= now else today - timedelta(days=1)


def parse_day(text: str, now: float) -> date:
    if text in ("today", "yesterday"):
        return local_date(now) - timedelta(days=text == "yesterday")
    try:
        day = date.fromisoformat(text)
        bounds(day - timedelta(days=366))
        bounds(day)
    except (ValueError, OverflowError, OSError):
        raise SoulgraphError(f"{text[:40]!r} is not a day. Write it like 2026-03-01, today or yesterday.") from None
    return day


def meant(text: str | None, now: float) -> list[date]:
    """The days to try in turn: the one named, or else today and then yesterday."""
    return [parse_day(name, now) for name in ([text] if text else ["today", "yesterday"])]


def moment(at: float) -> str:
    return datetime.fromtimestamp(at).strftime("%Y-%m-%d %H:%M")
