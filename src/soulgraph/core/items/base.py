"""What all items have in common, and the episode, from which every other item is derived."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal, NotRequired, TypedDict

from soulgraph.core.kinds import Group, Kind, Role
from soulgraph.core.times import iso


class ItemJson(TypedDict):
    """An item as commands, tools and the Python API show it."""

    id: str
    kind: Kind
    group: Group
    project: str | None
    session: str | None
    time: str
    role: Role | None
    text: str
    source_id: str | None
    evidence: NotRequired[list[str]]  # of all items but episodes
    # Only episodes have the rest.
    branch: NotRequired[str | None]
    origin: NotRequired[str]
    via: NotRequired[str]
    abandoned: NotRequired[bool]


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """Anything remembered: an episode, or something derived from episodes."""

    stored_names: ClassVar[dict[str, str]] = {}  # the key in `data` of each field that is stored under another name
    stores_defaults: ClassVar[bool] = True  # if not, a field that has its default is left out of `data`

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
    # The store fills in the rest.
    project: str | None = None  # the project's name
    evidence: tuple[str, ...] = ()  # the source_id of each of its sources
    seq: int = 0  # a sequence number: it rises with every write of new text, and is never used twice

    @property
    def cited(self) -> tuple[str, ...]:
        """The sources for a record that holds this item's words, so that it is forgotten with them."""
        return (self.id,) if self.kind == "episode" else self.sources

    @property
    def is_removed_on_rewind(self) -> bool:
        """Whether the item is removed when a `Rewind` takes back one of its sources."""
        return self.kind in ("signal", "decision", "fact", "lesson")

    def to_json(self) -> ItemJson:
        """The fields that every item has."""
        shown: ItemJson = {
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

    def to_full_json(self) -> ItemJson:
        """Return `to_json` plus the fields of the item's own kind, such as a principle's status."""
        return self.to_json()


def only[T: Item](kind: type[T], found: Iterable[Item]) -> list[T]:
    """Return the items that are instances of the class `kind`."""
    return [item for item in found if isinstance(item, kind)]


# How a model has read an episode.
#   whole: together with its conversation
#   turn: the agent recorded something from it during the same turn
#   undone: the person undid that reading
type Read = Literal["whole", "turn", "undone"]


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
        """Whether a model has read it. If so, the model's findings replace the local detectors' guesses."""
        return self.read in ("whole", "turn")

    @property
    def own_words(self) -> str:
        """The text that the person wrote, without pastes. Only this may be evidence for a principle.

        It is empty for another role's message, and for one that was rewound.
        """
        if self.role != "user" or self.abandoned:
            return ""
        kept, position = [], 0
        for start, end in self.pasted:
            kept.append(self.text[position:start])
            position = end
        return "\n".join([*kept, self.text[position:]]).strip()

    def to_json(self) -> ItemJson:
        shown = Item.to_json(self)
        return {**shown, "branch": self.branch, "origin": self.origin, "via": self.via, "abandoned": self.abandoned}
