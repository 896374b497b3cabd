"""The state machine that replays one group's demands, findings and verdicts into a principle's history."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from soulgraph.core.ids import make_id
from soulgraph.core.items import (
    EXPIRED,
    LIVE,
    Origin,
    PrincipleScope,
    PrincipleVersion,
    StateVerdict,
    Status,
    Verdict,
    WordedBy,
)
from soulgraph.reflection.findings import Quote
from soulgraph.reflection.principles.demand_evidence import DemandEvidence
from soulgraph.reflection.principles.meaning import is_harmless, opposed, stance, widens_authority
from soulgraph.reflection.principles.model_evidence import ModelEvidence, Supported, Withdrawn, is_judged_harmless
from soulgraph.reflection.signals.demands import VERSION, Demand

# The confidence that each status starts from. Evidence adjusts it.
_BASE_CONFIDENCE: dict[Status, int] = {"candidate": 20, "mature": 55, "rule": 85}
# By origin, the reason that is shown for a principle that was added directly.
_REASON_BY_ORIGIN = {
    "person": "added by you",
    "agent": "recorded by the agent",
    "file": "written in an instructions file",
    "framework": "proposed by reflection",
    "starter": "a starter",
}


@dataclass(frozen=True, slots=True)
class Superseded:
    """The principle was ended by a later, opposite one, whose id is `by`."""

    at: float
    by: str


@dataclass(frozen=True, slots=True)
class Doubted:
    """The person made a remark about the principle that is not plainly a repeat of it."""

    at: float
    episode: str | None


def is_repeat(demand: Demand, text: str) -> bool:
    """Whether a demand on a principle's subject plainly asks for it again, or objects to what it rules out."""
    if demand.instructs:
        return not opposed(demand.text, text)
    return demand.form != "withdrawal" and demand.corrects and bool(stance(text).unwanted & demand.terms)


@dataclass(slots=True)
class PrincipleState:
    """A principle as far as its events have been replayed. Each `on_*` method applies one kind of event."""

    require_approval: bool
    history: list[PrincipleVersion] = field(default_factory=list)
    cited: dict[str, float] = field(default_factory=dict)  # episodes, with their times
    # Each time it was asserted firmly enough to end an opposite principle, and whether it was stated outright then
    # (True) or inferred from repeats (False).
    asserted: list[tuple[float, bool]] = field(default_factory=list)
    total: DemandEvidence = field(default_factory=DemandEvidence)  # from all its demands
    # From the demands since it was last superseded or withdrawn. Its status depends only on these.
    evidence: DemandEvidence = field(default_factory=DemandEvidence)
    model_evidence: ModelEvidence = field(default_factory=ModelEvidence)  # what a model has read
    retraction: str | None = None  # one that waits for the person to confirm it
    projects: list[str | None] = field(default_factory=list)
    statement: StateVerdict | None = None  # the verdict that added it, unless it was learned
    worded_by: WordedBy = "quote"
    worded_from: str | None = None  # the episode that it quotes
    superseded_by: str | None = None
    ends_at: float | None = None  # the end date that the person gave it, until that has passed
    touched: float = 0  # the time of its last evidence or verdict
    _text: str | None = None
    _place: tuple[PrincipleScope, str | None, str | None] | None = None
    _verdict: str | None = None  # approve or reject
    _end_reason: str | None = None  # why it is deprecated
    _faded: bool = False  # it ended only through disuse, so any new demand revives it
    _doubt: Doubted | None = None
    _is_template: bool = False  # its demand comes from a prompt template that the person reuses

    @property
    def origin(self) -> Origin:
        if not self.statement:
            return "agent" if self.model_evidence.route == "turn" else "learned"
        return self.statement.origin

    @property
    def is_owned_by_person(self) -> bool:
        """Whether the person approved it or wrote it down, so that no model may change it."""
        is_written = self.origin == "person" or (self.origin == "file" and self.history[-1].status == "rule")
        return is_written or self._verdict == "approve" or self.worded_by == "person"

    @property
    def is_guess(self) -> bool:
        """Whether it rests on local inference alone: no person or model has worded or judged it."""
        return not (self.statement or self.model_evidence.text or self._verdict or self.worded_by == "person")

    @property
    def is_live(self) -> bool:
        return bool(self.history) and self.history[-1].status in LIVE

    @property
    def was_live(self) -> bool:
        return any(change.status in LIVE for change in self.history)

    @property
    def sessions(self) -> int:
        """In how many sessions the person asked for it."""
        return len({(one.project_id, one.session) for one in self.occasions})

    @property
    def occasions(self) -> list[Demand | Quote]:
        return [*self.total.occasions, *self.model_evidence.occasions]

    @property
    def has_fixed_scope(self) -> bool:
        """Whether its scope was set by a person or a file, and so does not grow with evidence."""
        return self._place is not None

    def on_demand(self, demand: Demand) -> None:
        if self.total.has_copy(demand):
            if not self._is_template and len(self.total.occasions) == 1 and self.total.has_template_of(demand):
                self._is_template = True
                self._record_version(demand.at)
            return
        is_current = demand.version == VERSION or demand.edit
        if is_current and self.was_live and not is_repeat(demand, self.history[-1].text):
            return
        if demand.form == "standing":
            self._doubt, self._is_template = None, False
        if demand.episode:
            self.cited.setdefault(demand.episode, demand.at)
        before, self.evidence = self.evidence, self.evidence.plus(demand)
        self.total = self.evidence if self.total is before else self.total.plus(demand)
        self.touched = demand.at
        if before is self.evidence:
            return
        is_forceful = demand.form == "standing" or self.evidence.is_repeated
        if self._end_reason and self.origin != "file" and (self._faded or is_forceful):
            self._end_reason, self._faded, self.superseded_by = None, False, None
        was_live = self.is_live
        self._record_version(demand.at)
        if self.is_live and (demand.form == "standing" or not was_live):
            self.asserted.append((demand.at, demand.form == "standing"))

    def on_doubted(self, event: Doubted) -> None:
        if self.is_guess and self.is_live:
            self._doubt = event
            self._record_version(event.at)

    def on_supported(self, event: Supported) -> None:
        self.model_evidence.apply(event)
        self.cited.setdefault(event.quote.episode, event.at)
        self.touched, self.retraction = event.at, None
        if self.origin != "file":
            self._end_reason, self._faded, self.superseded_by = None, False, None
        if self.model_evidence.text and not self._verdict and not (self.history and self.is_owned_by_person):
            self._text, self.worded_from = self.model_evidence.text, event.quote.episode
            self.worded_by = "agent" if self.model_evidence.route == "turn" else "model"
        self._record_version(event.at)

    def on_withdrawn(self, event: Withdrawn) -> None:
        if not self.history or self._end_reason or self._verdict == "reject":
            return
        if self.is_owned_by_person:
            self.retraction = event.reason
            return
        self.model_evidence.apply(event)
        self._end_reason, self.superseded_by = event.reason, event.merged_into
        self._record_version(event.at)
        self.evidence = DemandEvidence()

    def on_superseded(self, event: Superseded) -> None:
        if self.history and not self._end_reason and self._verdict != "reject":
            self._end_reason, self.superseded_by = f"superseded by {event.by}", event.by
            self._record_version(event.at)
            self.evidence, self._verdict = DemandEvidence(), None

    def on_time(self, at: float) -> None:
        """End the principle if its end date has passed by now. What it had superseded then holds again."""
        if self.ends_at is None or at < self.ends_at:
            return
        if not self._end_reason:
            self._end_reason = EXPIRED
            self._record_version(self.ends_at)
        self.ends_at, self.evidence, self.asserted = None, DemandEvidence(), []

    def on_verdict(self, verdict: Verdict) -> None:
        action = verdict.action
        self.cited |= {key: at for key, at in verdict.cites.items() if key in verdict.sources}
        if action in ("state", "approve", "reject", "retire"):
            self.retraction = None
        if action in ("state", "approve") or (action == "end" and self._end_reason == EXPIRED):
            self._end_reason, self._faded, self.superseded_by = None, False, None
        if verdict.place:
            self._place = verdict.place
        if isinstance(verdict, StateVerdict):
            self.statement = verdict
            if self.worded_by != "person" and not (self._verdict and self.origin == "agent"):
                self._text, self.worded_by = verdict.text, "agent" if self.origin == "agent" else "origin"
            if self.origin == "person":
                self._verdict = None
        elif action == "approve" and self.history:
            latest = self.history[-1]
            said = (one.text for one in self.evidence.demands if make_id(one.text) == verdict.digest)
            text = latest.text if self._text else next(said, latest.text)
            # If the words that were approved have been forgotten since, others may stand in only if they are harmless.
            is_safe = is_harmless(text) or (
                self.model_evidence.text and is_judged_harmless(text, self.model_evidence.details)
            )
            if verdict.digest == make_id(text) or is_safe:
                self._verdict, self._text = "approve", text
                self._place = self._place or (latest.scope, latest.project_id, latest.directory)
        elif action == "reject":
            self._verdict = "reject"
        elif action == "end":
            self.ends_at = verdict.ends_at
        elif action == "keep" and verdict.has_text:
            self._text = verdict.text
        elif action == "edit":
            self._text, self.worded_by = verdict.text, "person"
        elif action == "phrase" and self.worded_by in ("quote", "edit", "model") and not self._verdict:
            self._text, self.worded_by = verdict.text, "model"
        elif action in ("retire", "fade"):
            self._end_reason, self._faded = verdict.text, action == "fade"
        self.touched = max(self.touched, verdict.at)
        self._record_version(verdict.at, force=True)
        # A model that found a principle has already compared it with the others, so no local check is needed.
        may_oppose = self.origin in ("learned", "person", "agent") and not self.model_evidence.text
        if may_oppose and action in ("state", "approve", "edit") and self.is_live:
            self.asserted.append((verdict.at, True))

    def _record_version(self, at: float, *, force: bool = False) -> None:
        """Append a version to the history if the text, scope, status, confidence or reason has changed.

        Demands too weak to be worth a review start no history, unless `force` is set.
        """
        evidence, last = self.evidence, self.history[-1] if self.history else None
        if self.model_evidence.text:
            if not self.has_fixed_scope:
                self.projects = self.model_evidence.projects
        elif evidence.demands:
            if not self.has_fixed_scope:
                self.projects = evidence.projects
            if not (last or force or self.statement or evidence.is_worth_review):
                return
            if not self._text:
                self.worded_by = "edit" if evidence.wording.edit else "quote"
                self.worded_from = evidence.wording.episode
        elif not (last or self.statement):
            return
        text, place = self._current_text(), self._current_place()
        status, reason = self._status(text)
        change = PrincipleVersion(at, status, self._confidence(status), text, *place, reason)
        if not last or replace(last, at=at) != change:
            self.history.append(change)

    def _current_text(self) -> str:
        if self._text:
            return self._text
        if self.evidence.demands:
            return self.evidence.wording.text
        return self.history[-1].text if self.history else ""

    def _current_place(self) -> tuple[PrincipleScope, str | None, str | None]:
        """Return the scope, project id and directory."""
        if self._place:
            return self._place
        if self.model_evidence.text:
            return self.model_evidence.place
        if self.evidence.demands:
            return self.evidence.place
        if self.history:
            last = self.history[-1]
            return last.scope, last.project_id, last.directory
        project_id = self.statement.project_id if self.statement else None
        return ("project", project_id, None) if project_id else ("global", None, None)

    def _status(self, text: str) -> tuple[Status, str]:
        """Return the status that the principle has with this wording, and the reason to show for it."""
        evidence, sessions = self.evidence, len(self.evidence.occasions)
        if self._verdict == "reject":
            return "rejected", "rejected by you"
        if self._end_reason:
            return "deprecated", self._end_reason
        if self._verdict == "approve":
            return "rule", "approved by you"
        if self.model_evidence.text and self.origin in ("learned", "agent"):
            status, reason = self.model_evidence.status(text, len(self.model_evidence.occasions))
            is_held = status == "mature" and self.require_approval
            return ("candidate", "your settings require approval") if is_held else (status, reason)
        stated: Status = self.statement.status if self.statement else "candidate"
        if self.origin not in ("learned", "agent"):
            if stated != "mature":
                return stated, _REASON_BY_ORIGIN[self.origin]
            reason = _REASON_BY_ORIGIN[self.origin]
        elif self._doubt and self.is_guess:
            return "candidate", f"suspended until someone reads your later remark {self._doubt.episode}"
        elif self._is_template and self.is_guess:
            return "candidate", "it comes from a template that you send again and again"
        elif evidence.is_repeated:
            reason = f"asked for in {sessions} sessions" if sessions < 10 else "asked for in 10 sessions or more"
        elif evidence.is_stated:
            reason = "stated as a standing instruction"
        elif stated in LIVE:
            reason = _REASON_BY_ORIGIN[self.origin]
        elif sessions < 2:
            return "candidate", "said in one session"
        else:
            return "candidate", "said more than once, but not clearly as a rule"
        if widens_authority(text):
            return "candidate", "it widens the agent's authority, so it needs your approval"
        if self.origin in ("learned", "agent") and not is_harmless(text):
            return "candidate", "it may widen the agent's authority, so it needs your approval"
        if not self._text and not (evidence.demands and evidence.wording.alone):
            return "candidate", "its wording needs the conversation around it"
        return ("candidate", "your settings require approval") if self.require_approval else ("mature", reason)

    def _confidence(self, status: Status) -> int:
        evidence, sessions = self.evidence, len(self.evidence.occasions)
        if self.statement and self.statement.status == status and self.statement.confidence:
            return int(self.statement.confidence)
        if status in ("deprecated", "rejected"):
            return 0
        if status == "rule":
            return min(100, _BASE_CONFIDENCE[status] + 3 * self.sessions)
        if self.model_evidence.text:
            return self.model_evidence.confidence(status, self.sessions)
        if status == "candidate":
            if not evidence.demands:
                return _BASE_CONFIDENCE[status]
            earned = 30 * evidence.rule_likelihood + (8 if evidence.is_repeated or evidence.is_stated else 0)
            return max(1, min(39, round(earned)))
        # A stated principle has the base confidence with one session, and an inferred one with four.
        base_sessions = 1 if evidence.is_stated or self.statement else 4
        return min(79, _BASE_CONFIDENCE[status] + 4 * (sessions - base_sessions))


def replay(
    demands: Sequence[Demand],
    read: Sequence[Supported | Withdrawn],
    verdicts: Sequence[Verdict],
    rivals: Sequence[Superseded | Doubted] = (),
    *,
    require_approval: bool,
    now: float = 0,
) -> PrincipleState:
    """Apply one group's events in order of time, and return the state. A "delete" verdict discards all before it."""
    state = PrincipleState(require_approval)
    events: list[Demand | Supported | Withdrawn | Superseded | Doubted | Verdict] = [*demands, *read, *rivals]
    events += sorted(verdicts, key=lambda verdict: verdict.action != "keep")  # "keep" first among equal times
    for event in sorted(events, key=lambda event: event.at):
        state.on_time(event.at)
        if isinstance(event, Demand):
            state.on_demand(event)
        elif isinstance(event, Supported):
            state.on_supported(event)
        elif isinstance(event, Withdrawn):
            state.on_withdrawn(event)
        elif isinstance(event, Superseded):
            state.on_superseded(event)
        elif isinstance(event, Doubted):
            state.on_doubted(event)
        elif event.action == "delete":
            state = PrincipleState(require_approval)
        else:
            state.on_verdict(event)
    state.on_time(now)
    return state
