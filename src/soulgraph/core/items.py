"""What goes into the graph (messages, actions) and what comes out of it (items)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from soulgraph.core.messages import Group, Role
from soulgraph.core.times import iso

type Kind = Literal[
    "episode", "entity", "fact", "lesson", "decision", "signal", "pattern", "insight", "seed", "principle"
]
# How a model has read an episode. whole: with its conversation. turn: the agent recorded something from it as it was
# said. undone: the person took that reading back.
type Read = Literal["whole", "turn", "undone"]

KNOWLEDGE = ("decision", "fact", "lesson")  # the kinds that hold for a time, and can replace one another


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
