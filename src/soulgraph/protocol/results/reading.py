"""Results about a model's reading of the history."""

from typing import TypedDict


class LoggedChange(TypedDict):
    id: str
    action: str
    target: str  # the id of what it made or changed
    text: str
    status: str | None  # the current status, if the target is a principle
    quotes: list[str]


class LoggedReading(TypedDict):
    id: str
    time: str
    project: str | None
    kind: str
    route: str
    refused: int
    changes: list[LoggedChange]


class ReadingOutcome(TypedDict):
    """The result of applying one answer from a model."""

    reading: str
    prompts: int  # how many prompts it marked as read
    applied: dict[str, int]  # by action
    refused: list[str]
    changes: list[LoggedChange]


class UnreadProject(TypedDict):
    id: str  # empty for what belongs to no project, such as the person's own rule files
    name: str
    prompts: int
    files: int
    calls: int  # an estimate


class Estimate(TypedDict):
    projects: list[UnreadProject]  # in the order of reading
    items: dict[str, int]
    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | None
    days: int | None  # how long it takes at the daily cap on calls


class HandedTask(TypedDict):
    """A task for the person's own agent."""

    task: str
    instructions: str
    material: str
    prompts_left: int  # in its project, this task's included
