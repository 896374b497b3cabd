"""Results about importing, projects and the state of the memory."""

from typing import Literal, NotRequired, TypedDict

from soulgraph.protocol.results.model import ModelSummary


class Added(TypedDict):
    episodes: int
    actions: int


class Restored(TypedDict):
    episodes: int
    complete: bool  # the export's last record has arrived


class ImportResult(TypedDict):
    """`ingest.report.ImportReport` explains the fields."""

    episodes: int
    actions: int
    files: int
    unchanged: int
    skipped: int
    broken_lines: int
    unknown_records: dict[str, int]
    withheld: int
    formats: dict[str, int]
    warnings: list[str]
    errors: list[str]


class NamedProject(TypedDict):
    id: str
    name: str
    paths: list[str]


class ProjectJson(NamedProject):
    isolated: bool


class Isolation(TypedDict):
    id: str
    name: str
    isolated: bool


class MergeResult(TypedDict):
    source: NamedProject
    target: NamedProject
    merged: bool  # false for a preview
    counts: dict[str, int]  # keyed by the plural of a kind, such as "episodes"
    isolated: bool


class ProjectOverview(TypedDict):
    project: str
    sessions: int
    first: str  # a date
    last: str


class Counts(TypedDict):
    episodes: int
    signals: int
    decisions: int
    facts: int
    lessons: int
    patterns: int
    insights: int
    seeds: int
    principles: int


class IndexStatus(TypedDict):
    items: int
    pending: int  # items that have no vector yet
    model: str
    model_available: bool
    next_model: str | None
    problem: str | None


class CognitionStatus(TypedDict):
    next_meditation: str | None
    next_daydream: str | None
    quick_signals: int
    deep_signals: int
    meta_signals: int
    refused_model_texts: int
    problems: list[str]


class Problem(TypedDict):
    level: Literal["ok", "warning", "failure"]
    subject: str
    detail: str  # for a warning or a failure: the cause, then how to fix it


class StoreStatus(Counts):
    projects: int
    format: int
    database: str
    database_socket: str | None
    pids: list[int]
    index: IndexStatus
    failed_steps: dict[str, str]
    erasing: bool  # something that was forgotten is still being erased from the disk
    cognition: CognitionStatus
    entities: int
    unread_prompts: int
    live_principles: int
    guards: int
    last_backup: str | None
    model: ModelSummary
    problems: list[Problem]


class DaemonStatus(StoreStatus):
    version: str
    home: str
    paused_since: str | None
    capture_error: str | None
    unknown_records: dict[str, int]  # that live capture has skipped since the daemon started
    server: NotRequired[str]  # only on a device that is connected to a server


class LastEdit(TypedDict):
    path: str
    tool: str
    old: str | None
    new: str | None
    at: float
