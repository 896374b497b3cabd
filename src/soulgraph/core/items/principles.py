"""Principles with their history, and the patterns of corrections that they are promoted from."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, NamedTuple, Self

from soulgraph.core.items.base import Item, ItemJson
from soulgraph.core.kinds import Group, Kind, Moment
from soulgraph.core.times import iso

type Status = Literal["candidate", "mature", "rule", "deprecated", "rejected"]
type PrincipleScope = Literal["directory", "project", "global"]
# Where a principle came from.
#   learned: from what the person said
#   person: added by hand
#   agent: recorded through MCP
#   file: from a rule file, such as CLAUDE.md
#   framework, starter: a way of working that reflection proposed, or that `init` offered
type Origin = Literal["learned", "person", "agent", "file", "framework", "starter"]
# Where a principle's sentence came from.
#   quote: the person's words in a conversation
#   edit: made from the person's change to the code
#   person, agent, model: written by that author
#   origin: taken as it stands from its rule file or proposal
type WordedBy = Literal["quote", "edit", "person", "agent", "model", "origin"]

LIVE = ("mature", "rule")  # the statuses with which a principle is in force
EXPIRED = "its end date passed"  # the reason in its history


@dataclass(frozen=True, slots=True)
class PrincipleVersion:
    """One entry in a principle's history: its state from `at` on, and the reason for the change."""

    at: float
    status: Status
    confidence: int
    text: str
    scope: PrincipleScope
    project_id: str | None
    directory: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class Details:
    """What a model says about a principle, besides its sentence."""

    because: str = ""
    when: str = ""  # the occasion that it is for, in a few words
    keywords: tuple[str, ...] = ()  # words that a prompt would hold on that occasion
    moments: tuple[Moment, ...] = ()
    files: tuple[str, ...] = ()  # the principle matters when these files are edited
    guard: str = ""  # a drafted guard, in YAML
    is_harmless: bool = False  # it gives the agent no new authority
    is_global: bool = False
    directory: str | None = None


@dataclass(frozen=True, slots=True)
class Shared:
    """What the file of a rule that a team shares says, besides the rule."""

    guard: str  # in YAML; empty if it has none
    at: float  # when the file that brought this version was written


@dataclass(frozen=True, slots=True)
class WrittenIn:
    """Where a principle is written, for one from a rule file such as CLAUDE.md."""

    key: str  # stays the same when the rule is reworded
    shelf: str  # the id of the device and folder that hold the file
    file: str
    paths: tuple[str, ...] = ()  # the file's rules are only for paths like these
    details: Details | None = None  # if a model read the file
    shared: Shared | None = None  # if it is the file of one shared rule


class FrameworkEvidence(NamedTuple):
    """One episode that supports or contradicts a framework."""

    episode: str
    occasion: str  # a session counts once for a framework and once against it
    weight: float  # negative if it speaks against the framework


@dataclass(frozen=True, slots=True)
class Trial:
    """The evidence gathered for and against a framework, which is a principle that starts as a hypothesis."""

    key: str  # the same for the same proposal, so that none is made twice
    practice: str | None  # its key in `cognition.frameworks.practices`, if a transcript shows whether it was followed
    since: float  # only what is said after this counts as evidence
    grounds: tuple[str, ...] = ()  # ids of the episodes that suggested it
    evidence: tuple[FrameworkEvidence, ...] = ()
    merged_into: str | None = None


class PrincipleJson(ItemJson):
    because: str | None
    when: str | None
    retraction: str | None
    status: Status
    confidence: int
    scope: PrincipleScope
    directory: str | None
    also_in: list[str]  # names of projects
    reason: str
    sessions: int
    worded_by: WordedBy
    stale: bool
    file: str | None
    since: str
    ends_at: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Principle(Item):
    """A standing rule or way of working.

    `project_id` is None for a global one. `sources` are the episodes that it cites, oldest first.
    """

    stored_names: ClassVar[dict[str, str]] = {"learned_details": "details"}

    kind: Kind = "principle"
    group: Group = "soul"

    origin: Origin
    history: tuple[PrincipleVersion, ...]  # oldest first, and never empty
    said_at: tuple[float, ...] = ()  # the time of each of its sources
    extra: WrittenIn | Trial | None = None
    sessions: int = 0  # the number of sessions in which the person asked for it
    learned_details: Details | None = None  # if a model found it in a conversation
    quoted: dict[str, str] = field(default_factory=dict)  # by episode id, the words that the model quoted
    # What the person said that seems to take back a rule of their own. The rule holds until they confirm that.
    retraction: str | None = None
    worded_by: WordedBy = "quote"
    context: tuple[str, ...] = ()  # terms of the prompts that it was learned from
    # Both map a project's id to the time from which the entry applies.
    also_in: dict[str, float] = field(default_factory=dict)  # the projects besides its own in which it holds
    overruled: dict[str, float] = field(default_factory=dict)  # the projects in which a rule of their own wins
    also_in_names: tuple[str, ...] = ()
    superseded_by: str | None = None
    tensions: tuple[str, ...] = ()  # ids of the principles that ask for the opposite
    stale: bool = False  # a rule that has long been irrelevant
    ends_at: float | None = None  # the end date that the person gave it

    @property
    def status(self) -> Status:
        return self.history[-1].status

    @property
    def is_live(self) -> bool:
        return self.status in LIVE

    @property
    def confidence(self) -> int:
        return self.history[-1].confidence

    @property
    def scope(self) -> PrincipleScope:
        return self.history[-1].scope

    @property
    def directory(self) -> str | None:
        """For directory scope: the folder, relative to the project's root."""
        return self.history[-1].directory

    @property
    def reason(self) -> str:
        """Why it has its status."""
        return self.history[-1].reason

    @property
    def written_in(self) -> WrittenIn | None:
        return self.extra if isinstance(self.extra, WrittenIn) else None

    @property
    def file(self) -> str | None:
        """The name of the rule file that it comes from."""
        return self.written_in.file if self.written_in else None

    @property
    def shared(self) -> Shared | None:
        return self.written_in.shared if self.written_in else None

    @property
    def paths(self) -> tuple[str, ...]:
        """The paths that its rule file is limited to."""
        return self.written_in.paths if self.written_in else ()

    @property
    def trial(self) -> Trial:
        """The framework's trial. Raises TypeError for any other principle."""
        if not isinstance(self.extra, Trial):
            raise TypeError(f"the principle {self.id} is not a framework")
        return self.extra

    @property
    def details(self) -> Details | None:
        """The reason, triggers and guard that a model gave for it, from a conversation or from its rule file."""
        return self.learned_details or (self.written_in.details if self.written_in else None)

    @property
    def live_since(self) -> float | None:
        """When it was first live."""
        return next((version.at for version in self.history if version.status in LIVE), None)

    def covers(self, project_id: str | None) -> bool:
        """Whether this project is within its scope, and no rule of the project's own overrules it there."""
        if project_id in self.overruled:
            return False
        return self.project_id in (None, project_id) or project_id in self.also_in

    def expired_by(self, now: float) -> Self:
        """Return the principle as retired if its end date has passed by `now`, and otherwise as it is."""
        if self.ends_at is None or now < self.ends_at or self.until is not None:
            return self
        ended = replace(self.history[-1], at=self.ends_at, status="deprecated", confidence=0, reason=EXPIRED)
        return replace(self, history=(*self.history, ended), until=self.ends_at, stale=False)

    def as_of(self, at: float | None) -> Self | None:
        """Return the principle with the wording and evidence that it had at `at`, or None if it did not exist yet."""
        if at is None:
            return self
        history = tuple(version for version in self.history if version.at <= at)
        if not history:
            return None
        cited = sum(said <= at for said in self.said_at)  # how many sources it had by then
        then = history[-1]
        return replace(
            self,
            text=then.text,
            at=min(self.at, then.at),
            until=self.until if self.until is not None and self.until <= at else None,
            project_id=then.project_id,
            project=self.project if then.project_id == self.project_id else None,
            sources=self.sources[:cited],
            evidence=self.evidence[:cited],
            history=history,
            said_at=self.said_at[:cited],
            also_in={key: since for key, since in self.also_in.items() if since <= at},
            overruled={key: since for key, since in self.overruled.items() if since <= at},
        ).expired_by(at)

    def to_full_json(self) -> PrincipleJson:
        details = self.details or Details()
        return {
            **self.to_json(),
            "because": details.because or None,
            "when": details.when or None,
            "retraction": self.retraction,
            "status": self.status,
            "confidence": self.confidence,
            "scope": self.scope,
            "directory": self.directory,
            "also_in": list(self.also_in_names),
            "origin": self.origin,
            "reason": self.reason,
            "sessions": self.sessions,
            "worded_by": self.worded_by,
            "stale": self.stale,
            "file": self.file,
            "since": iso(self.history[0].at),
            "ends_at": iso(self.ends_at) if self.ends_at else None,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Pattern(Item):
    """Something that the person asked for in more than one session."""

    stored_names: ClassVar[dict[str, str]] = {"principle_id": "group"}

    kind: Kind = "pattern"
    group: Group = "reflection"

    principle_id: str  # the id that its principle has, or would have
    projects: tuple[str | None, ...]
    occasions: tuple[tuple[str | None, float], ...]  # each session in which it was said, with the time
    corrections: int  # how many of its sources correct the agent
