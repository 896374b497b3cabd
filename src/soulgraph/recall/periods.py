"""Parsing of the period that a query names, such as "last week", in local time.

A period outweighs every other step of the ranking, so a doubtful one is ignored.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from string import ascii_letters
from typing import NamedTuple

from soulgraph.text.sentences import CODE_SPAN, has_question_mark, prose, sentences
from soulgraph.text.terms import STOP_WORDS

_SHORT = 300  # characters. A longer text is mostly a paste or a specification, and its dates are about other things
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_COUNTS = {"a": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "four": 4, "five": 5, "six": 6}
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
# Months that are also a verb, a name, or short for "decimal", "octal" and "separator".
_DOUBTFUL_MONTHS = {"may", "march", "mar", "jan", "dec", "oct", "sep"}
# After a date comes punctuation or a small word, but not one of those that follow the verb "may". Any other word shows
# that the number counts something, as in "2048 bytes", or that the month is a verb, as in "12 may break".
_AFTER_A_DATE = STOP_WORDS - {"be", "have", "do", "not", "also", "just", "again", "all", "both", "then", "very", "or"}
_IN_ENGLISH = {  # the lookarounds skip words that share a character, such as 目前 (now) and 週期 (cycle)
    "(?<!如)今天|今日": "today",
    "昨天|昨日": "yesterday",
    "(?<![之目当當以提])前天": "2 days ago",
    "上[週周](?![期边邊围圍])|上[個个]?(?:星期|禮拜|礼拜)|先週": "last week",
    "[這这本今][週周](?![期边邊围圍])": "this week",
    "上[個个]月|先月": "last month",
    "去年": "last year",
}


def _standing_alone(source: str) -> re.Pattern[str]:
    """Return a pattern that does not match within a version, a path or an identifier: "3.12", "date.today()"."""
    return re.compile(rf"(?<![\w/\\@#$=])(?<!\w[-.:])(?:{source})(?![\w(=%]|[-./\\]\w)", re.ASCII | re.IGNORECASE)


_COUNT, _UNIT = rf"(\d{{1,3}}|{'|'.join(_COUNTS)})", f"({'|'.join(_DAYS)})s?"
_MONTH = "|".join(f"{name}|{name[:3]}" for name in _MONTHS)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = _standing_alone(  # "on 3rd march, 2024"
    rf"(?:(?P<lead>in|on|of|during|since|last|early|late|mid)[ -])?(?:(?P<before>{_DAY}) (?:of )?)?"
    rf"(?P<month>{_MONTH})(?: (?P<after>{_DAY})(?:-{_DAY})?)?(?:(?:, ?| )(?P<year>20\d\d))?"
)
_ISO_DAY = _standing_alone(r"20\d\d-\d\d-\d\d")  # "2024-03-03"
_YEAR = _standing_alone(  # "in 2024", "the end of 2024"; not "a limit of 2000"
    r"(?:in|during|(?:as|start|beginning|middle|end|half|quarter) of|(?:spring|summer|autumn|fall|winter)(?: of)?)"
    r" (20\d\d)"
)
_AGO = _standing_alone(rf"{_COUNT} {_UNIT} ago")  # "3 days ago"
_PAST = _standing_alone(rf"(?:last|past) {_COUNT} {_UNIT}")  # "the last 3 days"
_NAMED = _standing_alone(r"(today|this morning|yesterday|last night|(this|last) (week|month|year))")  # "last week"
_WEEKDAY = _standing_alone(rf"(?:on|last) ({'|'.join(_WEEKDAYS)})")  # "on monday"
_NEXT_WORD = re.compile(r" +([A-Za-z]+)")


class Period(NamedTuple):
    start: float
    end: float
    phrase: str


def find(text: str, now: float, newest: float) -> Period | None:
    """Return the period that the text names, if any.

    A month without a year is the latest such month in the history, whose last item has the time `newest`.
    """
    text = _asking_part(text)
    if not text.isascii():
        for pattern, english in _IN_ENGLISH.items():
            text = re.sub(pattern, f" {english} ", text)
    with suppress(ValueError, OverflowError):  # the 31st of June
        found = _absolute(text, datetime.fromtimestamp(min(now, newest)))
        if not found or found[0].timestamp() > now:  # nothing is remembered from the future
            found = _relative(text.lower(), now)
        if found:
            return Period(found[0].timestamp(), found[1].timestamp(), found[2].lower())
    return None


def _asking_part(text: str) -> str:
    """Return the text without its code and logs. Of a long text, return only the first sentence and the questions."""
    if len(text) > _SHORT:
        found = sentences(prose(text))
        text = "\n".join([*found[:1], *filter(has_question_mark, found[1:])])
    elif "\n" in text:
        text = prose(text)
    return CODE_SPAN.sub("`", text)


def _ends_a_phrase(match: re.Match[str]) -> bool:
    following = _NEXT_WORD.match(match.string, match.end())
    return not following or following[1].lower() in _AFTER_A_DATE


def _is_date(match: re.Match[str]) -> bool:
    """Whether a match of `_DATE` is one. A month's name alone is not enough, and a doubtful name needs more."""
    day, month = match["before"] or match["after"] or "", match["month"]
    if not (day or match["lead"] or match["year"]):
        return False
    is_capitalised = month.istitle() and match.start("month") > 0
    is_spelled_out = day and (match["year"] or not day.isdigit())  # "12 may 2024", "may 12th"
    return bool(month.lower() not in _DOUBTFUL_MONTHS or is_capitalised or is_spelled_out or _ends_a_phrase(match))


def _absolute(text: str, latest: datetime) -> tuple[datetime, datetime, str] | None:
    if match := _ISO_DAY.search(text):
        start = datetime.fromisoformat(match[0])
        return start, start + timedelta(1), match[0]
    if match := next(filter(_is_date, _DATE.finditer(text)), None):
        day = int((match["before"] or match["after"] or "0").rstrip(ascii_letters))
        month = [name[:3] for name in _MONTHS].index(match["month"][:3].lower()) + 1
        latest_year = latest.year if month <= latest.month else latest.year - 1
        start = datetime(int(match["year"] or latest_year), month, day or 1)
        end = start + timedelta(1) if day else _next_month(start)
        return start, max(end, latest) if (match["lead"] or "").lower() == "since" else end, match[0]
    if match := next(filter(_ends_a_phrase, _YEAR.finditer(text)), None):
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
