"""Files that are one JSON value, alone or in a zip. An array is streamed, since a chat export can be gigabytes."""

import codecs
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import ijson

from soulgraph.ingest import limits
from soulgraph.ingest.readers.base import BrokenRecord, Record, mapping

_CONVERSATIONS = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$")


def json_records(path: Path) -> Iterator[Record]:
    """The objects of an array, or the one object that the file is."""
    with path.open("rb") as file:
        yield from _records(file)


def zip_records(path: Path) -> Iterator[Record]:
    """The conversations in a chat service's export. Nothing is unpacked to the disk."""
    try:
        yield from _zipped(path, depth=0)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # RuntimeError: it has a password
        raise BrokenRecord(f"the zip cannot be read ({error}). Download it again, or unpack it.") from None


def _zipped(source: Path | IO[bytes], depth: int) -> Iterator[Record]:
    """OpenAI's privacy portal puts the export's zips inside another, beside zips of uploaded files."""
    with zipfile.ZipFile(source) as archive:
        names = sorted(name for name in archive.namelist() if not name.startswith("__MACOSX/"))
        conversations = list(filter(_CONVERSATIONS.search, names))
        for name in conversations:
            with archive.open(name) as file:
                yield from _records(file)
        if not conversations and depth < limits.ZIP_NESTING:
            zips = [name for name in names if name.lower().endswith(".zip")]
            for name in [name for name in zips if "conversations" in name.lower()] or zips:
                with archive.open(name) as file:
                    yield from _zipped(file, depth + 1)


class _Metered:
    """Refuses to hand over more than one record may hold."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._is_new = True
        self.used = 0

    def read(self, size: int) -> bytes:
        if self.used > limits.LINE_BYTES:
            raise BrokenRecord(f"one record is longer than {limits.LINE_BYTES // limits.MIB} MiB.")
        chunk = self._file.read(size)
        if chunk and self._is_new:
            chunk, self._is_new = chunk.removeprefix(codecs.BOM_UTF8), False
        self.used += len(chunk)
        return chunk


def _records(file: IO[bytes]) -> Iterator[Record]:
    metered, builder, depth, top = _Metered(file), ijson.ObjectBuilder(), 0, 0
    try:
        for event, value in ijson.basic_parse(metered, buf_size=limits.MIB, use_float=True, multiple_values=True):
            depth += event.startswith("start_") - event.startswith("end_")
            if depth > limits.NESTING:
                raise BrokenRecord(f"it is nested more than {limits.NESTING} levels deep.")
            if (depth, event) in ((1, "start_array"), (0, "end_array")):
                top = depth
                continue
            builder.event(event, value)
            if depth == top:
                yield mapping(builder.value)
                builder, metered.used = ijson.ObjectBuilder(), 0
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")[:80]  # later lines quote the file
        raise BrokenRecord(f"it is not valid JSON ({cause}). If it is cut short, get it again.") from None
