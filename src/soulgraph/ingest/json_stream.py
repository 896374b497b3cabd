"""Files that are one JSON value, alone or in a zip. An array is streamed, since a chat export can be gigabytes."""

import codecs
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import ijson

from soulgraph.core import limits
from soulgraph.core.records import BrokenRecord, Record, mapping

_CONVERSATIONS = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$")  # export/conversations-001.json


def array_records(path: Path) -> Iterator[Record]:
    """Yield the objects of a file that is one JSON array."""
    with path.open("rb") as file:
        yield from _records(file, "item")


def object_records(path: Path) -> Iterator[Record]:
    """Yield the object of a file that is one JSON object."""
    with path.open("rb") as file:
        yield from _records(file, "")


def zip_records(path: Path) -> Iterator[Record]:
    """The conversations in a chat service's export. Nothing is unpacked to the disk."""
    try:
        yield from _zipped(path, depth=0)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # RuntimeError: it has a password
        raise BrokenRecord(f"the zip cannot be read ({error}). Download it again, or unpack it.") from None


def _zipped(source: Path | IO[bytes], depth: int) -> Iterator[Record]:
    """Yield the conversations in a zip or, if it has none, in the zips inside it.

    OpenAI's privacy portal puts the export's zips inside another, beside zips of uploaded files.
    """
    with zipfile.ZipFile(source) as archive:
        names = sorted(name for name in archive.namelist() if not name.startswith("__MACOSX/"))
        conversations = list(filter(_CONVERSATIONS.search, names))
        for name in conversations:
            with archive.open(name) as file:
                yield from _records(file, "item")
        if not conversations and depth < limits.ZIP_NESTING:
            zips = [name for name in names if name.lower().endswith(".zip")]
            for name in [name for name in zips if "conversations" in name.lower()] or zips:
                with archive.open(name) as file:
                    yield from _zipped(file, depth + 1)


class _SizeLimit:
    """A file wrapper that raises once a record is over the size limit. The caller resets `used` after each record."""

    def __init__(self, file: IO[bytes]) -> None:
        self._text = codecs.getreader("utf-8-sig")(file)
        self.used = 0

    def read(self, size: int) -> bytes:
        if self.used > limits.LINE_BYTES:
            raise BrokenRecord(f"one record is longer than {limits.LINE_BYTES // limits.MIB} MiB.")
        chunk = self._text.read(size).encode()
        self.used += len(chunk)
        return chunk


def _within_depth(events: Iterator[tuple[str, object]]) -> Iterator[tuple[str, object]]:
    """Pass ijson's events on, and raise if they nest too deeply.

    ijson names each value by its whole path, so its memory grows with the square of the depth.
    """
    depth = 0
    for event, value in events:
        if event.startswith("start_"):
            depth += 1
        elif event.startswith("end_"):
            depth -= 1
        if depth > limits.NESTING:
            raise BrokenRecord(f"it is nested more than {limits.NESTING} levels deep.")
        yield event, value


def _records(file: IO[bytes], prefix: str) -> Iterator[Record]:
    """Yield the objects at an ijson `prefix`: "item" for an array's elements, "" for the top-level value."""
    limited = _SizeLimit(file)
    events = ijson.basic_parse(limited, buf_size=limits.MIB, use_float=True, multiple_values=True)
    try:
        for record in ijson.items(ijson.parse(_within_depth(events)), prefix):
            limited.used = 0
            yield mapping(record)
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")[:80]  # later lines quote the file
        raise BrokenRecord(f"it is not valid JSON ({cause}). If it is cut short, get it again.") from None
