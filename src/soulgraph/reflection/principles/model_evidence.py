"""The evidence that a model's findings give for one principle, and the status and confidence that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from soulgraph.core.items import Details, PrincipleScope, Status
from soulgraph.reflection.findings import Finding, Merge, Quote, Retirement, Route, Teaching
from soulgraph.reflection.principles.demand_evidence import GLOBAL_PROJECTS
from soulgraph.reflection.principles.meaning import widens_authority
from soulgraph.reflection.reading.operations import Strength

STRENGTHS: tuple[Strength, ...] = ("weak", "likely", "lasting")


@dataclass(frozen=True, slots=True)
class Supported:
    """One quote in favour of a principle."""

    at: float
    quote: Quote
    finding: Teaching | Merge


@dataclass(frozen=True, slots=True)
class Withdrawn:
    """The person took a principle back, or it was merged into another."""

    at: float
    reason: str
    merged_into: str | None = None


def is_judged_harmless(text: str, details: Details) -> bool:
    """Whether a model found a principle harmless, and its words do not plainly say otherwise."""
    return details.is_harmless and not widens_authority(text)


def events_of(principle: str, findings: Iterable[Finding]) -> list[Supported | Withdrawn]:
    """Turn the findings about a principle into events, in order of time.

    If one prompt both supports the principle and ends it, the end comes last.
    """
    events: list[Supported | Withdrawn] = []
    for finding in findings:
        if isinstance(finding, Retirement):
            events.append(Withdrawn(finding.at, f"taken back: “{finding.quotes[-1].words}”"))
        elif isinstance(finding, Merge) and finding.principle == principle:
            events.append(Withdrawn(finding.at, f"merged into {finding.into}", finding.into))
        elif isinstance(finding, Teaching | Merge):
            events += [Supported(quote.at, quote, finding) for quote in finding.quotes]
    return sorted(events, key=lambda event: (event.at, isinstance(event, Withdrawn)))


@dataclass(slots=True)
class ModelEvidence:
    """The running summary of one principle's `Supported` and `Withdrawn` events."""

    text: str = ""  # empty while no model has worded the principle
    details: Details = field(default_factory=Details)
    route: Route | None = None  # how it was first worded
    strength: Strength = "weak"
    supports: list[Supported] = field(default_factory=list)  # since it was last withdrawn
    withdrawn: Withdrawn | None = None
    _worded_at: float = 0

    @classmethod
    def of(cls, principle: str, findings: Iterable[Finding]) -> "ModelEvidence":
        model_evidence = cls()
        for event in events_of(principle, findings):
            model_evidence.apply(event)
        return model_evidence

    def apply(self, event: Supported | Withdrawn) -> None:
        if isinstance(event, Withdrawn):
            self.withdrawn = event
            return
        if self.withdrawn:  # start afresh, so that one weak mention does not bring the principle back in force
            self.supports, self.strength, self.withdrawn = [], "weak", None
        finding = event.finding
        self.supports.append(event)
        self.strength = max(self.strength, finding.strength, key=STRENGTHS.index)
        if isinstance(finding, Teaching) and finding.details:
            is_rewording = finding.action == "reword" and finding.at >= self._worded_at
            if is_rewording or not self.text:
                self.text, self.details = finding.text, finding.details
                self.route = self.route or finding.route
                self._worded_at = finding.at if is_rewording else 0

    @property
    def occasions(self) -> list[Quote]:
        """The first quote of each session."""
        first: dict[tuple[str | None, str | None], Quote] = {}
        for event in self.supports:
            first.setdefault((event.quote.project_id, event.quote.session), event.quote)
        return list(first.values())

    @property
    def projects(self) -> list[str | None]:
        return list(dict.fromkeys(quote.project_id for quote in self.occasions))

    @property
    def place(self) -> tuple[PrincipleScope, str | None, str | None]:
        """The narrowest scope that spans the evidence, unless the person said that it holds everywhere."""
        projects = [project for project in self.projects if project]
        if self.details.is_global or not projects or len(projects) >= GLOBAL_PROJECTS:
            return "global", None, None
        directory = self.details.directory if len(projects) == 1 else None
        return "directory" if directory else "project", projects[0], directory

    def status(self, text: str, sessions: int) -> tuple[Status, str]:
        """Return "mature" or "candidate", with the reason."""
        if self.strength == "weak":
            return "candidate", "not clearly meant as a rule"
        if self.strength == "likely" and sessions < 2:
            return "candidate", "said in one session"
        if not is_judged_harmless(text, self.details):
            return "candidate", "it may widen the agent's authority, so it needs your approval"
        return "mature", "meant to last" if sessions < 2 else f"asked for in {sessions} sessions"

    def confidence(self, status: Status, sessions: int) -> int:
        """Return a confidence that grows with strength and sessions: below 40 for a candidate, else below 80."""
        strength_rank = STRENGTHS.index(self.strength)
        if status == "candidate":
            return min(39, 8 + 12 * strength_rank + 4 * sessions)
        return min(79, 47 + 4 * strength_rank + 4 * sessions)
