"""Results about the model back end."""

from typing import TypedDict


class Spend(TypedDict):
    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float


class QueueStatus(TypedDict):
    waiting: int
    set_aside: int
    paused_until: str | None
    problem: str | None


class ModelFailures(TypedDict):
    count: int
    last: str | None
    time: str | None


class ModelStatus(TypedDict):
    backend: str
    name: str | None
    background: bool
    daily_calls: int
    today: Spend
    total: Spend
    queue: QueueStatus
    failures: ModelFailures


class ModelSummary(TypedDict, total=False):
    """The model's line in `status`. With no back end, it has only `backend`."""

    backend: str
    calls_today: int
    dollars_today: float
    dollars_in_all: float
    failures: int
    waiting: int
    set_aside: int
    paused_until: str | None
    problem: str | None


class ModelTest(TypedDict):
    ok: bool
    model: str
