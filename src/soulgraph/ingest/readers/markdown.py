"""The reader of Markdown documents, such as notes and decision records. A long one is stored by section."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from soulgraph.agents.claude_code import paths
from soulgraph.agents.common import machine_text
from soulgraph.agents.common.reader import Entry, Reader
from soulgraph.core import limits, places
from soulgraph.core.encoding import encodable
from soulgraph.core.ids import make_id
from soulgraph.core.messages import DocumentVersion, Message, Place
from soulgraph.core.records import BrokenRecord, Record, epoch_seconds
from soulgraph.ingest.redact import redact

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
_WHOLE_CHARS = 2000  # about what the embedding model reads, twice over
_RECORD_CHARS = 20_000  # a decision record is kept in one piece: its status, choice and reasons belong together
# Front matter and headings feed the ids of sections. A parser that read them differently would give a forgotten section
# a new id, and so import it again.
_FRONT_MATTER = re.compile(r"--- *\n(.*?)\n--- *(?:\n|$)", re.DOTALL)  # "---\ntitle: Caching\n---"
# "status: accepted"
_FIELD = re.compile(r"^(title|name|description|status|date|created): *(\S.*)", re.MULTILINE | re.IGNORECASE)
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")  # "## Setup"
# "## Decision"
_DECISION = re.compile(r"^#{1,3} +Decision(?: Outcome)?\s*$", re.MULTILINE | re.IGNORECASE)
_DATE = r"\d{4}-\d\d-\d\d"
# "- Date: 2026-03-01"
_DATE_LINE = re.compile(rf"^[-* ]{{0,4}}Date\W{{1,5}}({_DATE})", re.MULTILINE | re.IGNORECASE)


def records(path: Path) -> Iterator[Record]:
    found = path.stat()
    if found.st_size > limits.DOCUMENT_BYTES:
        raise BrokenRecord(f"a document may have {limits.DOCUMENT_BYTES // limits.MIB} MiB at most. Split it.")
    try:
        yield {"text": path.read_text(encoding="utf-8-sig"), "changed": found.st_mtime}
    except UnicodeDecodeError:
        raise BrokenRecord("it is not UTF-8. Save it as UTF-8.") from None


class Markdown(Reader):
    name = "markdown"

    def read(self, record: Record) -> Iterator[Entry]:
        # Before it is split, since a private span can cross a heading.
        text, fields = redact(machine_text.without_additions(record["text"])), {}
        if front := _FRONT_MATTER.match(text):
            fields = {name.lower(): value.strip("\"' ") for name, value in _FIELD.findall(front[1])}
            text = text[front.end() :].strip()
        heading = _HEADING.match(text)
        title = (heading[2].strip() if heading else fields.get("title") or fields.get("name") or self.path.stem)[:200]
        about = [fields.get("description", ""), f"Status: {fields['status']}" if "status" in fields else ""]
        body = "\n\n".join(part for part in (*about, text[heading.end() if heading else 0 :].strip()) if part)
        self.place, name = _project_and_name(self.path)
        session = f"document:{self.place.name}/{name}" if self.place else f"document:{name}"
        at = self._date(fields, text) or record["changed"]
        is_whole = len(body) <= (_RECORD_CHARS if _DECISION.search(body) else _WHOLE_CHARS)
        keys = []
        for section in [body] if is_whole else _sections(body):
            if section.strip():
                content = make_id(title, section.strip())
                keys.append(f"{session}:{self.place and self.place.path}:{content}")
                yield Message(
                    key=keys[-1],
                    source_id=f"{name}#{content[:8]}",
                    session=session,
                    place=self.place,
                    at=at,
                    role="system",  # a file does not say who wrote it
                    text=f"# {title}\n\n{section.strip()}",
                    origin=self.name,
                    via="document",
                    cwd=_printable(self.path.parent),
                )
        self.version = DocumentVersion(session, self.place, record["changed"], tuple(map(make_id, keys)))

    def _date(self, fields: dict[str, str], text: str) -> float | None:
        stated = (
            fields.get("date"),
            fields.get("created"),
            *_DATE_LINE.findall(text[:1000]),
            *re.findall(_DATE, self.path.name),
        )
        for date in filter(None, stated):
            with suppress(BrokenRecord):
                return epoch_seconds(date)
        return None


def _project_and_name(path: Path) -> tuple[Place | None, str]:
    """The project that a file is about, and the file's name within it."""
    if path.parent.name == "memory" and (folder := paths.working_folder(path.parent.parent)):
        return places.locate(folder), f"memory/{_printable(path.name)}"
    if top := places.checkout_of(str(path.parent)):
        return places.locate(str(top)), _printable((path.parent.resolve() / path.name).relative_to(top))
    return None, _printable(path)


def _printable(path: Path | str) -> str:
    return encodable(str(path))


def _sections(text: str) -> Iterator[str]:
    """Cut at headings, so that an edit changes one piece only, and within a long section at blank lines."""
    held: list[str] = []
    heading, length, has_body, is_fenced = "", 0, False, False
    for line in text.splitlines(keepends=True):
        is_fenced ^= line.lstrip().startswith("```")
        is_heading = not is_fenced and bool(_HEADING.match(line))
        is_full = length > _WHOLE_CHARS * (1 if not line.strip() and not is_fenced else 4)
        if has_body and (is_heading or is_full):
            yield "".join(held)
            held, length, has_body = [] if is_heading else [heading], 0, False
        if is_heading:
            heading = line[:200]
        held.append(line)
        length += len(line)
        has_body = has_body or bool(line.strip() and not is_heading)
    if has_body:
        yield "".join(held)
