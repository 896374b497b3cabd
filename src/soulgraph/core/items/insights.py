"""The items that are written as prose: meditations, handoff notes and idea seeds."""

from dataclasses import dataclass
from typing import ClassVar, Literal, TypedDict

from soulgraph.core.items.base import Item
from soulgraph.core.kinds import Group, Kind

# local: put together by soulgraph's code. model: written by the model back end. agent: by the person's own agent.
type Author = Literal["local", "model", "agent"]
type SeedStatus = Literal["new", "kept", "dropped"]


@dataclass(frozen=True, slots=True, kw_only=True)
class WrittenItem(Item):
    """Base class of the items that are prose with citations."""

    by: Author
    citations: dict[str, str]  # the id of each item that the text cites, by the short form in the text
    projects: tuple[str, ...] = ()  # ids of the projects that it draws on


@dataclass(frozen=True, slots=True, kw_only=True)
class Meditation(WrittenItem):
    """A review of one day's conversations."""

    stored_names: ClassVar[dict[str, str]] = {"episodes_digest": "read", "findings_digest": "findings"}

    kind: Kind = "insight"
    group: Group = "reflection"

    type: Literal["meditation"] = "meditation"
    day: str  # as YYYY-MM-DD
    gist: str
    # Hashes of the episodes and findings that it was written from. If either changes, it is written again.
    episodes_digest: str
    findings_digest: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Handoff(WrittenItem):
    """The note that a session leaves for the next one on its branch."""

    stored_names: ClassVar[dict[str, str]] = {"last_episode": "read", "stopped_at": "open"}

    kind: Kind = "insight"
    group: Group = "reflection"

    type: Literal["handoff"] = "handoff"
    branch: str | None
    goal: str
    stopped_at: str  # one line on where the work stopped; empty if that is not known
    last_episode: str  # the id of the session's last episode when this was written
    summaries: tuple[str, ...] = ()  # ids of the model's summaries that it was written from
    written_at: float = 0  # set only if the agent wrote the note


class PathStep(TypedDict):
    """One node on the graph path between a seed's two memories."""

    id: str
    kind: str
    label: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Seed(WrittenItem):
    """An idea that joins two memories."""

    kind: Kind = "seed"
    group: Group = "topic_lab"

    status: SeedStatus
    path: tuple[PathStep, ...] = ()  # from the one memory to the other
