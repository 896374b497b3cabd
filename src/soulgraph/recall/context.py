"""Where and when something is recalled."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class RecallContext:
    """Where and when a prompt is said."""

    project_id: str | None = None
    as_of: float | None = None
    session: str | None = None
    cwd: str | None = None
    branch: str | None = None
    held: Collection[str] = ()  # ids that the session was given already
    held_since: float = 0.0  # its own turns from this time on are still in its context
