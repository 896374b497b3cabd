"""Signals: what single turns show, and the events from which principles and decisions are replayed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from soulgraph.core.items.base import Item, ItemJson
from soulgraph.core.items.principles import Origin, PrincipleScope, Status, Trial, WrittenIn
from soulgraph.core.kinds import Group, Kind

type SignalType = Literal[
    "correction",
    "demand",  # one thing that the person asks of the agent's way of working
    "edit",  # the person reverted or reworked the agent's code
    "interrupt",
    "rejection",
    "approval",
    "gratitude",
    "success",
    "confusion",
    "rephrasing",
    "disengagement",
    "depth_change",
    "topic_shift",
    "identity_drift",
    "finding",  # something that a model found in the turn
    "reading",  # not a turn: the log of one answer from a model
    "rule_file",  # not a turn: the stored copy of a file such as CLAUDE.md
    "verdict",  # not a turn: something done to a principle, such as approving it
    "rewording",  # not a turn: the person's new words for a decision, fact, lesson or saved memory
    "step",  # not a turn: one change that the person made, which can be undone
]
# What a verdict does to its principle.
type VerdictAction = Literal[
    "state",  # it was added by the person, a rule file or reflection, and not learned
    "approve",
    "reject",
    "edit",
    "move",  # its scope was set
    "end",  # its end date was set or removed
    "retire",
    "delete",
    "attach",  # an episode was added to its evidence
    "fade",  # it has been irrelevant for a long time
    "keep",  # on an upgrade, it keeps the wording and scope that the person had judged
    "phrase",  # a model reworded it. Only release 0.1.0 stored these
]


class SignalJson(ItemJson):
    type: SignalType
    confidence: float


class CorrectionJson(SignalJson):
    category: str | None
    claude_soul_category: str | None
    lasting: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Signal(Item):
    """Something that one turn shows. A type with no further fields, such as "gratitude", has no subclass."""

    kind: Kind = "signal"
    group: Group = "raw"

    type: SignalType

    def to_full_json(self) -> SignalJson:
        return {**self.to_json(), "type": self.type, "confidence": 1.0}


@dataclass(frozen=True, slots=True, kw_only=True)
class CorrectionSignal(Signal):
    """A prompt that corrects the agent."""

    type: SignalType = "correction"
    category: str | None
    claude_soul: str | None  # the nearest of claude-soul's categories
    confidence: float
    lasting: bool  # it may state a lasting rule
    reply: str | None  # the id of the agent's episode that it corrects

    def to_full_json(self) -> CorrectionJson:
        return {
            **self.to_json(),
            "type": self.type,
            "confidence": self.confidence,
            "category": self.category,
            "claude_soul_category": self.claude_soul,
            "lasting": self.lasting,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class EditSignal(Signal):
    """The person reverted or reworked the agent's code."""

    type: SignalType = "edit"
    change: str  # quotes, naming, comments, library, indentation, revert or rework
    path: str
    seen_in: str  # transcript or file


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordSignal(Signal):
    """A signal that stores a `Demand`, `Finding`, `Reading` or `RuleFile`. Only that class's module reads `record`."""

    record: Mapping[str, Any]

    @property
    def finding_action(self) -> str | None:
        return self.record.get("action")

    @property
    def is_removed_on_rewind(self) -> bool:
        return self.finding_action != "summary"  # a summary only tells what happened


@dataclass(frozen=True, slots=True, kw_only=True)
class CorrectionMark(Signal):
    """The person's judgement of whether a prompt is a correction."""

    type: SignalType = "verdict"
    action: Literal["mark"] = "mark"
    is_correction: bool
    by: str  # "person", except in data from release 0.1.0, which also stored a model's judgement this way
    buckets: tuple[int, ...]  # the prompt's hashed words, by which prompts that are worded alike are found
    category: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict(Signal):
    """Something done to a principle. `PrincipleUpdater.decide` fills in the id and, unless it is given, the time."""

    stored_names: ClassVar[dict[str, str]] = {"principle_id": "principle", "upgraded_at": "until"}
    stores_defaults: ClassVar[bool] = False

    id: str = ""
    at: float = 0
    text: str = ""  # a new wording, or the reason for ending the principle

    type: SignalType = "verdict"
    principle_id: str
    action: VerdictAction
    place: tuple[PrincipleScope, str | None, str | None] | None = None  # the scope, project id and directory it sets
    cites: dict[str, float] = field(default_factory=dict)  # the ids of episodes that it adds, with their times
    digest: str = ""  # for "approve": a hash of the wording that was approved
    ends_at: float | None = None  # for "end"
    has_text: bool = False  # for "keep": `text` is the wording to keep
    upgraded_at: float = 0  # for "keep": only what is said after this adds to the evidence


@dataclass(frozen=True, slots=True, kw_only=True)
class StateVerdict(Verdict):
    """A verdict that adds a principle directly, without learning it. Its action is "state"."""

    origin: Origin
    status: Status
    confidence: int | None = None
    extra: WrittenIn | Trial | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Rewording(Signal):
    """The person's new words for an item, which are its `text`."""

    type: SignalType = "rewording"
    item: str  # an id
    old_text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Step(Signal):
    """One change that the person made. Its `text` is a sentence that says what they did."""

    type: SignalType = "step"
    item: str = ""  # the id of what they changed
    before: tuple[tuple[str, str, Any], ...] = ()  # the kind, key and earlier value of each record: see `store.journal`
    undone_by: str = ""  # the request that took it back

    @property
    def keys(self) -> set[str]:
        """The ids and keys of all that it changed."""
        return {self.item, *(key for _, key, _ in self.before)}

    @property
    def is_removed_on_rewind(self) -> bool:
        return False
