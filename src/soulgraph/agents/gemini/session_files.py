"""Finds things in and around a session's file: `~/.gemini/tmp/PROJECT/chats/session-TIME-ID.jsonl`."""

import glob
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from soulgraph.agents.common.transcript_parts import tail
from soulgraph.core import jsonl
from soulgraph.core.records import BrokenRecord, Record, label, mapping, mappings

_REPLY = re.compile(rb'"type": ?"gemini"')
_PROMPT_LOG_TAIL = 64 * 1024  # bytes
_PROMPT_END = 60  # characters


def project_root(transcript: Path) -> str | None:
    for folder in transcript.parents[:3]:
        with suppress(OSError):
            return label((folder / ".project_root").read_text(errors="replace"))
    return None


def of_subagents(transcript: Path) -> list[Path]:
    """They are in a folder named after the session's id, whose start ends the session's own file name."""
    if transcript.parent.name != "chats":
        return []
    return sorted(transcript.parent.glob(f"{glob.escape(transcript.stem[-8:])}?*/*.jsonl"))


def awaits_first_reply(transcript: Path) -> bool:
    """Whether the model has not replied in this session yet. The file is read no further than the first reply."""
    with suppress(OSError):
        if transcript.is_absolute() and transcript.is_file():
            with transcript.open("rb") as file:
                return not any(map(_REPLY.search, file))
    return False


def was_typed(prompt: str, transcript: Path) -> bool:
    """Whether the prompt is in the project's list of recent input, which only the terminal interface writes."""
    end = json.dumps(prompt[-_PROMPT_END:], ensure_ascii=False)[1:].encode(errors="replace")
    return end in tail(transcript.parent.parent / "logs.json", _PROMPT_LOG_TAIL)


def records(path: Path) -> Iterator[Record]:
    """Yield the records of the lines that have one."""
    with jsonl.opened(path) as file:
        for line, _, _ in jsonl.lines(file):
            with suppress(BrokenRecord):
                if record := jsonl.parse(line):
                    yield record


def messages_in(record: Record) -> list[Record]:
    """A record is one message, or holds all of them as older versions wrote it, or has none."""
    nested = mappings(mapping(record.get("$set")).get("messages") or record.get("messages"))
    return [*nested, record] if "type" in record else nested
