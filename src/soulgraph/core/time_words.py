"""Times that a person gives as an option in words, such as "yesterday" or "in 2 weeks". They are in local time."""

import re
from datetime import date, timedelta

EXAMPLES = "yesterday, last week, 3 days ago, in 2 weeks"

_NEAR = {"today": "this day", "yesterday": "last day", "tomorrow": "next day"}
_STEPS = {"last": -1, "this": 0, "next": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNIT = "(day|week|month|year)"


def days_named(text: str, today: date) -> tuple[date, date] | None:
    """Return the first day that the words name and the day after the last, or None if they name no time.

    "last week" is a calendar week from Monday, whereas "a week ago" is one day.
    """
    words = " ".join(text.lower().split())
    if named := re.fullmatch(f"(last|this|next) {_UNIT}", _NEAR.get(words, words)):
        unit = named[2]
        first = _moved(_start_of(unit, today), _STEPS[named[1]], unit)
        return first, _moved(first, 1, unit)
    if counted := re.fullmatch(rf"(in )?(\d{{1,3}}|a) {_UNIT}s?(?(1)| ago)", words):
        number = 1 if counted[2] == "a" else int(counted[2])
        day = _moved(today, number if counted[1] else -number, counted[3])
    elif (name := words.removeprefix("last ")) in _WEEKDAYS:
        day = today - timedelta(days=(today.weekday() - _WEEKDAYS.index(name)) % 7 or 7)
    elif (name := words.removeprefix("next ")) in _WEEKDAYS:
        day = today + timedelta(days=(_WEEKDAYS.index(name) - today.weekday()) % 7 or 7)
    else:
        return None
    return day, day + timedelta(days=1)


def _start_of(unit: str, day: date) -> date:
    monday = day - timedelta(days=day.weekday())
    return {"day": day, "week": monday, "month": day.replace(day=1), "year": day.replace(month=1, day=1)}[unit]


def _moved(day: date, number: int, unit: str) -> date:
    from dateutil.relativedelta import relativedelta  # hooks import this module without installed libraries

    steps = {"day": relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1)}
    return day + number * steps.get(unit, relativedelta(years=1))
