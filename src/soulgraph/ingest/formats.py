"""Tell a file's format from what it holds."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from soulgraph.agents import all_agents
from soulgraph.agents.common import database
from soulgraph.agents.common.reader import Reader
from soulgraph.core import jsonl
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.records import BrokenRecord, Record
from soulgraph.ingest import json_stream
from soulgraph.ingest.readers import claude_soul, markdown
from soulgraph.ingest.readers.chats import ChatGPT, ClaudeAI
from soulgraph.ingest.readers.messages import Messages

_OPENING_LINES = 200  # a transcript can start with many records that say nothing of its kind
_READERS: tuple[type[Reader], ...] = (
    *(reader for agent in all_agents() for reader in agent.readers),
    ChatGPT,
    ClaudeAI,
    claude_soul.ClaudeSoul,
    Messages,
)
_OPENING_BYTES = 4096
_ONE_VALUE = re.compile(rb"\[\s*[{\]]|\{[ \t]*[\r\n]")  # an array of objects, or an indented object
ADVICE = "`soulgraph import --help` lists the formats."
EXPORT_KEY = "soulgraph_export"


class UnknownFormat(SoulgraphError):
    pass


@dataclass(frozen=True, slots=True)
class Format:
    """How to read a file: the reader of its records, and the function that gets the records out of it."""

    reader: type[Reader] | None  # None for soulgraph's own export, which the store reads
    records: Callable[[Path], Iterator[Record]] | None = None  # None for JSON Lines, and for a database
    is_database: bool = False  # the reader is a `DatabaseReader`, and gets the records itself


def detect(path: Path) -> Format:
    if database.split(path)[1]:  # only a database holds sessions
        return _by_tables(path.parent)
    if path.suffix.lower() in markdown.SUFFIXES:
        return Format(markdown.Markdown, markdown.records)
    with jsonl.opened(path) as file:
        opening = file.read(_OPENING_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnknownFormat("it is UTF-16. Save it as UTF-8.")
    if opening.startswith(database.HEADER):
        return _by_tables(path)
    if opening.startswith(b"PK\x03\x04"):  # a zip
        return _by_first_record(path, json_stream.zip_records)
    if _ONE_VALUE.match(opening) and not jsonl.is_compressed(path):
        records = json_stream.array_records if opening.startswith(b"[") else json_stream.object_records
        return _by_first_record(path, records)
    return _by_lines(path)


def _by_tables(path: Path) -> Format:
    if path.name == claude_soul.DATABASE:
        return Format(claude_soul.ClaudeSoul, claude_soul.rows)
    with database.snapshot(path) as opened:
        tables = {row["name"] for row in opened.execute("SELECT name FROM sqlite_master")}
    for reader in _READERS:
        if issubclass(reader, database.DatabaseReader) and reader.tables <= tables:
            return Format(reader, is_database=True)
    raise UnknownFormat(f"it is a database in no format that soulgraph knows. {ADVICE}")


def _by_first_record(path: Path, records: Callable[[Path], Iterator[Record]]) -> Format:
    try:
        first = next(records(path), None)
    except BrokenRecord as error:
        raise UnknownFormat(str(error)) from None
    if first is None and records is json_stream.array_records:  # an export of no conversations
        return Format(Messages, records)
    if reader := _reader_of(first or {}):
        return Format(reader, records)
    raise UnknownFormat(f"it is in no format that soulgraph knows. {ADVICE}")


def _by_lines(path: Path) -> Format:
    problem, has_records = "", False
    with jsonl.opened(path) as file:
        for number, (line, _, _) in enumerate(islice(jsonl.lines(file), _OPENING_LINES), 1):
            try:
                record = jsonl.parse(line)
            except BrokenRecord as error:
                problem = problem or f" (line {number}: {error})"
                continue
            if record and EXPORT_KEY in record:
                return Format(None)
            if reader := _reader_of(record or {}):
                return Format(reader)
            has_records = has_records or record is not None
    if not problem and not has_records:  # blank lines only
        return Format(Messages)
    raise UnknownFormat(f"it is in no format that soulgraph knows{problem}. {ADVICE}")


def _reader_of(record: Record) -> type[Reader] | None:
    return next((reader for reader in _READERS if reader.claims(record)), None)
