"""What `init` adds to an agent's settings, in a form that can be checked and taken back exactly."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from soulgraph.agents.common.json_file import Document, JsonFile
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import write_atomically


class Addition(Protocol):
    """soulgraph's part of one file. A method raises `SoulgraphError` if the file cannot be understood."""

    @property
    def path(self) -> Path: ...

    def is_present(self) -> bool:
        """Whether the file has soulgraph's part, from this installation or any other."""

    def is_current(self) -> bool:
        """Whether `add` would change nothing."""

    def add(self) -> None: ...

    def remove(self) -> None: ...


@dataclass(frozen=True)
class JsonEntries:
    """Entries in a JSON file that the agent or the person owns."""

    file: JsonFile
    change: Callable[[Document], None]
    undo: Callable[[Document], None]

    @property
    def path(self) -> Path:
        return self.file.path

    def is_present(self) -> bool:
        return mentions_soulgraph(self.path) and self.file.would_change(self.undo)

    def is_current(self) -> bool:
        return not self.file.would_change(self.change)

    def add(self) -> None:
        self.file.add(self.change, self.undo)

    def remove(self) -> None:
        self.file.remove(self.undo)


@dataclass(frozen=True)
class OwnFile:
    """A file that is wholly soulgraph's, in a folder from which the agent loads every file."""

    path: Path
    text: str
    mark: str  # words that every release's version of the file has, and that a person's own file would not

    def is_present(self) -> bool:
        return self.path.is_file() and self.mark.encode() in self.path.read_bytes()

    def is_current(self) -> bool:
        if self.path.exists() and not self.is_present():
            raise SoulgraphError(f"{self.path} was not written by soulgraph. Rename it, then try again.")
        return self.path.exists() and self.path.read_bytes() == self.text.encode()

    def add(self) -> None:
        write_atomically(self.path, self.text)

    def remove(self) -> None:
        self.path.unlink()
        with suppress(OSError):  # the folder holds other files too
            self.path.parent.rmdir()


def mentions_soulgraph(path: Path) -> bool:
    """A quick test before parsing, so that a broken file which soulgraph never changed is no concern of its own."""
    try:
        return b"soulgraph" in path.read_bytes()
    except OSError:
        return False
