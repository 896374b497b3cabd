"""Results about principles, corrections and their trends."""

from typing import Literal, NotRequired, TypedDict

from soulgraph.core.items import CorrectionJson, ItemJson, PrincipleJson, Status
from soulgraph.protocol.results.memory import Mention

type Trend = Literal["rising", "falling", "steady", "unknown"]
type Stage = Literal["new", "active", "improving", "internalized"]


class QuoteJson(ItemJson):
    """An episode that is evidence for something."""

    words: NotRequired[str | None]  # the part that a model quoted


class Proposal(PrincipleJson):
    quote: QuoteJson | None  # the one of `quotes` that is closest to its words
    quotes: list[QuoteJson]


class VersionJson(TypedDict):
    time: str
    status: Status
    confidence: int
    text: str
    reason: str


class SaidIn(TypedDict):
    """A number of sessions, and in how many of them the person had to state the principle."""

    sessions: int
    said_in: int


class Rate(TypedDict):
    live_since: str
    before: SaidIn
    after: SaidIn
    trend: Trend


class Bar(SaidIn):
    time: str


class RateChart(TypedDict):
    live_since: str | None
    before: list[Bar]
    after: list[Bar]
    trend: Trend


class Why(TypedDict):
    item: ItemJson  # with the fields of its own kind
    evidence: list[QuoteJson]
    until: NotRequired[str]  # when it stopped holding
    replaced_by: NotRequired[Mention]
    # Only a principle has the rest.
    history: NotRequired[list[VersionJson]]
    rate: NotRequired[Rate | None]
    supersedes: NotRequired[list[PrincipleJson]]
    tensions: NotRequired[list[PrincipleJson]]


class Recurring(TypedDict):
    count: int
    sessions: int
    trend: Trend
    stage: Stage


class RecurringPattern(ItemJson, Recurring):
    corrections: int
    principle: str | None
    status: Status | None


class RecurringCategory(Recurring):
    category: str
    example: CorrectionJson


class Shadow(TypedDict):
    patterns: list[RecurringPattern]
    categories: list[RecurringCategory]


class RecordedCorrection(TypedDict):
    quoted: str  # the id of the episode
    principle: PrincipleJson | None
