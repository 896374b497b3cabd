"""A principle, and its history."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from soulgraph.core.items import Item
from soulgraph.core.times import iso
from soulgraph.reflection.findings import Details

type Status = Literal["candidate", "mature", "rule", "deprecated", "rejected"]
type Scope = Literal["directory", "project", "global"]
# learned: from what the person said. person: added by hand. agent: recorded through MCP. file: from CLAUDE.md and
# the like. framework and starter: ways of working that reflection proposed or `init` offered.
type Origin = Literal["learned", "person", "agent", "file", "framework", "starter"]

LIVE = ("mature", "rule")
OPEN_TENSIONS = "tensions:open"  # a key of the state: the ids of each open tension's principles, as last found
GLOBAL_PROJECTS = 3  # projects that make a principle global; in two, it holds in just those two
_PLACES = ("also_in", "overruled")  # keys of `data`: project ids, each with the time from which that holds


@dataclass(frozen=True, slots=True)
class PrincipleVersion:
    """How a principle stood from `at` on, and why."""

    at: float
    status: Status
    confidence: int
    text: str
    scope: Scope
    project_id: str | None
    directory: str | None
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Principle(Item):
    """`project_id` is None for a global one. `sources` are the episodes that it cites, oldest first."""

    @property
    def status(self) -> Status:
        found: Status = self.data["history"][-1]["status"]
        return found

    @property
    def is_live(self) -> bool:
        return self.status in LIVE

    @property
    def confidence(self) -> int:
        return int(self.data["history"][-1]["confidence"])

    @property
    def scope(self) -> Scope:
        found: Scope = self.data["history"][-1]["scope"]
        return found

    @property
    def directory(self) -> str | None:
        """For directory scope: the folder, relative to the project's root."""
        found: str | None = self.data["history"][-1]["directory"]
        return found

    @property
    def reason(self) -> str:
        """Why it has its status."""
        return str(self.data["history"][-1]["reason"])

    @property
    def origin(self) -> Origin:
        found: Origin = self.data["origin"]
        return found

    @property
    def extra(self) -> dict[str, Any]:
        """What the feature that added it keeps with it."""
        return dict(self.data.get("extra", {}))

    @property
    def details(self) -> Details | None:
        """What a model that read it said of its reason, its trigger and its guard."""
        found = self.data.get("details") or self.data.get("extra", {}).get("details")
        return Details(**found) if found else None

    @property
    def retraction(self) -> str | None:
        """For a rule of the person's own: what they said that seems to take it back. It holds until they confirm."""
        found: str | None = self.data.get("retraction")
        return found

    @property
    def history(self) -> list[PrincipleVersion]:
        return [PrincipleVersion(**change) for change in self.data["history"]]

    @property
    def live_since(self) -> float | None:
        """When it was first live."""
        return next((float(change["at"]) for change in self.data["history"] if change["status"] in LIVE), None)

    def covers(self, project_id: str | None) -> bool:
        """Whether this project is within its scope, and no rule of the project's own overrules it there."""
        if project_id in self.data.get("overruled", ()):
            return False
        return self.project_id in (None, project_id) or project_id in self.data.get("also_in", ())

    def as_of(self, at: float | None) -> Self | None:
        """As it stood then, in its wording and with its evidence of that time. None if it did not exist."""
        if at is None:
            return self
        history = [change for change in self.data["history"] if change["at"] <= at]
        if not history:
            return None
        cited = sum(said <= at for said in self.data["said_at"])
        then = history[-1]
        places = {
            name: {key: since for key, since in self.data.get(name, {}).items() if since <= at} for name in _PLACES
        }
        return replace(
            self,
            text=then["text"],
            at=min(self.at, then["at"]),
            until=self.until if self.until is not None and self.until <= at else None,
            project_id=then["project_id"],
            project=self.project if then["project_id"] == self.project_id else None,
            sources=self.sources[:cited],
            evidence=self.evidence[:cited],
            data={**self.data, **places, "history": history, "said_at": self.data["said_at"][:cited]},
        )

    def to_json(self) -> dict[str, Any]:
        details = self.details or Details()
        return Item.to_json(self) | {
            "because": details.because or None,
            "when": details.when or None,
            "retraction": self.retraction,
            "status": self.status,
            "confidence": self.confidence,
            "scope": self.scope,
            "directory": self.directory,
            "also_in": self.data.get("also_in_names", []),
            "origin": self.origin,
            "reason": self.reason,
            "sessions": self.data.get("sessions", 0),
            "worded_by": self.data.get("worded_by"),
            "stale": self.data.get("stale", False),
            "file": self.extra.get("file"),
            "since": iso(self.data["history"][0]["at"]),
        }
