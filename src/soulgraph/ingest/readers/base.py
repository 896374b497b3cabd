"""What all readers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

from soulgraph.core.messages import Action, DocumentVersion, Message, Outcome, Place, Rewind
from soulgraph.ingest import limits

type Record = dict[str, Any]
type Entry = Message | Action

_LATEST = 4102444800  # the year 2100; a larger number counts milliseconds


class BrokenRecord(ValueError):
    """A record that cannot be read. The message says why."""


class Reader(ABC):
    """Reads the records of one file, in order."""

    name: ClassVar[str]
    appends: ClassVar[bool] = False  # the file only ever grows, so reading can go on from an offset
    names_projects: ClassVar[bool] = False  # it gives names, which the store refuses if they fit two projects
    is_transcript: ClassVar[bool] = False  # an agent's hook may name a file of this format

    def __init__(self, path: Path, state: Record | None = None, *, unattended: bool = False) -> None:
        self.path = path
        # What later records need to know of earlier ones. It is saved with the offset, so it holds nobody's words.
        self.state: Record = state or {}
        self.unattended = unattended  # count a script's prompts as the person's
        self.place: Place | None = None  # of the record read last
        self.version: DocumentVersion | None = None  # for a document, once it has been read
        self.rewinds: list[Rewind] = []  # found in this pass; they may cover messages of an earlier one
        self.calls: dict[str, list[Action]] = {}  # tool calls that await their result; the offset stays before them

    @staticmethod
    def claims(record: Record) -> bool:
        """Whether this record shows that a file is in this reader's format."""
        return False

    @abstractmethod
    def read(self, record: Record) -> Iterator[Entry]: ...

    def rest(self) -> Iterator[Entry]:
        """What had to wait for the end of the file."""
        return iter(())

    def finish(self, call: str, outcome: Outcome) -> list[Action]:
        return [replace(action, outcome=outcome) for action in self.calls.pop(call, [])]


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Record]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def label(value: object) -> str | None:
    """An id, a name or a path; None where there is none."""
    if value is None or isinstance(value, bool | dict | list):
        return None
    text = str(value).strip()
    if len(text) > limits.NAME_CHARS:
        raise BrokenRecord(f"an id, name or path is longer than {limits.NAME_CHARS} characters")
    return text.encode(errors="replace").decode().replace("\0", "") or None


def required(record: Record, field: str) -> str:
    if (value := label(record.get(field))) is None:
        raise BrokenRecord(f'"{field}" is missing')
    return value


def text_of(content: object) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if not isinstance(content, list):
        return string(content)
    texts = (string(block) or string(mapping(block).get("text")) for block in content)
    return "\n".join(text for text in texts if text)


def moment(value: object) -> float:
    """Epoch seconds from ISO 8601 (local time if it has no offset), or from epoch seconds or milliseconds."""
    try:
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
