"""Results about decisions."""

from typing import Literal, NotRequired, TypedDict

from soulgraph.core.items import ItemJson
from soulgraph.protocol.results.memory import Mention

type DecisionVerdict = Literal["confirm", "close", "reopen", "dismiss"]


class OtherChoice(TypedDict):
    id: str
    project: str | None
    choice: str | None


class DecisionJson(ItemJson):
    valid_at: str
    invalid_at: str | None
    subject: str | None
    choice: str | None
    alternative: str | None
    reason: str | None
    topic: str | None
    status: str  # inferred, confirmed or dismissed
    how: str
    confidence: float | None
    replaces: list[Mention]
    replaced_by: str | None
    conflicts: list[str]
    elsewhere: list[OtherChoice]  # what other projects chose instead
    disputed: str | None  # what a model found against it


class DecidedEvent(DecisionJson):
    event: Literal["decided"]


class OtherEvent(ItemJson):
    event: Literal["fact", "lesson", "first mentioned", "last mentioned"]
    invalid_at: NotRequired[str | None]


class Timeline(TypedDict):
    entity: str
    type: str
    mentions: dict[str, int]  # by project
    events: list[DecidedEvent | OtherEvent]
