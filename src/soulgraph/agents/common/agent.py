"""The interface between soulgraph and one coding agent."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from soulgraph.agents.common.reader import Reader
from soulgraph.core.events import Accepts, Activity, Event, Reply
from soulgraph.core.paths import Home
from soulgraph.core.records import Record

if TYPE_CHECKING:
    from soulgraph.agents.common.additions import Addition

DEFAULT_AGENT = "claude-code"  # the one that `init` always sets up, and that a hook means if it names none


class Agent:
    """Base class of the coding agents. A subclass overrides what its agent supports.

    `name`, `title` and `readers` are enough to import the agent's transcripts.
    """

    name: ClassVar[str]  # its module's name, with hyphens for underscores. Its episodes have this as their origin
    title: ClassVar[str]  # as people write it

    # The environment variables that move its files out of the person's home folder.
    folder_variables: ClassVar[tuple[str, ...]] = ()

    def folder(self) -> Path:
        """Where it keeps its settings and its history."""
        return Path.home() / self.folder_name

    @property
    def folder_name(self) -> str:
        """The default name of that folder."""
        return f".{self.name}"

    # Its history.

    readers: ClassVar[tuple[type[Reader], ...]] = ()

    def history_paths(self) -> list[Path]:
        """The files and folders that `init` imports, if they exist."""
        return []

    def first_folder(self, transcript: Path) -> str | None:
        """The working folder in which this transcript's session began."""
        return None

    def subagent_transcripts(self, transcript: Path) -> list[Path]:
        """The transcripts of this session's sub-agents, for live capture. Empty if it is another agent's session."""
        return []

    def recent_activity(self, transcript: str, subagents: Sequence[str], size: int) -> Activity:
        """Read the last `size` bytes of a live session's transcript, and of these sub-agents' transcripts."""
        return Activity()

    # Its rule files.

    # In each folder of a project, and in `folder()`, the agent loads the first of these files that is not empty.
    rule_file_names: ClassVar[tuple[str, ...]] = ()

    def project_rule_file_names(self) -> tuple[str, ...]:
        """Return `rule_file_names`, plus any names that the agent's settings add for a project's folders."""
        return self.rule_file_names

    def rule_settings_files(self) -> list[Path]:
        """The files that `project_rule_file_names` reads."""
        return []

    # Its hooks.

    # The fields of a hook's JSON that hold no conversation text, and so may be written to the spool without redaction.
    spooled_fields: ClassVar[tuple[str, ...]] = ()

    def read_event(self, hook: str, payload: Record) -> Event | None:
        """The event in a hook's JSON. None for one that soulgraph has no use for."""
        return None

    def is_sender(self, payload: Record) -> bool:
        """Whether this agent sent the JSON, although the hook names no agent and so counts as Claude Code's."""
        return False

    def read_borrowed_event(self, hook: str, payload: Record) -> Event | None:
        """The event in JSON for which `is_sender` holds. None if one of the agent's own hooks reports it too."""
        return self.read_event(hook, payload)

    def accepts(self, event: Event) -> Accepts:
        """What the agent acts on in a reply to this event. `write_reply` is given nothing else."""
        return Accepts(notice=False, question=False, sending_back=False)

    def postponed_event(self, event: Event, payload: Record) -> Event | None:
        """An earlier event at which the agent takes no context, and whose context goes with the reply to this one."""
        return None

    def write_reply(self, event: Event, reply: Reply) -> Record:
        """The hook's output. Empty if there is nothing to say."""
        return {}

    def asks_before_recording(self) -> bool:
        """Whether each call of soulgraph's `record` tool stops for the person's permission."""
        return False

    # Its settings.

    can_register: ClassVar[bool] = False  # whether `init` offers to set this agent up
    after_registering: ClassVar[str] = ""  # a sentence about what the person still has to do after `register`

    def additions(self, home: Home) -> Sequence["Addition"]:
        """What `init` adds to the agent's files: the hooks and the MCP server."""
        return ()

    def why_hooks_do_not_run(self) -> str | None:
        """For `doctor`: what in the agent's settings keeps registered hooks from running, and the remedy."""
        return None

    def is_registered(self) -> bool:
        return any(one.is_present() for one in self.additions(Home()))

    def register(self, home: Home) -> list[Path]:
        """Make the additions, and return the files that changed. If one file is unusable, none is changed."""
        outdated = [one for one in self.additions(home) if not one.is_current()]
        for one in outdated:
            one.add()
        return [one.path for one in outdated]

    def unregister(self, home: Home) -> list[Path]:
        """Remove exactly what `register` added. Returns the files that changed."""
        present = [one for one in self.additions(home) if one.is_present()]
        for one in present:
            one.remove()
        return [one.path for one in present]
