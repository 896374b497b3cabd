"""The interface between soulgraph and one coding agent."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from soulgraph.agents.common.reader import Reader
from soulgraph.core.events import Activity, Event, Reply
from soulgraph.core.paths import Home
from soulgraph.core.records import Record

DEFAULT_AGENT = "claude-code"  # the one that `init` always sets up, and that a hook means if it names none


class Agent:
    """An agent overrides what it supports. With only `name`, `title` and `readers`, its transcripts can be imported."""

    name: ClassVar[str]  # its module's name, with hyphens for underscores. Its episodes have this as their origin
    title: ClassVar[str]  # as people write it

    def folder(self) -> Path:
        """Where it keeps its settings and its history."""
        return Path.home() / self.folder_name

    @property
    def folder_name(self) -> str:
        """What that folder is called unless it was moved."""
        return f".{self.name}"

    # Its history.

    readers: ClassVar[tuple[type[Reader], ...]] = ()

    def history_paths(self) -> list[Path]:
        """The files and folders that `init` imports, if they exist."""
        return []

    def first_folder(self, transcript: Path) -> str | None:
        """The working folder in which this transcript's session began."""
        return None

    def recent_activity(self, transcript: str, subagents: Sequence[str], size: int) -> Activity:
        """What the last `size` bytes of a live session's transcript show, and those of these sub-agents."""
        return Activity()

    # Its rule files.

    rule_file_names: ClassVar[tuple[str, ...]] = ()  # of each folder, and of `folder()`, it loads the first with text

    def project_rule_file_names(self) -> tuple[str, ...]:
        """With any names that its settings add for a project's folders."""
        return self.rule_file_names

    def rule_settings_files(self) -> list[Path]:
        """The files that `project_rule_file_names` reads."""
        return []

    # Its hooks.

    wordless_fields: ClassVar[tuple[str, ...]] = ()  # of a hook's JSON. They may be saved for later without redaction

    def read_event(self, hook: str, payload: Record) -> Event | None:
        """The event in a hook's JSON. None for one that soulgraph has no use for."""
        return None

    def write_reply(self, event: Event, reply: Reply) -> Record:
        """The hook's output. Empty if there is nothing to say."""
        return {}

    def asks_before_recording(self) -> bool:
        """Whether each call of soulgraph's `record` tool stops for the person's permission."""
        return False

    # Its settings.

    can_register: ClassVar[bool] = False  # `init` offers it
    after_registering: ClassVar[str] = ""  # what the person has yet to do

    def is_registered(self) -> bool:
        return False

    def register(self, home: Home) -> list[Path]:
        """Add the hooks and the MCP server. Returns the files that changed."""
        return []

    def unregister(self, home: Home) -> list[Path]:
        """Remove exactly what `register` added. Returns the files that changed."""
        return []
