"""Reads values out of other programs' JSON, in which any field may be missing or of another type."""

import json
from datetime import datetime
from typing import Any

from soulgraph.core import limits
from soulgraph.core.encoding import encodable

type Record = dict[str, Any]
_LATEST = 4102444800  # the year 2100; a larger number counts milliseconds


class BrokenRecord(ValueError):
    """A record that cannot be read. The message says why."""


def mapping(value: object) -> Record:
    """Return the value if it is a JSON object, or else an empty one."""
    return value if isinstance(value, dict) else {}


def mapping_in(text: str) -> Record:
    """Return the JSON object in a text, or an empty one if the text holds anything else or does not parse."""
    try:
        return mapping(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def mappings(value: object) -> list[Record]:
    """Return the objects in a JSON array, or an empty list if the value is not an array."""
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def label(value: object) -> str | None:
    """Return an id, a name or a path as a string that is safe to store, or None if the value is empty or unsuitable."""
    if value is None or isinstance(value, bool | dict | list):
        return None
    text = str(value).strip()
    if len(text) > limits.NAME_CHARS:
        raise BrokenRecord(f"an id, name or path is longer than {limits.NAME_CHARS} characters")
    return encodable(text).replace("\0", "") or None


def required(record: Record, field: str) -> str:
    """Return a field as `label` does, but raise `BrokenRecord` if it is missing."""
    if (value := label(record.get(field))) is None:
        raise BrokenRecord(f'"{field}" is missing')
    return value


def text_of(content: object) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if not isinstance(content, list):
        return string(content)
    texts = (string(block) or string(mapping(block).get("text")) for block in content)
    return "\n".join(text for text in texts if text)


def epoch_seconds(value: object) -> float:
    """Epoch seconds from ISO 8601 (local time if it has no offset), or from epoch seconds or milliseconds."""
    try:
        # Up to eight digits are an ISO date, such as 20260301. A longer number is an epoch time.
        if isinstance(value, str) and not (len(value) > 8 and value.replace(".", "", 1).isdigit()):
            at = datetime.fromisoformat(value.strip().upper().replace(" UTC", "Z")).timestamp()
        elif isinstance(value, str | int | float) and not isinstance(value, bool):
            at = float(value) / 1000 if float(value) > _LATEST else float(value)
        else:
            raise BrokenRecord("the time is missing")
    except BrokenRecord:
        raise
    except (ValueError, OverflowError, OSError):
        at = -1
    if not 0 <= at <= _LATEST:
        raise BrokenRecord(
            f"{str(value)[:40]!r} is not an ISO 8601 time from 1970 to 2099, such as 2026-03-01T09:30:00Z"
        )
    return at
