"""Parsing of the period that a query names, such as "last week", in local time."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_COUNTS = {"a": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "four": 4, "five": 5, "six": 6}
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_IN_ENGLISH = {
    "今天|今日": "today",
    "昨天|昨日": "yesterday",
    "前天": "2 days ago",
    "上[週周]|上[個个]?(?:星期|禮拜|礼拜)|先週": "last week",
    "[這这本今][週周]": "this week",
    "上[個个]月|先月": "last month",
    "去年": "last year",
}

_COUNT, _UNIT = rf"(\d{{1,3}}|{'|'.join(_COUNTS)})", f"({'|'.join(_DAYS)})s?"
_MONTH = "|".join(f"{name}|{name[:3]}" for name in _MONTHS)
_DATE = re.compile(  # "on 3rd march, 2024"
    rf"\b(?:(?P<lead>in|on|of|during|since|last|early|late|mid)[ -])?(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?P<month>{_MONTH})\b(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>20\d\d))?"
)
_ISO_DAY = re.compile(r"\b(20\d\d)-(\d\d)-(\d\d)\b")  # "2024-03-03"
_YEAR = re.compile(r"\b(?:in|during|of|spring|summer|autumn|fall|winter) (20\d\d)\b")  # "in 2024"
_AGO = re.compile(rf"\b{_COUNT} {_UNIT} ago\b")  # "3 days ago"
_PAST = re.compile(rf"\b(?:last|past) {_COUNT} {_UNIT}\b")  # "the last 3 days"
_NAMED = re.compile(r"\b(today|this morning|yesterday|last night|(this|last) (week|month|year))\b")  # "last week"
_WEEKDAY = re.compile(rf"\b(?:on|last) ({'|'.join(_WEEKDAYS)})\b")  # "on monday"


class Period(NamedTuple):
    start: float
    end: float
    phrase: str


def find(text: str, now: float, newest: float) -> Period | None:
    """Return the period that the text names, if any.

    A month without a year is the latest such month in the history, whose last item has the time `newest`.
    """
    text = text.lower()
    if not text.isascii():
        for pattern, english in _IN_ENGLISH.items():
            text = re.sub(pattern, f" {english} ", text)
    with suppress(ValueError, OverflowError):  # the 31st of June
        if found := _absolute(text, datetime.fromtimestamp(min(now, newest))) or _relative(text, now):
            return Period(found[0].timestamp(), found[1].timestamp(), found[2])
    return None


def _absolute(text: str, latest: datetime) -> tuple[datetime, datetime, str] | None:
    if match := _ISO_DAY.search(text):
        start = datetime.fromisoformat(match[0])
        return start, start + timedelta(1), match[0]
    for match in _DATE.finditer(text):
        day = int(match["before"] or match["after"] or 0)
        if day or match["lead"] or match["year"]:  # otherwise "may" and "march" are verbs
            month = [name[:3] for name in _MONTHS].index(match["month"][:3]) + 1
            latest_year = latest.year if month <= latest.month else latest.year - 1
            start = datetime(int(match["year"] or latest_year), month, day or 1)
            end = start + timedelta(1) if day else _next_month(start)
            return start, max(end, latest) if match["lead"] == "since" else end, match[0]
    if match := _YEAR.search(text):
        return datetime(int(match[1]), 1, 1), datetime(int(match[1]) + 1, 1, 1), match[0]
    return None


def _relative(text: str, now: float) -> tuple[datetime, datetime, str] | None:
    today = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
    if match := _AGO.search(text):
        middle, slack = today - _length(match), timedelta(_DAYS[match[2]] // 2)
        return middle - slack, middle + slack + timedelta(1), match[0]
    if match := _PAST.search(text):
        return today - _length(match), today + timedelta(1), match[0]
    if match := _WEEKDAY.search(text):
        start = today - timedelta((today.weekday() - _WEEKDAYS.index(match[1])) % 7 or 7)
        return start, start + timedelta(1), match[0]
    if match := _NAMED.search(text):
        start = _start_of(match[3], today)
        if match[0].startswith(("last", "yesterday")):
            return _start_of(match[3], start - timedelta(1)), start, match[0]
        return start, today + timedelta(1), match[0]
    return None


def _length(match: re.Match[str]) -> timedelta:
    """Return the length of a matched count and unit, such as "two weeks"."""
    return timedelta((_COUNTS.get(match[1]) or int(match[1])) * _DAYS[match[2]])


def _start_of(unit: str | None, day: datetime) -> datetime:
    starts = {"week": day - timedelta(day.weekday()), "month": day.replace(day=1), "year": day.replace(month=1, day=1)}
    return starts.get(unit or "", day)


def _next_month(first: datetime) -> datetime:
    return (first + timedelta(31)).replace(day=1)
