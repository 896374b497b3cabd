"""The base class of the readers, which turn a file's records into messages and actions."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from soulgraph.core.messages import Action, DocumentVersion, Message, Outcome, Place, Rewind
from soulgraph.core.records import Record
from soulgraph.core.tools import SHELL_TOOLS

type Entry = Message | Action


class Reader(ABC):
    """Reads the records of one file, in order."""

    name: ClassVar[str]
    appends: ClassVar[bool] = False  # the file only ever grows, so reading can go on from an offset
    names_projects: ClassVar[bool] = False  # records give a project's name, which the store refuses if it is ambiguous
    is_transcript: ClassVar[bool] = False  # an agent's hook may name a file of this format
    # Patterns for `Path.match`. An import of a folder takes these files, besides the usual ones such as *.jsonl.
    file_patterns: ClassVar[tuple[str, ...]] = ()

    def __init__(self, path: Path, state: Record | None = None, *, unattended: bool = False) -> None:
        self.path = path
        # What later records need to know of earlier ones. It is saved with the offset, so it holds nobody's words.
        self.state: Record = state or {}
        self.unattended = unattended  # count a script's prompts as the person's
        self.place: Place | None = None  # the project of the record that was read last
        # If the time of the last entry is an estimate: the earliest and the latest that it can really be.
        self.time_range: tuple[float, float] | None = None
        self.version: DocumentVersion | None = None  # for a document, once it has been read
        self.rewinds: list[Rewind] = []  # found in this pass; they may cover messages of an earlier one
        self.unknown: Counter[str] = Counter()  # records that were skipped, by their type or version
        # Tool calls that await their result, by call id. The saved offset never moves past one of them.
        self.calls: dict[str, list[Action]] = {}

    @staticmethod
    def claims(record: Record) -> bool:
        """Whether this record shows that a file is in this reader's format."""
        return False

    @abstractmethod
    def read(self, record: Record) -> Iterator[Entry]: ...

    def rest(self) -> Iterator[Entry]:
        """Return the entries that could not be produced before the end of the file."""
        return iter(())

    def finish(self, call: str, outcome: Outcome, output: str = "") -> list[Action]:
        """Remove a pending tool call, and return its actions with their outcome set."""
        return [finished(action, outcome, output) for action in self.calls.pop(call, [])]


def finished(action: Action, outcome: Outcome, output: str) -> Action:
    """Return the action with its outcome. Only a failed command keeps its output."""
    is_failed_command = outcome == "failed" and action.tool in SHELL_TOOLS
    return replace(action, outcome=outcome, error=output if is_failed_command and output else None)
