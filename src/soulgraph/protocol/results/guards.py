"""Results about guards, and about replaying the history through them."""

from typing import Literal, NotRequired, TypedDict

type GuardState = Literal["proposed", "active", "lifted"]


class GuardJson(TypedDict):
    """An active guard, as a device gets it in order to judge calls."""

    id: str
    rule: str
    form: str  # YAML
    project_id: str | None
    directory: str
    root: str | None
    ends_at: NotRequired[float]  # its rule's end date, for a hook that finds no daemon


class ListedGuard(TypedDict):
    id: str
    rule: str
    project: str | None
    directory: str | None
    state: GuardState
    guard: str  # YAML
    draft: str | None
    lifted_once: bool
    file: str | None  # that the rule is written in


class Stop(TypedDict):
    """A past call that the guard would have stopped."""

    time: str
    project: str | None
    session: str
    what: str


class Repeat(TypedDict):
    """A prompt in which the person had to say it again."""

    id: str
    time: str
    project: str | None
    session: str | None
    text: str
    in_time: str | None  # how the principle would have reached the agent before that, if at all


class Replay(TypedDict):
    id: str
    rule: str
    project: str | None
    file: str | None
    triggers: list[str]
    guard: GuardState | None
    calls: int
    stops: list[Stop]
    repeats: list[Repeat]


class ReplayedGuard(ListedGuard):
    replay: Replay


class GuardEvent(TypedDict):
    time: str
    id: str
    event: str
    detail: str
    session: str | None


class ShareableRule(TypedDict):
    """A principle, as `soulgraph share` needs it."""

    id: str
    source: str  # what a file that is written from it calls it
    text: str
    directory: str
    is_global: bool
    obstacle: str | None  # why it cannot be shared in this project
    has_ended: bool  # it was retired or rejected, or moved to another project
    guard: str  # in YAML, if the person accepted one
    is_lifted: bool
    file: str | None  # the shared file that it was adopted from
    quotes: list[str]
