"""Results of the person's own changes, and of showing one memory."""

from typing import NotRequired, TypedDict

from soulgraph.core.items import ItemJson, PrincipleJson
from soulgraph.protocol.results.cognition import SeedJson, TensionJson
from soulgraph.protocol.results.decisions import DecisionJson
from soulgraph.protocol.results.guards import ListedGuard, Replay
from soulgraph.protocol.results.memory import Marked, Mention


class StepJson(TypedDict):
    """One change that the person made."""

    id: str
    time: str
    text: str  # one sentence, such as: Approved "Use pnpm.".
    item: str | None  # the id of what it changed. None for a `forget`
    project: str | None
    undone: bool
    can_undo: bool
    obstacle: str | None  # why it cannot be undone, in a sentence


class Wording(TypedDict):
    text: str
    until: str  # when it was reworded


class MemoryJson(ItemJson):
    """An item of any kind with its state. A principle also has the fields of `PrincipleJson`."""

    invalid_at: str | None  # when it stopped holding
    replaced_by: Mention | None
    replaces: list[Mention]
    earlier_words: list[Wording]  # oldest first
    mark: str | None  # wrong, mute or useful
    not_editable: str | None  # why its words cannot be edited, and what to do instead


class Shown(TypedDict):
    item: MemoryJson
    turns: list[ItemJson]  # the conversation around it, or around the turn that stated it, with that turn
    evidence: list[ItemJson]


class Stepped(TypedDict):
    step: str | None  # the id to give to `undo`. None if nothing changed, or if an agent made the change


class ChangedPrinciple(PrincipleJson, Stepped):
    effects: list[str]  # a sentence for each other thing that changed, such as a rule that it retired
    question: NotRequired[str]  # nothing was changed: ask this, and send the request again with `confirm`


class ChangedGuard(ListedGuard, Stepped):
    replay: NotRequired[Replay]


class ChangedItem(ItemJson, Stepped): ...


class ChangedMemory(MemoryJson, Stepped): ...


class ChangedMark(Marked, Stepped): ...


class ChangedDecision(DecisionJson, Stepped): ...


class ChangedSeed(SeedJson, Stepped): ...


class ChangedTension(TensionJson, Stepped): ...
