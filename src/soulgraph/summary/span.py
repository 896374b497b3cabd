"""The time and the project that a summary covers."""

from dataclasses import dataclass

from soulgraph.core.times import iso


@dataclass(frozen=True, slots=True)
class Span:
    start: float
    end: float
    project_id: str | None  # None for all projects

    def __contains__(self, at: float) -> bool:
        return self.start <= at < self.end

    def covers(self, project_id: str | None) -> bool:
        return self.project_id in (None, project_id)

    def late_start(self, counted_since: float) -> str | None:
        """Return the time at which a count began, if that is after the start of the span."""
        return iso(counted_since) if counted_since > self.start else None
