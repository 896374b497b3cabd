"""Results about meditations, seeds, handoff notes, the journal, frameworks and the soul files."""

from typing import NotRequired, TypedDict

from soulgraph.core.items import Author, ItemJson, PathStep, PrincipleJson, SeedStatus


class WrittenJson(ItemJson):
    by: Author
    citations: dict[str, str]
    model_error: NotRequired[str | None]  # why the model has not written it yet


class MeditationJson(WrittenJson):
    day: str


class SeedJson(WrittenJson):
    status: SeedStatus
    path: list[PathStep]


class JournalSession(TypedDict):
    session: str | None
    project: str | None
    branch: str | None
    start: str
    end: str
    prompts: int
    summary: str | None
    summary_is_whole: bool
    goal: str | None
    result: str | None
    failed: str | None
    next: str | None
    commits: list[str]
    files: list[str]
    evidence: list[str | None]


class JournalDay(TypedDict):
    day: str
    sessions: list[JournalSession]


class FrameworkJson(PrincipleJson):
    stage: str
    confirming: float
    contradicting: float
    summary: str


class TensionJson(TypedDict):
    id: str
    reason: str
    principles: list[PrincipleJson]


class FrameworkChanges(TypedDict):
    changes: list[str]  # a sentence each


class TierResult(FrameworkChanges):
    tier: str
    model_error: str | None


class HostTask(TypedDict, total=False):
    """Material for the person's own agent to write from, or the result of saving what the agent wrote."""

    changes: list[str]
    instructions: str
    material: str
    then: str  # what the agent is to do next
    saved: list[WrittenJson]
    nothing: str  # why there is no material, or why nothing was saved


class SoulFile(TypedDict):
    file: str
    path: str | None
    text: str
    writable: bool
    is_blank: bool


class SoulSync(TypedDict):
    problems: list[str]
    folder: str
