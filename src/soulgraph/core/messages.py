"""What a device sends to the store: messages, tool calls, and the projects that they belong to."""

from dataclasses import dataclass, field
from typing import Literal

from soulgraph.core.ids import make_id
from soulgraph.core.kinds import Group, Role

type Outcome = Literal["unknown", "ok", "failed", "rejected", "denied"]


@dataclass(frozen=True, slots=True)
class Place:
    """A project as one device sees it. The store decides which stored project that is."""

    name: str
    path: str | None = None  # the repository's main folder, never a worktree; None when only a name is known
    remotes: tuple[str, ...] = ()  # without scheme, user or suffix: host/owner/name
    is_root: bool = False  # the path was seen to be a repository's root, so it is no other project's sub-folder
    # The rest is known only while the repository is on the disk.
    mark: str = field(default="", compare=False)  # a fingerprint: survives a rename or move, differs in every copy
    began: str = field(default="", compare=False)  # a hash of the first line of git's reflog, which copies share
    outer: "Place | None" = field(default=None, compare=False)  # the repository that it lies in
    is_submodule: bool = field(default=False, compare=False)

    @property
    def nesting(self) -> list["Place"]:
        """This place, then each repository around it."""
        return [self, *(self.outer.nesting if self.outer else ())]


@dataclass(frozen=True, slots=True)
class Message:
    """One redacted message on its way into the store."""

    key: str  # its identity across imports; the episode's id is make_id(key)
    source_id: str
    session: str | None
    place: Place | None
    at: float
    role: Role
    text: str
    origin: str  # claude-code, history, codex, messages, saved, ...
    # How it was said. By a person: prompt, queued, rejection, command, answer (to the agent's question).
    # Otherwise: reply, question, plan, task, summary, unattended, document, saved.
    via: str = "prompt"
    thread: str = ""  # a sub-agent's id; empty in the main conversation
    speaker: str | None = None
    branch: str | None = None
    cwd: str | None = None
    interrupted: bool = False  # the message directly follows an interrupt or a rejected tool call
    pasted: tuple[tuple[int, int], ...] = ()  # spans of the text that the person did not write
    group: Group = "raw"

    @property
    def id(self) -> str:
        return make_id(self.key)


@dataclass(frozen=True, slots=True)
class Action:
    """A short record of one tool call. Sending it again can update its outcome, and add its error."""

    key: str
    session: str
    at: float
    tool: str  # in Claude Code's names, whichever agent made the call: Bash, Edit, Write, ...
    thread: str = ""
    cwd: str | None = None
    command: str | None = None
    path: str | None = None
    old: str | None = None  # the start of the text replaced
    new: str | None = None  # the start of the text written
    outcome: Outcome = "unknown"  # rejected: by the person; denied: by a hook or a permission rule
    error: str | None = None  # of a failed command: its output, which `ingest.privacy` cuts to the error's own lines

    @property
    def id(self) -> str:
        return make_id("action", self.key)


@dataclass(frozen=True, slots=True)
class Rewind:
    """Messages that the person took back, by rewinding a session or editing an earlier prompt.

    They are those with one of the `keys`, and those of the main thread from `start` until just before `end`.
    """

    origin: str
    session: str
    start: float = 0
    end: float = 0
    keys: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class DocumentVersion:
    """The sections that an imported document has in its current version."""

    session: str
    place: Place | None
    at: float
    sections: tuple[str, ...]  # episode ids


@dataclass(frozen=True, slots=True)
class Project:
    """A project as the store keeps it."""

    id: str
    name: str
    # "path:…", "remote:…", "checkout:mark:began:path", and a former "name:…" or "id:…"
    aliases: tuple[str, ...] = ()
    isolated: bool = False  # its memories show up in no other project

    @property
    def paths(self) -> list[str]:
        return self.aliases_of_kind("path")

    def aliases_of_kind(self, kind: str) -> list[str]:
        """Return the aliases of one kind, such as "path", without their prefix."""
        return [alias.removeprefix(f"{kind}:") for alias in self.aliases if alias.startswith(f"{kind}:")]
