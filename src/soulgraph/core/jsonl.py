"""JSON Lines, plain or compressed, a line at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from soulgraph.core import limits
from soulgraph.core.records import BrokenRecord, Record

_PADDING = " \t\r\n\0\x1a"  # a crash can leave NULs, and old Windows tools end a file with Ctrl-Z


def is_compressed(path: Path) -> bool:
    return path.suffix == ".zst"


def opened(path: Path) -> IO[bytes]:
    if not is_compressed(path):
        return path.open("rb")
    from soulgraph.core import zstd  # here, because hooks import this module and cannot load packages

    return cast(IO[bytes], zstd.open(path))


def lines(file: IO[bytes]) -> Iterator[tuple[bytes | None, int, bool]]:
    """Yield each line (None if it is over the limit), its length in bytes, and whether a newline ends it."""
    while line := file.readline(limits.LINE_BYTES + 1):
        size = len(line)
        if size <= limits.LINE_BYTES:
            yield line, size, line.endswith(b"\n")
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(limits.MIB)
            size += len(line)
        yield None, size, bool(line)


def parse(line: bytes | None) -> Record | None:
    """Parse a line from `lines` into a record. Return None for a blank line."""
    if line is None:
        raise BrokenRecord(f"the line is longer than {limits.LINE_BYTES // limits.MIB} MiB")
    try:
        if not (text := line.decode("utf-8-sig").strip(_PADDING)):
            return None
        record = json.loads(text)  # orjson would refuse the lone surrogates that JavaScript can write
    except UnicodeDecodeError:
        raise BrokenRecord("the line is not UTF-8; save the file as UTF-8") from None
    except RecursionError:
        raise BrokenRecord("the line is nested too deeply") from None
    except ValueError as error:
        raise BrokenRecord(f"the line is not valid JSON ({getattr(error, 'msg', 'a number is too long')})") from None
    if not isinstance(record, dict):
        raise BrokenRecord("the line is not a JSON object")
    return record
