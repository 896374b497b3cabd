"""Results about a week's work, and about routines. Every `id` is an item's."""

from typing import Literal, TypedDict

from soulgraph.core.items import ItemJson, PrincipleJson
from soulgraph.protocol.results.guards import GuardState

type RoutineState = Literal["offered", "saved", "dismissed"]


class ProjectWork(TypedDict):
    project: str | None
    sessions: int
    prompts: int


class SessionWork(TypedDict):
    """One session's part of the week."""

    id: str  # of the prompt that is quoted, or of the last message that the summary covers
    session: str
    project: str | None
    time: str
    prompts: int
    commits: int
    commit_subjects: list[str]  # the first few
    text: str
    is_summary: bool  # a model wrote `text`. Otherwise it quotes the first request


class Work(TypedDict):
    sessions: int
    prompts: int
    corrections: int
    projects: list[ProjectWork]  # the busiest first
    largest: list[SessionWork]  # the few sessions with the most prompts, oldest first


class StoppedCalls(TypedDict):
    """What one rule's guard did."""

    id: str
    text: str
    denied: int
    asked: int
    sent_back: int


class Guarding(TypedDict):
    counted_since: str | None  # set if the log no longer holds the start of the week
    rules: list[StoppedCalls]  # the busiest first


class GivenMemory(ItemJson):
    given: int  # times
    used: int


class Memories(TypedDict):
    counted_since: str | None  # set if the count covers only the end of the week
    rules: int  # different rules that sessions were given
    given: int  # different memories
    used: int  # those of them that a reply cited or repeated, or that the agent fetched
    most_used: list[GivenMemory]


class Recurrence(TypedDict):
    """How often the person had to say a principle, among the recent sessions in its scope."""

    id: str
    text: str
    project: str | None
    is_live: bool
    sessions: int  # from the first that said it to the end of the week
    said_in: int  # how many of those
    said_this_week: int  # sessions
    sessions_since: int  # after the last that said it
    guard: GuardState | None
    next_step: str | None  # a command that accepts its guard, or else approves a candidate


class Cost(TypedDict):
    counted_since: str | None  # set if the count covers only the end of the week
    injected_tokens: int  # estimated from characters
    injected_at: dict[str, int]  # the same, by occasion: "session starts", "prompts", "tool calls" or "sub-agents"
    # The rest are of all projects, since one call may serve several.
    model_calls: int
    model_tokens: int
    model_dollars: float | None  # None if no price is known


class RoutineWording(TypedDict):
    id: str  # of the prompt that words it best
    name: str  # proposed for its slash command
    text: str


class RoutineJson(RoutineWording):
    """A request of several steps that the person made in several sessions."""

    sessions: int
    times: int
    projects: list[str]
    last_asked: str
    quotes: list[ItemJson]  # the latest few prompts
    state: RoutineState


class SkillFile(TypedDict):
    name: str
    path: str
    content: str
    is_written: bool  # False for a preview


class SavedRoutine(TypedDict):
    id: str
    name: str
    path: str
    is_edited: bool


class Week(TypedDict):
    first_day: str  # YYYY-MM-DD, in the store's time zone
    last_day: str
    project: str | None
    last_active_day: str | None  # set if the week has no prompt, and an earlier day has
    work: Work
    decisions: list[ItemJson]  # newest first, without those that ended within the week
    learned: list[PrincipleJson]  # rules that went live, without those adopted from rule files
    retired: list[PrincipleJson]  # `reason` says why
    guards: Guarding | None  # None if the week was not counted, as for the next two
    memories: Memories | None
    cost: Cost | None
    recurring: list[Recurrence]  # said again this week, live rules first
    stopped: list[Recurrence]  # once said often, and no longer
    routines: list[RoutineJson]  # the best few on offer, of those that were last asked for in this week
