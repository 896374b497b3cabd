"""Results about the profile."""

from typing import Any, TypedDict


class ReportResult(TypedDict):
    report: dict[str, Any]  # a `ProfileReport`
    notes: list[str]
    project_id: str | None
    erasure: str  # see `store.erasures.latest`


class WrittenProfile(TypedDict):
    folder: str
    files: list[str]
    installed: list[str]
    kept: list[str]  # files that were not overwritten, because the person had edited them
    notes: list[str]
    sessions: int
    prompts: int
    rules: int
    too_little: bool


class DeepStatus(TypedDict):
    read: dict[str, str]  # by topic, when it was read
    due: list[str]


class ProfileProgress(TypedDict):
    sessions: int
    prompts: int
    new_prompts: int
    deep: DeepStatus


class ProfileStatus(ProfileProgress):
    folder: str
    built: str | None
    edited: list[str]
    installed: dict[str, str]  # by path: ours or edited


class ProfileTask(TypedDict):
    topics: list[str]
    task: str


class ProfileAnswered(TypedDict):
    kept: int
    refused: list[str]
    due: list[str]
