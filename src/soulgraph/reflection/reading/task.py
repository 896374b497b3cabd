"""A task: what a reader is shown, and what its answer may refer to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from soulgraph.core.ids import make_id
from soulgraph.core.items import Episode, Item
from soulgraph.reflection.reading import instructions
from soulgraph.reflection.reading.operations import ComparisonAnswer, ConversationAnswer, FileAnswer

type TaskKind = Literal["conversation", "files", "comparison", "turn"]

INSTRUCTIONS: dict[TaskKind, str] = {
    "conversation": instructions.CONVERSATION,
    "files": instructions.RULE_FILES,
    "comparison": instructions.COMPARISON,
}
SCHEMAS: dict[TaskKind, type[BaseModel]] = {
    "conversation": ConversationAnswer,
    "files": FileAnswer,
    "comparison": ComparisonAnswer,
}


@dataclass(frozen=True, slots=True)
class Size:
    """How much one task may hold."""

    tokens: int  # of material
    prompts: int  # more than this would make the answer too long, or careless


@dataclass(frozen=True, slots=True)
class Passage:
    """The lines of a rule file that a task shows."""

    file: str  # the id of the stored copy
    lines: tuple[str, ...]
    at: float


@dataclass(frozen=True, kw_only=True)
class Task:
    """The input of one model call. The mappings are keyed by the labels that the reader sees, such as m12 or P3."""

    kind: TaskKind
    project_id: str | None
    material: str = ""
    messages: Mapping[str, Episode] = field(default_factory=dict)
    passages: Mapping[str, Passage] = field(default_factory=dict)
    known: Mapping[str, Item] = field(default_factory=dict)
    covers: tuple[Episode, ...] = ()  # what counts as read once it is answered, shown or not

    @property
    def id(self) -> str:
        return make_id("task", self.project_id or "", self.material, *(episode.id for episode in self.covers))

    @property
    def prompts(self) -> int:
        return sum(episode.role == "user" for episode in self.covers)

    @property
    def said_from(self) -> float | None:
        """The time of the oldest message shown, which the person's consent must cover."""
        return min((episode.at for episode in self.messages.values()), default=None)


def indented(text: str) -> str:
    """Indent every line but the first, and drop blank ones.

    Then only a label starts a line of the material, so no text can pass for another message.
    """
    return "\n  ".join(line.rstrip() for line in text.strip().splitlines() if line.strip())
