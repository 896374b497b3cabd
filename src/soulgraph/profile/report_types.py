"""The report: all that the store knows about a person's way of working, ready to be laid out."""

from typing import Literal

from pydantic import BaseModel

type Section = Literal["substitution", "preferences", "workflows", "verification", "recovery"]
type Basis = Literal[
    "rule",  # a principle that the person approved
    "unconfirmed",  # a principle that they have not approved
    "habit",  # a request that they keep making
    "measured",  # follows from a figure
    "estimated",  # follows from a figure that the detector guessed
    "read",  # a language model's reading
]
MOSTLY_JUDGED = 0.9  # the share of replies that makes figures measured. It is below 1: the newest are always unread


class ProfileQuote(BaseModel):
    id: str  # the episode's
    text: str
    day: str
    project: str | None = None
    context: str | None = None  # the end of what the agent had said


class Claim(BaseModel):
    text: str
    why: str
    how: str = ""
    basis: Basis
    section: Section
    project: str | None = None  # it holds only there
    id: str | None = None  # the principle's
    evidence: list[ProfileQuote] = []


class Stances(BaseModel):
    """How many replies took each stance."""

    approval: int = 0
    open: int = 0
    implicit: int = 0
    neutral: int = 0

    @property
    def total(self) -> int:
        return self.approval + self.open + self.implicit + self.neutral

    @property
    def pushback(self) -> int:
        return self.open + self.implicit

    @property
    def rate(self) -> float:
        return self.pushback / max(1, self.total)


class Recovery(BaseModel):
    pushbacks: int
    settled: int  # the pushbacks that an approval followed
    median: float | None  # of the cost: the number of prompts from a pushback to that approval
    p90: int | None
    costs: dict[str, int]  # how many pushbacks had each cost


class Plans(BaseModel):
    total: int = 0
    out_of_scope: int = 0
    verification: int = 0
    approved: int = 0
    refused: int = 0


class Drift(BaseModel):
    verb: str  # a steering verb whose rate of use has changed
    before: int  # its uses before the newest quarter of the prompts
    recent: int  # its uses in that quarter


class Offer(BaseModel):
    total: int
    accepted: int
    declined: int


class ProjectFigures(BaseModel):
    name: str
    sessions: int
    prompts: int
    replies: Stances
    checks: dict[str, int]


class Metrics(BaseModel):
    sessions: int
    prompts: int
    active_days: int
    first_day: str | None
    last_day: str | None
    opening_words: float | None  # medians
    reply_words: float | None
    interruptions: int
    hours: list[int]
    weekdays: list[int]  # from Monday
    convergence: Stances
    convergence_over_time: dict[str, Stances]
    estimated_replies: int = 0  # replies whose pushback only the detector has judged
    recovery: Recovery
    categories: dict[str, int]  # of the corrections whose kind a model or the person gave
    preceded_by: dict[str, Stances]
    plans: Plans
    plans_over_time: dict[str, Plans]
    verbs: dict[str, int]
    recent_prompts: int
    rising: list[Drift]
    fading: list[Drift]
    inputs: int  # prompts and slash commands, each once
    slash_commands: dict[str, int]
    languages: dict[str, int]
    file_types: dict[str, int]
    calls: dict[str, int]
    refused_calls: dict[str, int]
    offers: dict[str, Offer]
    recommended: Offer
    projects: list[ProjectFigures]

    @property
    def is_estimate(self) -> bool:
        return self.estimated_replies > (1 - MOSTLY_JUDGED) * self.convergence.total


class Gotcha(BaseModel):
    """One way in which the agent's work draws pushback, or a problem that was solved before."""

    title: str
    detail: str
    evidence: list[ProfileQuote]


class MemoryFiles(BaseModel):
    project: str
    files: int
    kilobytes: float
    types: dict[str, int]
    index_is_cut: bool  # MEMORY.md is longer than Claude Code loads


class Inventory(BaseModel):
    memory: list[MemoryFiles] = []
    instructions: dict[str, int] = {}  # lines of the user's CLAUDE.md, rule files and sub-agents, by kind
    plans: Plans = Plans()
    plan_words: float | None = None


class Reviews(BaseModel):
    comments: int
    median_words: float | None
    traits: dict[str, int]
    examples: list[ProfileQuote]  # their ids are URLs


class ProfileReport(BaseModel):
    day: str
    zone: str | None
    project: str | None
    too_little: bool  # the history is too short for claims from habits or figures
    metrics: Metrics
    claims: list[Claim]
    decides: list[Claim]  # what the twin may settle alone
    trust: list[Claim]  # the kinds of turn that draw more, or less, pushback than others
    gotchas: list[Gotcha]
    repeats: list[Gotcha]
    lessons: list[Gotcha] = []
    examples: dict[str, list[ProfileQuote]]  # of each stance
    notes: list[str]
    inventory: Inventory = Inventory()
    reviews: Reviews | None = None
    anonymous: bool = False
