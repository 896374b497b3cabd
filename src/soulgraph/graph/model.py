"""What goes into the graph (messages, actions) and what comes out of it (items)."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from soulgraph.config.times import iso

type Group = Literal["raw", "reflection", "topic_lab", "soul"]
type Kind = Literal[
    "episode", "entity", "fact", "lesson", "decision", "signal", "pattern", "insight", "seed", "principle"
]
# `user` is only what a person wrote. `system` is machine text in the user's seat, such as a script's prompt.
type Role = Literal["user", "assistant", "system"]
# How a model has read an episode. whole: with its conversation. turn: the agent recorded something from it as it was
# said. undone: the person took that reading back.
type Read = Literal["whole", "turn", "undone"]
type Outcome = Literal["unknown", "ok", "failed", "rejected", "denied"]

KNOWLEDGE = ("decision", "fact", "lesson")  # the kinds that hold for a time, and can replace one another


def make_id(*parts: str) -> str:
    """The id that these parts always get, so that every write can be repeated safely."""
    return hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


@dataclass(frozen=True, slots=True)
class Place:
    """A project as one device sees it. The store decides which stored project that is."""

    name: str
    path: str | None = None  # the repository's main folder, never a worktree; None when only a name is known
    remotes: tuple[str, ...] = ()  # without scheme, user or suffix: host/owner/name
    is_root: bool = False  # the path was seen to be a repository's root, so it is no other project's sub-folder
    # The rest is known only while the repository is on the disk.
    mark: str = field(default="", compare=False)  # stays when it is renamed or moved, and differs in every copy
    began: str = field(default="", compare=False)  # a digest of the first thing that git logged, which copies share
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
    interrupted: bool = False  # it directly follows an interrupt or a rejected tool call
    pasted: tuple[tuple[int, int], ...] = ()  # spans of the text that the person did not write
    group: Group = "raw"

    @property
    def id(self) -> str:
        return make_id(self.key)


@dataclass(frozen=True, slots=True)
class Action:
    """A short record of one tool call. Sending it again with an outcome updates the outcome."""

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
class Project:
    id: str
    name: str
    # "path:…", "remote:…", "checkout:mark:began:path", and a former "name:…" or "id:…"
    aliases: tuple[str, ...] = ()
    isolated: bool = False  # its memories show up in no other project

    @property
    def paths(self) -> list[str]:
        return self.known_by("path")

    def known_by(self, kind: str) -> list[str]:
        """Its aliases of one kind, without that prefix."""
        return [alias.removeprefix(f"{kind}:") for alias in self.aliases if alias.startswith(f"{kind}:")]


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """Anything remembered: an episode, or something derived from episodes."""

    id: str
    kind: Kind
    group: Group
    text: str
    at: float
    until: float | None = None  # when it stopped being true
    project_id: str | None = None
    session: str | None = None
    role: Role | None = None
    source_id: str | None = None
    sources: tuple[str, ...] = ()  # ids of the episodes it rests on; forgetting one of them removes it
    data: Mapping[str, Any] = field(default_factory=dict)  # JSON that belongs to the code for its kind
    # The store fills in the rest.
    project: str | None = None  # the project's name
    evidence: tuple[str, ...] = ()  # the source_id of each of its sources
    seq: int = 0  # rises with every write of new text, and is never used twice

    @property
    def needs_kept_sources(self) -> bool:
        """Whether it falls when an episode that it rests on is abandoned. A summary only tells what happened."""
        return self.kind in ("signal", "decision", "fact", "lesson") and self.data.get("action") != "summary"

    def to_json(self) -> dict[str, Any]:
        """The public shape of an item."""
        shown: dict[str, Any] = {
            "id": self.id,
            "kind": self.kind,
            "group": self.group,
            "project": self.project,
            "session": self.session,
            "time": iso(self.at),
            "role": self.role,
            "text": self.text,
            "source_id": self.source_id,
        }
        if self.kind != "episode":
            shown["evidence"] = list(self.evidence)
        return shown


@dataclass(frozen=True, slots=True, kw_only=True)
class Episode(Item):
    """A stored message. `Message` explains the fields."""

    kind: Kind = "episode"
    origin: str = "messages"
    via: str = "prompt"
    thread: str = ""
    speaker: str | None = None
    branch: str | None = None
    cwd: str | None = None
    interrupted: bool = False
    pasted: tuple[tuple[int, int], ...] = ()
    previous: str | None = None  # id of the episode before it in its thread
    read: Read | None = None
    abandoned: bool = False  # a `Rewind` took it back, so it is evidence for nothing

    @property
    def is_read(self) -> bool:
        """Whether a model's reading stands in for what the local detectors would guess from it."""
        return self.read in ("whole", "turn")

    @property
    def own_words(self) -> str:
        """What the person wrote themselves and kept, the only text that may be evidence for a principle."""
        if self.role != "user" or self.abandoned:
            return ""
        kept, position = [], 0
        for start, end in self.pasted:
            kept.append(self.text[position:start])
            position = end
        return "\n".join([*kept, self.text[position:]]).strip()

    def to_json(self) -> dict[str, Any]:
        own = {"branch": self.branch, "origin": self.origin, "via": self.via, "abandoned": self.abandoned}
        return Item.to_json(self) | own
